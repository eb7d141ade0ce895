//! Reads TOML values, and says where one is wrong.

use crate::names;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A value with its place in the file.
pub type Item<'a> = Spanned<DeValue<'a>>;

/// What is wrong, and at which byte.
#[derive(Debug)]
pub struct Error {
    pub offset: usize,
    pub cause: String,
}

pub type Result<T> = std::result::Result<T, Error>;

pub fn error<T>(at: &Spanned<T>, cause: impl Into<String>) -> Error {
    Error { offset: at.span().start, cause: cause.into() }
}

pub fn expected(item: &Item, what: &str) -> Error {
    error(item, format!("expected {what}, found this {}", item.get_ref().type_str()))
}

/// Names match in any letter case, with or without `-` and `_`.
pub fn same_name(a: &str, b: &str) -> bool {
    let letters =
        |text| str::chars(text).filter(|c| !"-_".contains(*c)).map(|c| c.to_ascii_lowercase());
    letters(a).eq(letters(b))
}

/// The position and spelling of `name` among the valid ones.
pub fn find<T>(
    at: &Spanned<T>,
    kind: &str,
    name: &str,
    valid: impl Iterator<Item = &'static str> + Clone,
) -> Result<(usize, &'static str)> {
    let found = valid.clone().enumerate().find(|(_, valid)| same_name(name, valid));
    found.ok_or_else(|| error(at, names::unknown(kind, name, valid)))
}

/// The entries of a table in the file's order, each with the valid spelling of its key.
pub fn entries<'t, 'a>(
    table: &'t DeTable<'a>,
    kind: &str,
    valid: impl Iterator<Item = &'static str> + Clone,
) -> Result<Vec<(&'static str, &'t Item<'a>)>> {
    let mut keys: Vec<_> = table.iter().collect();
    keys.sort_by_key(|(key, _)| key.span().start);
    let mut entries = Vec::new();
    for (key, item) in keys {
        let (_, name) = find(key, kind, key.get_ref(), valid.clone())?;
        if entries.iter().any(|(known, _)| *known == name) {
            return Err(error(key, format!("`{name}` is given twice")));
        }
        entries.push((name, item));
    }
    Ok(entries)
}

/// The items of an array, or else the item itself.
pub fn one_or_more<'t, 'a>(item: &'t Item<'a>) -> &'t [Item<'a>] {
    item.get_ref().as_array().map_or(std::slice::from_ref(item), |array| array)
}

pub fn text<'t>(item: &'t Item) -> Result<&'t str> {
    item.get_ref().as_str().ok_or_else(|| expected(item, "a string"))
}

/// One of these names.
pub fn choice(item: &Item, kind: &str, valid: &[&'static str]) -> Result<(usize, &'static str)> {
    find(item, kind, text(item)?, valid.iter().copied())
}

pub fn flag(item: &Item) -> Result<bool> {
    item.get_ref().as_bool().ok_or_else(|| expected(item, "true or false"))
}

pub fn integer(item: &Item, least: i64, most: i64) -> Result<i64> {
    let digits = item.get_ref().as_integer().ok_or_else(|| expected(item, "a whole number"))?;
    let number = i64::from_str_radix(digits.as_str(), digits.radix()).ok();
    let within = number.filter(|number| (least..=most).contains(number));
    within.ok_or_else(|| error(item, format!("expected a whole number from {least} to {most}")))
}

/// Sums of costs this large are still far from overflow.
pub const MOST_COST: i64 = 1_000_000_000;

pub fn cycles(item: &Item) -> Result<f64> {
    let number = match item.get_ref() {
        DeValue::Float(digits) => digits.as_str().parse().ok(),
        DeValue::Integer(_) => integer(item, 0, MOST_COST).ok().map(|whole| whole as f64),
        _ => return Err(expected(item, "a number of cycles")),
    };
    let within = number.filter(|cycles| (0.0..=MOST_COST as f64).contains(cycles));
    within.ok_or_else(|| error(item, format!("expected cycles from 0 to {MOST_COST}")))
}

/// Lower case, with single spaces.
pub fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
