//! The comment that documents a definition.

use crate::{line_end, line_start};

/// The comment lines directly above the name at `offset`, or else the comment at the end of its line.
pub fn documentation(text: &str, offset: usize) -> String {
    if !text.is_char_boundary(offset) {
        return String::new();
    }
    let start = line_start(text, offset);
    // A parameter, or a variant on its enum's line, does not own that line's comment.
    if !text[start..offset].split_whitespace().all(|word| DEFINING_WORDS.contains(&word)) {
        return String::new();
    }
    let mut lines: Vec<&str> = text[..start].lines().rev().map_while(|line| content(line.trim())).collect();
    lines.reverse();
    if lines.is_empty() {
        // With no quote after it, a `#` is not inside a string.
        let after_strings = text[offset..line_end(text, offset)].rsplit('"').next().unwrap_or_default();
        lines.extend(after_strings.find('#').and_then(|sign| content(&after_strings[sign..])));
    }
    lines.join("\n").trim().into()
}

const DEFINING_WORDS: [&str; 6] = ["def", "defp", "defstruct", "enum", "extern", "fn"];

fn content(comment: &str) -> Option<&str> {
    let text = comment.strip_prefix('#').filter(|text| !text.starts_with("!/"))?.trim_start_matches('#');
    Some(text.strip_prefix(' ').unwrap_or(text))
}
