//! The command line.

use std::fmt;
use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::simulate::Cpu;

/// Times the same sources built by stock clang, gcc and clang with the plugin.
#[derive(Parser)]
pub struct Options {
    /// Run only the jobs with one of these in their name
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,

    /// Suites to run
    #[arg(
        short,
        long = "suite",
        value_name = "SUITE",
        value_delimiter = ',',
        default_value = "kernels,blocks,codecs"
    )]
    pub suites: Vec<Suite>,

    /// Flags for every compiler
    #[arg(
        long,
        allow_hyphen_values = true,
        default_value = "-O3 -march=x86-64-v3 -ffp-contract=off"
    )]
    pub flags: String,

    /// More flags for the plugin's C and C++ builds only, such as -Rpass=rvtti
    #[arg(long, allow_hyphen_values = true, value_name = "FLAGS")]
    pub plugin_flags: Option<String>,

    /// The plugin [default: this repository's target/release/librvtti.so]
    #[arg(long, value_name = "PATH")]
    pub plugin: Option<PathBuf>,

    /// The clang to use, with and without the plugin
    #[arg(long, value_name = "PATH", default_value = "clang-22")]
    pub clang: String,

    /// The gcc to compare with
    #[arg(long, value_name = "PATH", default_value = "gcc")]
    pub gcc: String,

    /// Leave out gcc
    #[arg(long)]
    pub no_gcc: bool,

    /// Leave out the intrinsics and the codecs' own SIMD builds
    #[arg(long)]
    pub no_simd: bool,

    /// How often each build runs; its best time counts
    #[arg(short, long, default_value = "7")]
    pub rounds: NonZeroU32,

    /// Build afresh this often; the best compile time counts [default: reuse earlier builds]
    #[arg(long, value_name = "TIMES")]
    pub rebuild: Option<NonZeroU32>,

    /// Also write the speed-ups as an SVG bar chart
    #[arg(long, value_name = "FILE")]
    pub chart: Option<PathBuf>,

    /// Estimate the C and C++ kernels' cycles on another CPU, with qemu and llvm-mca
    #[arg(long, value_name = "CPU", conflicts_with_all = ["rounds", "chart", "rebuild", "check"])]
    pub simulate: Option<Cpu>,

    /// Only compare outputs
    #[arg(long, conflicts_with_all = ["rounds", "chart"])]
    pub check: bool,
}

impl Options {
    /// Whether the filters let this job run.
    pub fn selects(&self, job: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| job.contains(filter))
    }
}

/// A group of jobs with a table of its own.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Suite {
    /// One kernel for each shape of code that a vectorizer meets
    Kernels,
    /// Block and pixel kernels in C, C++ and Rust
    Blocks,
    /// More block kernels, kept out of tuning
    Holdout,
    /// Searches, extrema, compaction, running sums and division
    Idioms,
    /// Multiversioned calls, short copies, strided loops and byte-wise accesses
    Passes,
    /// openh264, libwebp and mozjpeg, from their plain C paths
    Codecs,
    /// Ordinary code: SQLite, zstd and C++ with the standard library
    CompileTime,
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.to_possible_value().expect("no suite is hidden").get_name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_filter_selects_a_job() {
        let options = Options::parse_from(["bench", "dct", "webp"]);
        assert!(options.selects("idct8") && options.selects("webp-decode"));
        assert!(!options.selects("mat4mul"));
        assert!(Options::parse_from(["bench"]).selects("mat4mul"));
    }

    #[test]
    fn flags_may_start_with_a_hyphen() {
        let options = Options::parse_from(["bench", "--flags", "-O2", "idct8"]);
        assert_eq!(options.flags, "-O2");
        assert_eq!(options.filters, ["idct8"]);
    }
}
