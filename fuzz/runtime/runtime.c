/* Makes the calls of each kernel, from the one whose number is the argument on.
 *
 * The reference runs first, under UBSan and with every load and store traced. A call that does
 * anything undefined is dropped. Otherwise the subject runs on a copy of the input, placed so that
 * one end of what the reference touched lies at a page boundary. A page is then readable only if
 * the reference touched it, and writable only if the reference wrote to it.
 *
 * It prints "call N:" before the subject makes call N, and "same" if the outcome is the same.
 * It prints "end" after each kernel. */
#include "data.h"
#include "system.h"

enum { PAGE = 4096, SPAN = 4 << 20, MIDDLE = SPAN / 2 };
/* A call past these limits is dropped; a search for a missing value gets here. */
enum { MAX_PAGES = 128, MAX_ACCESSES = 40000, MAX_LOCALS = 1 << 20 };

struct extent {
  int start, end;
};

struct arena {
  /* The reference's memory, and what it did to each byte. Pages are filled when first touched. */
  _Alignas(PAGE) u8 expected[SPAN];
  u8 access[SPAN];
  /* The subject's memory: byte i of `expected` is byte i + shift here. */
  u8 actual[SPAN + PAGE];
  int shift;
  _Bool filled[SPAN / PAGE];
  int page_count;
  struct extent touched, written;
};

static struct arena arenas[POINTERS];
static const struct kernel *kernel;
static const struct call *call;
static int access_count;

extern u8 __start_locals[] __attribute__((weak)), __stop_locals[] __attribute__((weak));
static _Bool local_is_set[MAX_LOCALS];

static _Noreturn void run_from(const struct call *first);

/* Leaves the reference without unwinding it: the remaining calls run on top of its frames. */
static _Noreturn void drop_call(void) { run_from(call + 1); }

#define ON_UNDEFINED(check)                                                                        \
  void __ubsan_handle_##check##_minimal_abort(void) { drop_call(); }
ON_UNDEFINED(add_overflow)
ON_UNDEFINED(sub_overflow)
ON_UNDEFINED(mul_overflow)
ON_UNDEFINED(negate_overflow)
ON_UNDEFINED(divrem_overflow)
ON_UNDEFINED(shift_out_of_bounds)
ON_UNDEFINED(out_of_bounds)
ON_UNDEFINED(float_cast_overflow)
ON_UNDEFINED(pointer_overflow)
ON_UNDEFINED(invalid_builtin)

/* Gives `page` the initial data of the arena's bytes from `start` on. */
static void fill_page(struct arena *arena, u8 *page, int start) {
  int index = arena - arenas, size = call->pointers[index].size;
  for (int at = 0; at < PAGE; at += size)
    put_element(page + at, size, initial_element(call, index, (start + at) / size));
}

static void extend(struct extent *extent, int at) {
  if (!extent->end || at < extent->start)
    extent->start = at;
  if (at >= extent->end)
    extent->end = at + 1;
}

static void note_byte(struct arena *arena, int at, enum access access) {
  int start = at / PAGE * PAGE;
  if (!arena->filled[at / PAGE]) {
    if (++arena->page_count > MAX_PAGES || start == 0 || start == SPAN - PAGE)
      drop_call();
    arena->filled[at / PAGE] = 1;
    fill_page(arena, arena->expected + start, start);
  }
  arena->access[at] |= access;
  extend(&arena->touched, at);
  if (access == READ_WRITE)
    extend(&arena->written, at);
}

static void note(const void *address, usize size, enum access access) {
  usize local = (usize)address - (usize)__start_locals;
  if (local < (usize)(__stop_locals - __start_locals)) {
    for (usize at = local; at < local + size; at++)
      if (!(local_is_set[at] |= access == READ_WRITE))
        drop_call();
  } else if ((usize)address - (usize)arenas < sizeof arenas) {
    struct arena *arena = &arenas[((usize)address - (usize)arenas) / sizeof *arenas];
    usize start = (const u8 *)address - arena->expected;
    if (start + size > SPAN || ++access_count > MAX_ACCESSES)
      drop_call();
    for (usize at = start; at < start + size; at++)
      note_byte(arena, at, access);
  }
}

void note_read(const void *address, usize size) { note(address, size, READ); }
void note_write(const void *address, usize size) { note(address, size, READ_WRITE); }

#define TRACE(size)                                                                                \
  void __sanitizer_cov_load##size(void *address) { note_read(address, size); }                     \
  void __sanitizer_cov_store##size(void *address) { note_write(address, size); }
TRACE(1)
TRACE(2)
TRACE(4)
TRACE(8)
TRACE(16)

static void reset(struct arena *arena) {
  for (int page = 0; page < SPAN / PAGE; page++)
    if (arena->filled[page]) {
      __builtin_memset(arena->access + page * PAGE, NONE, PAGE);
      arena->filled[page] = 0;
    }
  arena->page_count = 0;
  arena->touched = arena->written = (struct extent){0, 0};
  protect(arena->actual, sizeof arena->actual, NONE);
}

static int choose_shift(struct arena *arena) {
  int alignment = 1, index = arena - arenas;
  for (int i = 0; i < POINTERS; i++)
    if (call->pointers[i].arena == index && call->pointers[i].size > alignment)
      alignment = call->pointers[i].size;
  u32 random = scramble(call->seed + index);
  struct extent extent = random & 1 && arena->written.end ? arena->written : arena->touched;
  int end = extent.end + alignment - 1;
  int edges[] = {end, end, extent.start, random >> 8};
  return -(edges[(random >> 1) % 4] & -alignment) & (PAGE - 1);
}

/* What the reference did to the bytes that fall in a page of `actual`. */
static enum access page_access(const struct arena *arena, int page) {
  u8 access = NONE;
  if (arena->filled[page - 1] || arena->filled[page])
    for (int at = 0; at < PAGE; at++)
      access |= arena->access[page * PAGE - arena->shift + at];
  return access;
}

static void lay_out(struct arena *arena) {
  arena->shift = choose_shift(arena);
  for (int page = 1; page < SPAN / PAGE; page++) {
    enum access access = page_access(arena, page);
    if (access == NONE)
      continue;
    u8 *memory = arena->actual + page * PAGE;
    protect(memory, PAGE, READ_WRITE);
    fill_page(arena, memory, page * PAGE - arena->shift);
    protect(memory, PAGE, access);
  }
}

static void print_number(long number) {
  if (number < 0) {
    print_text("-");
    number = -number;
  }
  if (number >= 10)
    print_number(number / 10);
  print_text((char[]){'0' + number % 10, 0});
}

static void print_hex(u64 number) {
  if (number >= 16)
    print_hex(number / 16);
  else
    print_text("0x");
  print_text((char[]){"0123456789abcdef"[number % 16], 0});
}

static _Noreturn void differ(u64 expected, u64 actual) {
  print_text(": expected ");
  print_hex(expected);
  print_text(", got ");
  print_hex(actual);
  print_text("\n");
  finish(1);
}

static void compare(struct arena *arena) {
  int index = arena - arenas;
  const struct pointer *pointer = &call->pointers[index];
  for (int page = 1; page < SPAN / PAGE; page++) {
    if (page_access(arena, page) != READ_WRITE)
      continue;
    int start = page * PAGE - arena->shift;
    for (int at = start; at < start + PAGE; at += pointer->size) {
      if (!arena->filled[at / PAGE])
        put_element(arena->expected + at, pointer->size,
                    initial_element(call, index, at / pointer->size));
      u64 expected = get_element(arena->expected + at, pointer);
      u64 actual = get_element(arena->actual + arena->shift + at, pointer);
      if (expected != actual) {
        print_text((const char *[]){"d[", "a[", "b["}[index]);
        print_number((at - MIDDLE - pointer->offset) / pointer->size);
        print_text("]");
        differ(expected, actual);
      }
    }
  }
}

static u64 invoke(_Bool reference) {
  void *pointers[POINTERS];
  for (int i = 0; i < POINTERS; i++) {
    struct arena *arena = &arenas[call->pointers[i].arena];
    u8 *memory = reference ? arena->expected : arena->actual + arena->shift;
    pointers[i] = memory + MIDDLE + call->pointers[i].offset;
  }
  return kernel->invoke(reference, pointers, call->scalars);
}

static void run_from(const struct call *first) {
  for (call = first; call < kernel->calls + kernel->call_count; call++) {
    access_count = 0;
    __builtin_memset(local_is_set, 0, __stop_locals - __start_locals);
    for (int i = 0; i < POINTERS; i++)
      reset(&arenas[i]);
    u64 expected = invoke(1);

    for (int i = 0; i < POINTERS; i++)
      lay_out(&arenas[i]);
    print_text("call ");
    print_number(call - kernel->calls);
    print_text(": ");
    u64 actual = invoke(0);
    for (int i = 0; i < POINTERS; i++)
      compare(&arenas[i]);
    if (expected != actual) {
      print_text("result");
      differ(expected, actual);
    }
    print_text("same\n");
  }
  print_text("end\n");
  run(kernel + 1 - kernels);
  __builtin_unreachable();
}

void run(int number) {
  kernel = &kernels[number];
  if (!kernel->invoke)
    finish(0);
  run_from(kernel->calls);
}
