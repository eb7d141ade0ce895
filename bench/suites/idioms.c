/* The jobs of idioms/: searches, extrema, compaction, running sums and division, in other styles.
 */
#include "../harness/harness.h"

static void digits(void) {
  FILL(uint8_t, '0' + i % 10);
  A[1000] = ' ';
}
static void zeros(void) {
  FILL(uint32_t, 0);
  A[0] = 1;
}
static void ascii_units(void) { FILL(uint16_t, i == 1000 ? 0x20ac : next_random() % 128); }
static void half_set(void) { FILL(uint8_t, next_random() >> 8 & 1); }
static void half_zero(void) { FILL(int16_t, next_random() & 256 ? next_random() : 0); }

JOB(skip_digits, long(P, P), digits, 128, result += skip_digits(A, A + 4096));
JOB(match_length, unsigned(P, unsigned, unsigned, unsigned), digits, 128,
    result += match_length(A, 2000, 742 + 8 * (i & 1), 258));
JOB(find_key, int(P, int, int), bytes, 64, result += find_key(A, 2048, ((int *)A)[2000]));
JOB(trim_zeros, int(P, int), zeros, 64, result += trim_zeros(A, 1000));
JOB(cpp_contains, int(P, P, P), bytes, 64, result += cpp_contains(A, A + 8000, ((P *)A)[990]));
JOB(rust_ascii_prefix, long(P, long), ascii_units, 64, result += rust_ascii_prefix(A, 4096));
JOB(loudest_sample, int(P, long, P), bytes, 64, result += loudest_sample(A, 2048, O));
JOB(nearest_point, int(P, P, int), floats, 32, result += nearest_point(A, B, 1000));
JOB(cpp_cheapest, long(P, long), bytes, 64, result += cpp_cheapest(A, 2048));
JOB(rust_top_logit, long(P, long), floats, 32, result += rust_top_logit(A, 2048));
JOB(select_rows, long(P, P, P, long), half_set, 1, result += select_rows(O, A, B, SIZE / 4));
JOB(nonzero_positions, int(P, P, int), half_zero, 16, result += nonzero_positions(O, A, 1024));
JOB(fill_nulls, void(P, P, P, unsigned), half_set, 1, fill_nulls(O, A, B, SIZE / 4));
JOB(cpp_erase_small, long(P, P, P, int), doubles, 1, result += cpp_erase_small(O, A, A + SIZE, 0));
JOB(rust_strip_controls, long(P, P), bytes, 16, result += rust_strip_controls(O, A + 8192 * i));
JOB(rolling_checksum, unsigned(P, int), bytes, 64, result += rolling_checksum(A, 2048));
JOB(rust_fletcher16, unsigned(P, long), bytes, 8, result += rust_fletcher16(A, 2048));
JOB(quantize_by_table, void(P, P, P, int), coefficients, 16, quantize_by_table(O, A, B, 1024));
JOB(hash_buckets, void(P, P, long, unsigned), bytes, 8, hash_buckets(O, A, 1024, 1021 + i));
