//! Progress on standard error: one rewritten line on a terminal, a line a step in a log.

use std::fmt::Display;
use std::io::{IsTerminal, stderr};

const ERASE_LINE: &str = "\x1b[K";

/// Says what is happening now.
pub fn show(step: impl Display) {
    if stderr().is_terminal() {
        eprint!("{ERASE_LINE}{step}\r");
    } else {
        eprintln!("{step}");
    }
}

/// Makes room for lasting output.
pub fn clear() {
    if stderr().is_terminal() {
        eprint!("{ERASE_LINE}");
    }
}
