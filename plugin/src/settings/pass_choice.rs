//! The value of the `passes` setting.

use crate::names;

const PREFIX: &str = "rvtti-";

/// The passes that the default pipelines run.
#[derive(Debug, PartialEq)]
pub struct PassChoice(Vec<&'static str>);

impl PassChoice {
    /// Applies the items of a comma-separated list from left to right. It starts from no pass,
    /// unless it is empty or opens by leaving one out.
    pub fn parse(list: &str, all: &[&'static str]) -> Result<Self, String> {
        let list = list.to_lowercase();
        let items: Vec<_> =
            list.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
        let starts_full = items.first().is_none_or(|item| item.starts_with('-'));
        let mut chosen = if starts_full { all.to_vec() } else { Vec::new() };
        for item in items {
            match (item, item.strip_prefix('-')) {
                ("all", _) => chosen = all.to_vec(),
                ("none", _) => chosen.clear(),
                (_, Some(name)) => {
                    let left_out = find(name, all)?;
                    chosen.retain(|pass| *pass != left_out);
                }
                (name, None) => chosen.push(find(name, all)?),
            }
        }
        Ok(Self(chosen))
    }

    /// Whether the pass of this name was chosen.
    pub fn includes(&self, pass: &str) -> bool {
        self.0.contains(&pass)
    }
}

fn short(name: &str) -> &str {
    name.strip_prefix(PREFIX).unwrap_or(name)
}

fn find(name: &str, all: &[&'static str]) -> Result<&'static str, String> {
    all.iter().copied().find(|pass| short(pass) == short(name)).ok_or_else(|| {
        let valid = all.iter().map(|pass| short(pass)).chain(["all", "none"]);
        names::unknown("pass", short(name), valid)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(list: &str) -> Result<Vec<&'static str>, String> {
        PassChoice::parse(list, &["rvtti-fold", "rvtti-pad"]).map(|choice| choice.0)
    }

    #[test]
    fn lists_take_or_leave_out() {
        assert_eq!(parse("").unwrap(), ["rvtti-fold", "rvtti-pad"]);
        assert_eq!(parse("ALL"), parse(""));
        assert!(parse("none").unwrap().is_empty());
        assert_eq!(parse(" Pad, ").unwrap(), ["rvtti-pad"]);
        assert_eq!(parse("-rvtti-pad").unwrap(), ["rvtti-fold"]);
        assert_eq!(parse("all,-fold"), parse("pad"));
    }

    #[test]
    fn any_text_gives_known_passes_or_an_error_that_names_a_word() {
        let pieces = ["fold", "PAD", "all", "none", "rvtti-", "-", ",", ",", " ", "İ", "\0", "\n"];
        let mut random = fastrand::Rng::with_seed(1);
        let is_valid = |_: &u32| {
            let list: String = (0..random.u8(..7)).filter_map(|_| random.choice(pieces)).collect();
            match parse(&list) {
                Ok(passes) => assert!(passes.iter().all(|pass| pass.starts_with(PREFIX))),
                Err(cause) => assert!(cause.starts_with("unknown pass `"), "{cause}"),
            }
            parse(&list).is_ok()
        };
        assert!((500..4500).contains(&(0..5000).filter(is_valid).count()));
    }

    #[test]
    fn an_unknown_pass_gets_the_nearest_name() {
        assert_eq!(parse("-fould").unwrap_err(), "unknown pass `fould`; did you mean `fold`?");
    }
}
