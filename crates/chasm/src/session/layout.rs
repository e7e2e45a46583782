//! Breaking a long value into lines.

const WIDTH: usize = 100;

/// Puts each of the outermost parts on a line of its own, or as many as fit if they are all short.
pub fn broken_into_lines(value: String) -> String {
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    // The opening bracket, the commas and the closing bracket.
    let mut cuts = Vec::new();
    for (position, character) in value.char_indices() {
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' if is_quoted => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '[' | '{' | '(' => {
                cuts.extend((depth == 0).then_some(position));
                depth += 1;
            }
            ']' | '}' | ')' => {
                depth -= 1;
                cuts.extend((depth == 0).then_some(position));
            }
            ',' if depth == 1 => cuts.push(position),
            _ => {}
        }
    }
    let is_one_container = cuts.last().is_some_and(|&last| last + 1 == value.len()) && !value[..cuts[0]].contains(' ');
    if value.chars().count() <= WIDTH || !is_one_container || value.contains('\n') {
        return value;
    }
    let parts: Vec<&str> = cuts.windows(2).map(|ends| value[ends[0] + 1..ends[1]].trim_start()).collect();
    let are_short = parts.iter().all(|part| part.len() <= WIDTH / 4 && !part.contains(": "));
    let (mut text, mut column) = (value[..=cuts[0]].to_owned(), WIDTH);
    for part in parts {
        if !are_short || column + part.len() + 2 > WIDTH {
            text.push_str("\n ");
            column = 1;
        }
        text.extend([" ", part, ","]);
        column += part.len() + 2;
    }
    text.pop();
    text + "\n" + &value[value.len() - 1..]
}
