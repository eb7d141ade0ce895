//! Reads a resolver by running it on paper, once for each way through it.
//!
//! It follows branches, switches and selects, so it reads what clang emits, what the optimizer
//! makes of that, and hand-written resolvers that use `__builtin_cpu_supports`. Any other effect or
//! input makes the resolver unreadable.

use super::cpus::{Architecture, Cpus, Field, Test, Trait};
use rvtti_ffi::ir::{Block, Function, IntPredicate, Opcode, Value};
use std::collections::HashMap;

/// How many instructions are run, over all ways, before a resolver counts as unreadable.
const STEP_BUDGET: u32 = 20_000;

/// One way through a resolver.
pub struct Choice<'ir> {
    /// The CPUs that go this way.
    pub cpus: Cpus,
    /// What it returns; nothing if it traps.
    pub version: Option<Function<'ir>>,
}

/// Every way through `resolver`. Each CPU takes exactly one.
pub fn read<'ir>(resolver: Function<'ir>, architecture: &Architecture) -> Option<Vec<Choice<'ir>>> {
    let next = resolver.blocks().next()?.instructions().next()?;
    let start = Way { next, cpus: Cpus::default(), values: HashMap::new(), initialized: false };
    let mut reader = Reader { architecture, ways: vec![start], choices: Vec::new() };
    for _ in 0..STEP_BUDGET {
        let Some(way) = reader.ways.pop() else { return Some(reader.choices) };
        reader.step(way)?;
    }
    None
}

/// What an SSA value holds.
#[derive(Clone)]
enum Known<'ir> {
    Version(Function<'ir>),
    Integer(u64),
    /// Feature bits from `first` on, with those in `inverted` flipped and all but `mask` cleared.
    Features {
        first: u32,
        mask: u64,
        inverted: u64,
    },
    Model(i64),
    /// True where the test has this result.
    Outcome(Test, bool),
}

/// A run that has got as far as `next`.
#[derive(Clone)]
struct Way<'ir> {
    next: Value<'ir>,
    cpus: Cpus,
    values: HashMap<Value<'ir>, Known<'ir>>,
    /// Before the initializer has run, the description of the CPU may be all zeros.
    initialized: bool,
}

impl<'ir> Way<'ir> {
    fn get(&self, value: Value<'ir>) -> Option<Known<'ir>> {
        let constant = value.as_function().map(Known::Version);
        constant.or(value.as_int().map(Known::Integer)).or_else(|| self.values.get(&value).cloned())
    }

    /// The ways on which `condition` is true and false, where there are any.
    fn fork(self, condition: Value<'ir>) -> Option<Vec<(Self, bool)>> {
        match self.get(condition)? {
            Known::Integer(value) => Some(vec![(self, value != 0)]),
            Known::Outcome(test, wanted) => Some(Vec::from([true, false].map(|passes| {
                (Self { cpus: self.cpus.given(&test, passes), ..self.clone() }, passes == wanted)
            }))),
            _ => None,
        }
    }

    fn define(mut self, known: Known<'ir>) -> Option<Self> {
        self.values.insert(self.next, known);
        self.next = self.next.next()?;
        Some(self)
    }

    fn enter(mut self, target: Block<'ir>) -> Option<Self> {
        let (source, before) = (self.next.block()?, self.clone());
        self.next = target.instructions().next()?;
        while self.next.opcode() == Some(Opcode::LLVMPHI) {
            let (value, _) = self.next.incoming().find(|&(_, block)| block == source)?;
            self = self.define(before.get(value)?)?;
        }
        Some(self)
    }
}

struct Reader<'a, 'ir> {
    architecture: &'a Architecture,
    ways: Vec<Way<'ir>>,
    choices: Vec<Choice<'ir>>,
}

impl<'ir> Reader<'_, 'ir> {
    fn step(&mut self, mut way: Way<'ir>) -> Option<()> {
        let at = way.next;
        let successor = |index| at.block()?.successors().nth(index);
        match at.opcode()? {
            Opcode::LLVMRet => {
                let Known::Version(version) = way.get(at.operands().next()?)? else { return None };
                self.choices.push(Choice { cpus: way.cpus, version: Some(version) });
            }
            Opcode::LLVMCall if at.intrinsic() == Some("llvm.trap") => {
                self.choices.push(Choice { cpus: way.cpus, version: None });
            }
            Opcode::LLVMCall => {
                let callee = at.callee()?.as_value();
                let takes_no_hints = at.operands().all(|value| value == callee || value.is_null());
                (callee.name() == self.architecture.initializer && takes_no_hints).then_some(())?;
                self.ways.push(Way { next: at.next()?, initialized: true, ..way });
            }
            Opcode::LLVMBr if at.operand_count() == 1 => self.ways.push(way.enter(successor(0)?)?),
            Opcode::LLVMBr => {
                for (way, taken) in way.fork(at.operand(0))? {
                    self.ways.push(way.enter(successor(usize::from(!taken))?)?);
                }
            }
            Opcode::LLVMSelect => {
                for (way, taken) in way.fork(at.operand(0))? {
                    let known = way.get(at.operand(if taken { 1 } else { 2 }))?;
                    self.ways.push(way.define(known)?);
                }
            }
            Opcode::LLVMSwitch => {
                for (value, target) in at.switch_cases() {
                    let (test, true) = equals(&way.get(at.operand(0))?, value.as_int()?)? else {
                        return None;
                    };
                    let case = Way { cpus: way.cpus.given(&test, true), ..way.clone() };
                    self.ways.push(case.enter(target)?);
                    way.cpus = way.cpus.given(&test, false);
                }
                self.ways.push(way.enter(successor(0)?)?);
            }
            _ => {
                let known = self.evaluate(&way, at)?;
                self.ways.push(way.define(known)?);
            }
        }
        Some(())
    }

    fn evaluate(&self, way: &Way<'ir>, at: Value<'ir>) -> Option<Known<'ir>> {
        let bits = at.ty().int_bits().filter(|&bits| bits <= 64)?;
        let all = u64::MAX >> (64 - bits);
        let operand = |index| way.get(at.operand(index));
        match at.opcode()? {
            Opcode::LLVMLoad if way.initialized && at.is_simple_access() && bits % 8 == 0 => {
                let module = at.block()?.function().module();
                let (symbol, offset) = module.strip_constant_offset(at.operand(0));
                symbol.is_global_variable().then_some(())?;
                Some(match self.architecture.field(symbol.name(), offset, i64::from(bits / 8))? {
                    Field::Features(first) => Known::Features { first, mask: all, inverted: 0 },
                    Field::Model(field) => Known::Model(field),
                })
            }
            Opcode::LLVMTrunc if bits == 1 => {
                let low_bit = bitwise(Opcode::LLVMAnd, operand(0)?, Known::Integer(1))?;
                equals(&low_bit, 1).map(|(test, result)| Known::Outcome(test, result))
            }
            Opcode::LLVMICmp => {
                let width = at.operand(0).ty().int_bits()?;
                compare(at.int_predicate(), operand(0)?, at.operand(1).as_int()?, width)
            }
            opcode @ (Opcode::LLVMAnd | Opcode::LLVMOr | Opcode::LLVMXor) => {
                let (left, right) = (operand(0)?, operand(1)?);
                bitwise(opcode, left.clone(), right.clone()).or(bitwise(opcode, right, left))
            }
            _ => None,
        }
    }
}

fn bitwise<'ir>(opcode: Opcode, left: Known<'ir>, right: Known<'ir>) -> Option<Known<'ir>> {
    use {Known::*, Opcode::*};
    Some(match (opcode, left, right) {
        (LLVMAnd, Features { first, mask, inverted }, Integer(keep)) => {
            Features { first, mask: mask & keep, inverted: inverted & keep }
        }
        (LLVMXor, Features { first, mask, inverted }, Integer(flip)) if flip & !mask == 0 => {
            Features { first, mask, inverted: inverted ^ flip }
        }
        (LLVMAnd, same @ Outcome(..), Integer(1)) => same,
        (LLVMXor, Outcome(test, result), Integer(1)) => Outcome(test, !result),
        (LLVMAnd, Outcome(left, true), Outcome(right, true)) => Outcome(&left | &right, true),
        (LLVMOr, Outcome(left, false), Outcome(right, false)) => Outcome(&left | &right, false),
        _ => return None,
    })
}

fn compare(predicate: IntPredicate, left: Known, right: u64, width: u32) -> Option<Known> {
    use IntPredicate::*;
    let sign = |left| bitwise(Opcode::LLVMAnd, left, Known::Integer(1 << (width - 1)));
    let ((test, result), negated) = match predicate {
        LLVMIntEQ => (equals(&left, right)?, false),
        LLVMIntNE => (equals(&left, right)?, true),
        LLVMIntSLT if right == 0 => (equals(&sign(left)?, 0)?, true),
        LLVMIntSGT if right == u64::MAX >> (64 - width) => (equals(&sign(left)?, 0)?, false),
        _ => return None,
    };
    Some(Known::Outcome(test, result != negated))
}

/// A test, and the result that it has exactly where `known` equals `value`.
fn equals(known: &Known, value: u64) -> Option<(Test, bool)> {
    match *known {
        Known::Model(field) => Some((Test::from([Trait::Model { field, value }]), true)),
        Known::Features { first, mask, inverted } => {
            let bits = (0..u64::BITS).filter(|bit| mask >> bit & 1 != 0);
            let test = bits.map(|bit| Trait::Feature(first + bit)).collect();
            let (all_on, all_off) = (value ^ inverted == mask, value == inverted);
            (all_on || all_off && mask.is_power_of_two()).then_some((test, all_on))
        }
        _ => None,
    }
}
