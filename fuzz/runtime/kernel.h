/* What a file of generated kernels needs. The file is compiled twice: as it is, into the subject,
 * and with -DREFERENCE, into the reference and the table of calls. */
#ifndef KERNEL_H
#define KERNEL_H

typedef __INT8_TYPE__ i8;
typedef __INT16_TYPE__ i16;
typedef __INT32_TYPE__ i32;
typedef __INT64_TYPE__ i64;
typedef __UINT8_TYPE__ u8;
typedef __UINT16_TYPE__ u16;
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;
typedef float f32;
typedef double f64;
typedef __SIZE_TYPE__ usize;

#define VECTOR(type, size) type __attribute__((vector_size(size)))

enum { POINTERS = 3, SCALARS = 7 };

/* A pointer argument. It points `offset` bytes from the middle of an arena. Arena i is filled as
 * pointer i says, so a pointer that names another's arena sees that one's data. */
struct pointer {
  int arena, offset;
  enum { SIGNED, UNSIGNED, FLOAT } kind;
  int size;
  enum { RANDOM, EDGES, EXTREMES, SPARSE, CONSTANT } fill;
  /* Integers are drawn from a type of this many bits. */
  int bits;
};

struct call {
  u32 seed;
  /* What SPARSE arenas mostly hold. */
  int common;
  struct pointer pointers[POINTERS];
  long scalars[SCALARS];
};

struct kernel {
  u64 (*invoke)(_Bool reference, void **p, const long *v);
  const struct call *calls;
  int call_count;
};

/* The last entry is empty. */
extern const struct kernel kernels[];

/* The bits of a result, with one pattern for all NaNs. */
u64 float_bits(f64 value);
void note_read(const void *address, usize size);
void note_write(const void *address, usize size);

#ifdef REFERENCE
#define NAME(kernel) reference_##kernel
/* In a section of their own, the runtime can tell when local arrays are read before written. */
#define LOCAL static __attribute__((section("locals")))
/* The compiler traces loads and stores, but not block copies. */
#define READS(pointer, size) (note_read(pointer, size), pointer)
#define WRITES(pointer, size) (note_write(pointer, size), pointer)
#else
#define NAME(kernel) kernel
#define LOCAL
#define READS(pointer, size) (pointer)
#define WRITES(pointer, size) (pointer)
#endif

#endif
