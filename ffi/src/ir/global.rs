//! Global values: linkage, ifuncs, aliases, constant data, and the calls that name them.

use super::{Block, Function, Module, Value};
use crate::shim;
use llvm_sys::{LLVMLinkage, LLVMUnnamedAddr, core::*};
use std::iter::successors;

impl<'ir> Module<'ir> {
    /// The indirect functions, in order.
    pub fn ifuncs(self) -> impl Iterator<Item = Value<'ir>> {
        successors(Value::non_null(llvm!(LLVMGetFirstGlobalIFunc(self.0))), |ifunc| {
            Value::non_null(llvm!(LLVMGetNextGlobalIFunc(ifunc.0)))
        })
    }

    /// Splits a pointer into a base and a constant number of bytes.
    pub fn strip_constant_offset(self, pointer: Value<'ir>) -> (Value<'ir>, i64) {
        assert!(pointer.ty().kind() == super::TypeKind::LLVMPointerTypeKind);
        let mut offset = 0;
        let base = llvm!(shim::rvtti_strip_constant_offset(self.0, pointer.0, &mut offset));
        (Value::new(base), offset)
    }

    /// Adds a private constant whose address does not matter.
    pub fn add_constant(self, bytes: &[u8], alignment: u32) -> Value<'ir> {
        let (context, size) = (self.context().0, bytes.len());
        // SAFETY: HANDLE; LLVM copies the bytes.
        Value::new(unsafe {
            let data = LLVMConstStringInContext2(context, bytes.as_ptr().cast(), size, 1);
            let global = LLVMAddGlobal(self.0, LLVMTypeOf(data), c"rvtti.const".as_ptr());
            LLVMSetInitializer(global, data);
            LLVMSetGlobalConstant(global, 1);
            LLVMSetLinkage(global, LLVMLinkage::LLVMPrivateLinkage);
            LLVMSetUnnamedAddress(global, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr);
            LLVMSetAlignment(global, alignment);
            global
        })
    }

    /// The same, unless the module has one of this name already. One name must mean one content.
    pub fn shared_constant(self, name: &std::ffi::CStr, bytes: &[u8]) -> Value<'ir> {
        Value::non_null(llvm!(LLVMGetNamedGlobal(self.0, name.as_ptr()))).unwrap_or_else(|| {
            let global = self.add_constant(bytes, bytes.len().next_power_of_two() as u32);
            llvm!(LLVMSetValueName2(global.0, name.as_ptr(), name.count_bytes()));
            global
        })
    }
}

impl<'ir> Function<'ir> {
    /// Whether a copy of this definition would behave as it does.
    pub fn can_be_copied(self) -> bool {
        llvm!(shim::rvtti_can_be_copied(self.0))
    }

    /// Adds a copy that other files cannot name. Its name is this one's and `suffix`.
    pub fn local_copy(self, suffix: &str) -> Self {
        assert!(self.can_be_copied());
        Self::new(llvm!(shim::rvtti_local_copy(self.0, suffix.into())))
    }
}

impl<'ir> Value<'ir> {
    /// Whether this is a global variable.
    pub fn is_global_variable(self) -> bool {
        self.is(LLVMIsAGlobalVariable)
    }

    /// Whether this is a null pointer, or a constant whose bits are all zero.
    pub fn is_null(self) -> bool {
        llvm!(LLVMIsNull(self.0)) != 0
    }

    /// Whether this global is defined elsewhere.
    pub fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self.checked(LLVMIsAGlobalValue))) != 0
    }

    fn linkage(self) -> LLVMLinkage {
        llvm!(LLVMGetLinkage(self.checked(LLVMIsAGlobalValue)))
    }

    /// Whether other files cannot name this global.
    pub fn has_local_linkage(self) -> bool {
        matches!(self.linkage(), LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage)
    }

    /// Whether many files may define this global, and the linker keeps one definition.
    pub fn has_odr_linkage(self) -> bool {
        use LLVMLinkage::{LLVMLinkOnceODRLinkage, LLVMWeakODRLinkage};
        matches!(self.linkage(), LLVMLinkOnceODRLinkage | LLVMWeakODRLinkage)
    }

    /// Whether the linker or loader may replace this global by one that behaves differently.
    pub fn is_interposable(self) -> bool {
        llvm!(shim::rvtti_is_interposable(self.checked(LLVMIsAGlobalValue)))
    }

    /// What this stands for, if it is an alias.
    pub fn aliasee(self) -> Option<Self> {
        self.is(LLVMIsAGlobalAlias).then(|| Self::new(llvm!(LLVMAliasGetAliasee(self.0))))
    }

    /// The resolver, if this is an ifunc that names one directly.
    pub fn resolver(self) -> Option<Function<'ir>> {
        self.is(LLVMIsAGlobalIFunc).then(|| self.operand(0))?.as_function()
    }

    /// Bytes of a constant global, unless they hold addresses or may be replaced at link time.
    pub fn constant_bytes(self, offset: u64, size: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; size];
        // SAFETY: HANDLE; the buffer holds `size` bytes.
        let known = unsafe { shim::rvtti_read_constant(self.0, offset, bytes.as_mut_ptr(), size) };
        known.then_some(bytes)
    }

    /// Deletes this global variable if it is local and unused. Its handles must not be used again.
    pub fn erase_global_if_unused(self) {
        llvm!(shim::rvtti_erase_if_unused(self.checked(LLVMIsAGlobalVariable)));
    }

    /// What this calls, if it is a `call` or an `invoke`.
    pub fn called_value(self) -> Option<Self> {
        (self.is(LLVMIsACallInst) || self.is(LLVMIsAInvokeInst))
            .then(|| Self::new(llvm!(LLVMGetCalledValue(self.0))))
    }

    /// Whether this call has the signature and calling convention of `function`.
    pub fn can_call(self, function: Function) -> bool {
        self.called_value().is_some_and(|called| called.ty() == function.as_value().ty())
            && llvm!(
                LLVMGetCalledFunctionType(self.0) == LLVMGlobalGetValueType(function.0)
                    && LLVMGetInstructionCallConv(self.0) == LLVMGetFunctionCallConv(function.0)
            )
    }

    /// Makes this call name `function`.
    pub fn set_callee(self, function: Function<'ir>) {
        assert!(self.can_call(function));
        self.set_operand(self.operand_count() - 1, function.as_value());
    }

    /// The values of a `switch`, each with its target. The default is its block's first successor.
    pub fn switch_cases(self) -> impl Iterator<Item = (Self, Block<'ir>)> {
        let switch = self.checked(LLVMIsASwitchInst);
        (1..llvm!(LLVMGetNumSuccessors(switch))).map(move |index| {
            let target = Block::new(llvm!(LLVMGetSuccessor(switch, index)));
            (Self::new(llvm!(crate::shim::rvtti_switch_case(switch, index - 1))), target)
        })
    }
}
