/* The little of Linux that test programs use. With no C library, they need no cross sysroot. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "kernel.h"

/* The values are those of mprotect. */
enum access { NONE = 0, READ = 1, READ_WRITE = 3 };

/* The program's body, given its argument. */
_Noreturn void run(int number);

void print_text(const char *text);
void protect(void *address, usize size, enum access access);
_Noreturn void finish(int status);

#endif
