//! Whether this CPU can run what the flags ask for, judged by clang's feature macros.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::Result;

use crate::command;

/// The instruction set extensions that `flags` turn on and this CPU lacks.
pub fn missing_features(clang: &str, flags: &[String]) -> Result<Vec<String>> {
    let macros = |flags: &[&str]| {
        command::output(Command::new(clang).args(["-dM", "-E", "-xc", "/dev/null"]).args(flags))
    };
    let machine_flags: Vec<_> =
        flags.iter().map(String::as_str).filter(|flag| flag.starts_with("-m")).collect();
    Ok(missing(&macros(&machine_flags)?, &macros(&["-march=native"])?))
}

fn missing(wanted_macros: &str, native_macros: &str) -> Vec<String> {
    let native = features(native_macros);
    features(wanted_macros).difference(&native).map(|name| name.to_lowercase()).collect()
}

/// Feature macros are upper case (`__AVX2__`); those of CPU models are not (`__znver3__`).
fn features(macros: &str) -> BTreeSet<&str> {
    macros
        .lines()
        .filter_map(|line| line.strip_prefix("#define __")?.strip_suffix("__ 1"))
        .filter(|name| !name.contains(char::is_lowercase))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_features_but_not_cpu_models() {
        let wanted = "#define __AVX2__ 1\n#define __SSE2__ 1\n#define __k8__ 1\n#define __GNUC__ 4";
        let native = "#define __SSE2__ 1\n#define __AES__ 1\n#define __corei7__ 1";
        assert_eq!(missing(wanted, native), ["avx2"]);
        assert!(missing(native, native).is_empty());
    }
}
