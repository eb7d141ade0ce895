/* The little of Linux that the runtime uses. Having no C library, it needs no cross sysroot. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "kernel.h"

/* The values are those of mprotect. */
enum access { NONE = 0, READ = 1, READ_WRITE = 3 };

/* The program's body, given its argument. */
_Noreturn void run(int number);

void print(const char *text);
void print_number(long number);
void print_hex(u64 number);
void protect(void *address, usize size, enum access access);
_Noreturn void finish(int status);

#endif
