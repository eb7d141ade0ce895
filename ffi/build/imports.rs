//! Makes the shim's references to LLVM weak, so that the plugin loads in any host far enough to
//! say what is wrong with it. `host::check` then looks each one up, before any is used.

use crate::llvm_config;
use std::collections::BTreeSet;
use std::{fs, path::Path, process::Command};

/// Weakens the references in `archive`, and lists them in `imports.txt` beside it.
pub fn weaken(archive: &Path) {
    let directory = llvm_config::query("--bindir");
    let tool = |name| Command::new(Path::new(&directory).join(name));
    let symbols = llvm_config::output(tool("llvm-nm").arg("--portability").arg(archive));
    let (mut imports, mut own) = (BTreeSet::new(), BTreeSet::new());
    for line in symbols.lines().filter(|line| line.starts_with("_Z") && line.contains("4llvm")) {
        match line.split(' ').collect::<Vec<_>>()[..] {
            [name, "U", ..] => imports.insert(name),
            [name, ..] => own.insert(name),
            [] => continue,
        };
    }
    let list = archive.with_file_name("imports.txt");
    let text: String = imports.difference(&own).map(|name| format!("{name}\n")).collect();
    fs::write(&list, text).expect("OUT_DIR is writable");
    llvm_config::output(tool("llvm-objcopy").arg("--weaken-symbols").arg(list).arg(archive));
}
