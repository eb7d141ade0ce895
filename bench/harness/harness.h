/* What a suite's job list needs: three buffers, ways to fill them, and JOB. */
#ifndef HARNESS_H
#define HARNESS_H

#include <stdint.h>

enum { SIZE = 1 << 18 };

/* Inputs A and B and the output O. The odd offsets keep them apart in the cache's sets. */
extern uint8_t memory[3 * SIZE + 4096];
#define A memory
#define B (memory + SIZE + 1344)
#define O (memory + 2 * SIZE + 2688)

/* Jobs add what their kernel returns to this; it is part of the checksum. */
extern uint64_t result;

uint32_t next_random(void);
/* Uniform in [-1, 1). */
float next_float(void);

#define FILL(type, value)                                                                          \
  for (int i = 0; i < SIZE / (int)sizeof(type); i++)                                               \
  ((type *)A)[i] = value, ((type *)B)[i] = value, ((type *)O)[i] = value

void bytes(void);
void floats(void);
void doubles(void);
/* int16_t in [-256, 256). */
void coefficients(void);
/* int32_t in [-256, 256). */
void wide_coefficients(void);
/* uint16_t of 10 bits. */
void deep_pixels(void);

/* Shortens the signatures in job lists. */
typedef void *P;

struct job {
  const char *name;
  void (*fill)(void);
  void (*run)(int calls);
  int calls;
};

void add_job(struct job job);

/* One timed sample evaluates `call` for i in [0, calls). Choose `calls` so that the fastest build
 * takes a few microseconds. A program links one kernel only, so every declaration is weak. */
#define JOB(name, signature, fill, calls, call)                                                    \
  extern __typeof__(signature) name __attribute__((weak));                                         \
  __attribute__((aligned(64))) static void run_##name(int count) {                                 \
    _Pragma("nounroll") for (int i = 0; i < count; i++) call;                                      \
  }                                                                                                \
  __attribute__((constructor)) static void add_##name(void) {                                      \
    if (name)                                                                                      \
      add_job((struct job){#name, fill, run_##name, calls});                                       \
  }                                                                                                \
  _Static_assert(calls > 0, "a job makes at least one call")

#endif
