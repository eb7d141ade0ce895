// Prints the cycles of one iteration of each loop in `loops`. `PROGRAM ROUNDS`.
//
// It needs no performance counters: a chain of dependent additions gives the length of a cycle.
// Each loop gets one short turn a round and its best turn counts, so other work disturbs it little.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef void Loop(int64_t iterations);
extern Loop *const loops[];
extern const int loop_count;

enum { TURN_NS = 30000, CHAIN = 64, LOOPS_PER_CLOCK_TURN = 8, PROGRESS_STEPS = 5 };

struct record {
  int64_t iterations;
  double best_ns;
};

static void chain(int64_t iterations) {
  uint64_t sum = 1, step = 1;
  __asm__ volatile("" : "+r"(step));
  while (iterations--) {
#pragma unroll
    for (int link = 0; link < CHAIN; link++) {
      sum += step;
      __asm__ volatile("" : "+r"(sum));
    }
  }
}

static double elapsed_ns(Loop *loop, int64_t iterations) {
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  loop(iterations);
  clock_gettime(CLOCK_MONOTONIC, &end);
  return (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
}

static void take_turn(Loop *loop, struct record *record) {
  loop(record->iterations / 4 + 1); // Wakes the vector units and fills the caches.
  double ns = elapsed_ns(loop, record->iterations + 1) / (record->iterations + 1);
  record->best_ns = record->best_ns ? fmin(record->best_ns, ns) : ns;
  record->iterations = TURN_NS / fmax(record->best_ns, 0.1);
}

int main(int, char **arguments) {
  int rounds = atoi(arguments[1]);
  struct record clock = {}, *records = calloc(loop_count, sizeof *records);
  for (int round = 0; round < rounds; round++) {
    if (round % (rounds / PROGRESS_STEPS + 1) == 0)
      fprintf(stderr, "timing: round %d of %d\n", round + 1, rounds);
    for (int index = 0; index < loop_count; index++) {
      if (index % LOOPS_PER_CLOCK_TURN == 0)
        take_turn(chain, &clock);
      take_turn(loops[index], &records[index]);
    }
  }
  for (int index = 0; index < loop_count; index++)
    printf("%f\n", records[index].best_ns / clock.best_ns * CHAIN);
}
