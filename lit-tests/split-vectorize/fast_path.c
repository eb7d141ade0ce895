// Common calls pass the guard. A call is added to each vector store, to show which ones do.
// RUN: %clang -O3 -x c -S -emit-llvm %S/Inputs/planes.h -o %t.ll
// RUN: sed -e '/^  store <.*rvtti.done/a call void @note()' -e '$a declare void @note()' %t.ll \
// RUN:   > %t.noted.ll
// RUN: clang -w %t.noted.ll %s -o %t && %t | FileCheck %s --match-full-lines
#include <stdint.h>
#include <stdio.h>

void average(uint8_t *, int, uint8_t *, int);
void average_rows(uint8_t *, int, uint8_t *, int, int);
void smooth(uint8_t *, uint8_t *, int);

static int is_fast;
void note(void) { is_fast = 1; }

#define TRY(name, call) is_fast = 0, call, printf("%s: %s\n", name, is_fast ? "fast" : "original")

int main(void) {
  static uint8_t image[64 * 64], other[64 * 64];
  // CHECK: two images: fast
  TRY("two images", average(image, 64, other, 32));
  // CHECK: upside down: fast
  TRY("upside down", average(image + 640, -64, other, 64));
  // CHECK: below: fast
  TRY("below", average(image, 64, image + 4 * 64, 64));
  // CHECK: to the right: fast
  TRY("to the right", average(image, 64, image + 16, 64));
  // CHECK: to the left: fast
  TRY("to the left", average(image + 64 + 16, 64, image, 64));
  // CHECK: in place: fast
  TRY("in place", average(image, 64, image, 64));
  // CHECK: one byte behind: original
  TRY("one byte behind", average(image + 1, 64, image, 64));
  // CHECK: rows side by side: fast
  TRY("rows side by side", average_rows(image, 64, image + 16, 64, 60));
  // CHECK: rows in place: fast
  TRY("rows in place", average_rows(image, 64, image, 64, 60));
  // CHECK: loop in place: fast
  TRY("loop in place", smooth(image, image, 1000));
  // CHECK: loop that feeds itself: original
  TRY("loop that feeds itself", smooth(image + 1, image, 1000));
}
