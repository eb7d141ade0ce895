//! Empty: depending on this crate makes its build script link libLLVM.
