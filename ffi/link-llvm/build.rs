//! Names libLLVM for the linker.

#[path = "../build/llvm_config.rs"]
mod llvm_config;

fn main() {
    println!("cargo::rustc-link-search={}", llvm_config::query("--libdir"));
    println!("cargo::rustc-link-lib=dylib=LLVM-{}", llvm_config::major());
}
