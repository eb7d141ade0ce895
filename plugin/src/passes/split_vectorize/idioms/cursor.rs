//! An index or pointer that moves on by one element in some trips, and stays in the others.

use super::super::lift::Slicer;
use super::super::operations::{operation_of, ty_of};
use super::code::Code;
use super::{Role, Shape};
use itertools::Itertools;
use rvtti_ffi::ir::{IntPredicate, Module, Opcode, Value};
use rvtti_lanes::{LaneOp, Val};

/// How deeply choices between moving and staying may nest.
const DEEPEST: u32 = 4;

pub struct Cursor<'ir> {
    /// The `phi`, and its place among the header's.
    phi: Value<'ir>,
    place: usize,
    /// The load or store of the element that it points to.
    pub access: Value<'ir>,
    pub size: i64,
    /// For an index: the array.
    array: Option<Value<'ir>>,
    /// The bytes from where it points to the element.
    offset: i64,
    is_signed: bool,
    /// The lengths that the loop checks it against.
    lengths: Vec<Value<'ir>>,
}

/// The pointer of a load or store.
pub fn pointer_of(access: Value<'_>) -> Value<'_> {
    access.operands().last().expect("an access has a pointer")
}

/// The value that a load gives, or a store takes.
pub fn element_of(access: Value<'_>) -> Value<'_> {
    if access.opcode() == Some(Opcode::LLVMStore) { access.operand(0) } else { access }
}

fn module_of<'ir>(shape: &Shape<'ir>) -> Module<'ir> {
    shape.latch().function().module()
}

impl<'ir> Cursor<'ir> {
    /// The loop's cursor, if it carries nothing else and only bounds checks end it early.
    pub fn of(shape: &Shape<'ir>) -> Option<Self> {
        let carried = shape.phis.iter().positions(|phi| phi.1 == Role::Other);
        let place = carried.exactly_one().ok()?;
        let accesses = shape.blocks.iter().flat_map(|block| block.instructions());
        let accesses = accesses.filter(|at| at.is_simple_access());
        let cursors = accesses.filter_map(|access| Self::through(shape, place, access));
        let mut cursor = cursors.exactly_one().ok()?;
        let is_unsigned = cursor.array.is_some() && !cursor.is_signed;
        let lengths = shape.exits.iter().map(|&exit| {
            let (index, length) = shape.bounds_check(exit)?;
            (is_unsigned && index == cursor.phi).then_some(length)
        });
        cursor.lengths = lengths.collect::<Option<_>>()?;
        Some(cursor)
    }

    fn through(shape: &Shape<'ir>, place: usize, access: Value<'ir>) -> Option<Self> {
        let (phi, pointer, module) = (shape.phis[place].0, pointer_of(access), module_of(shape));
        let ty = ty_of(element_of(access).ty(), module).filter(|ty| !ty.is_vector())?;
        ty_of(pointer.ty(), module).filter(|_| !ty.elem.is_pointer() && ty.elem.bits() >= 8)?;
        let (mut pointer, mut offset, mut terms) = (pointer, 0i64, Vec::new());
        while terms.is_empty() && pointer != phi {
            let (constant, own) = pointer.gep_terms(module)?;
            (pointer, offset, terms) = (pointer.operand(0), offset.checked_add(constant)?, own);
        }
        let (size, lengths, array) = (ty.bytes() as i64, Vec::new(), None);
        let cursor = Self { phi, place, access, size, array, offset, is_signed: false, lengths };
        if terms.is_empty() {
            return Some(cursor);
        }
        let (index, scale) = terms.into_iter().exactly_one().ok()?;
        let is_signed = match index.opcode()? {
            _ if index == phi => phi.ty().int_bits()? < 64,
            Opcode::LLVMSExt if index.operand(0) == phi => true,
            Opcode::LLVMZExt if index.operand(0) == phi => false,
            _ => return None,
        };
        let array = Some(pointer).filter(|&array| scale == size && !shape.has(array));
        Some(Self { array: Some(array?), is_signed, ..cursor })
    }

    /// What the cursor changes by when it moves.
    fn step(&self) -> i64 {
        if self.array.is_some() { 1 } else { self.size }
    }

    /// Whether the cursor moves in the slicer's trip.
    pub fn moves(&self, shape: &Shape<'ir>, slicer: &mut Slicer<'_, 'ir>) -> Option<Val> {
        self.is_moved(shape, slicer, shape.next(self.phi), DEEPEST)
    }

    /// Whether `value` is the cursor after a move; `None` unless it is the cursor otherwise.
    fn is_moved(
        &self,
        shape: &Shape<'ir>,
        slicer: &mut Slicer<'_, 'ir>,
        value: Value<'ir>,
        depth: u32,
    ) -> Option<Val> {
        if value == self.phi {
            return Some(slicer.truth(false));
        }
        let (depth, block) = (depth.checked_sub(1)?, value.block().filter(|_| shape.has(value))?);
        let ways = match value.opcode()? {
            Opcode::LLVMSelect => {
                let condition = slicer.value(value.operand(0))?;
                vec![(value.operand(1), condition), (value.operand(2), slicer.is(condition, false))]
            }
            Opcode::LLVMPHI if block != shape.blocks[0] => {
                let moved = value.incoming().filter(|entry| entry.0 != self.phi);
                let ways = moved.map(|(value, from)| Some((value, slicer.edge(from, block)?)));
                ways.collect::<Option<_>>()?
            }
            _ => return self.is_added_to(shape, slicer, value),
        };
        let moves = ways.into_iter().map(|(value, when)| {
            let is_moved = self.is_moved(shape, slicer, value, depth)?;
            Some(slicer.both(when, is_moved))
        });
        let moves = moves.collect::<Option<Vec<_>>>()?;
        Some(slicer.any(moves))
    }

    fn is_added_to(
        &self,
        shape: &Shape<'ir>,
        slicer: &mut Slicer<'_, 'ir>,
        sum: Value<'ir>,
    ) -> Option<Val> {
        let module = module_of(shape);
        let (amount, step) = if let Some((offset, terms)) = sum.gep_terms(module) {
            (sum.operand(0) == self.phi).then_some(())?;
            match terms[..] {
                [] if offset == self.size => return Some(slicer.truth(true)),
                [(amount, scale)] if offset == 0 && self.size.checked_rem(scale) == Some(0) => {
                    (amount, self.size / scale)
                }
                _ => return None,
            }
        } else {
            let (_, operands) = operation_of(sum).filter(|found| found.0 == LaneOp::Add)?;
            (operands[1 - operands.iter().position(|&operand| operand == self.phi)?], 1)
        };
        let lifted = slicer.value(amount)?;
        let is_choice = amount.opcode() == Some(Opcode::LLVMSelect)
            && amount
                .operands()
                .skip(1)
                .all(|side| [Some(0), Some(step as u64)].contains(&side.as_int()));
        let bounds = amount.signed_bounds(module);
        (is_choice || step == 1 && *bounds.start() >= 0 && *bounds.end() <= 1).then(|| {
            let stays = slicer.equals(lifted, 0);
            slicer.is(stays, false)
        })
    }

    /// The address of the first element, and how often the cursor can surely move from there.
    pub fn start(&self, code: &Code<'_, 'ir>) -> (Value<'ir>, Value<'ir>) {
        let (first, builder) = (code.initial[self.place], code.builder());
        let displaced = |pointer| builder.offset(pointer, code.number(self.offset));
        let Some(array) = self.array else { return (displaced(first), code.number(-1)) };
        let extend = if self.is_signed { Opcode::LLVMSExt } else { Opcode::LLVMZExt };
        let index = builder.cast(extend, first, code.types.int(64));
        let bits = first.ty().int_bits().expect("an index") - u32::from(self.is_signed);
        let greatest = code.number((u64::MAX >> (64 - bits)) as i64);
        let before_wrapping = code.binary(Opcode::LLVMSub, greatest, index);
        let rooms = self.lengths.iter().map(|&length| code.room_below(length, first));
        let room = rooms.fold(before_wrapping, |a, b| code.min(a, b));
        let address = code.stepped(displaced(array), index, self.size);
        (address, builder.freeze(room))
    }

    /// How often the cursor has moved in `state`, the one after trip 0.
    pub fn first_move(&self, code: &Code<'_, 'ir>, state: &[Value<'ir>]) -> Value<'ir> {
        let (before, after) = (code.initial[self.place], state[self.place]);
        code.widen(code.builder().icmp(IntPredicate::LLVMIntNE, before, after))
    }

    /// The header's values in trip 0, but for the cursor, which has moved `count` times.
    pub fn after(&self, code: &Code<'_, 'ir>, count: Value<'ir>) -> Vec<Value<'ir>> {
        let mut state = code.initial.clone();
        state[self.place] = code.stepped(state[self.place], count, self.step());
        state
    }
}
