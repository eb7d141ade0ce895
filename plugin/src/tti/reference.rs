//! Keeps `docs/hooks.md` equal to the hook table of the installed LLVM.

use super::hooks::stays_stock_in_back_end;
use super::profile::limits;
use rvtti_ffi::tti::{FORWARDED, HOOKS, HookInfo, Kind};
use std::collections::BTreeSet;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/hooks.md");

const INTRODUCTION: &str = "# Hooks

Every hook of LLVM's `TargetTransformInfo` that a [profile](profiles.md) can set. LLVM's
`TargetTransformInfo.h` says what each one means. This page is generated from the installed headers:
`RVTTI_BLESS=1 cargo test -p rvtti reference` rewrites it.

A hook marked † is built on others, and changes to those show through it. The code generator keeps
stock's answer for a hook marked ‡. `getMemcpyPadding` is [rvtti's own](passes/memcpy-pad.md).
";

fn quoted<'a>(names: impl IntoIterator<Item = &'a &'a str>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

fn describe(kind: Kind) -> String {
    match kind {
        Kind::Flag => "flag",
        Kind::OffOnly => "flag; `true` leaves it to stock",
        Kind::Bounded(0, 100) => "percent",
        Kind::Number | Kind::Bounded(..) => "number",
        Kind::Optional => "number or `none`",
        Kind::Cost => "cost",
        Kind::Choice(names) => return quoted(names),
        Kind::Operation => "operation",
        Kind::Type => "type",
        Kind::Text => "a function's name",
        Kind::List => "list of numbers",
    }
    .to_owned()
}

fn row(info: &HookInfo) -> String {
    let marks = [(info.has_parts, " †"), (stays_stock_in_back_end(info.hook), " ‡")];
    let marks: String = marks.iter().filter(|(applies, _)| *applies).map(|mark| mark.1).collect();
    let value =
        limits::of(info.hook).map_or_else(|| describe(info.result), |limit| limit.text.into());
    format!(
        "| `{}`{marks} | {value} | {} |\n",
        info.name,
        quoted(info.keys.iter().map(|key| &key.0))
    )
}

fn page() -> String {
    let hooks: BTreeSet<_> = HOOKS.iter().map(row).collect();
    let keys = HOOKS.iter().flat_map(|info| info.keys);
    let keys: BTreeSet<_> =
        keys.map(|&(key, kind)| format!("| `{key}` | {} |\n", describe(kind))).collect();
    format!(
        "{INTRODUCTION}\n| Hook | Value | Keys |\n|---|---|---|\n{}\n## Keys\n\n| Key | Takes |\n|---|---|\n{}\n\
         ## Hooks that always forward\n\nThese give IR or a structure: {}.\n",
        String::from_iter(hooks),
        String::from_iter(keys),
        quoted(FORWARDED)
    )
}

#[test]
fn the_reference_page_is_current() {
    if std::env::var_os("RVTTI_BLESS").is_some() {
        std::fs::write(PAGE, page()).unwrap();
    }
    let is_current = std::fs::read_to_string(PAGE).unwrap() == page();
    assert!(is_current, "run `RVTTI_BLESS=1 cargo test -p rvtti reference`");
}
