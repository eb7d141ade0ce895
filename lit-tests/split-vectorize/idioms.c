// Arithmetic is narrowed, and each fixed-point idiom becomes its instruction.
// DEFINE: %{asm} = -O3 -w -S %s -o - -ffreestanding -I%S/../Inputs | FileCheck %s --check-prefixes
// RUN: %clang --target=x86_64-linux -march=x86-64-v3 %{asm}=CHECK,X86
// RUN: %clang --target=aarch64-linux -mcpu=neoverse-n1 %{asm}=CHECK,ARM
// RUN: %same-output x86_64 -march=x86-64-v3 %s
// RUN: %same-output x86_64,aarch64 %s
#include "Inputs/kernels.h"
#include "bare.h"

// The pointers may overlap, so stock LLVM leaves these scalar.
#define IDIOM(name, To, From, expression)                                                          \
  KERNEL void name(void *output, const void *first, const void *second) {                          \
    const From *a = first, *b = second;                                                            \
    _Pragma("unroll") EACH(i, 16)((To *)output)[i] = (expression);                                 \
  }

// CHECK-LABEL: {{^}}narrow_sum:
// X86: vpaddb
// ARM: add v{{[0-9]+}}.16b
IDIOM(narrow_sum, uint8_t, uint8_t, a[i] + b[i] + 3)

// CHECK-LABEL: {{^}}narrow_product:
// X86: vpmullw
// ARM: {{mul|mla}}{{.*}}.8h
IDIOM(narrow_product, uint8_t, uint8_t, (a[i] * 37 + b[i] * 200) >> 8)

// CHECK-LABEL: {{^}}mean_up:
// X86: vpavgb
// ARM: urhadd
IDIOM(mean_up, uint8_t, uint8_t, (a[i] + b[i] + 1) >> 1)

// CHECK-LABEL: {{^}}mean_down:
// X86: vpavgw
// ARM: {{ur?hadd}}
IDIOM(mean_down, uint16_t, uint16_t, (a[i] + b[i]) >> 1)

// CHECK-LABEL: {{^}}mean_of_three:
// X86: vpavgb
// ARM: urhadd
IDIOM(mean_of_three, uint8_t, uint8_t, (a[i] + 2 * b[i] + a[i + 1] + 2) >> 2)

// CHECK-LABEL: {{^}}saturated_sum:
// X86: vpaddusb
// ARM: uqadd
IDIOM(saturated_sum, uint8_t, uint8_t, clamp(a[i] + b[i], 0, 255))

// CHECK-LABEL: {{^}}saturated_difference:
// X86: vpsubsw
// ARM: sqsub
IDIOM(saturated_difference, int16_t, int16_t, clamp(a[i] - b[i], -32768, 32767))

// CHECK-LABEL: {{^}}clip:
// X86: vpackuswb
// ARM: {{sqxtun|sqshrun|smin.v}}
IDIOM(clip, uint8_t, int16_t, clamp((a[i] >> 3) + (b[i] >> 4), 0, 255))

// CHECK-LABEL: {{^}}clip_by_bits:
// X86: vpackuswb
// ARM: {{sqxtun|smin}}
IDIOM(clip_by_bits, uint8_t, int16_t, a[i] & ~255 ? -a[i] >> 31 : a[i])

static inline int scaled(int sum) { return sum & ~16383 ? sum < 0 ? 0 : 255 : sum >> 6; }

// CHECK-LABEL: {{^}}clip_then_shift:
// X86: vpsubusw
// ARM: uqsub
IDIOM(clip_then_shift, uint8_t, uint8_t, scaled((a[i] * 18001 >> 8) + (b[i] * 34003 >> 8) - 17000))

// CHECK-LABEL: {{^}}distance:
// X86: {{vpminub|vpsubusb}}
// ARM: uabd
IDIOM(distance, uint8_t, uint8_t, __builtin_abs(a[i] - b[i]))

// CHECK-LABEL: {{^}}high_product:
// X86: vpmulhuw
// ARM: umull
IDIOM(high_product, uint16_t, uint16_t, (uint32_t)a[i] * b[i] >> 16)

// CHECK-LABEL: {{^}}rounded_product:
// X86: vpmulhrsw
// ARM: {{smull|smlal|sqrdmulh}}
IDIOM(rounded_product, int16_t, int16_t, clamp((a[i] * 181 + 128) >> 8, -999, 999))

// CHECK-LABEL: {{^}}word_pairs:
// X86: vpmaddwd
// ARM: {{smull|smlal|mla}}
IDIOM(word_pairs, int32_t, int16_t, a[i] * 362 + b[i] * -473)

// CHECK-LABEL: {{^}}byte_pairs:
// X86: vpmaddubsw
// ARM: {{umull|umlal|mla}}
IDIOM(byte_pairs, int16_t, uint8_t, a[2 * i] * 23 + a[2 * i + 1] * 41)

static uint32_t inputs[64], output[16];

__attribute__((optnone)) int main(void) {
  void (*const idioms[])(void *, const void *, const void *) = {
      narrow_sum,    narrow_product,       mean_up,    mean_down,    mean_of_three,
      saturated_sum, saturated_difference, clip,       clip_by_bits, distance,
      high_product,  rounded_product,      word_pairs, byte_pairs,   clip_then_shift};
  static const uint8_t edges[] = {0, 0, 1, 127, 128, 255, 255, 254};
  EACH(round, 200) {
    fill_randomly(inputs, sizeof inputs);
    EACH(i, round % 2 * sizeof inputs)((uint8_t *)inputs)[i] = edges[next_random() % 8];
    EACH(i, sizeof idioms / sizeof *idioms) {
      idioms[i](output, inputs, inputs + 32);
      print_bytes(output, sizeof output);
    }
  }
}
