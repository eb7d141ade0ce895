"""Compares the code for odd-size initialisers with stock's: PLUGIN CLANG-FLAGS..."""

import re
import string
import subprocess
import sys

SOURCE = "void use(char *);\n" + "".join(
    f'void f{size}(void) {{ char b[] = "{(2 * string.ascii_letters)[: size - 1]}"; use(b); }}\n'
    for size in range(7, 65)
    if size % 4
)


def instructions(*flags):
    command = ["clang", "-O3", "-S", "-xc", "-", "-o-", *sys.argv[2:], *flags]
    code = subprocess.check_output(command, input=SOURCE, text=True)
    bodies = code.split(".Lfunc_begin" if ".Lfunc_begin" in code else ".type\tf")[1:]
    return [re.findall(r"^\t([a-z].*)", body, re.MULTILINE) for body in bodies]


def narrow_stores(bodies):
    narrow = re.compile(r"(stu?r[bh](\.w)?|s[bh])\t|mov[bw]\t.*\)$")
    return sum(
        bool(narrow.match(line.split("#")[0].strip()))
        for body in bodies
        for line in body
    )


stock, ours = instructions(), instructions(f"-fpass-plugin={sys.argv[1]}")
print("narrow stores:", narrow_stores(stock), "->", narrow_stores(ours))
print("instructions:", sum(map(len, stock)), "->", sum(map(len, ours)))
print(
    "longer functions:",
    sum(len(new) > len(old) for old, new in zip(stock, ours, strict=True)),
)
