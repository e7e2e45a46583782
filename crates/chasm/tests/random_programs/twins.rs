//! Each program is written twice at once: with the language's richer forms, and as a plain twin that spells them out.
//!
//! All back ends share one lowering, so they agree on its mistakes. The twin gets the same results another way.

const MARKS: [char; 3] = ['⟦', '¦', '⟧'];
/// The twin's function values are structs whose names start with this.
pub const CALLABLE: &str = "Callable";

#[derive(Clone, Copy, PartialEq)]
pub enum Twin {
    Rich,
    Plain,
}

/// Text that differs between the twins. Either side may hold more such text.
pub fn either(rich: impl AsRef<str>, plain: impl AsRef<str>) -> String {
    format!("{}{}{}{}{}", MARKS[0], rich.as_ref(), MARKS[1], plain.as_ref(), MARKS[2])
}

impl Twin {
    pub fn text(self, both: &str) -> String {
        let (mut text, mut open) = (String::new(), Vec::new());
        for character in both.chars() {
            match MARKS.iter().position(|&mark| mark == character) {
                Some(0) => open.push(Twin::Rich),
                Some(1) => *open.last_mut().expect("marks are paired") = Twin::Plain,
                Some(_) => _ = open.pop(),
                None => text.extend(open.iter().all(|&side| side == self).then_some(character)),
            }
        }
        text
    }

    /// Indented, for the person who has to read a failing program.
    pub fn source(self, both: &str) -> String {
        let (mut level, mut indented) = (0_usize, String::new());
        for line in self.text(both).lines().filter(|line| !line.is_empty()) {
            level = level.saturating_sub(usize::from(line.starts_with("end") || line.starts_with("els")));
            indented += &format!("{}{line}\n", "  ".repeat(level));
            level += usize::from(line.ends_with(" do") || line.ends_with("->") || line == "else");
        }
        indented
    }
}

/// Output as both twins give it: without type arguments, and with function values as the rich one shows them.
pub fn common_output(output: &str) -> String {
    let output = rewritten(output, "Pair[", '{', |_| "Pair{");
    let output = rewritten(&output, "Couple[", '{', |_| "Couple{");
    rewritten(&output, CALLABLE, '}', |fields| if fields.contains("code: 0") { "fn (zero)" } else { "fn" })
}

/// Replaces each stretch from `start` to the next `end`.
fn rewritten(text: &str, start: &str, end: char, new: fn(&str) -> &'static str) -> String {
    let (mut done, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(start)
        && let Some((inside, after)) = after.split_once(end)
    {
        done.extend([before, new(inside)]);
        rest = after;
    }
    done + rest
}
