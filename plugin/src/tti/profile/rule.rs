//! One answer to one hook, and when it applies.

use super::condition::Condition;
use super::limits;
use super::source::{self, Item, MOST_COST, Result};
use crate::tti::facts::Facts;
use rvtti_ffi::tti::{Answer, Hook, HookInfo, Kind};
use rvtti_model::CYCLES_PER_UNIT;

/// An answer.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Value {
    /// A number, a flag as 0 or 1, or the index of a choice.
    Number(i64),
    /// A throughput cost.
    Cycles(f64),
    /// An invalid cost, or an empty optional.
    Nothing,
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Number(flag.into())
    }
}

impl Value {
    /// The value in LLVM's terms. What takes any time at all costs at least 1.
    pub fn answer(self) -> Answer {
        match self {
            Self::Number(number) => Some(number),
            Self::Cycles(cycles) => {
                Some(((cycles / CYCLES_PER_UNIT).round() as i64).max((cycles > 0.0).into()))
            }
            Self::Nothing => None,
        }
    }

    /// The value of a throughput rule.
    pub fn cycles(self) -> f64 {
        if let Self::Cycles(cycles) = self { cycles } else { f64::INFINITY }
    }

    fn parse(item: &Item, info: &HookInfo, in_cycles: bool) -> Result<Self> {
        let says =
            |word| item.get_ref().as_str().is_some_and(|text| text.eq_ignore_ascii_case(word));
        let number = match info.result {
            Kind::Cost if says("invalid") => return Ok(Self::Nothing),
            Kind::Optional if says("none") => return Ok(Self::Nothing),
            Kind::Cost if in_cycles => return source::cycles(item).map(Self::Cycles),
            Kind::Cost => source::integer(item, 0, MOST_COST)?,
            Kind::Choice(names) => source::choice(item, "choice", names)?.0 as i64,
            Kind::Bounded(least, most) => source::integer(item, least, most)?,
            Kind::Optional => source::integer(item, 0, u32::MAX.into())?,
            _ => source::flag(item)?.into(),
        };
        Ok(Self::Number(number))
    }
}

/// A rule of a profile.
#[derive(Debug, PartialEq)]
pub struct Rule {
    pub hook: Hook,
    /// The CPUs that it is for; empty means all.
    pub cpus: Vec<String>,
    /// Each key must meet one of its conditions.
    conditions: Vec<(&'static str, Vec<Condition>)>,
    pub value: Value,
}

impl Rule {
    /// Reads a table of keys and a value, or a bare value.
    pub fn parse(info: &HookInfo, item: &Item) -> Result<Self> {
        let (mut cpus, mut conditions, mut value) = (Vec::new(), Vec::new(), Some(item));
        if let Some(table) = item.get_ref().as_table() {
            value = None;
            let valid = info.keys.iter().map(|(key, _)| *key).chain(["cpu", "value"]);
            for (key, item) in source::entries(table, &format!("key of {}", info.name), valid)? {
                match info.keys.iter().find(|(name, _)| *name == key) {
                    Some(&(_, kind)) => {
                        conditions.push((key, Condition::parse_any(item, key, kind)?))
                    }
                    None if key == "cpu" => cpus = parse_cpus(item)?,
                    None => value = Some(item),
                }
            }
        }
        let value = value.ok_or_else(|| source::error(item, "the rule has no `value`"))?;

        let throughput = || Condition::Name("throughput".into());
        if info.key("kind").is_some() && conditions.iter().all(|(key, _)| *key != "kind") {
            conditions.push(("kind", vec![throughput()]));
        }
        let kinds =
            conditions.iter().find(|(key, _)| *key == "kind").map_or(&[][..], |(_, all)| all);
        let in_cycles = kinds.contains(&throughput());
        if in_cycles && kinds.len() > 1 {
            return Err(source::error(
                item,
                "throughput is in cycles, so it needs a rule of its own",
            ));
        }

        let parsed = Value::parse(value, info, in_cycles)?;
        match limits::of(info.hook) {
            Some(limit) if parsed.answer().is_some_and(|number| !(limit.allows)(number)) => {
                Err(source::error(value, format!("{} must be {}", info.name, limit.text)))
            }
            _ => Ok(Self { hook: info.hook, cpus, conditions, value: parsed }),
        }
    }

    pub fn is_for(&self, cpu: &str) -> bool {
        includes(&self.cpus, cpu)
    }

    pub fn matches(&self, facts: &dyn Facts) -> bool {
        self.conditions.iter().all(|(key, alternatives)| {
            let fact = facts.get(key);
            alternatives.iter().any(|condition| condition.holds(fact))
        })
    }
}

pub fn parse_cpus(item: &Item) -> Result<Vec<String>> {
    source::one_or_more(item).iter().map(|cpu| Ok(source::tidy(source::text(cpu)?))).collect()
}

pub fn includes(cpus: &[String], cpu: &str) -> bool {
    cpus.is_empty() || cpus.iter().any(|wanted| wanted.eq_ignore_ascii_case(cpu))
}
