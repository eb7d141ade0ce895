//! Vectors of conditions: as scalars, and as masks of accesses.

use super::code::Code;
use itertools::Itertools;
use rvtti_ffi::ir::{IntPredicate, Opcode, Type, Value};
use rvtti_lanes::target::Family;

pub fn lanes_of(vector: Value) -> u32 {
    vector.ty().as_vector().expect("a vector").1
}

impl<'ir> Code<'_, 'ir> {
    /// The conditions in lanes of all ones or zeros.
    pub fn conditions(&self, mask: Value<'ir>) -> Value<'ir> {
        self.builder().icmp(IntPredicate::LLVMIntSLT, mask, mask.ty().zero())
    }

    /// An integer with a bit for each condition.
    pub fn bits(&self, conditions: Value<'ir>) -> Value<'ir> {
        let ty = self.types.int(lanes_of(conditions));
        self.builder().cast(Opcode::LLVMBitCast, conditions, ty)
    }

    /// An integer with an equal number of bits for each condition, made in the quickest way.
    pub fn fields(&self, conditions: Value<'ir>) -> Value<'ir> {
        let (builder, lanes) = (self.builder(), lanes_of(conditions));
        let vector = |bits, lanes| self.types.int(bits).vector(lanes);
        // NEON cannot gather one bit of each lane, but it can narrow lanes into 64 bits.
        let narrowed = match (self.family, lanes) {
            (Family::AArch64, 2..=8) => {
                builder.cast(Opcode::LLVMSExt, conditions, vector(64 / lanes, lanes))
            }
            (Family::AArch64, 16) => {
                let bytes = builder.cast(Opcode::LLVMSExt, conditions, vector(8, 16));
                let pairs = builder.cast(Opcode::LLVMBitCast, bytes, vector(16, 8));
                let half = Value::constant_vector(&[self.types.int(16).constant(4); 8]);
                let middles = self.binary(Opcode::LLVMLShr, pairs, half);
                builder.cast(Opcode::LLVMTrunc, middles, vector(8, 8))
            }
            _ => return self.bits(conditions),
        };
        builder.cast(Opcode::LLVMBitCast, narrowed, self.types.int(64))
    }

    pub fn is_nonzero(&self, bits: Value<'ir>) -> Value<'ir> {
        self.builder().icmp(IntPredicate::LLVMIntNE, bits, bits.ty().zero())
    }

    /// Whether any condition of any of the vectors holds.
    pub fn any(&self, all: impl Iterator<Item = Value<'ir>>) -> Value<'ir> {
        let merged = all.tree_reduce(|a, b| self.binary(Opcode::LLVMOr, a, b));
        self.is_nonzero(self.fields(merged.expect("a vector")))
    }

    /// How many of `parts` equal parts of `fields` are zero, counted from its low or high end.
    pub fn empty_parts(&self, fields: Value<'ir>, parts: usize, from_top: bool) -> Value<'ir> {
        let name = if from_top { "llvm.ctlz" } else { "llvm.cttz" };
        let zeros = self.widen(self.call(name, &[fields, self.types.int(1).zero()]));
        let bits = fields.ty().int_bits().expect("an integer");
        self.with(Opcode::LLVMUDiv, zeros, i64::from(bits) / parts as i64)
    }

    /// Conditions of which the first `count` hold.
    pub fn first_lanes(&self, lanes: u32, count: Value<'ir>) -> Value<'ir> {
        let bits = self.plus(self.binary(Opcode::LLVMShl, self.number(1), count), -1);
        let bits = self.builder().cast(Opcode::LLVMTrunc, bits, self.types.int(lanes));
        self.builder().cast(Opcode::LLVMBitCast, bits, self.types.int(1).vector(lanes))
    }

    /// Loads the lanes in `mask`, or all. None of the result is poison.
    pub fn load(&self, ty: Type<'ir>, from: Value<'ir>, mask: Option<Value<'ir>>) -> Value<'ir> {
        let builder = self.builder();
        builder.freeze(match mask {
            Some(mask) => builder.call_intrinsic("llvm.masked.load", ty, &[from, mask, ty.zero()]),
            None => builder.load(ty, from, 1),
        })
    }

    /// Stores the lanes in `mask`, or all.
    pub fn store(&self, values: Value<'ir>, to: Value<'ir>, mask: Option<Value<'ir>>) {
        let (builder, void) = (self.builder(), self.types.void());
        match mask {
            Some(mask) => builder.call_intrinsic("llvm.masked.store", void, &[values, to, mask]),
            None => builder.store(values, to, 1),
        };
    }

    /// Lanes of one vector; those past its end are zero.
    pub fn pick(&self, vector: Value<'ir>, lanes: impl Iterator<Item = u32>) -> Value<'ir> {
        let mask = lanes.map(|lane| lane as i32).collect_vec();
        self.builder().shuffle(vector, vector.ty().zero(), &mask)
    }
}
