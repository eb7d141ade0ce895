//! Skipping builds whose inputs have not changed.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A hash of everything that an output depends on.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    /// The key of a value; use a tuple for several.
    pub fn of(inputs: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        inputs.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// The key of these files' contents.
    pub fn of_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let read =
            |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        let contents: Result<Vec<_>> = paths.into_iter().map(|path| read(path.as_ref())).collect();
        Ok(Self::of(contents?))
    }
}

/// Calls `build` unless `output` was last built, successfully, from the same key.
pub fn refresh(output: &Path, key: Key, build: impl FnOnce() -> Result<()>) -> Result<()> {
    let stamp = output.with_added_extension("key");
    let key = key.0.to_string();
    if output.exists() && fs::read_to_string(&stamp).is_ok_and(|old| old == key) {
        return Ok(());
    }
    fs::create_dir_all(output.parent().context("an output needs a directory")?)?;
    fs::write(&stamp, "")?;
    build()?;
    Ok(fs::write(&stamp, key)?)
}

/// The files directly inside a directory, sorted.
pub fn files_in(directory: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(directory).with_context(|| format!("cannot list {}", directory.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rebuilds_only_for_a_new_key_or_after_a_failure() {
        let directory = tempfile::tempdir().unwrap();
        let output = directory.path().join("nested/kernel.o");
        let builds = |key: u8| {
            let mut built = false;
            refresh(&output, Key::of(key), || {
                built = true;
                Ok(fs::write(&output, "")?)
            })
            .unwrap();
            built
        };
        assert!(builds(1));
        assert!(!builds(1));
        assert!(builds(2));
        refresh(&output, Key::of(3), || anyhow::bail!("compiler crashed")).unwrap_err();
        assert!(builds(2), "the failed build may have overwritten the output");
    }
}
