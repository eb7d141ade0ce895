"""Prints a program of random strided blocks and loops: SEED."""

import random
import sys

chance = random.Random(sys.argv[1])


def rows(base, stride):
    first, count = chance.choice([0, 0, -2, -5]), chance.randint(3, 10)
    numbers = list(range(first, first + count))[:: chance.choice([1, 1, -1])]
    if chance.random() < 0.2:
        chance.shuffle(numbers)
    shapes = [
        "{k} * {s} + i",
        "(i + {k}) * {s}",
        "{k} * ({s} + t) + i",
        "{k} * 2 * {s} - {c}",
    ]
    # These wrap, so their rows are not in line.
    shapes += ["(uint8_t)({k} * {s}) + i", "(int)({k}u * {s} + 0x7fffffff) % 64"]
    shape = chance.choice(shapes)
    return [
        f"{base}[{shape.format(k=f'{k}', s=stride, c=chance.randrange(3))}]"
        for k in numbers
    ]


def strided():
    pairs = zip(rows("a", "s"), rows("b", chance.choice("st")))
    statement = chance.choice(
        ["{} += {};", "r = r * 3 + {} - {};", "__builtin_memmove(&{}, &{}, 16);"]
    )
    body = " ".join(statement.format(*pair) for pair in pairs)
    step = chance.choice(["", ", a += 2", ", b += t"])
    return chance.choice(
        [f"long i = n; {body}", f"for (long i = 0; i < n; i++{step}) {{ {body} }}"]
    )


def pointers():
    offset = "*(T *)((char *)a + 8 * s)"
    return f'_Pragma("nounroll") do {{ *b++ = {offset} + a[0] + a[1]; a += 2; }} while (n--);'


def vectors():
    return "for (long i = s; i < 23 * n; i++) a[i] += 3 * b[i];"


print('#include "bare.h"')
COUNT = 100
for number in range(COUNT):
    element = chance.choice(["uint8_t", "uint16_t", "uint32_t", "uint64_t"])
    index = chance.choice(["int", "long"])
    body = chance.choice([strided] * 6 + [pointers, vectors])()
    print(f"""#define T {element}
__attribute__((noinline)) unsigned f{number}(T *a, T *b, {index} s, {index} t, long n) {{
  unsigned r = 0;
  {body}
  return r;
}}
#undef T""")
print(
    "uint64_t memory[4096];\nint main(void) {\n  fill_randomly(memory, sizeof memory);"
)
print("  for (int trial = 0; trial < 12; trial++) {")
print("    int s = (int)(next_random() & 63) - 32, t = (int)(next_random() & 31) - 16;")
for number in range(COUNT):
    print(
        f"    print(f{number}((void *)(memory + 1500), (void *)(memory + 2500), s, t, trial));"
    )
print("    print_bytes(memory, sizeof memory);\n  }\n  return 0;\n}")
