//! Reads the plugin's remarks from LLVM's optimization record.

use anyhow::{Context, Result};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt;

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "PascalCase")]
struct Place {
    file: String,
    line: u32,
    column: u32,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "PascalCase")]
struct Body {
    debug_loc: Option<Place>,
    pass: String,
    function: String,
    args: Vec<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
enum Record {
    Passed(Body),
    Missed(Body),
}

/// What a pass did at one place, or why it did not. They sort by place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    body: Body,
    is_done: bool,
}

/// The remarks of each function, in the source's order and without repeats.
pub fn by_function(yaml: &str) -> Result<BTreeMap<String, Vec<Remark>>> {
    let mut remarks = Vec::new();
    for document in serde_norway::Deserializer::from_str(yaml).filter(|_| !yaml.is_empty()) {
        remarks.push(match Record::deserialize(document).context("bad optimization record")? {
            Record::Passed(body) => Remark { body, is_done: true },
            Record::Missed(body) => Remark { body, is_done: false },
        });
    }
    remarks.sort();
    remarks.dedup();
    let mut functions = BTreeMap::<_, Vec<_>>::new();
    for remark in remarks {
        functions.entry(remark.body.function.clone()).or_default().push(remark);
    }
    Ok(functions)
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Place { file, line, column }) = &self.body.debug_loc {
            write!(out, "{file}:{line}:{column}: ")?;
        }
        let message: String = self.body.args.iter().flat_map(|it| it.values().cloned()).collect();
        let verdict = if self.is_done { "done" } else { "declined" };
        write!(out, "{verdict}: {message} [{}]", self.body.pass)
    }
}
