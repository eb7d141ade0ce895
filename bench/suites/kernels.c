/* The jobs of kernels/: one for each shape of code that a vectorizer meets. */
#include "../harness/harness.h"

static void scaled_blocks(int size) {
  bytes();
  for (int i = 0; i < 128; i++)
    *(float *)(A + size * i) = next_float(), *(float *)(B + 36 * i) = next_float();
}
static void q4_blocks(void) { scaled_blocks(20); }
static void q8_blocks(void) { scaled_blocks(36); }
static void text(void) {
  FILL(uint8_t, 'a' + next_random() % 26);
  A[1000] = '"';
}

JOB(average16, void(P, P, P, long), bytes, 1024,
    average16(O + 16 * (i & 7), A + (i & 63), B + (i & 31), 160));
JOB(bilinear, void(P, P, long, int, int, int), bytes, 512,
    bilinear(O + 16 * (i & 7), A + (i & 63), 160, i, 4 << i % 3, 8));
JOB(hadamard8, int(P, P, long), bytes, 512, result += hadamard8(A + (i & 63), B + (i & 31), 160));
JOB(variance8, int(P, P), bytes, 2048, result += variance8(A + 16 * (i & 63), B + (i & 31)));
JOB(idct8, void(P, long, P), coefficients, 512, idct8(O + 8 * (i & 15), 128, A + 128 * (i & 15)));
JOB(mat4mul, void(P, P, P), floats, 4096,
    mat4mul(O + 64 * (i & 31), A + 64 * (i & 31), B + 64 * (i & 31)));
JOB(mat4inv, void(P, P), floats, 1024, mat4inv(O + 64 * (i & 31), A + 64 * (i & 31)));
JOB(transpose8, void(P, P), floats, 2048, transpose8(O + 256 * (i & 7), A + 256 * (i & 7)));
JOB(chacha, void(P, P), bytes, 128, chacha(O + 64 * (i & 31), A + 64 * (i & 31)));
JOB(blake3, void(P, P, P), bytes, 128,
    blake3(O + 64 * (i & 31), A + 64 * (i & 31), B + 64 * (i & 31)));
JOB(fft4, void(P, P, int), floats, 64, fft4(O, A, 64));
JOB(quatmul, void(P, P, P, int), floats, 64, quatmul(O, A, B, 256));
JOB(norm3, void(P, int), floats, 32, norm3(O, 512));
JOB(rgb2yuv, void(P, P, P, P, int), bytes, 32, rgb2yuv(O, O + 1088, O + 2176, A, 1024));
JOB(blend, void(P, P, int), bytes, 16, blend(O, A, 1024));
JOB(q8dot, float(P, P, int), q8_blocks, 64, ((float *)O)[i] = q8dot(A, B, 128));
JOB(q4dot, float(P, P, int), q4_blocks, 64, ((float *)O)[i] = q4dot(A, B, 128));
JOB(adler, uint32_t(P, int), bytes, 64, result += adler(A, 4096));
JOB(argmin, int(P, int), bytes, 64, result += argmin(A, 2048));
JOB(findbyte, int(P, int), text, 256, result += findbyte(A, 4096));
JOB(compact, int(P, P, int, int), bytes, 1, result += compact(O, A, SIZE / 4, 0));
