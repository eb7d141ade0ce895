/* The jobs of holdout/: kernels that nothing is tuned to, which show whether gains carry over. */
#include "../harness/harness.h"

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
