//! Where each byte of an integer comes from, through whole-byte shifts, masks, casts and ors.

use rvtti_ffi::ir::{Block, Opcode, Value};
use std::collections::HashMap;

/// One byte of an integer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Byte<'ir> {
    Constant(u8),
    /// This byte, counted from the low end, of a value that is not traced further.
    Of(Value<'ir>, usize),
}

pub const ZERO: Byte = Byte::Constant(0);

impl<'ir> Byte<'ir> {
    /// The value that the byte is part of.
    pub fn source(self) -> Option<Value<'ir>> {
        if let Self::Of(value, _) = self { Some(value) } else { None }
    }

    /// The plain load that the byte is part of.
    pub fn load(self) -> Option<Value<'ir>> {
        self.source().filter(|source| source.is_simple_access())
    }
}

/// The size of an integer of up to 16 whole bytes.
pub fn size_of(value: Value) -> Option<usize> {
    value.ty().int_bits().filter(|&bits| bits % 8 == 0 && bits <= 128).map(|bits| bits as usize / 8)
}

/// `left | right`, if no byte is in both.
pub fn overlay<'ir>(left: &[Byte<'ir>], right: &[Byte<'ir>]) -> Option<Vec<Byte<'ir>>> {
    let pick = |pair| match pair {
        (&byte, &ZERO) | (&ZERO, &byte) => Some(byte),
        _ => None,
    };
    left.iter().zip(right).map(pick).collect()
}

/// The bytes of one block's values, low byte first.
pub struct Origins<'ir>(HashMap<Value<'ir>, Vec<Byte<'ir>>>);

impl<'ir> Origins<'ir> {
    pub fn new(block: Block<'ir>) -> Self {
        let mut origins = Self(HashMap::new());
        for instruction in block.instructions() {
            if let Some(bytes) = origins.trace(instruction) {
                origins.0.insert(instruction, bytes);
            }
        }
        origins
    }

    pub fn is_traced(&self, value: Value<'ir>) -> bool {
        self.0.contains_key(&value)
    }

    pub fn of(&self, value: Value<'ir>) -> Option<Vec<Byte<'ir>>> {
        let size = size_of(value)?;
        Some(match (self.0.get(&value), value.as_int()) {
            (Some(bytes), _) => bytes.clone(),
            (_, Some(bits)) => {
                bits.to_le_bytes()[..size].iter().map(|&b| Byte::Constant(b)).collect()
            }
            _ => (0..size).map(|index| Byte::Of(value, index)).collect(),
        })
    }

    fn trace(&self, at: Value<'ir>) -> Option<Vec<Byte<'ir>>> {
        use Opcode::*;
        let size = size_of(at)?;
        let operand = |index| self.of(at.operand(index));
        let shift = || {
            let bits = at.operand(1).as_int().filter(|&bits| bits < 8 * size as u64)?;
            (bits % 8 == 0).then_some(bits as usize / 8)
        };
        let mut bytes = match at.opcode()? {
            LLVMZExt | LLVMTrunc => operand(0)?,
            LLVMShl => [vec![ZERO; shift()?], operand(0)?].concat(),
            LLVMLShr => operand(0)?.split_off(shift()?),
            LLVMAShr => {
                let signs = (size - shift()?..size).map(|index| Byte::Of(at, index));
                operand(0)?.into_iter().skip(shift()?).chain(signs).collect()
            }
            LLVMOr | LLVMAdd | LLVMXor => overlay(&operand(0)?, &operand(1)?)?,
            LLVMAnd => {
                let mask = at.operand(1).as_int()?.to_le_bytes();
                let is_whole = mask.iter().all(|byte| matches!(byte, 0 | 0xff));
                let kept = if is_whole { operand(0)? } else { self.of(at)? };
                kept.into_iter()
                    .zip(mask)
                    .map(|(b, mask)| if mask == 0 { ZERO } else { b })
                    .collect()
            }
            LLVMCall if at.intrinsic()? == "llvm.bswap" => operand(0)?.into_iter().rev().collect(),
            _ => return None,
        };
        bytes.resize(size, ZERO);
        Some(bytes)
    }
}
