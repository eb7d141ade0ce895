//! Builds the kernel suites. `suites/NAME/` has a file for each kernel, and `suites/NAME.c` says
//! how to call each. A kernel is its own translation unit, so it sees nothing of its caller.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::cache::{self, Key};
use crate::measure::{Build, Job};
use crate::options::{Options, Suite};
use crate::toolchain::{self, Compile, Compiler, INTRINSICS_FLAG, Toolchain, source_path};
use crate::variant::Variant;
use crate::{command, progress};

/// The files of the suite's selected kernels.
pub fn sources(suite: Suite, options: &Options) -> Result<Vec<PathBuf>> {
    let mut sources = cache::files_in(&source_path(format!("suites/{suite}")))?;
    sources.retain(|path| {
        matches!(extension(path), "c" | "cpp" | "rs") && options.selects(stem(path))
    });
    Ok(sources)
}

/// Builds every variant of the suite's selected kernels.
pub fn build(suite: Suite, options: &Options, toolchain: &Toolchain) -> Result<Vec<Job>> {
    let sources = sources(suite, options)?;
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    let builder = Builder::new(suite, toolchain)?;
    sources.par_iter().map(|source| builder.job(source)).collect()
}

struct Builder<'a> {
    suite: Suite,
    toolchain: &'a Toolchain,
    /// The objects that call and time a kernel. All variants share them.
    harness: Vec<PathBuf>,
    rust_library: PathBuf,
}

impl<'a> Builder<'a> {
    fn new(suite: Suite, toolchain: &'a Toolchain) -> Result<Self> {
        let compiler = toolchain.clang().with_flags(["-O2", "-fno-strict-aliasing"]);
        let header = Key::of_files([source_path("harness/harness.h")])?;
        let mut harness = Vec::new();
        for source in ["harness/harness.c", &format!("suites/{suite}.c")].map(source_path) {
            let object = toolchain.directory.join(stem(&source)).with_extension("o");
            compile(&compiler, &source, header, &object)?;
            harness.push(object);
        }
        Ok(Self { suite, toolchain, harness, rust_library: rust_library(toolchain)? })
    }

    fn job(&self, plain: &Path) -> Result<Job> {
        let name = stem(plain);
        let compilers = if is_rust(plain) { &self.toolchain.rust } else { &self.toolchain.c };
        let intrinsics = plain.with_file_name("intrinsics").join(name).with_extension("c");
        let mut builds = Vec::new();
        for (&variant, compiler) in compilers {
            let build = match variant {
                Variant::Simd if !intrinsics.exists() => continue,
                Variant::Simd => self.variant(
                    variant,
                    &compiler.with_flags([INTRINSICS_FLAG]),
                    &intrinsics,
                    plain,
                ),
                _ => self.variant(variant, compiler, plain, plain),
            };
            builds.push(build.with_context(|| format!("cannot build {name} ({variant})"))?);
        }
        Ok(Job { name: name.to_owned(), builds })
    }

    /// `source` may include `plain`, and any header beside either of them.
    fn variant(
        &self,
        variant: Variant,
        compiler: &Compiler,
        source: &Path,
        plain: &Path,
    ) -> Result<Build> {
        let program =
            self.toolchain.directory_of(self.suite).join(format!("{}/{variant}", stem(plain)));
        let object = program.with_extension("o");
        let includes = [vec![plain.to_owned()], headers_beside(plain)?, headers_beside(source)?];
        compile(compiler, source, Key::of_files(includes.concat())?, &object)?;
        self.link(&object, is_rust(source), &program)?;
        Ok(Build { variant, program, compile: Compile::of(&object)? })
    }

    fn link(&self, kernel: &Path, needs_rust_library: bool, program: &Path) -> Result<()> {
        // With the kernel last and code on pages of its own, it has one address in all variants.
        let objects: Vec<_> = self.harness.iter().map(PathBuf::as_path).chain([kernel]).collect();
        cache::refresh(program, Key::of_files(&objects)?, || {
            let mut link = Command::new(&self.toolchain.clang().program);
            link.args(["-fuse-ld=lld", "-Wl,-z,separate-code,--as-needed"]).args(&objects);
            link.args(["-lstdc++", "-lm", "-o"]).arg(program);
            if needs_rust_library {
                link.arg(&self.rust_library);
            }
            command::output(&mut link).map(drop)
        })
    }
}

fn compile(compiler: &Compiler, source: &Path, includes: Key, object: &Path) -> Result<()> {
    let key = Key::of((compiler, includes, Key::of_files([source])?));
    cache::refresh(object, key, || {
        progress::show(format_args!("compiling {} ({})", stem(source), stem(object)));
        let mut compile = Command::new(toolchain::timed_compile());
        compiler.configure(&mut compile, object)?;
        if is_rust(source) {
            compile.args(["--edition=2024", "--crate-type=lib", "--emit=obj", "-Ccodegen-units=1"]);
            // Lets a stable rustc take -Zllvm-plugins.
            compile.env("RUSTC_BOOTSTRAP", "1");
        } else {
            compile.arg("-c");
        }
        command::output(compile.arg(source).arg("-o").arg(object)).map(drop)
    })
}

/// Rust objects call the standard library to panic. An empty crate's archive holds all of it.
fn rust_library(toolchain: &Toolchain) -> Result<PathBuf> {
    let (rustc, library) = (&toolchain.rust[&Variant::Stock], toolchain.directory.join("rust.a"));
    cache::refresh(&library, Key::of(rustc), || {
        let mut build = Command::new(&rustc.program);
        command::output(build.args(["--crate-type=staticlib", "/dev/null", "-o"]).arg(&library))
            .map(drop)
    })?;
    Ok(library)
}

fn headers_beside(source: &Path) -> Result<Vec<PathBuf>> {
    let mut files = cache::files_in(&source.with_file_name(""))?;
    files.retain(|path| extension(path) == "h");
    Ok(files)
}

/// Whether a kernel is in Rust.
pub fn is_rust(source: &Path) -> bool {
    extension(source) == "rs"
}

/// The name of the kernel in a file.
pub fn stem(path: &Path) -> &str {
    path.file_stem().and_then(OsStr::to_str).unwrap_or_default()
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(OsStr::to_str).unwrap_or_default()
}
