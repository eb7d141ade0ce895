"""Prints a program of random shuffles, many of which cancel or share work: SEED."""

import random
import sys

chance = random.Random(sys.argv[1])
LANES = {"b": 16, "h": 8, "w": 4, "d": 2}


def shuffle(kind, first, second, mask):
    return f"(b)__builtin_shufflevector(({kind})({first}), ({kind})({second}), {str(mask)[1:-1]})"


def permuted(value, kind, order):
    return shuffle(kind, value, value, order)


def undone():
    """Lane-wise work between a permutation and a shuffle of wider or narrower lanes."""
    kind = chance.choice("hwd")
    order = chance.sample(range(LANES[kind]), LANES[kind])
    operation = chance.choice(
        ["{} + {}", "{} * {}", "({} ^ 5) - {}", "{} < {}", "{} & {} >> 3"]
    )
    work = operation.format(
        *(f"({kind}){permuted(name, kind, order)}" for name in "xy")
    )
    size = 16 // LANES[kind]
    back = [order.index(at // size) * size + at % size for at in range(16)]
    if chance.random() < 0.3:
        back[chance.randrange(16)] = chance.randrange(16)
    return f"out[0] = {permuted(work, 'b', back)};"


def tree(depth=3):
    if depth == 0 or chance.random() < 0.2:
        return chance.choice("xy")
    kind = chance.choice(list(LANES))
    if chance.random() < 0.3:
        return f"(b)(({kind}){tree(depth - 1)} {chance.choice('+-<')} ({kind}){tree(depth - 1)})"
    reach = LANES[kind] * chance.choice([1, 1, 2])
    mask = [chance.randrange(reach) for _ in range(LANES[kind])]
    return shuffle(kind, tree(depth - 1), tree(depth - 1), mask)


def unpacked():
    run = chance.choice([1, 2, 4, 8])
    lead = chance.randrange(2)
    masks = [
        [chance.randrange(16) + 16 * ((at // run + lead) % 2) for at in range(16)]
        for _ in "lh"
    ]
    return " ".join(
        f"out[{n}] = {shuffle('b', 'x', 'y', mask)};" for n, mask in enumerate(masks)
    )


def compared():
    kind = chance.choice("hw")
    mask = [chance.randrange(LANES[kind]) for _ in range(LANES[kind])]
    return f"out[0] = {permuted(f'({kind})x < ({kind})y', kind, mask)}{chance.choice(['', ' & x'])};"


print('#include "bare.h"')
for name, lanes in LANES.items():
    print(f"typedef uint{128 // lanes}_t {name} __attribute__((vector_size(16)));")
COUNT = 160
for number in range(COUNT):
    body = chance.choice([undone, unpacked, compared, lambda: f"out[0] = {tree()};"])()
    print(f"__attribute__((noinline)) void f{number}(b *out, b x, b y) {{ {body} }}")
print("int main(void) {\n  b v[2];\n  for (int trial = 0; trial < 8; trial++) {")
for number in range(COUNT):
    print(
        f"    fill_randomly(v, sizeof v), f{number}(v, v[0], v[1]), print_bytes(v, sizeof v);"
    )
print("  }\n  return 0;\n}")
