//! Asks Z3 whether a plan and its region can differ, for any data. Addresses are fixed, numbers
//! and memory are unknowns, and a poison lane is any value.

use crate::check::machine::{Lanes, Machine};
use crate::{Across, Elem, Formula, IntTest, LaneOp, Op, Plan, Program, Region};
use itertools::Itertools;
use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};

/// The solver's budget of steps for one question.
const MOST_STEPS: u32 = 40_000_000;

fn number(value: i128, bits: u32) -> String {
    format!("(_ bv{} {bits})", value as u128 & (u128::MAX >> (128 - bits)))
}

fn extend(term: &str, by: u32, signed: bool) -> String {
    format!("((_ {}_extend {by}) {term})", if signed { "sign" } else { "zero" })
}

fn extract(term: &str, from: u32, bits: u32) -> String {
    format!("((_ extract {} {from}) {term})", from + bits - 1)
}

/// A signed term of `from` bits, saturated to `to` bits.
fn saturate(term: &str, from: u32, to: u32, signed: bool) -> String {
    let limits = crate::Range::of_type(to, signed);
    let [lo, hi] = [limits.lo, limits.hi].map(|limit| number(limit, from));
    extract(&format!("(ite (bvslt {term} {lo}) {lo} (ite (bvsgt {term} {hi}) {hi} {term}))"), 0, to)
}

fn lane(op: LaneOp, from: u32, to: u32, args: &[&str]) -> String {
    use LaneOp::*;
    let (a, b, zero) = (args[0], args[args.len() - 1], number(0, from));
    let plain = |name: &str| format!("({name} {a} {b})");
    let least = |test: &str| format!("(ite ({test} {a} {b}) {a} {b})");
    let wide = |name: &str, signed: bool| {
        format!("({name} {} {})", extend(a, from, signed), extend(b, from, signed))
    };
    let rounded = |term: String, by: u32| {
        extract(&format!("(bvadd {term} {})", number(1 << (by - 1), 2 * from)), by, to)
    };
    match op {
        Add | Sub | Mul | UDiv | SDiv | URem | SRem | And | Or | Xor | Shl | LShr | AShr => {
            plain(&format!("bv{op:?}").to_lowercase())
        }
        SMin => least("bvslt"),
        SMax => least("bvsgt"),
        UMin => least("bvult"),
        UMax => least("bvugt"),
        Abs => format!("(ite (bvslt {a} {zero}) (bvneg {a}) {a})"),
        UAddSat | SAddSat => saturate(&wide("bvadd", op == SAddSat), 2 * from, to, op == SAddSat),
        USubSat | SSubSat => saturate(&wide("bvsub", op == SSubSat), 2 * from, to, op == SSubSat),
        ICmp(IntTest::Eq) => plain("bvcomp"),
        ICmp(test) => format!("(ite {} #b1 #b0)", plain(&format!("bv{test:?}").to_lowercase())),
        Select => format!("(ite (= {a} #b1) {} {b})", args[1]),
        ZExt | SExt => extend(a, to - from, op == SExt),
        Trunc => extract(a, 0, to),
        Average => rounded(wide("bvadd", false), 1),
        Distance { signed } => extract(&lane(Abs, 2 * from, 0, &[&wide("bvsub", signed)]), 0, to),
        MulHigh { signed } => extract(&wide("bvmul", signed), from, to),
        MulRound => rounded(wide("bvmul", true), 15),
        MulSign => format!("(ite (bvslt {b} {zero}) (bvneg {a}) (ite (= {b} {zero}) {zero} {a}))"),
        _ => unimplemented!("{op:?} has no formula"),
    }
}

fn across(op: Across, from: u32, to: u32, args: &[&[String]], at: usize) -> String {
    let group = (to / from) as usize;
    let pairs = || (at * group..(at + 1) * group).map(|at| [&*args[0][at], &*args[1][at]]);
    let products = |signs: [bool; 2]| {
        let product = |pair: [&str; 2]| {
            let [a, b] = [0, 1].map(|side| extend(pair[side], 32 - from, signs[side]));
            format!("(bvmul {a} {b})")
        };
        format!("(bvadd {})", pairs().map(product).join(" "))
    };
    match op {
        Across::MulAddWords => products([true; 2]),
        Across::MulAddBytes => saturate(&products([false, true]), 32, to, true),
        Across::DotBytes { signed } => products([signed; 2]),
        Across::SumDistances => {
            let distances =
                pairs().map(|pair| lane(LaneOp::Distance { signed: false }, 8, 8, &pair));
            format!("(bvadd {})", distances.map(|term| extend(&term, to - 8, false)).join(" "))
        }
        Across::Narrow { signed } => {
            let block = 128 / from as usize;
            saturate(&args[at / block % 2][at / (2 * block) * block + at % block], from, to, signed)
        }
        Across::Reduce(op) => {
            args[0].iter().cloned().reduce(|a, b| lane(op, from, to, &[&a, &b])).expect("lanes")
        }
        Across::SubAdd => unimplemented!("floats have no formula"),
    }
}

#[derive(Default)]
struct Script {
    text: String,
    count: usize,
    unknowns: BTreeMap<String, u32>,
}

/// The bytes that a program writes, by address, and its outputs.
type Effects = (BTreeMap<u64, String>, Vec<String>);

impl Script {
    fn unknown(&mut self, name: String, bits: u32) -> String {
        self.unknowns.insert(name.clone(), bits);
        name
    }

    /// Names a term, or any value if there is none.
    fn define(&mut self, term: Option<String>, bits: u32) -> String {
        self.count += 1;
        let name = format!("v{}", self.count);
        let Some(term) = term else { return self.unknown(name, bits) };
        self.text += &format!("(define-fun {name} () (_ BitVec {bits}) {term})\n");
        name
    }

    fn run(&mut self, program: &Program, inputs: &[Lanes]) -> Effects {
        let addresses = Machine::default().run(program, inputs, None).ok().expect("no trap");
        let (mut values, mut written) = (Vec::<Vec<String>>::new(), BTreeMap::new());
        for inst in &program.insts {
            let args = inst.args.iter().map(|arg| &values[arg.index()][..]).collect_vec();
            let to = inst.ty.elem.bits();
            let from = inst.args.first().map_or(to, |&first| program[first].ty.elem.bits());
            let address = || addresses[inst.args[0].index()][0].expect("an address");
            let bytes_of = |lanes: &[String], bits: u32| {
                let bytes = lanes.iter().cartesian_product((0..bits).step_by(8));
                bytes.map(|(lane, from)| extract(lane, from, 8)).collect_vec()
            };
            let lanes_of = |bytes: Vec<String>| {
                let join = |low: String, high: String| format!("(concat {high} {low})");
                bytes
                    .chunks(to as usize / 8)
                    .map(|bytes| bytes.iter().cloned().reduce(join))
                    .collect()
            };
            let lanes = 0..inst.ty.lanes;
            let terms: Vec<Option<String>> = match &inst.op {
                Op::Input(index) => vec![Some(self.unknown(format!("input{index}"), to))],
                Op::Const(lanes) => {
                    lanes.iter().map(|lane| lane.map(|bits| number(bits.into(), to))).collect()
                }
                Op::Offset => vec![None],
                Op::Load { .. } => {
                    let places = (address()..).take(inst.ty.bytes());
                    lanes_of(places.map(|at| self.unknown(format!("byte{at}"), 8)).collect())
                }
                Op::Store { .. } => {
                    written.extend((address()..).zip(bytes_of(args[1], to)));
                    Vec::new()
                }
                Op::Bitcast => lanes_of(bytes_of(args[0], from)),
                Op::Shuffle(mask) => {
                    let all = args.concat();
                    mask.iter().map(|pick| pick.map(|at| all[at].clone())).collect()
                }
                Op::Lane(op) => {
                    let operands = |at: usize| args.iter().map(|arg| &*arg[at]).collect_vec();
                    lanes.map(|at| Some(lane(*op, from, to, &operands(at)))).collect()
                }
                Op::Across(op) => lanes.map(|at| Some(across(*op, from, to, &args, at))).collect(),
            };
            values.push(terms.into_iter().map(|term| self.define(term, to)).collect());
        }
        (written, program.outputs.iter().map(|output| values[output.index()][0].clone()).collect())
    }
}

fn holds(formula: &Formula<usize>, conditions: &[String]) -> String {
    let each = |parts: &[_]| parts.iter().map(|part| holds(part, conditions)).join(" ");
    match formula {
        Formula::Is(output) => format!("(= {} #b1)", conditions[*output]),
        Formula::All(parts) => format!("(and true {})", each(parts)),
        Formula::Any(parts) => format!("(or false {})", each(parts)),
    }
}

/// Z3's answer to whether the outputs, or the last `bytes` bytes stored, can differ while the plan's
/// bet holds: `unsat` is a proof that they cannot. No load may overlap a store.
pub fn can_differ(region: &Region, plan: &Plan, bytes: usize) -> String {
    let value = |(index, &(val, _)): (usize, &(crate::Val, _))| {
        Lanes::from_elem(Some(u64::from(region.elem(val) == Elem::P64) * ((index as u64) << 20)), 1)
    };
    let (inputs, mut script) =
        (region.inputs.iter().enumerate().map(value).collect_vec(), Script::default());
    let [wanted, found] =
        [region.scalar(), &plan.program].map(|program| script.run(program, &inputs));
    let stored = wanted.0.iter().rev().take(bytes).map(|(at, byte)| (byte, &found.0[at]));
    let same =
        stored.chain(wanted.1.iter().zip(&found.1)).map(|(a, b)| format!("(= {a} {b})")).join(" ");
    let bet = plan.guard.as_ref().and_then(|guard| guard.bet.as_ref());
    let is_won =
        bet.map_or("true".into(), |bet| holds(&bet.formula, &script.run(&bet.program, &inputs).1));

    let unknowns = script.unknowns.iter();
    let question = format!(
        "(set-logic QF_BV)\n{}{}(assert (and {is_won} (not (and {same}))))\n(check-sat)\n",
        unknowns.map(|(name, bits)| format!("(declare-const {name} (_ BitVec {bits}))\n")).join(""),
        script.text
    );
    let mut z3 = Command::new("z3");
    z3.args(["-in", &format!("rlimit={MOST_STEPS}")]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let z3 = z3.spawn().expect("z3, which `scripts/install --tests` installs");
    z3.stdin.as_ref().expect("a pipe").write_all(question.as_bytes()).expect("z3 reads");
    String::from_utf8_lossy(&z3.wait_with_output().expect("z3 ends").stdout).trim().to_owned()
}
