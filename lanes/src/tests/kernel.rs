//! Regions that apply an expression to rows of memory, and the machines that they are planned for.

use super::postfix::{self, apply, resize, type_of};
use crate::target::{Family, Isa, Query, Target};
use crate::{Access, Carried, Elem, LaneOp, Plan, Range, Region, Role, Setting, Val};
use itertools::Itertools;

pub fn sse2() -> Isa {
    Isa::new(Family::X86, 16, 16, |feature| feature == "sse2")
}

pub fn avx2() -> Isa {
    Isa::new(Family::X86, 32, 16, |feature| !feature.starts_with("avx512"))
}

pub fn neon() -> Isa {
    Isa::new(Family::AArch64, 16, 32, |_| true)
}

/// Which element of a row a column reads: this many for each column, and this many more.
pub type Walk = (i64, i64);

#[derive(Clone, Debug)]
pub struct Kernel {
    /// The operands' types and the result's, as in `RULES`. `sum`, `min` and `xor` reduce.
    pub types: String,
    /// What the columns compute, in turn.
    pub texts: Vec<String>,
    pub walks: [Walk; 4],
    pub columns: i64,
    /// They lie a run-time stride apart.
    pub rows: i64,
    pub may_alias: bool,
    /// Whether it is the body of a loop over rows.
    pub repeats: bool,
    pub big_endian: bool,
}

impl Kernel {
    /// One row of sixteen columns.
    pub fn new(types: &str, text: &str) -> Self {
        Self {
            types: types.into(),
            texts: vec![text.into()],
            walks: [(1, 0); 4],
            columns: 16,
            rows: 1,
            may_alias: false,
            repeats: false,
            big_endian: false,
        }
    }

    /// Its inputs are the total so far, the first row's offset, the stride, and one for each type.
    pub fn region(&self) -> Region {
        let region = &mut Region::new(64, self.big_endian);
        let types = self.types.split(' ').collect_vec();
        let (result, operands) = types.split_last().expect("a result");
        let elem = if types.contains(&"i64") { Elem::I64 } else { Elem::I32 };
        let [mut total, mut row, stride] =
            [elem, Elem::I64, Elem::I64].map(|elem| region.input(elem, Range::ANY));
        let uniform = |name: &str| type_of(name).filter(|_| name.starts_with(char::is_uppercase));
        let inputs = types.iter().map(|name| uniform(name).map_or(Elem::P64, |ty| ty.0));
        let inputs = inputs.map(|elem| region.input(elem, Range::ANY)).collect_vec();
        let access = |class| Access { align: 1, class, when: None };
        for _ in 0..self.rows {
            for (column, text) in (0..self.columns).zip(self.texts.iter().cycle()) {
                let address =
                    |region: &mut Region, class: usize, own: Elem, (step, start): Walk| {
                        let bytes = (step * column + start) * own.bytes() as i64;
                        let (bytes, start) = (
                            region.constant(Elem::I64, bytes as u64),
                            region.offset(inputs[class], row),
                        );
                        region.offset(start, bytes)
                    };
                let read = |(class, name): (usize, &&str)| -> Val {
                    let (own, signed) = type_of(name).expect("a type");
                    let val = uniform(name).map(|_| inputs[class]).or_else(|| {
                        let pointer = address(region, class, own, self.walks[class]);
                        region.load(own, pointer, access(class))
                    });
                    resize(region, val.expect("a plain load"), elem, signed)
                };
                let values = operands.iter().enumerate().map(read).collect_vec();
                let value = postfix::record(region, elem, &values, text);
                if let Some((own, _)) = type_of(result) {
                    let pointer = address(region, operands.len(), own, (1, 0));
                    let value = resize(region, value, own, false);
                    region.store(pointer, value, access(operands.len())).expect("a plain store");
                } else {
                    let op = match *result {
                        "min" => LaneOp::SMin,
                        "xor" => LaneOp::Xor,
                        _ => LaneOp::Add,
                    };
                    total = apply(region, op, elem, &[total, value]);
                }
            }
            row = apply(region, LaneOp::Add, Elem::I64, &[row, stride]);
        }
        [total, row].into_iter().for_each(|output| region.output(&[output]).expect("a number"));
        region.clone()
    }

    /// The plain plan and the one that bets, where there are such.
    pub fn plans_at(&self, region: &Region, isa: &Isa, host: &dyn Fn(Query) -> f32) -> Vec<Plan> {
        let carried = [0, 1].map(|index| Carried { input: index, output: index });
        let setting = Setting {
            target: Target { isa, host },
            may_alias: &|_, _| self.may_alias,
            role: if self.repeats { Role::Loop(&carried) } else { Role::Block },
        };
        let plain = crate::plan(region, setting).ok();
        plain.into_iter().chain(crate::bold_plan(region, setting, f32::INFINITY)).collect()
    }

    /// The same where every operation costs one slot.
    pub fn plans(&self, region: &Region, isa: &Isa) -> Vec<Plan> {
        self.plans_at(region, isa, &|_| 1.0)
    }

    pub fn confirms(&self, region: &Region, plan: &Plan) -> bool {
        plan.is_confirmed(region, &|_, _| self.may_alias)
    }
}
