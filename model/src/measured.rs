//! The profiles from `rvtti calibrate` that are part of the model.

use crate::sorted_text;

/// One CPU's measured prices.
pub struct Measured {
    /// LLVM's name for the CPU.
    pub cpu: &'static str,
    /// The instruction set that was timed.
    pub set: &'static str,
    /// The profile, as the command wrote it: its operations are sorted.
    pub text: &'static str,
}

/// Every shipped profile.
pub static MEASURED: [Measured; 1] =
    [Measured { cpu: "znver5", set: "avx512vbmi", text: include_str!("../measured/znver5.toml") }];

impl Measured {
    /// The reciprocal throughput of an operation of the catalog.
    pub fn cycles(&self, operation: &str) -> Option<f64> {
        let (_, lines) = self.text.split_once("[cycles]\n")?;
        let price =
            sorted_text::find(lines, operation, |line| line.strip_prefix('"')?.split_once("\" = "));
        price?.parse().ok()
    }
}
