/* The jobs of blocks/: block and pixel kernels in many styles. */
#include "../harness/harness.h"

/* Pixels in O and B, residuals in A. */
static void pixels_and_residuals(void) {
  bytes();
  for (int i = 0; i < SIZE / 2; i++)
    ((int16_t *)A)[i] = (int)(next_random() % 128) - 64;
}
static void deep_pixels_and_residuals(void) {
  deep_pixels();
  for (int i = 0; i < SIZE / 4; i++)
    ((int32_t *)A)[i] = (int)(next_random() % 512) - 256;
}
/* Coefficients in O and A; in B, 64 scales and then 64 roundings. The scales are near one, so that
 * blocks quantized in place keep their signs. */
static void coefficients_and_scales(void) {
  coefficients();
  for (int i = 0; i < 64; i++) {
    ((uint16_t *)B)[i] = 50000 + next_random() % 15000;
    ((uint16_t *)B)[64 + i] = next_random() % 8;
  }
}
static int8_t taps[6] = {3, -14, 101, 46, -10, 2};

JOB(add_residual4, void(P, int, P), pixels_and_residuals, 2048,
    add_residual4(O + 4 * (i & 31), 160, A + 32 * (i & 127)));
JOB(add_residual8, void(P, int, P, int, P), deep_pixels_and_residuals, 1024,
    add_residual8(O + 16 * (i & 7), 80, B + 2 * (i & 31), 96, A + 256 * (i & 31)));
JOB(average12, void(P, int, P, int, P, int), bytes, 2048,
    average12(O + 16 * (i & 7), 160, A + (i & 63), 96, B + (i & 31), 224));
JOB(average32, void(P, P, long, long), deep_pixels, 256,
    average32(O + 64 * (i & 3), A + 2 * (i & 31), 160, 96));
JOB(mix_neighbour, void(P, int, int, int), bytes, 1024,
    mix_neighbour(O, 288, 16 * (i & 7), 128 + (i & 63)));
JOB(mat3mul, void(P, P, P), floats, 4096,
    mat3mul(O + 36 * (i & 31), A + 36 * (i & 31), B + 36 * (i & 31)));
JOB(mat4mul_double, void(P, P, P), doubles, 2048,
    mat4mul_double(O + 128 * (i & 31), A + 128 * (i & 31), B + 128 * (i & 31)));
JOB(transform_points, void(P, P, P), floats, 1024,
    transform_points(O + 128 * (i & 31), A + 128 * (i & 31), B + 64 * (i & 7)));
JOB(transpose8_in_place, void(P), bytes, 2048, transpose8_in_place(O + 128 * (i & 31)));
JOB(transpose4, void(P, int, P, int), bytes, 4096,
    transpose4(O + 16 * (i & 7), 40, A + 16 * (i & 15), 72));
JOB(transpose16x8, void(P, int, P, int), bytes, 1024,
    transpose16x8(O + 16 * (i & 7), 160, A + (i & 63), 96));
JOB(fdct4, void(P, P, int, P, int), bytes, 2048,
    fdct4(O + 32 * (i & 31), A + 4 * (i & 15), 96, B + (i & 31), 160));
JOB(idct4_add, void(P, int, P), coefficients, 2048,
    idct4_add(O + 4 * (i & 31), 160, A + 32 * (i & 127)));
JOB(fdct8, void(P, P, int), coefficients, 512, fdct8(O + 128 * (i & 15), A + 16 * (i & 7), 80));
JOB(idct8_float, void(P, P), floats, 512, idct8_float(O + 256 * (i & 15), A + 256 * (i & 15)));
JOB(weight16x8, void(P, int, P, int, int, int, int), bytes, 1024,
    weight16x8(O + 16 * (i & 7), 160, A + (i & 63), 96, 24 + (i & 31), 5, (i & 15) - 8));
JOB(biweight8x4, void(P, P, int, uint8_t), bytes, 2048,
    biweight8x4(O + 8 * (i & 15), A + (i & 63), 160, 8 + (i & 63)));
JOB(sad16x8, unsigned(P, int, P, int), bytes, 2048,
    result += sad16x8(A + 16 * (i & 3), 96, B + (i & 63), 160));
JOB(ssd8x4, int(P, int, P, int), bytes, 4096,
    result += ssd8x4(A + 8 * (i & 7), 96, B + (i & 63), 160));
JOB(satd4, int(P, int, P, int), bytes, 2048,
    result += satd4(A + 4 * (i & 15), 96, B + (i & 63), 160));
JOB(quantize4, int(P, P, P), coefficients_and_scales, 4096,
    result += quantize4(O + 32 * (i & 511), B, B + 128));
JOB(quantize8, int(P, P, P, int), coefficients_and_scales, 512,
    result += quantize8(O + 128 * (i & 15), A + 128 * (i & 127), B, 96 + (i >> 3)));
JOB(sixtap_rows, void(P, int, P, int, int, int), bytes, 512,
    sixtap_rows(O + 16 * (i & 7), 160, A + 2 + (i & 63), 96, 4 << i % 3, 8));
JOB(sixtap_columns, void(P, int, P, int, P, int, int), bytes, 256,
    sixtap_columns(O + 16 * (i & 7), 160, A + (i & 63), 96, taps, 4 << i % 3, 8));
JOB(cpp_matrix_product, void(P, P, P), wide_coefficients, 1024,
    cpp_matrix_product(O + 64 * (i & 31), A + 128 * (i & 31), B + 128 * (i & 31)));
JOB(cpp_bipredict, void(P, int, P, P), coefficients, 1024,
    cpp_bipredict(O + 8 * (i & 15), 160, A + 256 * (i & 15), B + 256 * (i & 15)));
JOB(cpp_subtract16, void(P, P, int, P, int), bytes, 1024,
    cpp_subtract16(O + 512 * (i & 7), A + 16 * (i & 3), 96, B + (i & 63), 160));
JOB(rust_transpose8, void(P, P), bytes, 2048,
    rust_transpose8(O + 128 * (i & 31), A + 128 * (i & 31)));
JOB(rust_satd4, unsigned(P, P), bytes, 2048, result += rust_satd4(A + 4 * (i & 15), B + (i & 63)));
JOB(rust_add_residual, void(P, long, P), pixels_and_residuals, 1024,
    rust_add_residual(O + 8 * (i & 15), 160, A + 128 * (i & 63)));
JOB(halve16, void(P, unsigned, P, unsigned), bytes, 1024,
    halve16(O + 8 * (i & 15), 160, A + (i & 63), 96));
JOB(gradient_predict, void(P, long), bytes, 1024, gradient_predict(O + 304 + 16 * (i & 15), 288));
JOB(planar_predict, void(P, long, P, P), bytes, 1024,
    planar_predict(O + 8 * (i & 15), 160, A + (i & 63), B + (i & 31)));
JOB(soften_edge, void(P, int, int, int), bytes, 1024,
    soften_edge(O + 1024 * (i >> 4 & 15) + 512 + 16 * (i & 15), 256, 96, 6));
JOB(rotate8, void(P, long, P, long), bytes, 1024,
    rotate8(O + 32 * (i & 7), 288, A + 32 * (i & 7), 352));
JOB(dst4, void(P, P), coefficients, 2048, dst4(O + 32 * (i & 31), A + 32 * (i & 63)));
JOB(dequantize8, void(P, P, P, int), coefficients, 1024,
    dequantize8(O + 128 * (i & 15), A + 128 * (i & 31), B, 2 + (i & 3)));
JOB(mask_blend, void(P, P, P, P, unsigned), bytes, 1024,
    mask_blend(O + 8 * (i & 15), A + (i & 63), B + (i & 31), A + 2048 + 64 * (i & 7), 160));
JOB(compose_affine, void(P, P, P), doubles, 2048,
    compose_affine(O + 96 * (i & 31), A + 96 * (i & 31), B + 96 * (i & 31)));
JOB(sad_three, void(P, P, P, int), bytes, 1024,
    sad_three(O + 12 * (i & 63), A + 128 * (i & 7), B + (i & 63), 160));
JOB(cpp_blur, void(P, P, long), bytes, 512, cpp_blur(O + 8 * (i & 15), A + (i & 63), 160));
JOB(rust_haar8, void(P, P), bytes, 2048, rust_haar8(O + 128 * (i & 31), A + 64 * (i & 31)));
