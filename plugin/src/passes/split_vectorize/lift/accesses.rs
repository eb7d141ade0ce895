//! Loads, stores, short copies and the lives of stack objects.

use super::super::DONE;
use super::{Class, Lanes, Lifter};
use rvtti_ffi::ir::{Opcode, Value};
use rvtti_lanes::{Access, Elem, Hints, LaneOp, Ty, Val};

/// Longer copies and fills end a region.
const LONGEST_COPY: u64 = 256;
/// The longest chain of address computations that is followed from a stack object.
const DEEPEST_ADDRESS: u32 = 64;

fn align_at(align: u32, offset: usize) -> u32 {
    1 << align.trailing_zeros().min(offset.trailing_zeros())
}

impl<'ir> Lifter<'_, 'ir> {
    fn access(&mut self, instruction: Value<'ir>, pointer: Val, align: u32) -> Option<Access> {
        if !self.sites.contains_key(&instruction) {
            instruction.metadata(DONE).is_none().then_some(())?;
            self.out.accesses.push(instruction);
        }
        let base = *self.bases.get(&self.out.region.base_of(pointer)?.0)?;
        let key = (base, ["tbaa", "alias.scope", "noalias"].map(|kind| instruction.metadata(kind)));
        let class = self.class_keys.iter().position(|known| *known == key).unwrap_or_else(|| {
            self.class_keys.push(key);
            self.out.classes.push(Class { base, access: instruction });
            self.class_keys.len() - 1
        });
        Some(Access { align, class, when: self.when })
    }

    /// Reads `offset` bytes past `pointer`; from a constant table, at once.
    fn read(
        &mut self,
        instruction: Value<'ir>,
        elem: Elem,
        pointer: Val,
        offset: usize,
        access: Access,
    ) -> Option<Val> {
        let pointer = self.displaced(pointer, offset as i64);
        let (base, distance) = self.out.region.base_of(pointer)?;
        let table =
            self.bases.get(&base).filter(|base| base.is_global_variable() && !elem.is_pointer());
        if let Some(bits) =
            table.and_then(|&table| self.constant_at(table, distance?.try_into().ok()?, elem))
        {
            return Some(self.out.region.constant(elem, bits));
        }
        self.out.loads_ahead |= self.when.is_some();
        let val = self.out.region.load(
            elem,
            pointer,
            Access { align: align_at(access.align, offset), ..access },
        )?;
        self.bases.insert(val, instruction);
        Some(val)
    }

    fn write(&mut self, value: Val, pointer: Val, offset: usize, access: Access) -> Option<()> {
        let pointer = self.displaced(pointer, offset as i64);
        self.out.region.store(
            pointer,
            value,
            Access { align: align_at(access.align, offset), ..access },
        )
    }

    pub(super) fn load(&mut self, load: Value<'ir>, ty: Ty) -> Option<Lanes> {
        let pointer = self.scalar(load.operand(0)).filter(|_| load.is_simple_access())?;
        let access = self.access(load, pointer, load.alignment())?;
        if let Some(entry) = (!ty.is_vector()).then(|| self.look_up(load, ty.elem)).flatten() {
            return Some([entry].into_iter().collect());
        }
        (0..ty.lanes)
            .map(|lane| self.read(load, ty.elem, pointer, lane * ty.elem.bytes(), access))
            .collect()
    }

    /// What `load` would give `distance` bytes from its own address.
    pub(super) fn load_near(&mut self, load: Value<'ir>, distance: i64) -> Option<Val> {
        let own = self.scalar(load.operand(0))?;
        let pointer = self.displaced(own, distance);
        let access = self.access(load, pointer, 1)?;
        self.read(load, self.ty(load)?.elem, pointer, 0, access)
    }

    pub(super) fn store(&mut self, store: Value<'ir>) -> Option<()> {
        let (value, ty) = (store.operand(0), self.ty(store.operand(0))?);
        let is_followed =
            store.is_simple_access() && (!ty.is_vector() || self.is_small_or_built(value));
        let (lanes, pointer) =
            (is_followed.then(|| self.lanes(value))??, self.scalar(store.operand(1))?);
        let access = self.access(store, pointer, store.alignment())?;
        lanes
            .iter()
            .enumerate()
            .try_for_each(|(lane, &val)| self.write(val, pointer, lane * ty.elem.bytes(), access))
    }

    /// A call that gives no value.
    pub(super) fn call_for_effect(&mut self, call: Value<'ir>) -> Option<()> {
        match call.intrinsic()? {
            "llvm.assume" => {}
            "llvm.experimental.noalias.scope.decl" => {
                if !self.sites.contains_key(&call) {
                    self.out.scopes.push(call.operand(0));
                }
            }
            "llvm.lifetime.start" if self.when.is_none() => {
                let object = call.lifetime_object()?;
                let was_dead = self.out.dead.extract_if(.., |dead| *dead == object).count() > 0;
                if !self.out.born.contains(&object) {
                    // An object that dies first may or may not have been alive before.
                    (!was_dead).then(|| self.out.born.push(object))?;
                }
            }
            "llvm.lifetime.end" if self.when.is_none() => {
                self.out.dead.push(call.lifetime_object()?)
            }
            name @ ("llvm.memcpy" | "llvm.memset") if call.operand(3).as_int() == Some(0) => {
                let length =
                    self.scalar(call.operand(2)).and_then(|length| self.out.region.known(length));
                let length = length.filter(|&length| length as u64 <= LONGEST_COPY)? as usize;
                self.copy_or_fill(call, length, name == "llvm.memcpy")?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Copies in the pieces that were stored, or else that the alignment suggests.
    fn copy_or_fill(&mut self, call: Value<'ir>, length: usize, copies: bool) -> Option<()> {
        let (to, from) = (self.scalar(call.operand(0))?, self.scalar(call.operand(1))?);
        let writing = self.access(call, to, call.argument_alignment(0) as u32)?;
        let reading = if copies {
            Some(self.access(call, from, call.argument_alignment(1) as u32)?)
        } else {
            None
        };
        // A copy may hold pointers, which must not come to be read as integers.
        let usual = writing.align.min(4) as usize;
        if copies
            && reading?.align.min(writing.align) >= self.module.pointer_bits() / 8
            && !self.is_plain_data(from, length)
        {
            return None;
        }
        let (mut pieces, mut offset) = (Vec::new(), 0);
        while offset < length {
            let source = reading.map(|_| self.displaced(from, offset as i64));
            let size =
                source.and_then(|source| self.out.region.stored_size(source)).unwrap_or(usual);
            let elem = Elem::try_int(8 * size.min(1 << (length - offset).ilog2()) as u32)?;
            let value = match reading {
                Some(reading) => self.read(call, elem, from, offset, reading)?,
                None => {
                    let region = &mut self.out.region;
                    let byte = if elem == Elem::I8 {
                        from
                    } else {
                        region.apply(LaneOp::ZExt, elem, &[from], Hints::default())
                    };
                    let ones = region.constant(elem, 0x0101_0101_0101_0101);
                    region.apply(LaneOp::Mul, elem, &[byte, ones], Hints::default())
                }
            };
            pieces.push((offset, value));
            offset += elem.bytes();
        }
        pieces.into_iter().try_for_each(|(offset, value)| self.write(value, to, offset, writing))
    }

    /// Whether the region itself has stored all these bytes.
    fn is_plain_data(&mut self, pointer: Val, length: usize) -> bool {
        let mut offset = 0;
        while offset < length {
            let at = self.displaced(pointer, offset as i64);
            let Some(size) = self.out.region.stored_size(at) else { return false };
            offset += size;
        }
        true
    }

    /// Whether only the region's own loads can see what is stored through `pointer`.
    fn stays_inside(&self, pointer: Value<'ir>, depth: u32) -> bool {
        pointer.users().all(|user| match (user.opcode(), user.intrinsic()) {
            (Some(Opcode::LLVMGetElementPtr), _) => depth > 0 && self.stays_inside(user, depth - 1),
            (Some(Opcode::LLVMStore), _) => user.operand(0) != pointer,
            (_, Some("llvm.lifetime.start" | "llvm.lifetime.end" | "llvm.memset")) => true,
            (Some(Opcode::LLVMLoad), _) | (_, Some("llvm.memcpy")) => {
                self.sites.contains_key(&user)
            }
            _ => false,
        })
    }

    /// Drops the stores to stack objects that nothing reads after the region. In a loop, what one
    /// trip leaves the next may read.
    pub(super) fn discard_locals(&mut self, is_loop: bool) {
        for object in self
            .out
            .inputs
            .iter()
            .map(|input| input.value)
            .filter(|value| value.stack_object_size().is_some())
        {
            let base = self.values[&object][0];
            if self.out.dead.contains(&object)
                || !is_loop
                    && !self.out.region.reads_initial(base)
                    && self.stays_inside(object, DEEPEST_ADDRESS)
            {
                self.out.region.discard_stores(base);
                self.out.locals.push(object);
            }
        }
    }
}
