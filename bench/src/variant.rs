//! The ways in which a job is built.

use std::fmt;

/// One way to build a job, and so one column of the table.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variant {
    /// Stock clang, or stock rustc for Rust. Its output is the reference.
    Stock,
    /// The same compiler with the plugin.
    Plugin,
    /// gcc.
    Gcc,
    /// Intrinsics or a codec's own assembly, built by stock clang.
    Simd,
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Stock => "stock",
            Self::Plugin => "plugin",
            Self::Gcc => "gcc",
            Self::Simd => "simd",
        })
    }
}
