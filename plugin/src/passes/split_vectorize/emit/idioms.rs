//! Fixed-point operations: the target's own intrinsic where it has one, else the plain IR that its
//! back end knows.

use super::Emitter;
use itertools::Itertools;
use rvtti_ffi::ir::Value;
use rvtti_lanes::target::Family;
use rvtti_lanes::{Across, Elem, LaneOp, Op, Range, Ty};

/// The x86 intrinsics for an operation on operands of one type, for 16, 32 and 64 bytes.
fn x86_names(op: &Op, from: Elem) -> Option<[&'static str; 3]> {
    use {Across::*, Elem::*, LaneOp::*};
    Some(match (op, from) {
        (Op::Lane(Average), I8) => ["sse2.pavg.b", "avx2.pavg.b", "avx512.pavg.b.512"],
        (Op::Lane(Average), I16) => ["sse2.pavg.w", "avx2.pavg.w", "avx512.pavg.w.512"],
        (Op::Lane(MulHigh { signed: true }), _) => {
            ["sse2.pmulh.w", "avx2.pmulh.w", "avx512.pmulh.w.512"]
        }
        (Op::Lane(MulHigh { signed: false }), _) => {
            ["sse2.pmulhu.w", "avx2.pmulhu.w", "avx512.pmulhu.w.512"]
        }
        (Op::Lane(MulRound), _) => {
            ["ssse3.pmul.hr.sw.128", "avx2.pmul.hr.sw", "avx512.pmul.hr.sw.512"]
        }
        (Op::Lane(MulSign), I8) => ["ssse3.psign.b.128", "avx2.psign.b", ""],
        (Op::Lane(MulSign), I16) => ["ssse3.psign.w.128", "avx2.psign.w", ""],
        (Op::Lane(MulSign), I32) => ["ssse3.psign.d.128", "avx2.psign.d", ""],
        (Op::Across(MulAddWords), _) => ["sse2.pmadd.wd", "avx2.pmadd.wd", "avx512.pmaddw.d.512"],
        (Op::Across(MulAddBytes), _) => {
            ["ssse3.pmadd.ub.sw.128", "avx2.pmadd.ub.sw", "avx512.pmaddubs.w.512"]
        }
        (Op::Across(SumDistances), _) => ["sse2.psad.bw", "avx2.psad.bw", "avx512.psad.bw.512"],
        (Op::Across(Narrow { signed: true }), I16) => {
            ["sse2.packsswb.128", "avx2.packsswb", "avx512.packsswb.512"]
        }
        (Op::Across(Narrow { signed: false }), I16) => {
            ["sse2.packuswb.128", "avx2.packuswb", "avx512.packuswb.512"]
        }
        (Op::Across(Narrow { signed: true }), I32) => {
            ["sse2.packssdw.128", "avx2.packssdw", "avx512.packssdw.512"]
        }
        (Op::Across(Narrow { signed: false }), I32) => {
            ["sse41.packusdw", "avx2.packusdw", "avx512.packusdw.512"]
        }
        _ => return None,
    })
}

impl<'ir> Emitter<'_, 'ir> {
    /// The first `lanes` lanes of a value that has `own`; any more are poison.
    fn resized(&self, value: Value<'ir>, own: usize, lanes: usize) -> Value<'ir> {
        if own == lanes {
            value
        } else {
            self.shuffle(
                &[value],
                &(0..lanes).map(|lane| (lane < own).then_some(lane)).collect_vec(),
            )
        }
    }

    fn on_x86(&self, op: Op, ty: Ty, from: Ty, args: &[Value<'ir>]) -> Option<Value<'ir>> {
        let names =
            x86_names(&op, from.elem).filter(|_| self.family == Family::X86 && from.is_vector())?;
        let bytes = from.bytes().max(16);
        let args = args
            .iter()
            .map(|&arg| self.resized(arg, from.lanes, bytes / from.elem.bytes()))
            .collect_vec();
        let (name, result) = (
            format!("llvm.x86.{}", names[bytes.ilog2() as usize - 4]),
            ty.elem.times(bytes / ty.elem.bytes()),
        );
        Some(self.resized(
            self.builder.call_intrinsic(&name, self.ty(result), &args),
            result.lanes,
            ty.lanes,
        ))
    }

    pub fn splat(&self, ty: Ty, value: i128) -> Value<'ir> {
        let lane = self.ty(ty.elem.times(1)).constant(value as u64);
        if ty.is_vector() { Value::constant_vector(&vec![lane; ty.lanes]) } else { lane }
    }

    pub(super) fn idiom(&self, op: LaneOp, ty: Ty, a: Value<'ir>, b: Value<'ir>) -> Value<'ir> {
        use LaneOp::*;
        if let Some(native) = self.on_x86(Op::Lane(op), ty, ty, &[a, b]) {
            return native;
        }
        // Each of the others is a sum or product at twice the width, rounded and shifted back.
        let (combine, extend, rounding, shift) = match op {
            Distance { signed } => {
                let [high, low] = if signed { [SMax, SMin] } else { [UMax, UMin] }
                    .map(|op| self.lanewise(op, ty, &[a, b]));
                return self.lanewise(Sub, ty, &[high, low]);
            }
            Average => (Add, ZExt, 1, 1),
            MulHigh { signed } => (Mul, if signed { SExt } else { ZExt }, 0, 16),
            MulRound => (Mul, SExt, 1 << 14, 15),
            _ => unreachable!("{op:?} is only chosen for x86 vectors"),
        };
        let wide = Elem::try_int(2 * ty.elem.bits()).expect("idioms are narrow").times(ty.lanes);
        let exact =
            self.lanewise(combine, wide, &[a, b].map(|arg| self.lanewise(extend, wide, &[arg])));
        let rounded = self.lanewise(Add, wide, &[exact, self.splat(wide, rounding)]);
        self.lanewise(Trunc, ty, &[self.lanewise(LShr, wide, &[rounded, self.splat(wide, shift)])])
    }

    pub fn across(&self, op: Across, ty: Ty, from: Ty, args: &[Value<'ir>]) -> Value<'ir> {
        use LaneOp::*;
        if let Some(native) = self.on_x86(Op::Across(op), ty, from, args) {
            return native;
        }
        let call =
            |name: &str, args: &[Value<'ir>]| self.builder.call_intrinsic(name, self.ty(ty), args);
        match op {
            Across::Reduce(_) if !from.is_vector() => args[0],
            Across::Reduce(op) => call(&format!("llvm.vector.reduce.{op:?}").to_lowercase(), args),
            Across::SubAdd => {
                let both = [FSub, FAdd].map(|op| self.lanewise(op, ty, args));
                self.shuffle(
                    &both,
                    &(0..ty.lanes).map(|lane| Some(lane + lane % 2 * ty.lanes)).collect_vec(),
                )
            }
            Across::DotBytes { signed } => call(
                if signed { "llvm.aarch64.neon.sdot" } else { "llvm.aarch64.neon.udot" },
                &[self.ty(ty).zero(), args[0], args[1]],
            ),
            Across::Narrow { signed } => {
                let limits = Range::of_type(ty.elem.bits(), signed);
                let halves = args.iter().map(|&arg| {
                    let raised = self.lanewise(SMax, from, &[arg, self.splat(from, limits.lo)]);
                    let clamped = self.lanewise(SMin, from, &[raised, self.splat(from, limits.hi)]);
                    self.lanewise(Trunc, ty.elem.times(from.lanes), &[clamped])
                });
                self.shuffle(&halves.collect_vec(), &(0..ty.lanes).map(Some).collect_vec())
            }
            _ => unreachable!("{op:?} is only chosen for x86"),
        }
    }
}
