//! Writes lane programs as IR.

mod guard;
mod idioms;

use super::lift::Lifted;
use super::operations::{FLOAT_PREDICATES, action_of, int_predicate, type_of, widened_mask};
use super::{DONE, gates};
use itertools::Itertools;
use rvtti_ffi::costs::Action;
use rvtti_ffi::ir::{Block, Builder, Context, Function, Opcode, Type, Value};
use rvtti_lanes::target::Family;
use rvtti_lanes::{Elem, Inst, LaneOp, Op, Program, Ty, Val};

/// Appends to one block.
pub struct Emitter<'a, 'ir> {
    pub builder: Builder<'ir>,
    lifted: &'a Lifted<'ir>,
    function: Function<'ir>,
    types: Context<'ir>,
    family: Family,
}

impl<'a, 'ir> Emitter<'a, 'ir> {
    pub fn new(block: Block<'ir>, lifted: &'a Lifted<'ir>, family: Family) -> Self {
        let builder = Builder::at_end(block);
        builder.locate_at(lifted.origins[0]);
        let function = block.function();
        Self { builder, lifted, function, types: function.module().context(), family }
    }

    pub fn ty(&self, ty: Ty) -> Type<'ir> {
        type_of(ty, self.types)
    }

    /// Starts the lives of the region's stack objects, runs `program`, and ends them.
    pub fn body(
        &self,
        program: &Program,
        input: &dyn Fn(usize) -> Option<Value<'ir>>,
    ) -> Vec<Value<'ir>> {
        let mark = |name: &str, objects: &[Value<'ir>]| {
            objects.iter().for_each(|&object| {
                _ = self.builder.call_intrinsic(name, self.types.void(), &[object])
            });
        };
        // Accesses after the region may be in these scopes, which must start anew for them too.
        mark("llvm.experimental.noalias.scope.decl", &self.lifted.scopes);
        mark("llvm.lifetime.start", &self.lifted.born);
        let mut values = vec![None; program.insts.len()];
        self.compute(program, (0..values.len()).map(Val::at), input, &mut values);
        let outputs = program.outputs.iter().filter_map(|output| values[output.index()]).collect();
        mark("llvm.lifetime.end", &self.lifted.dead);
        outputs
    }

    /// Adds to `values` those of `wanted` that it lacks. `input` may stand in for some of the
    /// region's inputs.
    fn compute(
        &self,
        program: &Program,
        wanted: impl IntoIterator<Item = Val>,
        input: &dyn Fn(usize) -> Option<Value<'ir>>,
        values: &mut [Option<Value<'ir>>],
    ) {
        for val in wanted {
            if values[val.index()].is_some() {
                continue;
            }
            if let Some(&origin) = self.lifted.origins.get(program.origins[val.index()].index()) {
                self.builder.locate_at(origin);
            }
            let inst = &program[val];
            let args =
                inst.args.iter().map(|arg| values[arg.index()].expect("operands come first"));
            let first = inst.args.first().map_or(inst.ty, |&first| program[first].ty);
            values[val.index()] = Some(match inst.op {
                Op::Input(index) => self.input(input(index), index, inst.ty),
                Op::Load { .. } if program.ahead.contains(&val) => {
                    let ahead = self.lifted.ahead.expect("only then are such loads planned");
                    ahead.load(
                        &self.builder,
                        self.ty(inst.ty),
                        inst.ty.bytes(),
                        args.collect_vec()[0],
                    )
                }
                _ if program.frozen.contains(&val) => {
                    self.builder.freeze(self.instruction(inst, first, &args.collect_vec()))
                }
                _ => self.instruction(inst, first, &args.collect_vec()),
            });
        }
    }

    fn input(&self, given: Option<Value<'ir>>, index: usize, ty: Ty) -> Value<'ir> {
        let value = given.unwrap_or_else(|| {
            let input = self.lifted.inputs[index];
            input.lane.map_or(input.value, |lane| self.builder.extract(input.value, lane))
        });
        let is_carried = given.is_some();
        if self.lifted.speculates && !is_carried && !ty.elem.is_pointer() {
            self.builder.freeze(value)
        } else {
            value
        }
    }

    fn instruction(&self, inst: &Inst, first: Ty, args: &[Value<'ir>]) -> Value<'ir> {
        let (builder, ty) = (&self.builder, self.ty(inst.ty));
        match (&inst.op, args) {
            (Op::Const(lanes), _) => {
                let scalar = self.ty(inst.ty.elem.times(1));
                let lanes = lanes
                    .iter()
                    .map(|lane| lane.map_or(scalar.poison(), |bits| scalar.with_bits(bits)))
                    .collect_vec();
                if inst.ty.is_vector() { Value::constant_vector(&lanes) } else { lanes[0] }
            }
            (Op::Load { .. }, &[pointer, gate]) if gate.ty().as_vector().is_none() => {
                let load =
                    builder.load(ty, gates::source(builder, self.function, gate, pointer), 1);
                load.mark(DONE);
                builder.freeze(load)
            }
            (Op::Store { .. }, &[pointer, value, gate]) if gate.ty().as_vector().is_none() => {
                gates::store(builder, self.function, gate, value, pointer)
            }
            (&Op::Load { align }, &[pointer, mask]) => {
                let load =
                    builder.call_intrinsic("llvm.masked.load", ty, &[pointer, mask, ty.poison()]);
                load.set_argument_alignment(0, align.into());
                load.mark(DONE);
                builder.freeze(load)
            }
            (&Op::Load { align }, _) => {
                let load = builder.load(ty, args[0], align);
                load.mark(DONE);
                if self.lifted.loads_ahead && !inst.ty.elem.is_pointer() {
                    builder.freeze(load)
                } else {
                    load
                }
            }
            (&Op::Store { align }, &[pointer, value, mask]) => {
                let store = builder.call_intrinsic(
                    "llvm.masked.store",
                    self.types.void(),
                    &[value, pointer, mask],
                );
                store.set_argument_alignment(1, align.into());
                store.mark(DONE);
                store
            }
            (&Op::Store { align }, _) => {
                let store = builder.store(args[1], args[0], align);
                store.mark(DONE);
                store
            }
            (Op::Offset, _) => builder.offset(args[0], args[1]),
            (Op::Bitcast, _) => builder.cast(Opcode::LLVMBitCast, args[0], ty),
            (Op::Shuffle(mask), _) => self.shuffle(args, mask),
            (&Op::Lane(op), _) => self.lanewise(op, inst.ty, args),
            (&Op::Across(op), _) => self.across(op, inst.ty, first, args),
            (Op::Input(_), _) => unreachable!("inputs are not instructions"),
        }
    }

    fn lanewise(&self, op: LaneOp, ty: Ty, args: &[Value<'ir>]) -> Value<'ir> {
        let builder = &self.builder;
        let value = match (op, action_of(op), args) {
            (LaneOp::ICmp(test), _, &[a, b]) => builder.icmp(int_predicate(test), a, b),
            (LaneOp::FCmp(test), _, &[a, b]) => {
                builder.fcmp(FLOAT_PREDICATES[usize::from(test)], a, b)
            }
            (LaneOp::Select, _, &[condition, yes, no]) => {
                return builder.select(condition, yes, no);
            }
            (LaneOp::FNeg, _, &[a]) => builder.negate_float(a),
            (LaneOp::Abs, _, &[a]) => {
                builder.call_intrinsic("llvm.abs", a.ty(), &[a, self.ty(Elem::I1.times(1)).zero()])
            }
            // The back end takes a whole division for undefined if it can move a shuffle's unused
            // lanes to the divisor.
            (
                LaneOp::UDiv | LaneOp::SDiv | LaneOp::URem | LaneOp::SRem,
                Some(Action::Opcode(opcode)),
                &[a, b],
            ) if ty.is_vector() => {
                let [a, b] =
                    [a, b].map(|side| if side.is_constant() { side } else { builder.freeze(side) });
                builder.binary(opcode, a, b)
            }
            (_, Some(Action::Opcode(opcode)), &[a]) => builder.cast(opcode, a, self.ty(ty)),
            (_, Some(Action::Opcode(opcode)), _) => builder.binary(opcode, args[0], args[1]),
            (_, Some(Action::Intrinsic(name, _)), _) => {
                builder.call_intrinsic(name, self.ty(ty), args)
            }
            (_, None, _) => self.idiom(op, ty, args[0], args[1]),
        };
        // Lanes that are not wanted may hold anything, and must not become poison.
        value.add_fast_math(self.lifted.fast_math.without_poison());
        let may_be_poison = matches!(op, LaneOp::FPToSI | LaneOp::FPToUI) && self.lifted.speculates;
        if may_be_poison { builder.freeze(value) } else { value }
    }

    /// Lanes of one or two values of any length; a scalar is one lane.
    pub fn shuffle(&self, sources: &[Value<'ir>], mask: &[Option<usize>]) -> Value<'ir> {
        let builder = &self.builder;
        let length = |value: Value| value.ty().as_vector().map_or(1, |vector| vector.1 as usize);
        if let &[Some(lane)] = mask {
            let (source, lane) = lane
                .checked_sub(length(sources[0]))
                .map_or((sources[0], lane), |lane| (sources[1], lane));
            return if length(source) == 1 { source } else { builder.extract(source, lane) };
        }
        let longest = sources
            .iter()
            .map(|&source| length(source))
            .max()
            .filter(|&longest| longest > 1)
            .unwrap_or(mask.len());
        let widen = |&source: &Value<'ir>| match length(source) {
            1 => builder.insert(source.ty().vector(longest as u32).poison(), source, 0),
            own if own == longest => source,
            own => builder.shuffle(
                source,
                source.ty().poison(),
                &(0..longest).map(|lane| if lane < own { lane as i32 } else { -1 }).collect_vec(),
            ),
        };
        let wide = sources.iter().map(widen).collect_vec();
        builder.shuffle(
            wide[0],
            wide.get(1).copied().unwrap_or(wide[0].ty().poison()),
            &widened_mask(mask, length(sources[0]), longest),
        )
    }
}
