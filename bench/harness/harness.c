/* Runs one kernel. `PROGRAM JOB [SAMPLES]` prints its best time a call, in ns, and a checksum. */
#include "harness.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Kernels that work in place stay within this much of O, which is restored before each sample. */
enum { RESTORED = 1 << 14 };
/* How long to sample when no count is given. */
static const double BUDGET_NS = 10e6;

_Alignas(4096) uint8_t memory[3 * SIZE + 4096];
uint64_t result;
static uint8_t pristine[RESTORED];
static struct job linked_job;

void add_job(struct job job) { linked_job = job; }

uint32_t next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 32;
}

float next_float(void) { return (int)next_random() / 2147483648.f; }

void bytes(void) { FILL(uint32_t, next_random()); }
void floats(void) { FILL(float, next_float()); }
void doubles(void) { FILL(double, (int)next_random() / 2147483647.); }
void coefficients(void) { FILL(int16_t, (int)(next_random() % 512) - 256); }
void wide_coefficients(void) { FILL(int32_t, (int)(next_random() % 512) - 256); }
void deep_pixels(void) { FILL(uint16_t, next_random() % 1024); }

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static double sample(const struct job *job, int calls) {
  memcpy(O, pristine, RESTORED);
  result = 0;
  int64_t start = now();
  job->run(calls);
  return now() - start;
}

static uint64_t mix(uint64_t sum, uint64_t word) {
  sum = (sum ^ word) * 0x9e3779b97f4a7c15u;
  return sum ^ sum >> 32;
}

/* Covers the inputs too, to catch stray writes. Short runs count as well as the full one, because
 * repeated in-place updates saturate, and later calls overwrite earlier ones. */
static uint64_t checksum(const struct job *job) {
  uint64_t sum = 0;
  for (int calls = job->calls; calls > 0; calls /= 8) {
    sample(job, calls);
    sum = mix(sum, result);
    for (size_t at = 0; at < sizeof memory; at += sizeof(uint64_t)) {
      uint64_t word;
      memcpy(&word, memory + at, sizeof word);
      sum = mix(sum, word);
    }
  }
  return sum;
}

static double best_time(const struct job *job, long samples) {
  double best = INFINITY, overhead = INFINITY;
  int64_t deadline = now() + BUDGET_NS;
  long taken = 0;
  do {
    overhead = fmin(overhead, sample(job, 0));
    best = fmin(best, sample(job, job->calls));
  } while (samples ? ++taken < samples : now() < deadline);
  /* With few samples, an interrupted empty one could exceed the real one. */
  return (overhead < best ? best - overhead : best) / job->calls;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    fprintf(stderr, "usage: %s JOB [SAMPLES]\n", argv[0]);
    return 2;
  }
  if (!linked_job.name || strcmp(linked_job.name, argv[1])) {
    fprintf(stderr, "no job `%s`: it needs a function of that name and a JOB line\n", argv[1]);
    return 2;
  }
  linked_job.fill();
  memcpy(pristine, O, RESTORED);
  unsigned long long sum = checksum(&linked_job);
  printf("%.3f %llx\n", best_time(&linked_job, argc > 2 ? atol(argv[2]) : 0), sum);
}
