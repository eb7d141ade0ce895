//! Integer expressions in postfix: `a b + 1 >>`. `:x` names a value, and `u8` casts one.

use super::pick;
use crate::{Elem, Hints, IntTest, LaneOp, Region, Val};
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// Each idiom and narrowing rule: the types of `a`, `b` and so on and of the result, an expression,
/// and what its plan for AVX2 has. A type in capitals is the same in all lanes.
pub const RULES: &[(&str, &str, &str)] = &[
    ("u8 u8 u8", "a b + 3 +", "Add I8"),
    ("u8 u8 u8", "a 37 * b 200 * + 8 >>", "I16"),
    ("i16 i16 i16", "a b * a ^", "Mul I16"),
    ("u8 u8 u8", "a b 7 & <<", "Shl I8"),
    ("i8 u8 i8", "a b 7 & >>", "AShr I8"),
    ("u16 u16 u8", "a b + u16 5 >>>", "Add I16"),
    ("u8 u8 u8", "a b + 1 + 1 >>", "Average I8"),
    ("u16 u16 u16", "a b + 1 >>", "Average I16"),
    ("u8 u8 u8 u8", "a b 1 << + c + 2 + 2 >>", "Average I8"),
    ("u16 u16 u16", "a b 3 * + 2 + 2 >>", "Average I16"),
    ("u8 u8 u8", "a b + 255 min", "UAddSat I8"),
    ("u16 u16 u16", "a b - 0 max", "USubSat I16"),
    ("u8 u8", "a 20 - 0 max", "USubSat I8"),
    ("i8 i8 i8", "a b + -128 max 127 min", "SAddSat I8"),
    ("i16 i16 i16", "a b - 32767 min -32768 max", "SSubSat I16"),
    ("i16 u8", "a 0 < 0 255 a < 255 a ? ?", "Narrow"),
    ("i16 u8", "a -256 & 0 == a 0 a - 31 >> ?", "Narrow"),
    ("i32 u8", "a 256 <u a a -1 ^ 31 >> ?", "Narrow"),
    ("i32 i16", "a 5 >> -32768 max 32767 min", "Narrow"),
    ("i32 u16", "a 0 max 1023 min", "Narrow"),
    ("u8 u8 u8", "a b - abs", "Distance"),
    ("i16 i16 u16", "a b < b a - a b - ?", "Distance"),
    ("i16 i16", "a 31 >> :s a s ^ s -", "Abs I16"),
    ("i8 u8", "a 31 >> :s a s + s ^", "Abs I8"),
    ("i16 i16", "a 0 < 0 a - a ?", "Abs I16"),
    ("u8 u8 u8", "a b < a b ?", "UMin I8"),
    ("i16 i16 i16", "a b < b a ?", "SMax I16"),
    ("u8 u8 u8 u8", "a b < c 1 + c ?", "Add I8"),
    ("i16 i16 i16 i16", "a b < c a | c ?", "Or I16"),
    ("i16 i16 i16 i16", "a b == c a max c ?", "SMax I16"),
    ("u8 u8 u8", "a 9 < 5 b 9 < 3 1 ? ?", "I8"),
    ("i16 u8 i16", "a 0 < 0 b a - 2 >> - a b + 2 >> ?", "Xor"),
    ("u8 u8 u8", "a b < a 3 == & a b < | mask", "ICmp"),
    ("i8 u8", "a 48 - 10 <u mask", "ICmp"),
    ("u8 u8", "a 255 ^", "Sub I8"),
    ("u8 u8", "a 8 / a 4 % +", "LShr I8"),
    ("i8 i8", "a 24 << 26 >>", "AShr I8"),
    ("u16 u16 u16", "a b * 16 >>>", "MulHigh"),
    ("i16 i16 i16", "a b * 18 >>", "MulHigh"),
    ("i16 i16", "a 35468 * 16 >>", "MulHigh"),
    ("i16 i16", "a 181 * 9 >>", "MulHigh"),
    ("i16 i16 i16", "a b 1 >> * 16384 + 15 >>", "MulRound"),
    ("i16 i16", "a 181 * 128 + 8 >>", "MulRound"),
    ("i16 i16 i32", "a 362 * b -473 * +", "MulAddWords"),
    ("i16 i16 i16 i16 i32", "a b * c d * +", "MulAddWords"),
    ("u8 u8 i16", "a 23 * b 41 * +", "MulAddBytes"),
    ("u8 u8 sum", "a b - abs", "SumDistances"),
    ("u8 sum", "a", "SumDistances"),
    ("i16 sum", "a", "MulAddWords"),
    (
        "u8 u8 u16",
        "a b - b 16 << + :p p 15 >>> 65537 & 65535 * :s p s + s ^ :t t t 16 >>> +",
        "I16",
    ),
    ("i8 i8 i16", "a b 16 << + 16 >>", "Add"),
    ("i16 i16 u8", "a b + 4 + 3 >> 0 max 255 min", "Narrow"),
    ("u8 I32 u8", "a b + 32 + 6 >> 0 max 255 min", "Add I16"),
];

/// More for random expressions to be made of.
const OTHERS: &[&str] = &[
    "a b +",
    "a b -",
    "a b + :s a b - :t s t + 1 >> s t - ^",
    "a b *",
    "a a *",
    "a 77 *",
    "a b &",
    "a b |",
    "a b ^",
    "a -1 ^",
    "a 240 &",
    "a 3 >>",
    "a 7 >>>",
    "a 8 <<",
    "a 7 /",
    "a 10 %",
    "a b 63 & 1 + /",
    "a b umin",
    "a b max",
    "a i8",
    "a u8",
    "a i16",
    "a u16",
    "a b <u bit",
    "a b == c d ?",
    "a b < c 0 ?",
    "a b < c 3 * d + c 5 * d + ?",
    "a b < c d * a d * ?",
    "a b sat+",
    "a b usat-",
    "a c * b 255 c - * + 8 >>",
    "a c * b 64 c - * + d * a 8 d - * +",
];

const OPERATORS: &[(&str, LaneOp, usize)] = {
    use LaneOp::*;
    &[
        ("+", Add, 2),
        ("-", Sub, 2),
        ("*", Mul, 2),
        ("/", SDiv, 2),
        ("%", SRem, 2),
        ("&", And, 2),
        ("|", Or, 2),
        ("^", Xor, 2),
        ("<<", Shl, 2),
        (">>", AShr, 2),
        (">>>", LShr, 2),
        ("min", SMin, 2),
        ("max", SMax, 2),
        ("umin", UMin, 2),
        ("sat+", SAddSat, 2),
        ("usat-", USubSat, 2),
        ("abs", Abs, 1),
        ("mask", SExt, 1),
        ("bit", ZExt, 1),
        ("<", ICmp(IntTest::Slt), 2),
        ("<u", ICmp(IntTest::Ult), 2),
        ("==", ICmp(IntTest::Eq), 2),
        ("?", Select, 3),
    ]
};

pub const TYPES: [&str; 6] = ["u8", "i16", "i8", "u16", "i32", "i64"];

/// The lane of a type such as `u8`, and whether it is signed.
pub fn type_of(name: &str) -> Option<(Elem, bool)> {
    Some((Elem::try_int(name.get(1..)?.parse().ok()?)?, name.starts_with(['i', 'I'])))
}

pub fn apply(region: &mut Region, op: LaneOp, to: Elem, args: &[Val]) -> Val {
    region.apply(op, to, args, Hints::default())
}

pub fn resize(region: &mut Region, val: Val, to: Elem, signed: bool) -> Val {
    let op = match region.elem(val).cmp(&to) {
        std::cmp::Ordering::Equal => return val,
        std::cmp::Ordering::Greater => LaneOp::Trunc,
        _ if signed => LaneOp::SExt,
        _ => LaneOp::ZExt,
    };
    apply(region, op, to, &[val])
}

/// Records `text`, computed in `elem`. `operands` are `a`, `b` and so on.
pub fn record(region: &mut Region, elem: Elem, operands: &[Val], text: &str) -> Val {
    let mut names: FxHashMap<_, _> =
        ["a", "b", "c", "d"].into_iter().zip(operands.iter().copied().cycle()).collect();
    let mut stack = Vec::new();
    for word in text.split(' ') {
        let val = if let Some(name) = word.strip_prefix(':') {
            names.insert(name, stack.pop().expect(text));
            continue;
        } else if let Ok(number) = word.parse::<i64>() {
            region.constant(elem, number as u64)
        } else if let Some(&(_, op, count)) = OPERATORS.iter().find(|known| known.0 == word) {
            let args = stack.split_off(stack.len() - count);
            let to = match op {
                LaneOp::ICmp(_) => Elem::I1,
                LaneOp::And | LaneOp::Or => region.elem(args[0]),
                _ => elem,
            };
            apply(region, op, to, &args)
        } else if word == "not" {
            let args = [stack.pop().expect(text), region.constant(Elem::I1, 1)];
            apply(region, LaneOp::Xor, Elem::I1, &args)
        } else if let Some((narrow, signed)) = type_of(word) {
            let low = resize(region, stack.pop().expect(text), narrow, signed);
            resize(region, low, elem, signed)
        } else {
            names[word]
        };
        stack.push(val);
    }
    stack.into_iter().exactly_one().expect(text)
}

/// The expressions that differ from `text` by one in one constant.
pub fn near_misses(text: &str) -> Vec<String> {
    let words = text.split(' ').collect_vec();
    let changed = |(at, by): (usize, i64)| {
        let number = words[at].parse::<i64>().ok()? + by;
        let is_amount = words.get(at + 1).is_some_and(|next| matches!(*next, "<<" | ">>" | ">>>"));
        let is_defined = !is_amount || (0..32).contains(&number);
        let number = number.to_string();
        is_defined.then(|| [&words[..at], &[&number], &words[at + 1..]].concat().join(" "))
    };
    (0..words.len()).cartesian_product([-1, 1]).filter_map(changed).collect()
}

/// A few rules, or near misses of them, each on the operands or on earlier results.
pub fn random(rng: &mut Rng) -> String {
    let (mut names, mut text) = (vec!["a", "b", "c", "d"], String::new());
    for name in ["e", "f", "g", "h"].into_iter().take(pick(rng, &[1, 2, 2, 3, 4])) {
        let step = if rng.bool() { pick(rng, RULES).1 } else { pick(rng, OTHERS) };
        let missed = rng.choice(near_misses(step)).filter(|_| rng.u8(..5) == 0);
        let mut operands = [(); 4].map(|()| pick(rng, &names));
        operands[0] = names[names.len() - 1];
        let rename = |word| "abcd".find(word).map_or(word, |at| operands[at]);
        let step = missed.as_deref().unwrap_or(step).split(' ').map(rename).join(" ");
        text += &format!("{step} :{name} ");
        names.push(name);
    }
    text + names[names.len() - 1]
}
