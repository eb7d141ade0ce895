//! The build script of `ffi`: compiles the C++ shim against the installed LLVM and binds its C API.

#[path = "ffi/build/imports.rs"]
mod imports;
#[path = "ffi/build/llvm_config.rs"]
mod llvm_config;
#[path = "ffi/build/tti/mod.rs"]
mod tti;

use std::path::{Path, PathBuf};
use std::{env, fs};

const SHIM: &str = "../cpp-shim";

fn main() {
    println!("cargo::rerun-if-changed={SHIM}");
    println!("cargo::rustc-env=RVTTI_LLVM_MAJOR={}", llvm_config::major());
    let include = llvm_config::query("--includedir");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    tti::generate(Path::new(&include), Path::new(SHIM), &out);
    compile_shim(&include, &out);
    imports::weaken(&out.join("librvtti-shim.a"));
    bind_shim(&include, &out);
}

fn files_with_extension(directory: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).expect("the shim's sources are readable");
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|path| path.extension().is_some_and(|found| found == extension));
    files.sort();
    files
}

fn compile_shim(include: &str, out: &Path) {
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .files(files_with_extension(Path::new(SHIM), "cpp"))
        .include(out)
        .flags(["-isystem", include])
        // Without RTTI, one file loads in hosts built with it and without it.
        .flags(["-fno-rtti", "-fno-exceptions", "-fvisibility-inlines-hidden"])
        .define("NDEBUG", None)
        .opt_level(2)
        .debug(false)
        .compile("rvtti-shim");
}

fn bind_shim(include: &str, out: &Path) {
    let headers = files_with_extension(&Path::new(SHIM).join("api"), "h");
    bindgen::Builder::default()
        .headers(headers.iter().map(|path| path.to_string_lossy()))
        .clang_args(["-isystem", include])
        .allowlist_function("rvtti_.*")
        .allowlist_type("Rvtti.*")
        .blocklist_type("LLVM.*")
        .prepend_enum_name(false)
        .generate()
        .expect("the shim's C headers parse")
        .write_to_file(out.join("shim.rs"))
        .expect("OUT_DIR is writable");
}
