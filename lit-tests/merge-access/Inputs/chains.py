"""Prints a program of random chains of narrow loads, compares and stores: SEED."""

import random
import sys

chance = random.Random(sys.argv[1])


def fields():
    """Mostly adjacent offsets with sizes, and each field's shift in either byte order."""
    sizes = [chance.choice([1, 1, 1, 1, 2, 4]) for _ in range(chance.randint(2, 8))]
    while sum(sizes) > 8:
        sizes.pop()
    start, is_big, used = chance.randrange(4), chance.random() < 0.5, 0
    spare = chance.randint(0, 8 - sum(sizes))
    found = []
    for size in sizes:
        position = sum(sizes) - used - size if is_big else used
        slip = chance.random() < 0.05
        found.append((start + used + slip, size, 8 * (position + spare)))
        used += size
    if chance.random() < 0.3:
        chance.shuffle(found)
    return found


def at(base, offset, size):
    return (
        f"(*({'s' if chance.random() < 0.04 else 'u'}{8 * size} *)({base} + {offset}))"
    )


def noise():
    byte = chance.randrange(8)
    return chance.choice(
        [f"b[{byte}] ^= 1;", f"a[{byte}] = 7;", f"r += b[{byte}];", *[""] * 25]
    )


def loads():
    operator = chance.choice("|+^")
    lines = [
        f"r {operator}= (u64){at('a', o, n)} << {shift}; {noise()}"
        for o, n, shift in fields()
    ]
    return [
        chance.choice(
            ["", "r = v;", "r = v << 56;", "r = v & 0xff;", "r = v & 0x7ff;"]
        ),
        *lines,
    ]


def stores():
    value = chance.choice(
        ["v", "v", "(s64)v", "(u64)(u32)v", "(v & 0xffff00ffffff0fff)"]
    )
    return [
        f"{at('a', o, n)} = {value} >> {shift}; {noise()}" for o, n, shift in fields()
    ]


def copies():
    chosen = fields()
    reads = [
        f"u64 t{i} = {at('b', shift // 8, n)}; {noise()}"
        for i, (_, n, shift) in enumerate(chosen)
    ]
    return reads + [
        f"{at('a', o, n)} = t{i}; {noise()}" for i, (o, n, _) in enumerate(chosen)
    ]


def compares():
    def other(offset, size):
        same = int.from_bytes(bytes(range(offset, offset + size)), "little")
        return [at("b", offset, size), f"{same}u", "0"][
            kind if chance.random() < 0.9 else 1
        ]

    kind = chance.randrange(3)
    test, join = chance.choice(
        [("==", "&"), ("==", "&&"), ("!=", "|"), ("!=", "||"), ("^", "|")]
    )
    terms = [f"({at('a', o, n)} {test} {other(o, n)})" for o, n, _ in fields()]
    return [f"r = !({join.join(terms + ['(v % 8 < 7)'] * (chance.random() < 0.2))});"]


print('#include "bare.h"')
for bits in [8, 16, 32, 64]:
    print(f"typedef uint{bits}_t __attribute__((aligned(1), may_alias)) u{bits};")
    print(f"typedef int{bits}_t __attribute__((aligned(1), may_alias)) s{bits};")
COUNT = 200
for number in range(COUNT):
    body = "\n  ".join(chance.choice([loads, stores, copies, compares])())
    print(f"u64 f{number}(u8 a[static 16], u8 b[static 16], u64 v) {{\n  u64 r = 0;")
    print(f"  {body}\n  return r;\n}}")
print(f"""u64 (*volatile all[])(u8 *, u8 *, u64) = {{{", ".join(f"f{n}" for n in range(COUNT))}}};
int main(void) {{
  for (int f = 0; f < {COUNT}; f++)
    for (int trial = 0; trial < 48; trial++) {{
      struct {{ u64 value; u8 bytes[32]; }} state;
      fill_randomly(&state, sizeof state);
      /* Most trials differ from an equal pair in at most one byte. */
      for (int i = 0; i < 32 && trial < 32; i++)
        state.bytes[i] = (trial & 1 ? i % 16 : 0) ^ (i == trial / 2) << 7;
      state.value = all[f](state.bytes, state.bytes + (trial < 40 ? 16 : trial - 40), state.value);
      print_bytes(&state, sizeof state);
    }}
  return 0;
}}""")
