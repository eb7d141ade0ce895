//! Errors about names that users type.

/// Longer names are cut in messages, which also bounds the search for the nearest.
const LONGEST: usize = 80;

/// Says that `name` is no valid `kind`, and offers the nearest that is.
pub fn unknown<'a>(kind: &str, name: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let name: String = name.chars().take(LONGEST).collect();
    let lower = name.to_lowercase();
    let distance = |valid: &&str| strsim::damerau_levenshtein(&lower, &valid.to_lowercase());
    let hint =
        valid.into_iter().min_by_key(distance).map(|best| format!("; did you mean `{best}`?"));
    format!("unknown {kind} `{}`{}", name.escape_debug(), hint.unwrap_or_default())
}
