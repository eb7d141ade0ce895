/* The data that kernels work on: a pure function of the call and the position. */
#ifndef DATA_H
#define DATA_H

#include "kernel.h"

static u64 scramble(u64 bits) {
  bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15u;
  bits = (bits ^ bits >> 29) * 0xd6e8feb86659fd93u;
  return bits ^ bits >> 32;
}

static u64 integer_for(const struct pointer *pointer, u64 random) {
  int spare = 64 - pointer->bits;
  u64 all = ~(u64)0 >> spare, half = all >> 1;
  u64 highest = pointer->kind == SIGNED ? half : all;
  u64 edges[] = {highest, highest + 1, 0, 1, all, half, half + 1, highest - 1};
  if (pointer->fill == EDGES)
    random = edges[random % 8];
  else if (pointer->fill == EXTREMES || pointer->fill == CONSTANT)
    random = edges[random % 2];
  return pointer->kind == SIGNED ? (u64)((i64)(random << spare) >> spare) : random & all;
}

static f64 float_for(const struct pointer *pointer, u64 random) {
  f64 tiny = pointer->size == 4 ? __FLT_DENORM_MIN__ : __DBL_DENORM_MIN__;
  f64 huge = pointer->size == 4 ? __FLT_MAX__ : __DBL_MAX__;
  f64 edges[] = {0, __builtin_nan(""), __builtin_inf(), tiny, huge, 1, 0.5, 255.5};
  f64 size = (u32)(random >> 32) / 16777259.0;
  if (pointer->fill == EDGES && random & 16)
    size = edges[random % 8];
  else if (pointer->fill == EXTREMES)
    size = edges[random % 8 == 0];
  return random & 8 ? -size : size;
}

/* The bits that element `index` of an arena starts with. */
static u64 initial_element(const struct call *call, int arena, int index) {
  const struct pointer *pointer = &call->pointers[arena];
  u64 position = pointer->fill == CONSTANT ? 0 : index;
  u64 random = scramble(((u64)call->seed << 32) + position * POINTERS + arena);
  _Bool common = pointer->fill == SPARSE && (random >> 20) % (4u << call->seed % 6);
  if (pointer->kind != FLOAT)
    return common ? (u64)call->common : integer_for(pointer, random);
  f64 value = common ? call->common : float_for(pointer, random);
  return pointer->size == 4 ? __builtin_bit_cast(u32, (f32)value) : __builtin_bit_cast(u64, value);
}

static void put_element(void *at, int size, u64 bits) {
  if (size == 1)
    *(u8 *)at = bits;
  else if (size == 2)
    *(u16 *)at = bits;
  else if (size == 4)
    *(u32 *)at = bits;
  else
    *(u64 *)at = bits;
}

u64 float_bits(f64 value) { return value != value ? ~(u64)0 : __builtin_bit_cast(u64, value); }

/* An element's bits for comparing; the sign and payload of a NaN are the compiler's to choose. */
static u64 get_element(const void *at, const struct pointer *pointer) {
  int size = pointer->size;
  if (pointer->kind == FLOAT)
    return float_bits(size == 4 ? *(f32 *)at : *(f64 *)at);
  return size == 1 ? *(u8 *)at : size == 2 ? *(u16 *)at : size == 4 ? *(u32 *)at : *(u64 *)at;
}

#endif
