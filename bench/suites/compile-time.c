/* The job of compile-time/. The suite's other jobs are drivers in ../codecs/. */
#include "../harness/harness.h"

JOB(cpp_library, uint64_t(P, int), bytes, 1, result += cpp_library(A, 4000));
