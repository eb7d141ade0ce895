/* System calls, and the library functions that compilers call on their own. */
#include "system.h"

#if defined(__x86_64__)
enum { SYS_WRITE = 1, SYS_MPROTECT = 10, SYS_EXIT = 60 };
#define START "mov %rsp, %rdi\n call start"
#define TRAP "syscall"
#define REGISTERS(use) use("rax", "rdi", "rsi", "rdx")
#elif defined(__arm__)
enum { SYS_WRITE = 4, SYS_MPROTECT = 125, SYS_EXIT = 1 };
#define START "mov r0, sp\n bl start"
#define TRAP "svc 0"
#define REGISTERS(use) use("r7", "r0", "r1", "r2")
#elif defined(__s390x__)
enum { SYS_WRITE = 4, SYS_MPROTECT = 125, SYS_EXIT = 1 };
#define START "lgr %r2, %r15\n aghi %r15, -160\n brasl %r14, start"
#define TRAP "svc 0"
#define REGISTERS(use) use("r1", "r2", "r3", "r4")
#else
enum { SYS_WRITE = 64, SYS_MPROTECT = 226, SYS_EXIT = 93 };
#ifdef __aarch64__
#define START "mov x0, sp\n bl start"
#define TRAP "svc 0"
#define REGISTERS(use) use("x8", "x0", "x1", "x2")
#else
#define START "mv a0, sp\n call start"
#define TRAP "ecall"
#define REGISTERS(use) use("a7", "a0", "a1", "a2")
#endif
#endif

#define BIND(number_in, first_in, second_in, third_in)                                             \
  register long n __asm__(number_in) = number;                                                     \
  register long a __asm__(first_in) = first;                                                       \
  register long b __asm__(second_in) = second;                                                     \
  register long c __asm__(third_in) = third

static long system_call(long number, long first, long second, long third) {
  REGISTERS(BIND);
#ifdef __x86_64__
  __asm__ volatile(TRAP : "+r"(n) : "r"(a), "r"(b), "r"(c) : "rcx", "r11", "memory");
  return n;
#else
  __asm__ volatile(TRAP : "+r"(a) : "r"(n), "r"(b), "r"(c) : "memory");
  return a;
#endif
}

/* The stack starts with the number of arguments, and then the arguments. */
void start(char **stack) {
  int number = 0;
  for (const char *digit = stack[2]; digit && *digit; digit++)
    number = number * 10 + *digit - '0';
  run(number);
}

__attribute__((naked)) void _start(void) { __asm__(START); }

void *memmove(void *to, const void *from, usize size) {
  for (usize done = 0; done < size; done++) {
    usize at = (usize)to < (usize)from ? done : size - 1 - done;
    ((u8 *)to)[at] = ((const u8 *)from)[at];
  }
  return to;
}

void *memcpy(void *to, const void *from, usize size) __attribute__((alias("memmove")));

void *memset(void *to, int byte, usize size) {
  for (usize at = 0; at < size; at++)
    ((u8 *)to)[at] = byte;
  return to;
}

int memcmp(const void *left, const void *right, usize size) {
  int order = 0;
  for (usize at = 0; at < size && !order; at++)
    order = ((const u8 *)left)[at] - ((const u8 *)right)[at];
  return order;
}

int bcmp(const void *left, const void *right, usize size) __attribute__((alias("memcmp")));

#define DEFINE_LENGTH(name, type)                                                                  \
  usize name(const type *text) {                                                                   \
    usize length = 0;                                                                              \
    while (text[length])                                                                           \
      length++;                                                                                    \
    return length;                                                                                 \
  }
DEFINE_LENGTH(strlen, char)
DEFINE_LENGTH(wcslen, __WCHAR_TYPE__)

void print_text(const char *text) { system_call(SYS_WRITE, 1, (long)text, strlen(text)); }

void protect(void *address, usize size, enum access access) {
  if (system_call(SYS_MPROTECT, (long)address, size, access)) {
    print_text("mprotect failed\n");
    finish(2);
  }
}

void finish(int status) {
  system_call(SYS_EXIT, status, 0, 0);
  __builtin_unreachable();
}
