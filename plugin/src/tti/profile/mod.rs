//! Profiles: TOML files that say what the hooks answer. `docs/profiles.md` has the format.

mod condition;
pub(super) mod limits;
mod rule;
mod source;
#[cfg(test)]
mod tests;

pub use rule::{Rule, Value};

use crate::names;
use rustc_hash::FxHashMap;
use rvtti_ffi::tti::{HOOKS, LSR_TERMS};
use rvtti_model::{INSTRUCTION_SETS, catalog};
use source::{Error, Item};
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use toml::de::DeTable;

/// The version of the format.
pub const VERSION: i64 = 1;
const MOST_BYTES: usize = 1 << 20;

/// What answers where no rule does.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Base {
    /// The model, except in stock's vectorizers on CPUs where it is unproven.
    #[default]
    Auto,
    /// The model, on every CPU that has one.
    Model,
    /// The stock target.
    Stock,
}

const BASES: [(&str, Base); 3] =
    [("auto", Base::Auto), ("model", Base::Model), ("stock", Base::Stock)];

/// A profile.
#[derive(Default, Debug, PartialEq)]
pub struct Profile {
    pub base: Base,
    /// The CPUs that it is for; empty means all.
    cpus: Vec<String>,
    /// The instruction set that `cycles` holds for; none means all.
    pub instruction_set: Option<&'static str>,
    pub rules: Vec<Rule>,
    /// Indices of LSR's cost terms, the weightiest first.
    pub lsr_order: Vec<usize>,
    /// Prices for operations of the catalog.
    pub cycles: FxHashMap<String, f64>,
}

impl Profile {
    /// Reads the setting: the name of a base, or a file.
    pub fn from_setting(text: &OsStr) -> Result<Self, String> {
        let named =
            BASES.iter().find(|(name, _)| text.is_empty() || text.eq_ignore_ascii_case(name));
        if let Some(&(_, base)) = named {
            return Ok(Self { base, ..Self::default() });
        }
        let (path, mut bytes) = (Path::new(text), Vec::new());
        let read = |file: File| file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes);
        File::open(path).and_then(read).map_err(|why| {
            format!("cannot read {}: {why}; expected auto, model, stock or a file", path.display())
        })?;
        Self::from_bytes(&bytes).map_err(|cause| format!("{}:{cause}", path.display()))
    }

    /// An error starts with its line.
    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() > MOST_BYTES {
            return Err(format!("1: a profile may have at most {MOST_BYTES} bytes"));
        }
        let (text, ..) = encoding_rs::UTF_8.decode(bytes); // Follows a BOM, to UTF-16 too.
        Self::parse(&text).map_err(|Error { offset, cause }| {
            let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
            format!("{line}: {cause}")
        })
    }

    fn parse(text: &str) -> source::Result<Self> {
        let table = DeTable::parse(text).map_err(|error| Error {
            offset: error.span().map_or(0, |span| span.start),
            cause: error.message().to_owned(),
        })?;
        let table = table.get_ref();
        // First, because another version may have other keys.
        if let Some((_, item)) =
            table.iter().find(|(key, _)| source::same_name(key.get_ref(), "version"))
        {
            let version = source::integer(item, 0, i64::MAX)?;
            if version != VERSION {
                let cause =
                    format!("this rvtti reads profiles of version {VERSION}, not {version}");
                return Err(source::error(item, cause));
            }
        }

        let mut profile = Self::default();
        let own_keys = ["version", "base", "cpu", "instruction-set", "lsr-order", "cycles"];
        let valid = own_keys.into_iter().chain(HOOKS.iter().map(|info| info.name));
        let mut entries = source::entries(table, "hook or key", valid)?;
        entries.sort_by_key(|(key, _)| !["base", "cpu"].contains(key));
        for (key, item) in entries {
            profile.add(key, item)?;
        }
        Ok(profile)
    }

    fn add(&mut self, key: &str, item: &Item) -> source::Result<()> {
        match key {
            "base" => self.base = BASES[source::choice(item, key, &BASES.map(|base| base.0))?.0].1,
            "cpu" => self.cpus = rule::parse_cpus(item)?,
            "instruction-set" => {
                let names = INSTRUCTION_SETS.each_ref().map(|set| set.name);
                self.instruction_set = Some(source::choice(item, "instruction set", &names)?.1);
            }
            "lsr-order" => {
                let term = |item| Ok(source::choice(item, "LSR cost term", &LSR_TERMS)?.0);
                self.lsr_order =
                    source::one_or_more(item).iter().map(term).collect::<Result<_, _>>()?;
            }
            "cycles" if self.base == Base::Stock => {
                return Err(source::error(
                    item,
                    "[cycles] is part of the model, which `stock` lacks",
                ));
            }
            "cycles" => self.cycles = parse_cycles(item)?,
            _ => {
                for info in HOOKS.iter().filter(|info| info.name == key) {
                    for item in source::one_or_more(item) {
                        let mut rule = Rule::parse(info, item)?;
                        if rule.cpus.is_empty() {
                            rule.cpus.clone_from(&self.cpus);
                        }
                        self.rules.push(rule);
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether `cycles` and `lsr_order` hold for this CPU.
    pub fn is_for(&self, cpu: &str) -> bool {
        rule::includes(&self.cpus, cpu)
    }
}

fn parse_cycles(item: &Item) -> source::Result<FxHashMap<String, f64>> {
    let table = item.get_ref().as_table().ok_or_else(|| source::expected(item, "a table"))?;
    // The first set is the widest, and has every operation of the others.
    let widest = &INSTRUCTION_SETS[0];
    let entry = |(key, item): (&toml::Spanned<std::borrow::Cow<str>>, &Item)| {
        let name = source::tidy(key.get_ref());
        if widest.opcodes(&name).is_some() {
            return Ok((name, source::cycles(item)?));
        }
        let valid: Vec<_> =
            catalog::operations(widest).iter().map(|(each, _)| each.to_string()).collect();
        Err(source::error(
            key,
            names::unknown("operation", &name, valid.iter().map(String::as_str)),
        ))
    };
    table.iter().map(entry).collect()
}
