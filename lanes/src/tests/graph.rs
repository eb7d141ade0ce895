//! The graph's rules keep values, and its ranges hold them.

use super::postfix::{self, TYPES, resize, type_of};
use super::{kernel, pick, seeds};
use crate::check::evaluate;
use crate::check::machine::{Lanes, Machine};
use crate::graph::{Fold, Graph, Kind, Node, bounds};
use crate::guard::premises;
use crate::simplify::{Body, Sharing, simplify};
use crate::{Elem, Range, Region};
use fastrand::Rng;
use itertools::Itertools;

/// What an operation on exact integers means. Only the low 128 bits of a result are right.
fn meaning(kind: &Kind, args: &[i128]) -> Option<i128> {
    Some(match (kind, args) {
        (Kind::Const(value), _) => *value,
        (Kind::Sum { coefs, constant }, _) => (args.iter().zip(coefs))
            .fold(*constant, |sum, (arg, coef)| sum.wrapping_add(arg.wrapping_mul(*coef))),
        (Kind::Mul, &[a, b]) => a.wrapping_mul(b),
        (Kind::Shl, &[a, by]) => a.checked_shl(by.try_into().ok()?)?,
        (Kind::Shr, &[a, by]) => a.checked_shr(by.try_into().ok()?)?,
        (Kind::Div, &[a, by]) => a.checked_div(by)?,
        (Kind::Rem, &[a, by]) => a.checked_rem(by)?,
        (Kind::Fold(fold), _) => args.iter().copied().reduce(|a, b| match fold {
            Fold::And => a & b,
            Fold::Or => a | b,
            Fold::Xor => a ^ b,
            Fold::Min => a.min(b),
            Fold::Max => a.max(b),
        })?,
        (Kind::Abs, &[a]) => a.abs(),
        (Kind::Clamp, &[a, lo, hi]) => a.max(lo).min(hi),
        (Kind::Less, &[a, b]) => -i128::from(a < b),
        (Kind::Equal, &[a, b]) => -i128::from(a == b),
        (Kind::Select, &[condition, yes, no]) => [yes, no][usize::from(condition == 0)],
        (&Kind::Wrap { bits, signed: true }, &[a]) => a << (128 - bits) >> (128 - bits),
        (&Kind::Wrap { bits, .. }, &[a]) => a & ((1 << bits) - 1),
        _ => return None,
    })
}

fn holds(range: Range, value: i128) -> bool {
    range == Range::ANY || (range.lo..=range.hi).contains(&value)
}

/// The value of each node in `cone`; the error is one that is undefined or out of its range.
fn values(graph: &Graph, cone: &[Node], inputs: &[i128]) -> Result<Vec<i128>, Node> {
    let mut values = vec![0; graph.len()];
    for &node in cone {
        let args = graph[node].args.iter().map(|arg| values[arg.index()]).collect_vec();
        let value = match graph[node].kind {
            Kind::Input { index, .. } => Some(inputs[index]),
            Kind::Machine { op, from, to } => {
                let args = args.iter().map(|&arg| Some(from.truncate(arg))).collect_vec();
                let wrap = Kind::Wrap { bits: to.bits(), signed: graph.range(node).lo < 0 };
                evaluate::lane(op, from, to, &args).and_then(|bits| meaning(&wrap, &[bits.into()]))
            }
            ref kind => meaning(kind, &args),
        };
        values[node.index()] =
            value.filter(|&value| holds(graph.range(node), value)).ok_or(node)?;
    }
    Ok(values)
}

#[test]
fn the_range_of_each_operation_holds_for_all_small_ranges() {
    let folds = [Fold::And, Fold::Or, Fold::Xor, Fold::Min, Fold::Max].map(Kind::Fold);
    let sum = Kind::Sum { coefs: [3, -2].into(), constant: 1 };
    let others =
        [sum, Kind::Mul, Kind::Shl, Kind::Shr, Kind::Div, Kind::Rem, Kind::Less, Kind::Equal];
    let wraps = [false, true].map(|signed| Kind::Wrap { bits: 3, signed });
    let kinds = (wraps.into_iter().chain([Kind::Abs]).map(|kind| (kind, 1, 20)))
        .chain(folds.into_iter().chain(others).map(|kind| (kind, 2, 8)))
        .chain([(Kind::Clamp, 3, 2), (Kind::Select, 3, 2)]);
    for (kind, count, most) in kinds {
        let ranges = (-most..=most).flat_map(|lo| (lo..=most).map(move |hi| Range::new(lo, hi)));
        for args in std::iter::repeat_n(ranges, count).multi_cartesian_product() {
            let range = bounds::of(&kind, &args);
            for values in args.iter().map(|arg| arg.lo..=arg.hi).multi_cartesian_product() {
                let value = meaning(&kind, &values);
                assert!(value.is_none_or(|value| holds(range, value)), "{kind:?} of {args:?}");
            }
        }
    }
}

/// A whole type, or a part of it that lies at a power of two.
fn random_range(rng: &mut Rng, elem: Elem) -> Range {
    let (whole, size) = (Range::of_type(elem.bits(), true), pick(rng, &[1, 3, 63, 255, 1023]));
    let edge = pick(rng, &[0, 0, 1, -1]) << rng.u32(..elem.bits());
    let lo = edge - pick(rng, &[0, 1, size / 2 + 1, size]);
    if rng.bool() { whole } else { whole.intersect(Range::new(lo, lo + size)) }
}

fn random_value(rng: &mut Rng, Range { lo, hi }: Range) -> i128 {
    let (any, small) = (rng.i128(lo..=hi), rng.i128(-300..300) >> rng.u32(..9));
    pick(rng, &[lo, hi, any, any, small]).clamp(lo, hi)
}

#[test]
fn every_form_of_a_random_expression_has_its_value_and_stays_in_range() {
    for mut rng in seeds(4000) {
        let (rng, text) = (&mut rng.fork(), postfix::random(&mut rng));
        let (elem, mut region) =
            (pick(rng, &[Elem::I32, Elem::I32, Elem::I64]), Region::new(64, false));
        let operands = [(); 4].map(|()| {
            let (own, signed) = type_of(pick(rng, &TYPES[..5])).expect("a type");
            let input = region.input(own, random_range(rng, own));
            resize(&mut region, input, elem, signed)
        });
        // Idioms wait for several lanes.
        for _ in 0..3 {
            let lane = [(); 4].map(|()| pick(rng, &operands));
            let value = postfix::record(&mut region, elem, &lane, &text);
            let value = resize(&mut region, value, pick(rng, &[Elem::I8, Elem::I16, elem]), false);
            region.output(&[value]);
        }
        let (mut graph, recorded) = (region.graph.clone(), Body::of(&region));
        let prepared = recorded.prepared(&mut graph);
        let [kept, expanded] = [Sharing::Keep, Sharing::Expand]
            .map(|sharing| simplify(&mut graph, &prepared, &kernel::avx2(), sharing, &[]));
        let forms = [recorded, prepared, kept, expanded];
        let cone = graph.cone(forms.iter().flat_map(Body::roots));
        for _ in 0..24 {
            let inputs = region.inputs.iter().map(|input| random_value(rng, input.1)).collect_vec();
            let bits = inputs.iter().zip(&region.inputs);
            let bits = bits.map(|(&value, input)| Some(region.elem(input.0).truncate(value)));
            let bits = bits.map(|bits| Lanes::from_elem(bits, 1)).collect_vec();
            let Ok(wanted) = Machine::default().run(region.scalar(), &bits, None) else { continue };
            let case = || format!("{text} in {elem:?} of {inputs:?} from {:?}", region.inputs);
            let found = values(&graph, &cone, &inputs).unwrap_or_else(|node| {
                panic!("{:?} is not in {:?}: {}", graph[node], graph.range(node), case())
            });
            for (stage, form) in forms.iter().enumerate() {
                for ((nodes, elem), output) in form.outputs.iter().zip(&region.scalar().outputs) {
                    let found = Some(elem.truncate(found[nodes[0].index()]));
                    assert_eq!(found, wanted[output.index()][0], "form {stage}: {}", case());
                }
            }
        }
    }
}

/// The values of a byte for which the combined premise holds. All of `tests` must hold for each.
fn admitted(tests: &[String]) -> Vec<i128> {
    let mut region = Region::new(64, false);
    let input = region.input(Elem::I8, Range::ANY);
    let operand = resize(&mut region, input, Elem::I32, true);
    let tests = tests.iter().map(|text| postfix::record(&mut region, Elem::I32, &[operand], text));
    let nodes = tests.collect_vec().into_iter().map(|val| region.node(val)).collect_vec();
    let premise = premises::combine(&mut region.graph, &nodes);
    let cone = region.graph.cone(nodes.iter().copied().chain([premise]));
    let is_admitted = |&value: &i128| {
        let values = values(&region.graph, &cone, &[value]).expect("values in range");
        let is_true = |node: &Node| values[node.index()] != 0;
        assert!(!is_true(&premise) || nodes.iter().all(is_true), "{value} passes");
        is_true(&premise)
    };
    (-128..128).filter(is_admitted).collect()
}

#[test]
fn a_combined_premise_admits_only_what_each_assumption_does() {
    let count_down = (1..=4).map(|step| format!("a {step} - i8 0 =={}", [" not", ""][step / 4]));
    assert_eq!(admitted(&count_down.collect_vec()), [4]);
    let can_pass = |rng: &mut Rng| {
        let mut test = |_| {
            let counter = format!("a {} + {}", rng.i8(..) >> rng.u8(..8), pick(rng, &TYPES[..4]));
            let (counter, bound) = (format!("{counter} {} -", rng.u8(..3)), rng.i8(..));
            match rng.u8(..5) {
                0 => format!("{counter} {bound} =="),
                1 => format!("{bound} {counter} <"),
                2 => format!("{counter} {bound} {}", pick(rng, &["<", "<u"])),
                _ => format!("{counter} {bound} {} not", pick(rng, &["<", "=="])),
            }
        };
        !admitted(&[0, 1, 2].map(&mut test)).is_empty()
    };
    assert!(seeds(1000).filter(|rng| can_pass(&mut rng.clone())).count() > 200);
}

#[test]
fn the_top_bit_of_a_narrow_range_is_no_sign() {
    let mut region = Region::new(64, false);
    let input = region.input(Elem::I32, Range::new(256, 271));
    let top = postfix::record(&mut region, Elem::I32, &[input], "a u8 3 >>");
    assert_eq!(region.graph[region.node(top)].kind, Kind::Shr);
}
