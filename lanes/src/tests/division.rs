//! Division by way of floats gives the integers' result.

use super::postfix::{apply, resize};
use super::seeds;
use crate::check::machine::{Lanes, Machine};
use crate::{Access, Elem, LaneOp, Range, Region};
use itertools::Itertools;

/// Compares both ways of each operation on `pairs`, of type `own`, that the source defines.
fn compare(own: Elem, pairs: impl Iterator<Item = [u64; 2]> + Clone) {
    use LaneOp::*;
    for op in [UDiv, SDiv, URem, SRem] {
        let (region, signed) = (&mut Region::new(64, false), matches!(op, SDiv | SRem));
        let access = Access { align: 1, class: 0, when: None };
        let loads = [(); 2].map(|()| {
            let pointer = region.input(Elem::P64, Range::ANY);
            region.load(own, pointer, access).expect("a plain load")
        });
        let args = loads.map(|load| resize(region, load, Elem::I32, signed));
        let wanted = apply(region, op, Elem::I32, &args);
        let found = region.divide_as_floats(op, &args).expect("a division of data");
        let pointers = [0, 8].map(|address| Lanes::from_elem(Some(address), 1));
        for pair in pairs.clone() {
            let mut fill = |load, _| pair[usize::from(load == loads[1])];
            if let Ok(values) = Machine::default().run(region.scalar(), &pointers, Some(&mut fill))
            {
                assert_eq!(values[found.index()], values[wanted.index()], "{op:?} of {pair:?}");
            }
        }
    }
}

#[test]
fn all_bytes_divide_exactly() {
    compare(Elem::I8, (0..256).cartesian_product(0..256).map(Into::into));
}

#[test]
fn wider_numbers_divide_exactly_next_to_a_multiple() {
    for own in [Elem::I16, Elem::I32] {
        let pairs = seeds(5000).map(|mut rng| {
            let by = (own.truncate(rng.i128(..)) >> rng.u32(..own.bits())).max(1);
            let multiple = own.truncate(rng.i128(..)) / by * by;
            let a = i128::from(multiple) + rng.i128(-1..=1);
            [a, by.into()].map(|value| own.truncate(if rng.bool() { value } else { -value }))
        });
        compare(own, pairs.collect_vec().into_iter());
    }
}
