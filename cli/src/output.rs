//! Files that are either whole or not there.

use anyhow::{Context, Result, ensure};
use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use tempfile::NamedTempFile;

fn draft(path: &Path) -> Result<NamedTempFile> {
    // Renaming onto a device or a pipe would replace it.
    ensure!(!path.exists() || path.is_file(), "cannot write {}: not a plain file", path.display());
    let directory = path.parent().unwrap_or(path).join(".");
    let draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(directory);
    draft.with_context(|| format!("cannot write {}", path.display()))
}

/// Fails now if `write` would, before a long measurement.
pub fn check(path: &Path) -> Result<()> {
    draft(path).map(drop)
}

/// Replaces the file in one step.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let mut draft = draft(path)?;
    draft.write_all(text.as_bytes())?;
    draft.persist(path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(())
}
