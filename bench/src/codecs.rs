//! Builds the packages: cargo builds a driver of `codecs/`, and with it the codec's C, using
//! the variant's compiler. The driver is then copied out, so all variants share one cargo
//! directory and the Rust dependencies are built once.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};

use crate::cache::{self, Key};
use crate::measure::{Build, Job};
use crate::options::{Options, Suite};
use crate::toolchain::{self, Compile, Compiler, Toolchain, source_path, target_path};
use crate::variant::Variant;
use crate::{command, progress};

/// A driver of `codecs/`, which has a cargo feature of the same name.
struct Codec {
    name: &'static str,
    plain: Switches,
    simd: Switches,
}

/// What turns a codec's own SIMD on or off.
#[derive(Hash)]
struct Switches {
    flags: &'static [&'static str],
    features: &'static [&'static str],
    environment: &'static [(&'static str, &'static str)],
}

const NONE: Switches = Switches { flags: &[], features: &[], environment: &[] };

const CODECS: [Codec; 3] = [
    Codec {
        name: "openh264",
        plain: Switches { environment: &[("OPENH264_NO_ASM", "1")], ..NONE },
        simd: Switches {
            flags: &["-DHAVE_AVX2"],
            environment: &[("NASMENV", "-DHAVE_AVX2")],
            ..NONE
        },
    },
    Codec {
        name: "webp",
        plain: Switches { flags: &["-U__SSE2__", "-U__SSE4_1__", "-U__AVX2__"], ..NONE },
        simd: NONE,
    },
    Codec {
        name: "mozjpeg",
        plain: NONE,
        simd: Switches { features: &["mozjpeg/nasm_simd"], ..NONE },
    },
];

/// Ordinary code, built as its packages come.
const LIBRARIES: [Codec; 2] = [
    Codec { name: "sqlite", plain: NONE, simd: NONE },
    Codec { name: "zstd", plain: NONE, simd: NONE },
];

/// Builds every variant of the suite's packages that have a selected job.
pub fn build(suite: Suite, options: &Options, toolchain: &Toolchain) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for codec in if suite == Suite::Codecs { &CODECS[..] } else { &LIBRARIES } {
        let mut names = ["encode", "decode"].map(|job| format!("{}-{job}", codec.name)).to_vec();
        names.retain(|name| options.selects(name));
        if names.is_empty() {
            continue;
        }
        let mut builds = Vec::new();
        for (&variant, compiler) in &toolchain.c {
            let build = codec.build(variant, compiler, &toolchain.directory_of(suite));
            builds.push(build.with_context(|| format!("cannot build {} ({variant})", codec.name))?);
        }
        jobs.extend(names.into_iter().map(|name| Job { name, builds: builds.clone() }));
    }
    Ok(jobs)
}

impl Codec {
    fn build(&self, variant: Variant, compiler: &Compiler, directory: &Path) -> Result<Build> {
        let switches = if variant == Variant::Simd { &self.simd } else { &self.plain };
        let compiler = compiler.with_flags(switches.flags.iter().copied());
        let program = directory.join(format!("{}/{variant}", self.name));
        cache::refresh(&program, Key::of((&compiler, switches, driver_key()?)), || {
            progress::show(format_args!("compiling {} ({variant})", self.name));
            if variant == Variant::Simd {
                // Without it, the build scripts quietly fall back to plain C.
                command::version("nasm").context("install nasm, or pass --no-simd")?;
            }
            self.run_cargo(&compiler, switches, &program)
        })?;
        Ok(Build { variant, compile: Compile::of(&program)?, program })
    }

    fn run_cargo(&self, compiler: &Compiler, switches: &Switches, program: &Path) -> Result<()> {
        let cargo_directory = target_path("bench/cargo");
        fs::create_dir_all(&cargo_directory)?;
        // Another run must not replace the driver between our build and our copy.
        let lock = File::create(cargo_directory.join("bench.lock"))?;
        lock.lock()?;

        // Cargo cannot see the compiler behind the script; new CFLAGS make it rebuild the C.
        let fresh_flags = format!("-DBENCH_BUILD={}", UNIX_EPOCH.elapsed()?.as_nanos());
        let mut cargo = Command::new("cargo");
        compiler.configure(&mut cargo, program)?;
        cargo
            .args(["build", "--release", "--locked", "--quiet", "--bin", self.name])
            .arg(format!("--features={},{}", self.name, switches.features.join(",")))
            .arg("--manifest-path")
            .arg(source_path("codecs/Cargo.toml"))
            .env("CARGO_TARGET_DIR", &cargo_directory)
            .envs(["CC", "CXX"].map(|name| (name, toolchain::timed_compile())))
            .envs(["CFLAGS", "CXXFLAGS"].map(|name| (name, &fresh_flags)))
            // mozjpeg embeds the date, which would make equal builds differ.
            .env("SOURCE_DATE_EPOCH", "0")
            .envs(switches.environment.iter().copied());
        command::output(&mut cargo)?;
        fs::copy(cargo_directory.join("release").join(self.name), program)?;
        Ok(())
    }
}

fn driver_key() -> Result<Key> {
    let mut files = Vec::new();
    for directory in ["codecs", "codecs/src", "codecs/src/bin"] {
        files.extend(cache::files_in(&source_path(directory))?);
    }
    Key::of_files(files)
}
