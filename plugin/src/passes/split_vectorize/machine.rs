//! Describes a function's target to the lane planner, from what TTI says of it.

use super::ahead::ReadAhead;
use super::by_lane;
use super::operations::{action_of, type_of, widened_mask};
use rustc_hash::FxHashMap;
use rvtti_ffi::costs::{Action, Operation};
use rvtti_ffi::ir::{Function, Opcode};
use rvtti_ffi::pass::PassContext;
use rvtti_lanes::target::{Family, Isa, Operand, Query, Target};
use rvtti_lanes::{Elem, Op, Ty};
use std::cell::{OnceCell, RefCell};

/// The price of what the target cannot do.
const IMPOSSIBLE: f32 = 1e6;

/// The fewest conditional accesses that are done as one, on a target with masks and on one without.
const LEAST_MASKED: usize = 2;
const LEAST_WITHOUT_MASKS: usize = 8;

/// A [`Query`] that can be kept.
type Question = (Op, [Ty; 3], Operand);

pub struct Machine<'a, 'ir> {
    pub function: Function<'ir>,
    pub context: &'a PassContext,
    pub family: Family,
    register_bytes: usize,
    isa: OnceCell<Isa>,
    prices: RefCell<FxHashMap<Question, f32>>,
}

impl<'a, 'ir> Machine<'a, 'ir> {
    /// `None` if the function cannot use vectors of at least 16 bytes.
    pub fn new(function: Function<'ir>, context: &'a PassContext) -> Option<Self> {
        let (module, mut register_bytes) =
            (function.module(), context.vector_bytes(function) as usize);
        // TTI counts RISC-V's registers in pairs, but shuffling a pair takes four times the work.
        if module.triple().starts_with("riscv") && register_bytes > 16 {
            register_bytes /= 2;
        }
        let family = match module.triple().split('-').next()? {
            "x86_64" | "i386" | "i486" | "i586" | "i686" => Family::X86,
            "aarch64" | "arm64" => Family::AArch64,
            // LLVM miscompiles some shuffles of bitcast vectors for big-endian NEON.
            "aarch64_be" => return None,
            _ => Family::Other,
        };
        // Without SSE2, x86 has vector registers but no integers in them.
        let has_vectors = register_bytes >= 16
            && context.vector_registers(function) > 0
            && (family != Family::X86 || context.has_feature(function, "sse2"));
        let (isa, prices) = Default::default();
        (has_vectors && matches!(module.pointer_bits(), 32 | 64)).then_some(Self {
            function,
            context,
            family,
            register_bytes,
            isa,
            prices,
        })
    }

    pub fn isa(&self) -> &Isa {
        self.isa.get_or_init(|| {
            let registers = self.context.vector_registers(self.function) as usize;
            let mut isa = Isa::new(self.family, self.register_bytes, registers, |feature| {
                self.has_feature(feature)
            });
            isa.least_masked =
                [Elem::I8, Elem::I16, Elem::I32, Elem::I64].map(|elem| match self.can_mask(elem) {
                    true => LEAST_MASKED,
                    false => self.reads_ahead().map_or(usize::MAX, |_| LEAST_WITHOUT_MASKS),
                });
            isa
        })
    }

    pub fn with_target<T>(&self, body: impl FnOnce(Target) -> T) -> T {
        body(Target { isa: self.isa(), host: &|query| self.price(query) })
    }

    /// LTO may inline the function into one that prefers 256 bits. That could not split the
    /// intrinsics and assembly for 512, so it has to inherit the need for them.
    pub fn keep_registers_legal(&self) {
        let key = "min-legal-vector-width";
        let least = self.function.string_attribute(key).and_then(|bits| bits.parse::<u32>().ok());
        if self.family == Family::X86
            && self.isa().register_bytes == 64
            && least.is_some_and(|bits| bits < 512)
        {
            self.function.set_string_attribute(key, "512");
        }
    }

    pub fn has_feature(&self, feature: &str) -> bool {
        self.context.has_feature(self.function, feature)
    }

    /// How conditional loads are done without masks, on a target whose pages are large enough.
    pub fn reads_ahead(&self) -> Option<ReadAhead> {
        (self.family == Family::X86).then(|| ReadAhead::new(self))?
    }

    pub fn can_mask(&self, elem: Elem) -> bool {
        let ty = type_of(elem.times(16 / elem.bytes()), self.function.module().context());
        self.context.has_masked_store(self.function, ty)
    }

    fn price(&self, query: Query) -> f32 {
        let key = (query.op.clone(), [query.ty, query.first, query.last], query.operand);
        *self
            .prices
            .borrow_mut()
            .entry(key)
            .or_insert_with(|| self.ask(query).map_or(IMPOSSIBLE, |cost| cost as f32))
    }

    fn ask(&self, query: Query) -> Option<u64> {
        let (action, alignment) = match *query.op {
            Op::Load { align } => (Action::Opcode(Opcode::LLVMLoad), align),
            Op::Store { align } => (Action::Opcode(Opcode::LLVMStore), align),
            Op::Lane(op) => (action_of(op)?, 1),
            Op::Shuffle(ref mask) => {
                let lanes = query.first.lanes.max(query.last.lanes);
                let operand = type_of(query.ty.elem.times(lanes), self.function.module().context());
                return self.context.shuffle_cost(
                    self.function,
                    operand,
                    &widened_mask(mask, query.first.lanes, lanes),
                );
            }
            _ => return None,
        };
        let is_masked = query.last.elem == Elem::I1;
        if is_masked && !matches!(query.op, Op::Lane(_)) && !self.can_mask(query.ty.elem) {
            return Some(by_lane::price(query));
        }
        let types = self.function.module().context();
        // 32-bit Arm's vector unit flushes denormals, so its results differ from the scalar ones.
        let is_float = matches!(query.op, Op::Lane(_))
            && (query.ty.elem.is_float() || query.first.elem.is_float());
        let triple = self.function.module().triple();
        if is_float
            && self.family == Family::Other
            && (triple.starts_with("arm") || triple.starts_with("thumb"))
        {
            return None;
        }
        let operation = Operation {
            action,
            result: type_of(query.ty, types),
            operand: type_of(query.first, types),
            alignment,
            is_masked,
            last_is_uniform: matches!(query.operand, Operand::Uniform | Operand::UniformConstant),
            last_is_constant: matches!(query.operand, Operand::Constant | Operand::UniformConstant),
        };
        self.context.operation_cost(self.function, operation)
    }
}
