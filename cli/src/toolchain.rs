//! The user's compilers, the plugin that suits each, and the flags that load it.

use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};
use xxhash_rust::xxh3::Xxh3;

/// The LLVM versions that rvtti can be built for, the preferred one first.
pub const MAJORS: [u32; 3] = [22, 21, 19];

/// What loads the plugin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Clang,
    /// lld, as clang runs it.
    Linker,
    Rustc,
}

/// The plugin and its settings.
#[derive(clap::Args)]
pub struct Choices {
    /// The plugin [default: the one installed with this command for the compiler's LLVM]
    #[arg(long, env = "RVTTI_PLUGIN", value_name = "FILE")]
    plugin: Option<PathBuf>,

    /// What the cost hooks answer: auto, model, stock, or a TOML file
    #[arg(long, env = "RVTTI_PROFILE")]
    profile: Option<String>,

    /// The passes to run: all, none, a,b (only these) or -a,-b (not these)
    #[arg(long, env = "RVTTI_PASSES", value_name = "LIST", allow_hyphen_values = true)]
    passes: Option<String>,
}

/// One compiler with its plugin.
pub struct Toolchain {
    pub compiler: PathBuf,
    pub major: u32,
    pub plugin: String,
    /// Each by its name after `rvtti-`.
    settings: Vec<(&'static str, String)>,
    /// A digest of all of the above that a cache would not see change.
    stamp: String,
}

/// What a program prints. If it fails, the error is what it says.
pub fn run(command: &mut Command) -> Result<String> {
    run_on(command, Stdio::null())
}

/// The same, with something to read.
pub fn run_on(command: &mut Command, input: Stdio) -> Result<String> {
    let program = Path::new(command.get_program()).display().to_string();
    let output = command.stdin(input).output().context(format!("cannot run {program}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed:\n{}", complaint.trim_end());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn llvm_major(host: Host, compiler: &Path) -> Result<u32> {
    let (arguments, label): (&[_], _) = match host {
        Host::Rustc => (&["-vV"], "LLVM version: "),
        _ => (&["-dM", "-E", "-xc", "-"], "#define __clang_major__ "),
    };
    let text = run(Command::new(compiler).args(arguments))?;
    let version = text.lines().find_map(|line| line.strip_prefix(label));
    let major = version.and_then(|version| version.split('.').next()?.parse().ok());
    major.with_context(|| format!("{} is not built on LLVM: use clang", compiler.display()))
}

/// An installed plugin, or else the one in this command's build directory.
pub fn find_plugin(major: u32) -> Result<PathBuf> {
    ensure!(MAJORS.contains(&major), "it has LLVM {major}: use a compiler with one of {MAJORS:?}");
    let command = env::current_exe()?;
    let installed = command.with_file_name(format!("../lib/rvtti/librvtti-{major}.so"));
    let found =
        [installed, command.with_file_name("librvtti.so")].into_iter().find(|at| at.exists());
    found.with_context(|| {
        format!(
            "no plugin for LLVM {major} is installed: build a package with \
             `scripts/package llvm-config-{major}`"
        )
    })
}

/// The full name of a file, whose bytes go into `digest`.
fn digest_file(path: &Path, digest: &mut Xxh3) -> Result<String> {
    let context = || format!("cannot read {}", path.display());
    let full = path.canonicalize().with_context(context)?;
    ensure!(full.is_file(), "{}: not a plain file", context());
    digest.update(&fs::read(&full).with_context(context)?);
    full.to_str()
        .map(str::to_owned)
        .with_context(|| format!("{}: its name is not UTF-8", context()))
}

impl Toolchain {
    /// With `compiler`, or else the first on the path that has a plugin. It is known to load.
    pub fn find(host: Host, compiler: Option<&Path>, choices: &Choices) -> Result<Self> {
        let checked = |compiler: &Path| {
            let toolchain = Self::new(host, compiler, choices)?;
            toolchain.check(host).map(|()| toolchain)
        };
        if let Some(compiler) = compiler.or((host == Host::Rustc).then_some(Path::new("rustc"))) {
            return checked(compiler).with_context(|| compiler.display().to_string());
        }
        let names = ["clang".into()].into_iter().chain(MAJORS.map(|it| format!("clang-{it}")));
        let mut causes = String::new();
        for name in names.filter(|name| which::which(name).is_ok()) {
            match checked(name.as_ref()) {
                Ok(toolchain) => return Ok(toolchain),
                Err(cause) => causes += &format!("\n{name}: {cause:#}"),
            }
        }
        bail!("no clang on the path loads the plugin: install one, or use --compiler{causes}")
    }

    pub fn new(host: Host, compiler: &Path, choices: &Choices) -> Result<Self> {
        let major = llvm_major(host, compiler)?;
        let mut digest = Xxh3::new();
        let plugin = choices.plugin.clone().map_or_else(|| find_plugin(major), Ok)?;
        let plugin = digest_file(&plugin, &mut digest)?;
        let mut settings = Vec::new();
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        if let Some(profile) = given(&choices.profile) {
            let is_name = ["auto", "model", "stock"].contains(&profile.to_lowercase().as_str());
            let value = if is_name { profile } else { digest_file(profile.as_ref(), &mut digest)? };
            settings.push(("profile", value));
        }
        settings.extend(given(&choices.passes).map(|passes| ("passes", passes)));
        digest.update(format!("{settings:?}").as_bytes());
        let stamp = format!("{:016x}", digest.digest());
        Ok(Self { compiler: compiler.into(), major, plugin, settings, stamp })
    }

    /// The flags that make `host` load the plugin.
    pub fn flags(&self, host: Host) -> Vec<String> {
        let Self { plugin, stamp, .. } = self;
        let settings = self.settings.iter().map(|(name, value)| format!("-rvtti-{name}={value}"));
        let options = settings.chain([format!("-rvtti-stamp={stamp}")]);
        let through = |flag: &'static str| {
            move |option| [flag.to_owned(), "-mllvm".to_owned(), flag.to_owned(), option]
        };
        match host {
            // `-load` opens the file before options are parsed, and compiler caches read what it
            // names. A bare `-mllvm` would reach the assembler, which has no plugin.
            Host::Clang => {
                let loads = format!("-fpass-plugin={plugin}");
                [&loads, "--start-no-unused-arguments", "-Xclang", "-load", "-Xclang", plugin]
                    .map(str::to_owned)
                    .into_iter()
                    .chain(options.flat_map(through("-Xclang")))
                    .chain(["--end-no-unused-arguments".into()])
                    .collect()
            }
            Host::Linker => {
                let options = [format!("-load={plugin}")].into_iter().chain(options);
                ["-fuse-ld=lld".into(), "-Xlinker".into(), format!("--load-pass-plugin={plugin}")]
                    .into_iter()
                    .chain(options.flat_map(through("-Xlinker")))
                    .collect()
            }
            Host::Rustc => {
                vec![format!("-Zllvm-plugins={plugin}"), format!("-Cmetadata=rvtti-{stamp}")]
            }
        }
    }

    /// What rustc needs besides its flags: it has no way to give options to a plugin.
    pub fn rustc_variables(&self) -> impl Iterator<Item = (String, &str)> {
        let settings = self.settings.iter();
        let named =
            settings.map(|(name, value)| (format!("RVTTI_{}", name.to_uppercase()), &**value));
        [("RUSTC_BOOTSTRAP".to_owned(), "1")].into_iter().chain(named)
    }

    /// Builds an empty function, and sees that the plugin started.
    pub fn check(&self, host: Host) -> Result<()> {
        let directory = tempfile::tempdir()?;
        let mut command = Command::new(&self.compiler);
        let (name, text, flags) = match host {
            Host::Clang => ("a.c", "void f(void) {}", "-O2 -c"),
            Host::Linker => ("a.c", "void f(void) {}", "-O2 -flto -shared -nostdlib"),
            Host::Rustc => {
                let has_space = self.plugin.contains(char::is_whitespace);
                ensure!(!has_space, "rustc takes no plugin with a space in its path: move it");
                command.envs(self.rustc_variables());
                ("a.rs", "#[no_mangle] pub fn f() {}", "-O --crate-type=lib --emit=obj")
            }
        };
        let [source, object, trace] = [name, "a.out", "trace"].map(|it| directory.path().join(it));
        fs::write(&source, text)?;
        command.args(flags.split(' ')).args(self.flags(host)).env("RVTTI_TRACE", &trace);
        command.envs([("CCACHE_DISABLE", "1"), ("SCCACHE_RECACHE", "1")]);
        run(command.args([source.as_os_str(), OsStr::new("-o"), object.as_os_str()]))?;
        ensure!(trace.exists(), "it ignores the plugin: use a build of LLVM with plugin support");
        Ok(())
    }

    /// Another tool of this clang's LLVM.
    pub fn tool(&self, name: &str) -> Result<Command> {
        let path = run(Command::new(&self.compiler).arg(format!("-print-prog-name={name}")))?;
        Ok(Command::new(path.trim_end_matches('\n')))
    }
}
