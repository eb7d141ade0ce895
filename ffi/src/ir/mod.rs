//! Handles to LLVM IR. See HANDLE in the crate's documentation.

mod builder;
mod copies;
mod facts;
mod function;
mod global;
mod instruction;
mod lanewise;
mod module;
mod types;
mod value;
mod vector;

pub use builder::Builder;
pub use facts::FastMath;
pub use function::{Block, Function};
pub use llvm_sys::{
    LLVMIntPredicate as IntPredicate, LLVMOpcode as Opcode, LLVMRealPredicate as FloatPredicate,
    LLVMTypeKind as TypeKind,
};
pub use module::{Context, Module};
pub use types::Type;
pub use value::Value;
