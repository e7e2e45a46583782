//! The comment that documents a definition.

const DEFINING_WORDS: [&str; 7] = ["def", "defp", "defstruct", "defclass", "enum", "extern", "fn"];

/// What follows the `#` in the comment lines right above the name at `offset`, or else at the end of its line.
pub fn comment_lines(source: &str, offset: usize) -> Vec<&str> {
    let Some((before, after)) = source.split_at_checked(offset) else { return Vec::new() };
    let mut earlier = before.rsplit('\n');
    // A parameter, or a member on its owner's line, does not own that line's comment.
    if !earlier.next().unwrap_or_default().split_whitespace().all(|word| DEFINING_WORDS.contains(&word)) {
        return Vec::new();
    }
    let mut lines: Vec<&str> = earlier.map_while(|line| content(line.trim())).collect();
    lines.reverse();
    if lines.is_empty() {
        let (rest, mut is_in_string) = (after.lines().next().unwrap_or_default(), false);
        let starts_comment = |character| {
            is_in_string ^= character == '"';
            character == '#' && !is_in_string
        };
        lines.extend(rest.find(starts_comment).and_then(|sign| content(rest[sign..].trim_end())));
    }
    lines
}

fn content(comment: &str) -> Option<&str> {
    Some(comment.strip_prefix('#').filter(|text| !text.starts_with("!/"))?.trim_start_matches('#'))
}
