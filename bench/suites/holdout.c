/* The jobs of holdout/: kernels that nothing is tuned to, which show whether gains carry over. */
#include "../harness/harness.h"

JOB(brighten_rgba, void(P, P, int, short), bytes, 1024,
    brighten_rgba(O + 16 * (i & 15), A + 16 * (i & 15), 72, (i & 63) - 32));
JOB(paeth_predict, void(P, long, P, P), bytes, 1024,
    paeth_predict(O + 8 * (i & 15), 160, A + 1 + (i & 63), B + (i & 31)));
JOB(fourtap8, void(P, int, P, int, P), bytes, 1024,
    fourtap8(O + 8 * (i & 15), 160, A + (i & 63), 96, B + 4 * (i & 7)));
JOB(median3, void(P, P, long), deep_pixels, 2048,
    median3(O + 48 * (i & 15), A + 512 + 2 * (i & 63), 144));
JOB(sobel8, void(P, P, int), bytes, 1024, sobel8(O + 64 * (i & 15), A + (i & 63), 160));
JOB(lift53, void(P, P, P), coefficients, 2048,
    lift53(O + 32 * (i & 15), O + 1024 + 32 * (i & 15), A + 64 * (i & 31)));
JOB(unweave_chroma, void(P, P, int, P, int), bytes, 1024,
    unweave_chroma(O + 8 * (i & 15), O + 2304 + 8 * (i & 15), 160, A + 2 * (i & 31), 224));
JOB(skin_vertex, void(P, P, P, P), floats, 2048,
    skin_vertex(O + 16 * (i & 63), B + 16 * (i & 63), A + 256 * (i & 7), B + 2048 + 16 * (i & 63)));
JOB(masked_error, unsigned(P, P, P, long), bytes, 1024,
    result += masked_error(A + (i & 63), B + 16 * (i & 7), O + 128 * (i & 7), 160));
JOB(dither_rows, void(P, P, int, int, int), deep_pixels, 512,
    dither_rows(O + 16 * (i & 7), A + 2 * (i & 63), 160, 8 << (i >> 6 & 1), 8));
JOB(cpp_overlap_blend, void(P, long, P), bytes, 1024,
    cpp_overlap_blend(O + 1024 * (i >> 3 & 7) + 16 * (i & 7), 160, A + 64 * (i & 31)));
JOB(rust_upsample, void(P, P), bytes, 2048, rust_upsample(O + 32 * (i & 31), A + (i & 63)));
