//! The methods of values that are instructions.

use super::{Block, FloatPredicate, Function, IntPredicate, Opcode, Value};
use crate::{shim, text};
use llvm_sys::{core::*, prelude::*};

impl<'ir> Value<'ir> {
    #[track_caller]
    pub(crate) fn instruction(self) -> LLVMValueRef {
        self.checked(LLVMIsAInstruction)
    }

    /// The opcode, if this is an instruction.
    pub fn opcode(self) -> Option<Opcode> {
        self.is(LLVMIsAInstruction).then(|| llvm!(LLVMGetInstructionOpcode(self.0)))
    }

    /// The block that holds this value, if it is an instruction.
    pub fn block(self) -> Option<Block<'ir>> {
        self.is(LLVMIsAInstruction).then(|| Block::new(llvm!(LLVMGetInstructionParent(self.0))))
    }

    /// The instruction after this one in its block.
    pub fn next(self) -> Option<Self> {
        Self::non_null(llvm!(LLVMGetNextInstruction(self.instruction())))
    }

    /// The predicate of an `icmp`.
    pub fn int_predicate(self) -> IntPredicate {
        llvm!(LLVMGetICmpPredicate(self.checked(LLVMIsAICmpInst)))
    }

    /// The predicate of an `fcmp`.
    pub fn float_predicate(self) -> FloatPredicate {
        llvm!(LLVMGetFCmpPredicate(self.checked(LLVMIsAFCmpInst)))
    }

    /// Whether this is a load or a store that is neither volatile nor atomic.
    pub fn is_simple_access(self) -> bool {
        (self.is(LLVMIsALoadInst) || self.is(LLVMIsAStoreInst))
            && llvm!(LLVMGetVolatile(self.0)) == 0
            && llvm!(LLVMGetOrdering(self.0))
                == llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
    }

    /// The alignment of a load, store, `alloca` or global variable.
    pub fn alignment(self) -> u32 {
        let classes = [LLVMIsALoadInst, LLVMIsAStoreInst, LLVMIsAAllocaInst, LLVMIsAGlobalVariable];
        assert!(classes.into_iter().any(|class| self.is(class)));
        llvm!(LLVMGetAlignment(self.0))
    }

    /// The function that this `call` names directly.
    pub fn callee(self) -> Option<Function<'ir>> {
        let called = self.is(LLVMIsACallInst).then(|| llvm!(LLVMGetCalledValue(self.0)))?;
        Self::new(called).as_function()
    }

    /// The name without type suffixes, such as `llvm.smax`, if this calls an intrinsic.
    pub fn intrinsic(self) -> Option<&'static str> {
        let id = llvm!(LLVMGetIntrinsicID(self.callee()?.0));
        // SAFETY: the id is an intrinsic's, and LLVM's table of names is static.
        (id != 0).then(|| unsafe {
            let name = shim::rvtti_intrinsic_name(id);
            text::borrow(name.data, name.size)
        })
    }

    /// The values of a `phi`, each with the block that it comes from.
    pub fn incoming(self) -> impl Iterator<Item = (Self, Block<'ir>)> {
        let phi = self.checked(LLVMIsAPHINode);
        (0..llvm!(LLVMCountIncoming(phi))).map(move |index| {
            let block = Block::new(llvm!(LLVMGetIncomingBlock(phi, index)));
            (Self::new(llvm!(LLVMGetIncomingValue(phi, index))), block)
        })
    }

    /// Adds an entry to a `phi`.
    pub fn add_incoming(self, mut value: Self, mut block: Block<'ir>) {
        llvm!(LLVMAddIncoming(self.checked(LLVMIsAPHINode), &mut value.0, &mut block.0, 1));
    }

    /// Moves this instruction and all that follow to a new block, and branches there.
    pub fn split_block(self) -> Block<'ir> {
        assert!(!self.is(LLVMIsAPHINode));
        Block::new(llvm!(shim::rvtti_split_block(self.instruction())))
    }

    /// Deletes an instruction that nothing uses. Its handles must not be used again.
    pub fn erase(self) {
        assert!(self.users().next().is_none());
        llvm!(LLVMInstructionEraseFromParent(self.instruction()));
    }
}
