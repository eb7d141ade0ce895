//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::target::Target;

/// Looks for miscompiles and crashes in the plugin. Exits with 1 if it finds any.
#[derive(Parser)]
pub struct CommandLine {
    /// What to test with.
    #[command(subcommand)]
    pub mode: Mode,
    /// What all modes share.
    #[command(flatten)]
    pub options: Options,
}

/// A source of inputs.
#[derive(Subcommand)]
pub enum Mode {
    /// Run generated C kernels, and compare them with -O0
    Kernels,
    /// Compile generated kernels with other flags and for other targets; check that builds repeat
    Builds,
    /// Run Csmith programs, and compare them with -O0
    Csmith {
        /// Where csmith.h is
        #[arg(long, value_name = "DIRECTORY", default_value = "/usr/include/csmith")]
        include: PathBuf,
    },
    /// Optimize llvm-stress modules, with the verifier on
    Stress,
    /// Optimize each .ll file below a directory, at -O3 and with each pass alone
    Corpus {
        /// Where the files are
        directory: PathBuf,
    },
    /// Measure the passes' time and memory on ever larger inputs, against a linear cap
    Scale {
        /// The kinds of input, as the table names them [default: all]
        kinds: Vec<String>,
    },
    /// Print the C file of the kernel that --seed gives
    Show,
}

/// What all modes share.
#[derive(Args)]
pub struct Options {
    /// The first seed; each input takes the next
    #[arg(long, global = true, default_value_t = 0)]
    pub seed: u32,

    /// How many inputs to test [default: 200, or all of a corpus, or as many as --seconds allows]
    #[arg(short = 'n', long, global = true)]
    pub count: Option<u32>,

    /// Start no input after this long
    #[arg(long, global = true)]
    pub seconds: Option<u64>,

    /// Targets to take in turn [default: all that this machine can run]
    #[arg(short, long = "target", global = true, value_name = "TARGET", value_delimiter = ',')]
    pub targets: Vec<Target>,

    /// The plugin [default: librvtti.so beside this program]
    #[arg(long, global = true, value_name = "PATH")]
    pub plugin: Option<PathBuf>,

    /// More flags for the compiler that has the plugin
    #[arg(
        long,
        global = true,
        allow_hyphen_values = true,
        value_name = "FLAGS",
        default_value = ""
    )]
    pub plugin_flags: String,

    /// Where clang, ld.lld, opt and llvm-stress are
    #[arg(long, global = true, value_name = "DIRECTORY", default_value = "/usr/lib/llvm-22/bin")]
    pub llvm: PathBuf,

    /// Where failures are kept, a folder each
    #[arg(short, long, global = true, value_name = "DIRECTORY", default_value = "target/fuzz")]
    pub out: PathBuf,

    /// Stop after this many failures
    #[arg(long, global = true, default_value = "3")]
    pub max_failures: NonZeroUsize,

    /// Take a kernel that gets the remark of this name for a failure, and reduce it
    #[arg(long, global = true, value_name = "REMARK")]
    pub fail_on: Option<String>,

    /// How many simpler kernels to try for each failure
    #[arg(long, global = true, value_name = "STEPS", default_value_t = 300)]
    pub reduce: usize,

    /// How many inputs to test at once [default: one for each core]
    #[arg(short, long, global = true)]
    pub jobs: Option<NonZeroUsize>,
}
