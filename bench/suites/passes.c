/* The jobs of passes/: code for the passes other than the vectorizer. */
#include "../harness/harness.h"

/* Lengths for the copies are the bytes of B. */
static void steady_lengths(void) {
  bytes();
  for (int i = 0; i < SIZE; i++)
    B[i] = 5;
}

/* More lengths than a branch predictor can learn. */
enum { LENGTHS = SIZE };

JOB(clone_calls, int(P, int), wide_coefficients, 16, result += clone_calls(A + 4 * i, 1000));
JOB(copy_steady, void(P, P, P, int), steady_lengths, 4, copy_steady(O, A, B, 1024));
JOB(copy_random, void(P, P, P, int), bytes, 1, copy_random(O, A, B, LENGTHS));
JOB(fill_steady, void(P, P, int), steady_lengths, 4, fill_steady(O, B, 1024));
JOB(fill_random, void(P, P, int), bytes, 1, fill_random(O, B, LENGTHS));
JOB(move_odd, void(P, P, int), bytes, 16, move_odd(O, A, 256));
JOB(big_endian_records, void(P, P, int), bytes, 8, big_endian_records(O, A, 256));
JOB(strided_columns, void(P, long, P, long, long, int), wide_coefficients, 32,
    strided_columns(O, 200, A, 216, 3, 64));
