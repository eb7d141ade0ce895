//! Look-up in the text of a sorted file, so that a compile parses nothing and reads few pages.

/// The value on the line of `key`. `split` gives a line's key and value.
pub fn find<'t>(
    mut lines: &'t str,
    key: &str,
    split: fn(&str) -> Option<(&str, &str)>,
) -> Option<&'t str> {
    while !lines.is_empty() {
        let start = lines[..lines.len() / 2].rfind('\n').map_or(0, |at| at + 1);
        let (line, rest) = lines[start..].split_once('\n')?;
        let (found, value) = split(line).unwrap_or((line, ""));
        lines = match key.cmp(found) {
            std::cmp::Ordering::Equal => return Some(value),
            std::cmp::Ordering::Less => &lines[..start],
            std::cmp::Ordering::Greater => rest,
        };
    }
    None
}
