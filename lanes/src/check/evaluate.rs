//! What each operation computes, written from its definition alone. `None` is poison.

use crate::{Across, Elem, IntTest, LaneOp};

pub fn signed(bits: u64, elem: Elem) -> i128 {
    let unused = 64 - elem.bits();
    i128::from((bits << unused) as i64 >> unused)
}

fn read(bits: u64, elem: Elem, is_signed: bool) -> i128 {
    if is_signed { signed(bits, elem) } else { bits.into() }
}

fn saturate(value: i128, elem: Elem, is_signed: bool) -> i128 {
    let top = 1i128 << (elem.bits() - u32::from(is_signed));
    value.clamp(if is_signed { -top } else { 0 }, top - 1)
}

fn float(bits: u64, elem: Elem) -> f64 {
    if elem == Elem::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Every NaN is the same, since the payload of a result is not specified.
pub fn float_bits(value: f64, elem: Elem) -> i128 {
    let value = if value.is_nan() { f64::NAN } else { value };
    if elem == Elem::F32 { (value as f32).to_bits().into() } else { value.to_bits().into() }
}

/// Whether the operation is undefined, not just poison, for these operands.
pub fn traps(op: LaneOp, elem: Elem, args: &[Option<u64>]) -> bool {
    let overflows = || {
        args[1] == Some(elem.truncate(-1)) && args[0].is_none_or(|a| a == 1 << (elem.bits() - 1))
    };
    match op {
        LaneOp::UDiv | LaneOp::URem => args[1].is_none_or(|by| by == 0),
        LaneOp::SDiv | LaneOp::SRem => args[1].is_none_or(|by| by == 0) || overflows(),
        _ => false,
    }
}

/// One lane of `op`, whose operands are of type `from`.
pub fn lane(op: LaneOp, from: Elem, to: Elem, args: &[Option<u64>]) -> Option<u64> {
    use LaneOp::*;
    if op == Select {
        return args[if args[0]? == 1 { 1 } else { 2 }];
    }
    let arg = |index: usize| args.get(index).copied().unwrap_or(Some(0));
    let (a, b, c) = (arg(0)?, arg(1)?, arg(2)?);
    let (ua, ub, sa, sb) = (i128::from(a), i128::from(b), signed(a, from), signed(b, from));
    let (fa, fb, fc) = (float(a, from), float(b, from), float(c, from));
    let (bits, sign) = (from.bits(), 1i128 << (from.bits() - 1));
    let amount = (b < bits.into()).then_some(b);
    let funnel = u128::from(a) << bits | u128::from(b);
    Some(to.truncate(match op {
        Add => ua + ub,
        Sub => ua - ub,
        Mul => sa * sb,
        UDiv => ua.checked_div(ub)?,
        SDiv => sa.checked_div(sb)?,
        URem => ua.checked_rem(ub)?,
        SRem => sa.checked_rem(sb)?,
        And => ua & ub,
        Or => ua | ub,
        Xor => ua ^ ub,
        Shl => ua << amount?,
        LShr => ua >> amount?,
        AShr => sa >> amount?,
        SMin => sa.min(sb),
        SMax => sa.max(sb),
        UMin => ua.min(ub),
        UMax => ua.max(ub),
        Abs => sa.abs(),
        UAddSat => saturate(ua + ub, from, false),
        USubSat => saturate(ua - ub, from, false),
        SAddSat => saturate(sa + sb, from, true),
        SSubSat => saturate(sa - sb, from, true),
        FunnelLeft => (funnel << (c % u64::from(bits)) >> bits) as i128,
        FunnelRight => (funnel >> (c % u64::from(bits))) as i128,
        ByteSwap => (a.swap_bytes() >> (64 - bits)).into(),
        CountOnes => a.count_ones().into(),
        FAdd => float_bits(fa + fb, to),
        FSub => float_bits(fa - fb, to),
        FMul => float_bits(fa * fb, to),
        FDiv => float_bits(fa / fb, to),
        FNeg => ua ^ sign,
        FAbs => ua & !sign,
        Sqrt => float_bits(fa.sqrt(), to),
        Fma | FMulAdd => float_bits(fa.mul_add(fb, fc), to),
        Floor => float_bits(fa.floor(), to),
        Ceil => float_bits(fa.ceil(), to),
        ICmp(test) => i128::from(match test {
            IntTest::Eq => a == b,
            IntTest::Ne => a != b,
            IntTest::Slt => sa < sb,
            IntTest::Sle => sa <= sb,
            IntTest::Ult => a < b,
            IntTest::Ule => a <= b,
        }),
        FCmp(test) => {
            let relation =
                fa.partial_cmp(&fb).map_or(8, |order| [4, 1, 2][(order as i8 + 1) as usize]);
            i128::from(test & relation != 0)
        }
        ZExt | Trunc | PtrToInt => ua,
        SExt => sa,
        SIToFP => float_bits(sa as f64, to),
        UIToFP => float_bits(ua as f64, to),
        FPToSI | FPToUI => saturate(fa as i128, to, op == FPToSI),
        FPExt | FPTrunc => float_bits(fa, to),
        Average => (ua + ub + 1) >> 1,
        Distance { signed } => (read(a, from, signed) - read(b, from, signed)).abs(),
        MulHigh { signed } => (read(a, from, signed) * read(b, from, signed)) >> bits,
        MulRound => (sa * sb + (1 << 14)) >> 15,
        MulSign => sa * sb.signum(),
        Select => unreachable!("done above"),
    }))
}

/// Lane `at` of `op`, whose operands are of type `from`.
pub fn across(op: Across, from: Elem, to: Elem, args: &[&[Option<u64>]], at: usize) -> Option<u64> {
    let group = (to.bits() / from.bits()) as usize;
    let total = |term: &dyn Fn(u64, u64) -> i128| {
        (at * group..(at + 1) * group)
            .map(|at| Some(term(args[0][at]?, args[1][at]?)))
            .sum::<Option<i128>>()
    };
    Some(to.truncate(match op {
        Across::MulAddWords => total(&|a, b| signed(a, from) * signed(b, from))?,
        Across::MulAddBytes => saturate(total(&|a, b| i128::from(a) * signed(b, from))?, to, true),
        Across::DotBytes { signed } => {
            total(&|a, b| read(a, from, signed) * read(b, from, signed))?
        }
        Across::SumDistances => total(&|a, b| a.abs_diff(b).into())?,
        Across::Narrow { signed: is_signed } => {
            let block = 16 / from.bytes();
            let value = args[at / block % 2][at / (2 * block) * block + at % block]?;
            saturate(signed(value, from), to, is_signed)
        }
        Across::SubAdd => {
            let op = if at.is_multiple_of(2) { LaneOp::FSub } else { LaneOp::FAdd };
            lane(op, from, to, &[args[0][at], args[1][at]])?.into()
        }
        Across::Reduce(op) => {
            args[0].iter().copied().reduce(|a, b| lane(op, from, to, &[a, b]))??.into()
        }
    }))
}
