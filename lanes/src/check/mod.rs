//! The checker: runs the scalar code as it was recorded and the finished plan side by side.
//!
//! It shares nothing with the graph, the packer or the guard's construction: it reads only
//! programs. Inputs are seeded, with edge values and with blocks that overlap. Whenever the guard
//! passes, both must write the same bytes and give the same results, and the plan must read only what
//! is known to be there. This finds a wrong rule or
//! order with high likelihood, but proves nothing about the inputs that it did not try.

pub mod evaluate;
pub mod machine;

use crate::{Across, Elem, LaneOp, Op, Plan, Program, Range, Val};
use fastrand::Rng;
use machine::{Lanes, Machine};

/// How many runs must pass the guard, and how many may be started for that.
const RUNS: usize = 8;
const LEAST_RUNS: usize = 3;
const ATTEMPTS: usize = 48;
const TRIES_FOR_A_PREMISE: usize = 40;

/// The scalar side of a comparison.
pub struct Reference<'a> {
    pub program: &'a Program,
    /// The type and signed range of each input.
    pub inputs: Vec<(Elem, Range)>,
    /// Values that must be true whenever the guard is.
    pub assumptions: &'a [Val],
    /// Values that the source promises to compute without overflow, as parts of addresses.
    pub indices: &'a [Val],
    /// Inputs and loads that should give values in a narrow range, or the guard would never pass.
    pub narrowed: &'a [(Val, Range)],
    /// Inputs that point to memory which nothing reads afterwards.
    pub discarded: Vec<usize>,
    /// Inputs that point to so many bytes which are known to be there.
    pub extents: Vec<(usize, u64)>,
    /// Whether two pointer inputs can point into one object.
    pub may_overlap: &'a dyn Fn(usize, usize) -> bool,
    pub big_endian: bool,
}

impl Reference<'_> {
    /// The range to draw a value from. That of `stray` is not narrowed, so that it loses the bet.
    fn narrow(&self, val: Val, range: Range, stray: Option<Val>) -> Range {
        self.narrowed
            .iter()
            .find(|narrow| narrow.0 == val && stray != Some(val))
            .map_or(range, |narrow| narrow.1.intersect(range))
    }
}

/// Bytes between two that are closer than this are there if those are.
const SMALLEST_PAGE: u64 = 4096;
/// The distance between objects.
const SPACING: u64 = 1 << 24;

/// What a number is used for, which decides what values make sense.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Role {
    Data,
    Amount,
    Index,
}

fn roles(Reference { program, indices, .. }: &Reference) -> Vec<Role> {
    let mut roles = vec![Role::Data; program.insts.len()];
    indices.iter().for_each(|index| roles[index.index()] = Role::Index);
    for (index, inst) in program.insts.iter().enumerate().rev() {
        for (position, arg) in inst.args.iter().enumerate() {
            let role = match (&inst.op, position) {
                (Op::Offset, _) => Role::Index,
                (Op::Lane(LaneOp::Shl | LaneOp::LShr | LaneOp::AShr), 1) => Role::Amount,
                _ => roles[index],
            };
            if role > roles[arg.index()] {
                roles[arg.index()] = role;
            }
        }
    }
    roles
}

/// Draws the values of one run.
struct Dice {
    rng: Rng,
    attempt: usize,
    objects: u64,
    /// Strides are often equal.
    stride: i128,
    /// The one value that is not kept small.
    stray: Option<Val>,
}

impl Dice {
    fn overlaps(&self) -> bool {
        self.attempt % 3 == 2
    }

    fn draw(&mut self, elem: Elem, role: Role, range: Range) -> u64 {
        let rng = &mut self.rng;
        let edge = self.attempt % 4 == 1;
        let value = match role {
            _ if elem.is_pointer() => {
                self.objects += 1;
                (self.objects * SPACING).into()
            }
            _ if elem.is_float() => {
                let special = [0.0, -0.0, 1.0, f64::INFINITY, f64::NAN][rng.usize(..5)];
                evaluate::float_bits(
                    if edge && rng.u8(..8) == 0 { special } else { rng.f64() * 600.0 - 200.0 },
                    elem,
                )
            }
            Role::Amount => rng.i128(0..8),
            Role::Index if elem.bits() > 16 && rng.bool() => self.stride,
            Role::Index if elem.bits() > 16 && self.attempt % 3 == 2 => rng.i128(-9..10),
            Role::Index if elem.bits() > 16 => rng.i128(16..4096 >> (self.attempt % 8)),
            _ if self.attempt % 8 == 3 && rng.u8(..8) > 0 => 0,
            _ if edge => [range.lo, range.hi, range.lo + 1, 0, -1, 1]
                [rng.usize(..if self.attempt == 1 { 2 } else { 6 })],
            _ if self.attempt.is_multiple_of(4) => rng.i128(range.lo..=range.hi),
            _ => rng.i128(range.lo..=range.hi) >> rng.u32(..elem.bits()),
        };
        let is_number = !elem.is_pointer() && !elem.is_float();
        let is_possible = (range.lo..=range.hi).contains(&value);
        elem.truncate(if is_number && !is_possible { rng.i128(range.lo..=range.hi) } else { value })
    }
}

/// Whether `plan` does what `reference` does.
pub fn agrees(reference: &Reference, plan: &Plan) -> bool {
    let roles = roles(reference);
    let mut runs = 0;
    for attempt in 0..ATTEMPTS {
        let mut rng = Rng::with_seed(attempt as u64);
        let stride = if attempt % 3 == 2 { rng.i128(-40..80) } else { rng.i128(64..512) };
        let stray =
            rng.choice(reference.narrowed).filter(|_| attempt % 4 == 0).map(|narrow| narrow.0);
        let dice = &mut Dice { rng, attempt, objects: 0, stride, stray };
        match compare(reference, plan, &roles, dice) {
            Some(false) => return false,
            Some(true) => runs += 1,
            None => {}
        }
        if runs == RUNS {
            break;
        }
    }
    runs >= LEAST_RUNS
}

fn draw_inputs(reference: &Reference, roles: &[Role], dice: &mut Dice) -> Vec<Lanes> {
    let inputs = (0..roles.len())
        .map(Val::at)
        .filter(|&val| matches!(reference.program[val].op, Op::Input(_)));
    let mut bits: Vec<u64> = reference
        .inputs
        .iter()
        .zip(inputs)
        .map(|(&(elem, range), val)| {
            dice.draw(elem, roles[val.index()], reference.narrow(val, range, dice.stray))
        })
        .collect();
    let pointers = (0..bits.len()).filter(|&index| {
        reference.inputs[index].0.is_pointer() && !reference.discarded.contains(&index)
    });
    let mut pointers: Vec<usize> = pointers.collect();
    dice.rng.shuffle(&mut pointers);
    let pair = itertools::Itertools::tuple_combinations(pointers.into_iter())
        .find(|&(a, b)| (reference.may_overlap)(a, b));
    if let Some((a, b)) = pair.filter(|_| dice.overlaps()) {
        // Just ahead, just behind, and then in place.
        let distance = 1 + (dice.rng.i64(0..64) >> dice.rng.u32(..8));
        bits[a.min(b)] =
            bits[a.max(b)].wrapping_add_signed([1, -1, 0][dice.attempt / 3 % 3] * distance);
    }
    bits.into_iter().map(|bits| Lanes::from_elem(Some(bits), 1)).collect()
}

/// Looks for inputs that make `premise` true, among the numbers near its constants.
fn meet(premise: &Program, reference: &Reference, inputs: &mut [Lanes], rng: &mut Rng) {
    let used = premise
        .insts
        .iter()
        .filter_map(|inst| if let Op::Input(index) = inst.op { Some(index) } else { None });
    let numbers: Vec<usize> =
        used.filter(|&index| !reference.inputs[index].0.is_pointer()).collect();
    let constants = premise.insts.iter().filter_map(|inst| match &inst.op {
        Op::Const(lanes) => Some(evaluate::signed(lanes[0]?, inst.ty.elem)),
        _ => None,
    });
    let constants: Vec<i128> = constants.collect();
    let failures = |inputs: &[Lanes]| {
        let values = Machine::default().run(premise, inputs, None);
        values.map_or(0, |values| {
            premise.outputs.iter().filter(|output| values[output.index()][0] == Some(0)).count()
        })
    };
    for _ in 0..TRIES_FOR_A_PREMISE {
        let before = failures(inputs);
        let (1.., Some(&index)) = (before, rng.choice(&numbers)) else { return };
        let constant = rng.choice(&constants).copied().unwrap_or(0);
        let (elem, range) = reference.inputs[index];
        let near = if rng.bool() {
            constant.abs()
        } else {
            (constant.abs() >> rng.u32(..3)) + rng.i128(-1..=1)
        };
        let near = if elem == Elem::I1 { rng.i128(-1..=0) } else { near };
        let old = inputs[index][0].replace(elem.truncate(near.clamp(range.lo, range.hi)));
        if failures(inputs) > before {
            inputs[index][0] = old;
        }
    }
}

/// The verdict on one run; `None` if the source is undefined for it, or the guard refuses it.
fn compare(reference: &Reference, plan: &Plan, roles: &[Role], dice: &mut Dice) -> Option<bool> {
    let mut inputs = draw_inputs(reference, roles, dice);
    if let Some(premise) = plan.guard.as_ref().and_then(|guard| guard.premise.as_ref()) {
        meet(&premise.program, reference, &mut inputs, &mut dice.rng);
    }
    let mut scalar = Machine { big_endian: reference.big_endian, ..Machine::default() };
    let mut fill = |load: Val, elem: Elem| {
        dice.draw(
            elem,
            roles[load.index()],
            reference.narrow(load, Range::of_type(elem.bits(), elem != Elem::I8), dice.stray),
        )
    };
    let expected = scalar.run(reference.program, &inputs, Some(&mut fill)).ok()?;
    let mut vector = Machine {
        initial: std::mem::take(&mut scalar.initial),
        big_endian: reference.big_endian,
        ..Machine::default()
    };

    // A guard's last input is the number of further runs of a loop.
    inputs.push(Lanes::from_elem(Some(0), 1));
    if let Some(guard) = &plan.guard {
        for test in guard.tests() {
            let Ok(values) = vector.run(&test.program, &inputs, None) else { return Some(false) };
            let is_true =
                |output: usize| values[test.program.outputs[output].index()][0] == Some(1);
            test.formula.holds(&is_true).then_some(())?;
        }
    }
    for accumulator in &plan.accumulators {
        let ty = plan.program[plan.program.outputs[accumulator.output]].ty;
        let filler = if matches!(accumulator.op, LaneOp::Add | LaneOp::Xor) {
            Some(0)
        } else {
            inputs[accumulator.input][0]
        };
        inputs[accumulator.input].resize(ty.lanes, filler);
    }
    let Ok(found) = vector.run(&plan.program, &inputs, None) else { return Some(false) };

    let results = plan.program.outputs.iter().enumerate().flat_map(|(index, &output)| {
        let (lanes, elem) = (&found[output.index()], plan.program[output].ty.elem);
        match plan.accumulators.iter().find(|accumulator| accumulator.output == index) {
            Some(accumulator) => Lanes::from_elem(
                evaluate::across(Across::Reduce(accumulator.op), elem, elem, &[lanes], 0),
                1,
            ),
            None => lanes.clone(),
        }
    });
    let wanted = reference.program.outputs.iter().map(|output| expected[output.index()][0]);
    let results_agree = itertools::zip_eq(wanted, results)
        .all(|(wanted, found)| wanted.is_none() || wanted == found);
    let is_discarded = |address: u64| {
        reference.discarded.iter().any(|&input| {
            inputs[input][0].is_some_and(|base| address.wrapping_sub(base) < SPACING / 2)
        })
    };
    let writes_agree = scalar.written.iter().all(|(&address, &byte)| {
        byte.is_none() || vector.written.get(&address) == Some(&byte) || is_discarded(address)
    });
    let writes_no_more = vector.written.keys().all(|address| scalar.written.contains_key(address));
    let mut touched = scalar.ends;
    touched.extend(scalar.written.keys());
    touched.sort_unstable();
    let is_there = |&address: &u64| {
        let after = touched.partition_point(|&byte| byte < address);
        let is_declared = |&(input, size): &(usize, u64)| {
            inputs[input][0].is_some_and(|base| address.wrapping_sub(base) < size)
        };
        touched.get(after).is_some_and(|&next| {
            next == address || after > 0 && next - touched[after - 1] < SMALLEST_PAGE
        }) || reference.extents.iter().any(is_declared)
    };
    let reads_no_more = vector.read.is_subset(&scalar.read) && vector.ends.iter().all(is_there);
    let assumptions_hold =
        reference.assumptions.iter().all(|val| expected[val.index()][0] != Some(0));
    Some(results_agree && writes_agree && writes_no_more && reads_no_more && assumptions_hold)
}
