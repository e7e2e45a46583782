//! Breaking a long value into lines.

const WIDTH: usize = 100;

/// Puts each of the outermost parts on a line of its own, or as many as fit if they are all short. The pieces are those
/// of `Runtime::format_in_pieces`.
pub fn broken_into_lines(pieces: &[String]) -> String {
    let value = pieces.concat();
    let [opening, parts @ .., closing] = pieces else { return value };
    if value.chars().count() <= WIDTH || value.contains('\n') {
        return value;
    }
    let parts: Vec<&str> = parts.iter().step_by(2).map(String::as_str).collect();
    let are_short = parts.iter().all(|part| part.len() <= WIDTH / 4 && !part.contains(": "));
    let (mut text, mut column) = (opening.clone(), WIDTH);
    for part in parts {
        if !are_short || column + part.len() + 2 > WIDTH {
            text.push_str("\n ");
            column = 1;
        }
        text.extend([" ", part, ","]);
        column += part.len() + 2;
    }
    text.pop();
    text + "\n" + closing
}
