// What a test program gets from bare.c, in place of a C library.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Prints one line of hexadecimal digits.
void print(uint32_t value);
// Prints a hash of the bytes.
void print_bytes(const void *data, size_t size);
// A fixed sequence.
uint32_t next_random(void);
void fill_randomly(void *data, size_t size);
