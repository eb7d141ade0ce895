//! rvtti: a pass plugin that makes a stock LLVM generate faster code.
#![forbid(unsafe_code)]

#[cfg(test)]
use rvtti_link_llvm as _;

mod bisect;
mod names;
mod passes;
mod pipeline;
mod settings;
pub mod tti;

rvtti_ffi::export_plugin!(pipeline::Rvtti);
