//! What a run did, so that one that tested nothing shows.

use std::collections::BTreeMap;
use std::fmt;

/// Counts of events, and of the plugin's remarks.
#[derive(Default)]
pub struct Tally {
    events: BTreeMap<String, u64>,
    /// By kind, pass and name.
    remarks: BTreeMap<[String; 3], u64>,
    /// A line for each fault of the plugin.
    pub failures: Vec<String>,
}

impl Tally {
    /// Counts an event.
    pub fn add(&mut self, event: &str, count: usize) {
        *self.events.entry(event.to_owned()).or_default() += count as u64;
    }

    /// How often an event happened.
    pub fn count(&self, event: &str) -> u64 {
        self.events.get(event).copied().unwrap_or_default()
    }

    /// Counts the remarks of an optimization record, in which LLVM writes a line for each field.
    pub fn add_remarks(&mut self, record: &str) {
        for remark in record.split("--- !").skip(1) {
            let field = |name| remark.lines().find_map(|line| line.strip_prefix(name));
            let key = [field(""), field("Pass:"), field("Name:")];
            let key = key.map(|field| field.unwrap_or_default().trim().to_owned());
            *self.remarks.entry(key).or_default() += 1;
        }
    }

    /// Adds another tally to this one.
    pub fn merge(&mut self, other: Self) {
        for (event, count) in other.events {
            *self.events.entry(event).or_default() += count;
        }
        for (remark, count) in other.remarks {
            *self.remarks.entry(remark).or_default() += count;
        }
        self.failures.extend(other.failures);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (event, count) in &self.events {
            writeln!(f, "{count:9}  {event}")?;
        }
        for ([kind, pass, name], count) in self.remarks.iter().rev() {
            writeln!(f, "{count:9}  {pass} {name} ({})", kind.to_lowercase())?;
        }
        if !self.remarks.keys().any(|[kind, ..]| kind == "Passed") {
            writeln!(f, "No pass of the plugin changed anything.")?;
        }
        self.failures.iter().try_for_each(|failure| writeln!(f, "FAILED {failure}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_remarks_by_kind_pass_and_name() {
        let remark =
            |kind, name| format!("--- !{kind}\nPass:  rvtti-a\nName:  {name}\nArgs:\n...\n");
        let mut tally = Tally::default();
        tally.add_remarks(&remark("Missed", "Costly"));
        assert!(tally.to_string().contains("No pass"));
        tally.add_remarks(&remark("Passed", "Packed").repeat(2));
        let expected = "        2  rvtti-a Packed (passed)\n        1  rvtti-a Costly (missed)\n";
        assert_eq!(tally.to_string(), expected);
    }
}
