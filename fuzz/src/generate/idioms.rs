//! What expressions are made of: the spellings that real code uses, and near misses of them.
//!
//! `$a` to `$d` are operands. `$k` is a shift and `$r` about its rounding term, `$l` and `$h` are
//! about the bounds of a type, `$m` is a mask, `$n` any constant and `$q` a divisor.

/// How many bits a result has.
#[derive(Clone, Copy, PartialEq)]
pub enum Growth {
    /// Those of the widest operand.
    Keeps,
    /// A few more, at least on the way.
    Adds,
    /// Those of two operands together.
    Multiplies,
    /// No more than `$l` and `$h` have.
    Clips,
}
use Growth::*;

/// A weight, and spellings that are equally likely.
pub type Family = (usize, (Growth, &'static [&'static str]));

pub const ADDITIONS: &[&str] = &["$a + $b", "$a - $b"];

pub const CLIPS: &[&str] = &[
    "$a < $l ? $l : $a > $h ? $h : $a",
    "$a > $h ? $h : $a < $l ? $l : $a",
    "$a >= $h ? $h : $a <= $l ? $l : $a",
    "($a < $l ? $l : $a) < $h ? ($a < $l ? $l : $a) : $h",
    "$a & ~$m ? (i32)-(u32)$a >> 31 & $m : $a",
    "$a & ~$m ? ~(i32)$a >> 31 & $m : $a",
    "($a & ~$m) == 0 ? $a : $a < 0 ? 0 : $m",
    "(u32)$a > $m ? ($a < 0 ? 0 : $m) : $a",
    "$a > $h ? $h : $a",
    "$a < $l ? $l : $a",
];

pub const SCALINGS: &[&str] = &["($a + $r) >> $k", "$a >> $k"];

pub const PRODUCT: &[&str] = &["$a * $b"];

pub const DISTANCES: &[&str] = &[
    "$a - $b < 0 ? -($a - $b) : $a - $b",
    "$a > $b ? $a - $b : $b - $a",
    "__builtin_abs($a - $b)",
    "($a > $b ? $a : $b) - ($a < $b ? $a : $b)",
    "$a < 0 ? -$a : $a",
];

const MINIMA: &[&str] = &["$a < $b ? $a : $b", "$a > $b ? $a : $b", "$a <= $b ? $a : $b"];

const SELECTS: &[&str] = &["$a > $b ? $c : $d", "$a == $b ? $c : $a", "$a < 0 ? -$b : $b"];

/// Lanes that do different things, once the loops are unrolled.
const ALTERNATIONS: &[&str] = &[
    "(x + m) & 1 ? $a - $b : $a + $b",
    "(x + m) & 2 ? $b - $a : $a + $b",
    "y & 1 ? $a - $b : $a + $b",
    "x + m == 1 ? $a : $a + $b",
    "x + m == 2 ? $a : $b",
    "(x + m) & 1 ? $a + $b : $b + $a",
];

/// What vector units do well.
pub const INTEGER: &[Family] = &[
    (12, (Adds, ADDITIONS)),
    (4, (Keeps, &["$a & $b", "$a | $b", "$a ^ $b", "$a & $m", "~$a", "$a & ~$b"])),
    (4, (Adds, &["$a + $n", "$n - $a", "$m - $a", "-$a", "2 * $a + $b"])),
    (6, (Multiplies, &["$a * $b", "$a * $n", "$a * $a", "$a * (1 << $k)", "(u32)$a << $k"])),
    (7, (Adds, SCALINGS)),
    (8, (Clips, CLIPS)),
    (5, (Adds, DISTANCES)),
    (3, (Keeps, MINIMA)),
    (3, (Adds, SELECTS)),
    (4, (Adds, ALTERNATIONS)),
    (2, (Keeps, &["$a < $b", "$a == $b", "-($a >= $b)", "$a != 0", "($a > $b) - ($a < $b)"])),
    (
        6,
        (
            Adds,
            &[
                "($a + $b + 1) >> 1",
                "($a + $b) >> 1",
                "($a + $b + 1) / 2",
                "($a + $b + $r) >> $k",
                "($a + $b + $c + $d + 2) >> 2",
                "($a + 2 * $b + $c + 2) >> 2",
                "($a | $b) - (($a ^ $b) >> 1)",
                "($a & $b) + (($a ^ $b) >> 1)",
            ],
        ),
    ),
    (
        4,
        (
            Adds,
            &[
                "$a + $b > $h ? $h : $a + $b",
                "$a > $b ? $a - $b : 0",
                "$a - $b < $l ? $l : $a - $b",
                "$a + $b > $h ? $h : $a + $b < $l ? $l : $a + $b",
                "$a - $b > $h ? $h : $a - $b < $l ? $l : $a - $b",
                "(u8)($a + $b) < $a ? 255 : $a + $b",
            ],
        ),
    ),
    (
        7,
        (
            Multiplies,
            &[
                "$a * $b + $c * $d",
                "$a * $n + $b * $n",
                "$a * $b - $c * $d",
                "($a * $b) >> 16",
                "($a * $n) >> 16",
                "($a * $b + 0x4000) >> 15",
                "($a * $b + $r) >> $k",
                "($a * $c + $b * (255 - $c) + 127) / 255",
                "($a * $c + $b * ($m - $c) + $r) >> $k",
                "($a * $c + $b * (64 - $c) + 32) >> 6",
                "$a > 0 ? ($a + $b) * $c >> 16 : -(($b - $a) * $c >> 16)",
            ],
        ),
    ),
    (3, (Adds, &["$a / $q", "$a % $q", "($a + $r) / $q"])),
    (2, (Keeps, &["$a >> (c & 7)", "$a >> (x & 7)", "(u32)$a << $k | (u32)$a >> (32 - $k)"])),
];

/// What they do badly, or what is easy to get wrong.
pub const ODD_INTEGER: &[Family] = &[
    (2, (Keeps, &["$a >> ($b & 15)", "(u32)$a << ($b & 31)", "(u32)$a >> 8 * (x & 3)"])),
    (2, (Keeps, &["$b ? $a / $b : 0", "$a / ($b | 1)", "$a % (($b & 63) + 1)"])),
    (
        2,
        (
            Keeps,
            &[
                "$a && $b",
                "$a > $n || $b < $n",
                "$a ? $b : $c",
                "$b >= 0 && $b < 32 ? (u32)$a >> $b : 0",
            ],
        ),
    ),
    (1, (Keeps, &["__builtin_popcount($a)", "__builtin_clz($a | 1)", "__builtin_bswap16($a)"])),
    (1, (Keeps, &["__builtin_bswap32($a)", "(i32)((i64)(i32)$a * (i32)$b >> 32)"])),
    (1, (Adds, &["($a ^ ($b >> 31)) - ($b >> 31)", "($a + ($a >> 31)) ^ ($a >> 31)"])),
];

/// `$f` is a constant.
pub const FLOAT: &[Family] = &[
    (8, (Keeps, ADDITIONS)),
    (6, (Keeps, &["$a * $b", "$a * $f", "$a + $f", "$f - $a", "-$a"])),
    (6, (Keeps, &["$a * $b + $c", "$a * $b - $c * $d", "$a * $b + $c * $d", "$a + $b + $c"])),
    (4, (Keeps, ALTERNATIONS)),
    (2, (Keeps, MINIMA)),
    (2, (Keeps, SELECTS)),
    (2, (Keeps, &["$a / $b", "$a / $f", "__builtin_fabsf($a)", "__builtin_sqrtf($a)"])),
    (1, (Keeps, &["$a < 0 ? -$a : $a", "$a < 0 ? 0 : $a > 1 ? 1 : $a", "$a != $a ? $b : $a"])),
];

pub const CONSTANTS: &[i64] = &[
    1,
    2,
    3,
    0,
    -1,
    4,
    5,
    -5,
    7,
    8,
    16,
    20,
    -20,
    31,
    64,
    77,
    127,
    128,
    -128,
    129,
    150,
    255,
    256,
    362,
    1023,
    4433,
    -15137,
    20091,
    32767,
    -32768,
    32768,
    35468,
    65535,
    65536,
    0x7fff_ffff,
];

pub const DIVISORS: &[i64] =
    &[2, 3, 4, 5, 7, 9, 10, 16, 25, 100, 255, 256, 257, 1000, 65521, -2, -3];

pub const FLOAT_CONSTANTS: &[&str] = &[
    "1.0f",
    "0.0f",
    "(-0.0f)",
    "(-1.0f)",
    "2.0f",
    "0.5f",
    "0.70710678f",
    "3.0f",
    "1e-40f",
    "1e30f",
];
