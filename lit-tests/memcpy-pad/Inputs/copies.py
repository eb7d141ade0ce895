"""Prints a program of random full, partial, offset and bounded copies: SEED."""

import random
import sys

chance = random.Random(sys.argv[1])
print('#include "bare.h"')
sizes = [chance.randint(3, 70) for _ in range(12)]
for index, size in enumerate(sizes):
    print(
        f"static const uint8_t k{index}[] = {{{str(list(chance.randbytes(size)))[1:-1]}}};"
    )

COUNT = 40
for number in range(COUNT):
    print(f"__attribute__((noinline)) void constants{number}(void) {{")
    objects = {f"b{n}": chance.choice([*sizes, 7, 11, 64]) for n in range(3)}
    for name, size in objects.items():
        print(f"  uint8_t {name}[{size}]; fill_randomly({name}, {size});")
    for _ in range(4):
        name, size = chance.choice(list(objects.items()))
        index = sizes.index(size) if size in sizes else chance.randrange(len(sizes))
        most = min(size, sizes[index])
        length = chance.choice([most, most, chance.randint(1, most)])
        to = chance.choice([0, size - length, chance.randint(0, size - length)])
        source = f"k{index} + {chance.randint(0, sizes[index] - length)}"
        kind, source = chance.choice([("memcpy", source)] * 3 + [("memset", number)])
        print(f"  __builtin_{kind}({name} + {to}, {source}, {length});")
        print(*(f"  print_bytes({name}, {size});" for name, size in objects.items()))
    print("}")

    shortest = chance.choice([0, 0, chance.randint(1, 17)])
    longest = shortest + chance.choice([1, 3, 4, 7, 8, chance.randint(1, 32)])
    kind = chance.choice(["memcpy", "memmove", "memset"])
    source = {"memcpy": "to + 50", "memmove": "from", "memset": "*from"}[kind]
    print(f"""__attribute__((noinline)) void lengths{number}(char *to, char *from, unsigned n) {{
  __builtin_memmove(from, to + 1, {chance.randint(3, 64)});
  if (n >= {shortest} && n <= {longest}) __builtin_{kind}(to, {source}, n);
}}""")

print("""void try_lengths(void (*copy)(char *, char *, unsigned)) {
  char buffer[50][128];
  fill_randomly(buffer, sizeof buffer);
  for (unsigned n = 0; n < 50; n++) copy(buffer[n] + 9, buffer[n] + (next_random() & 15), n);
  print_bytes(buffer, sizeof buffer);
}
int main(void) {""")
print(*(f"  constants{n}(), try_lengths(lengths{n});" for n in range(COUNT)), sep="\n")
print("  return 0;\n}")
