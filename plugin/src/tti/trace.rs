//! Records which hooks one compile asks, with what, and both answers.

use super::facts::{Fact, Facts};
use super::profile::VERSION;
use rvtti_ffi::tti::{Answer, Hook, Kind, Question};
use rvtti_model::CYCLES_PER_UNIT;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

/// One distinct call. Its values are text that is both TOML and JSON.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Call {
    hook: Hook,
    /// In a profile the first match counts, so calls that say more come first.
    detail: Reverse<usize>,
    arguments: Vec<(&'static str, String)>,
    ours: String,
    stock: String,
}

/// The calls so far, and the file that they go to.
pub struct Trace {
    path: PathBuf,
    calls: Mutex<BTreeMap<Call, u64>>,
}

impl Trace {
    /// Starts an empty trace in the file that the setting names; `%p` is the process id.
    pub fn from_setting(text: &OsStr) -> Result<Option<Self>, String> {
        if text.is_empty() {
            return Ok(None);
        }
        let with_id = |text: &str| text.replace("%p", &std::process::id().to_string()).into();
        let path = text.to_str().map_or_else(|| text.into(), with_id);
        let trace = Self { path, calls: Mutex::default() };
        trace.save("")?;
        Ok(Some(trace))
    }

    pub(super) fn record(&self, question: &Question, ours: Answer) {
        let argument = |&(key, kind)| Some((key, fact_text(question.get(key), kind)?));
        let arguments: Vec<_> = question.info.keys.iter().filter_map(argument).collect();
        let call = Call {
            hook: question.info.hook,
            detail: Reverse(arguments.len()),
            arguments,
            ours: answer_text(question, ours),
            stock: answer_text(question, question.stock),
        };
        *self.calls.lock().expect("counting does not panic").entry(call).or_default() += 1;
    }

    /// Rewrites the file with every call so far.
    pub(super) fn write(&self) {
        let calls = self.calls.lock().expect("counting does not panic");
        let calls: Vec<_> = calls.iter().map(|(call, count)| (call, *count)).collect();
        let is_json = self.path.extension().is_some_and(|end| end.eq_ignore_ascii_case("jsonl"));
        if let Err(cause) = self.save(&if is_json { json_lines(&calls) } else { profile(&calls) }) {
            eprintln!("warning: rvtti: {cause}");
        }
    }

    fn save(&self, text: &str) -> Result<(), String> {
        fs::write(&self.path, text)
            .map_err(|why| format!("cannot write {}: {why}", self.path.display()))
    }
}

fn quoted(text: &str) -> String {
    // JSON leaves the delete character as it is, which TOML forbids.
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}

fn fact_text(fact: Fact, kind: Kind) -> Option<String> {
    Some(match fact {
        Fact::Absent => return None,
        Fact::Number(number) if kind == Kind::Flag => (number != 0).to_string(),
        Fact::Number(number) => number.to_string(),
        Fact::Name(name) => quoted(name),
        Fact::Shape(shape) => quoted(&shape.to_string()),
        Fact::List(list) => format!("{list:?}"),
    })
}

fn answer_text(question: &Question, answer: Answer) -> String {
    match (answer, question.info.result) {
        (None, Kind::Cost) => quoted("invalid"),
        (None, _) => quoted("none"),
        (Some(units), Kind::Cost) if question.is_throughput() => {
            (units as f64 * CYCLES_PER_UNIT).to_string()
        }
        (Some(flag), Kind::Flag | Kind::OffOnly) => (flag != 0).to_string(),
        (Some(index), Kind::Choice(names)) => quoted(names[index as usize]),
        (Some(number), _) => number.to_string(),
    }
}

fn json_lines(calls: &[(&Call, u64)]) -> String {
    let line = |(Call { hook, arguments, ours, stock, .. }, count): &(&Call, u64)| {
        let arguments: Vec<_> =
            arguments.iter().map(|(key, text)| format!(r#""{key}":{text}"#)).collect();
        let (name, arguments) = (hook.info().name, arguments.join(","));
        format!(
            r#"{{"hook":"{name}","arguments":{{{arguments}}},"stock":{stock},"value":{ours},"calls":{count}}}"#
        ) + "\n"
    };
    calls.iter().map(line).collect()
}

fn profile(calls: &[(&Call, u64)]) -> String {
    let total = |calls: &[(&Call, u64)]| calls.iter().map(|(_, count)| count).sum::<u64>();
    let mut text = format!("# {} calls in all\nversion = {VERSION}\n", total(calls));
    for calls in calls.chunk_by(|a, b| a.0.hook == b.0.hook) {
        text += &format!("\n{} = [ # {} calls\n", calls[0].0.hook.info().name, total(calls));
        for (Call { arguments, ours, stock, .. }, count) in calls {
            let keys: String =
                arguments.iter().map(|(key, text)| format!("{key} = {text}, ")).collect();
            text += &format!("  {{ {keys}value = {ours} }}, # stock {stock}, {count} calls\n");
        }
        text += "]\n";
    }
    text
}
