//! Whatever the kernel, the machine and its prices, a plan does what its region does.

use super::kernel::{Kernel, avx2, neon, sse2};
use super::postfix::{self, TYPES};
use super::{pick, seeds};
use crate::target::{Family, Isa, Operand, Query, Target};
use crate::{Elem, Op};
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

pub fn random_kernel(rng: &mut Rng) -> Kernel {
    let usual = pick(rng, &TYPES[..2]);
    let types = [&[usual; 10], &TYPES[..]].concat();
    let [a, b, c, d] =
        [&types[..], &types, &[usual, "I32", "U8"], &types].map(|types| pick(rng, types));
    let stored = pick(rng, &types);
    let result = pick(rng, &[stored, stored, stored, stored, "sum", "sum", "min", "xor"]);
    let text = postfix::random(rng);
    let others = [rng.choice(postfix::near_misses(&text)), Some(text.replacen(" + ", " - ", 1))];
    let other = rng.choice(others).flatten().filter(|_| rng.u8(..4) == 0);
    let walks = [&[(1, 0); 12], &[(1, 1), (2, 0), (2, 1), (3, 2), (-1, 0), (0, 0)][..]].concat();

    Kernel {
        types: [a, b, c, d, result].join(" "),
        texts: [text].into_iter().chain(other).collect(),
        walks: [(); 4].map(|()| pick(rng, &walks)),
        columns: pick(rng, &[3, 4, 4, 7, 8, 8, 12, 16, 16, 17, 32]),
        rows: pick(rng, &[1, 1, 2, 4]),
        may_alias: rng.u8(..3) == 0,
        repeats: rng.u8(..3) == 0,
        big_endian: rng.u8(..8) == 0,
    }
}

fn random_isa(rng: &mut Rng, kernel: &Kernel) -> Isa {
    let other = Isa::new(Family::Other, pick(rng, &[16, 32]), 32, |_| false);
    let avx512 = Isa::new(Family::X86, 64, 32, |_| true);
    let isas = [other, sse2(), avx2(), avx2(), avx512, neon()];
    isas[if kernel.big_endian { 0 } else { rng.usize(..isas.len()) }].clone()
}

#[test]
fn plans_are_right_at_any_prices() {
    let (mut count, mut bold) = (0, 0);
    for mut rng in seeds(500) {
        let kernel = random_kernel(&mut rng);
        let (region, isa, salt) = (kernel.region(), random_isa(&mut rng, &kernel), rng.u64(..));
        let price = |query: Query| {
            let rng = &mut Rng::with_seed(FxBuildHasher.hash_one((salt, query.op, query.ty)));
            pick(rng, &[0.0, 0.0, 0.3, 1.0, 1.0, 1.0, 2.0, 4.0, 30.0, 1e6])
        };
        for plan in kernel.plans_at(&region, &isa, &price) {
            assert!(kernel.confirms(&region, &plan), "{kernel:?} for {isa:?}");
            (count, bold) = (count + 1, bold + usize::from(!plan.narrowed.is_empty()));
        }
    }
    println!("{count} plans, of which {bold} bet");
    assert!(count > 200 && bold > 10);
}

#[test]
fn planning_again_gives_the_same_plans() {
    let plans = |mut rng: Rng| {
        let kernel = random_kernel(&mut rng);
        format!("{:?}", kernel.plans(&kernel.region(), &avx2()))
    };
    assert_eq!(seeds(30).map(plans).collect_vec(), seeds(30).map(plans).collect_vec());
}

#[test]
fn shuffles_of_any_length_have_a_price() {
    for mut rng in seeds(2000) {
        let (isa, elem) = (pick(&mut rng, &[sse2, avx2, neon])(), Elem::int(8 << rng.u32(..4)));
        let (first, stride) = (elem.times(rng.usize(2..40)), rng.usize(1..4));
        let lanes = (0..rng.usize(1..40)).map(|lane| lane * stride % (2 * first.lanes));
        let mask = lanes.map(|lane| (rng.u8(..4) > 0).then_some(lane)).collect_vec();
        let (ty, op) = (elem.times(mask.len()), &Op::Shuffle(mask.into()));
        let query = Query { op, ty, first, last: first, operand: Operand::Varying };
        let slots = Target { isa: &isa, host: &|_| 1.0 }.price(query).slots;
        assert!((0.0..1000.0).contains(&slots), "{query:?}");
    }
}
