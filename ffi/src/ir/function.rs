//! Functions and their blocks.

use super::{Module, Value};
use crate::text;
use llvm_sys::{LLVMAttributeFunctionIndex, core::*, prelude::*};
use std::iter::successors;

handle! {
    /// A function definition or declaration.
    Function(LLVMValueRef)
}

handle! {
    /// A basic block.
    Block(LLVMBasicBlockRef)
}

impl<'ir> Value<'ir> {
    /// The value as a function.
    pub fn as_function(self) -> Option<Function<'ir>> {
        Function::non_null(llvm!(LLVMIsAFunction(self.0)))
    }
}

impl<'ir> Function<'ir> {
    /// The function as a value.
    pub fn as_value(self) -> Value<'ir> {
        Value::new(self.0)
    }

    /// The module that holds the function.
    pub fn module(self) -> Module<'ir> {
        Module::new(llvm!(LLVMGetGlobalParent(self.0)))
    }

    /// The blocks, entry first; none for a declaration.
    pub fn blocks(self) -> impl Iterator<Item = Block<'ir>> {
        successors(Block::non_null(llvm!(LLVMGetFirstBasicBlock(self.0))), |block| {
            Block::non_null(llvm!(LLVMGetNextBasicBlock(block.0)))
        })
    }

    /// The instructions, block by block.
    pub fn instructions(self) -> impl Iterator<Item = Value<'ir>> {
        self.blocks().flat_map(Block::instructions)
    }

    /// Whether it has a body that LLVM's verifier rejects.
    pub(crate) fn is_broken(self) -> bool {
        use llvm_sys::analysis::{LLVMVerifierFailureAction::*, LLVMVerifyFunction};
        self.blocks().next().is_some()
            && llvm!(LLVMVerifyFunction(self.0, LLVMReturnStatusAction)) != 0
    }

    /// Whether the function has a keyword attribute, such as `optsize`.
    pub fn has_attribute(self, name: &str) -> bool {
        let kind = llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
        let is_newer_than_19 = name == "sanitize_type";
        assert!(kind != 0 || is_newer_than_19, "LLVM has no attribute {name}");
        kind != 0
            && !llvm!(LLVMGetEnumAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, kind))
                .is_null()
    }

    /// The value of a string attribute, such as `target-cpu`.
    pub fn string_attribute(self, key: &str) -> Option<&'ir str> {
        let (index, mut size) = (LLVMAttributeFunctionIndex, 0);
        // SAFETY: HANDLE; the context owns the attribute's text.
        unsafe {
            let found =
                LLVMGetStringAttributeAtIndex(self.0, index, key.as_ptr().cast(), key.len() as u32);
            (!found.is_null())
                .then(|| text::borrow(LLVMGetStringAttributeValue(found, &mut size), size as usize))
        }
    }

    /// Adds or replaces a string attribute.
    pub fn set_string_attribute(self, key: &str, value: &str) {
        let context = self.module().context().0;
        // SAFETY: HANDLE; LLVM copies the texts.
        unsafe {
            let (key_size, size) = (key.len() as u32, value.len() as u32);
            let (key, value) = (key.as_ptr().cast(), value.as_ptr().cast());
            let attribute = LLVMCreateStringAttribute(context, key, key_size, value, size);
            LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute);
        }
    }

    /// Whether a sanitizer or memory tagging instruments the function.
    pub fn is_sanitized(self) -> bool {
        ["address", "hwaddress", "memory", "memtag", "numerical_stability", "thread", "type"]
            .iter()
            .any(|kind| self.has_attribute(&format!("sanitize_{kind}")))
    }

    /// Whether the function is built with `-Os` or `-Oz`.
    pub fn optimizes_for_size(self) -> bool {
        self.has_attribute("optsize") || self.has_attribute("minsize")
    }
}

impl<'ir> Block<'ir> {
    /// The function that holds the block.
    pub fn function(self) -> Function<'ir> {
        Function::new(llvm!(LLVMGetBasicBlockParent(self.0)))
    }

    /// The instructions, in order.
    pub fn instructions(self) -> impl Iterator<Item = Value<'ir>> {
        successors(Value::non_null(llvm!(LLVMGetFirstInstruction(self.0))), |last| last.next())
    }

    /// The last instruction of a finished block.
    pub fn terminator(self) -> Value<'ir> {
        Value::new(llvm!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// Where the terminator can go. A conditional branch lists its true target first.
    pub fn successors(self) -> impl Iterator<Item = Self> {
        let terminator = self.terminator().0;
        (0..llvm!(LLVMGetNumSuccessors(terminator)))
            .map(move |index| Self::new(llvm!(LLVMGetSuccessor(terminator, index))))
    }

    /// The source of each edge into the block.
    pub fn predecessors(self) -> impl Iterator<Item = Self> {
        Value::new(llvm!(LLVMBasicBlockAsValue(self.0))).users().filter_map(Value::block)
    }

    /// Makes an empty block just before this one.
    pub fn insert_before(self) -> Self {
        let context = self.function().module().context();
        Self::new(llvm!(LLVMInsertBasicBlockInContext(context.0, self.0, c"".as_ptr())))
    }
}
