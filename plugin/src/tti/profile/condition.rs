//! What a rule asks of one argument.

use super::source::{self, Item, Result};
use crate::tti::facts::Fact;
use rvtti_ffi::tti::{self, Kind};
use rvtti_model::Element;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

static OPERATIONS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| tti::operation_names().collect());

/// A set of values of one key.
#[derive(Debug, PartialEq)]
pub enum Condition {
    Range(RangeInclusive<i64>),
    Name(String),
    /// A part that is none matches anything, though a vector's lanes never match a scalar.
    Type {
        scalable: bool,
        lanes: Option<u32>,
        element: Option<Element>,
    },
    List(Vec<i32>),
}

impl Condition {
    /// The alternatives that `item` gives for a key of this kind.
    pub fn parse_any(item: &Item, key: &str, kind: Kind) -> Result<Vec<Self>> {
        let items = source::one_or_more(item);
        if kind == Kind::List {
            let entry = |item| Ok(source::integer(item, i32::MIN.into(), i32::MAX.into())? as i32);
            return Ok(vec![Self::List(items.iter().map(entry).collect::<Result<_>>()?)]);
        }
        items.iter().map(|item| Self::parse(item, key, kind)).collect()
    }

    fn parse(item: &Item, key: &str, kind: Kind) -> Result<Self> {
        let exactly = |number| Self::Range(number..=number);
        match kind {
            Kind::Flag => Ok(exactly(source::flag(item)?.into())),
            Kind::Choice(names) => Ok(Self::Name(source::choice(item, key, names)?.1.into())),
            Kind::Text => Ok(Self::Name(source::text(item)?.into())),
            Kind::Operation => {
                let name = source::tidy(source::text(item)?);
                let name = name.trim_start_matches("llvm.");
                let known = OPERATIONS.get(name).copied();
                let nearest = || source::find(item, "operation", name, OPERATIONS.iter().copied());
                Ok(Self::Name(known.map_or_else(|| nearest().map(|found| found.1), Ok)?.into()))
            }
            Kind::Type => parse_type(&source::tidy(source::text(item)?)).ok_or_else(|| {
                source::error(item, "expected a type such as `i32`, `<8 x float>` or `<* x *>`")
            }),
            _ => match item.get_ref().as_str() {
                None => source::integer(item, i64::MIN, i64::MAX).map(exactly),
                Some(text) => parse_range(text).ok_or_else(|| {
                    source::error(
                        item,
                        "expected a number or a range such as \"1..=8\" or \"16..\"",
                    )
                }),
            },
        }
    }

    pub fn holds(&self, fact: Fact) -> bool {
        match (self, fact) {
            (Self::Range(range), Fact::Number(number)) => range.contains(&number),
            (Self::Name(wanted), Fact::Name(name)) => wanted == name,
            (Self::List(wanted), Fact::List(list)) => wanted == list,
            (&Self::Type { scalable, lanes, element }, Fact::Shape(shape)) => {
                scalable == shape.scalable
                    && lanes.map_or(scalable || shape.lanes > 1, |lanes| lanes == shape.lanes)
                    && element.is_none_or(|element| element == shape.element)
            }
            _ => false,
        }
    }
}

fn parse_range(text: &str) -> Option<Condition> {
    let (least, most) = text.split_once("..")?;
    let least = if least.is_empty() { i64::MIN } else { least.parse().ok()? };
    let most = if most.is_empty() { i64::MAX } else { most.strip_prefix('=')?.parse().ok()? };
    (least <= most).then_some(Condition::Range(least..=most))
}

fn parse_type(text: &str) -> Option<Condition> {
    fn or_any<T>(text: &str, parse: impl Fn(&str) -> Option<T>) -> Option<Option<T>> {
        if text.trim() == "*" { Some(None) } else { parse(text.trim()).map(Some) }
    }
    let (scalable, lanes, element) = match text.strip_prefix('<') {
        None => (false, "1", text),
        Some(rest) => {
            let inside = rest.strip_suffix('>')?;
            let fixed = inside.strip_prefix("vscale x ");
            let (lanes, element) = fixed.unwrap_or(inside).split_once('x')?;
            (fixed.is_some(), lanes, element)
        }
    };
    let lanes = or_any(lanes, |digits| digits.parse().ok())?;
    Some(Condition::Type { scalable, lanes, element: or_any(element, Element::parse)? })
}
