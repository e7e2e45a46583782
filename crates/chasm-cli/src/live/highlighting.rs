//! Colours for code as it is typed. They are the terminal's own, so they suit its theme.

use chasm_syntax::{Kind, raw_tokens};
use nu_ansi_term::{Color, Style};
use reedline::StyledText;

use super::commands;

pub struct Highlighter;

impl reedline::Highlighter for Highlighter {
    fn highlight(&self, entry: &str, _cursor: usize) -> StyledText {
        let (mut styled, mut done) = (StyledText::new(), 0);
        let mut paint_until = |end: usize, style: Style| {
            if let Some(text) = entry.get(done..end).filter(|text| !text.is_empty()) {
                styled.push((style, text.into()));
                done = end;
            }
        };
        if let Some((_, argument)) = commands::parse(entry).filter(|_| entry.trim_start().starts_with(':')) {
            paint_until(entry.trim_end().len() - argument.len(), Style::new().bold());
        }
        if commands::takes_no_code(entry) {
            paint_until(entry.len(), Style::new());
        }
        let mut previous = Kind::Newline;
        for token in raw_tokens(entry) {
            let range = token.span.range();
            // Only comments lie between tokens.
            paint_until(range.start, Style::new().dimmed());
            paint_until(range.end, style(previous, token.kind, &entry[range.clone()], &entry[range.end..]));
            previous = token.kind;
        }
        styled
    }
}

fn style(previous: Kind, kind: Kind, text: &str, rest: &str) -> Style {
    // These are names anywhere else.
    let is_word = match text {
        "as" | "by" | "with" => previous.ends_operand(),
        "fn" => previous == Kind::Extern || (previous != Kind::Dot && rest.starts_with('(')),
        "ref" => previous == Kind::ColonColon,
        _ => false,
    };
    match kind {
        Kind::Name | Kind::Fn if is_word => Color::Magenta.normal(),
        Kind::Name if text == "nil" && previous != Kind::Dot => Color::Cyan.normal(),
        Kind::Int(_) | Kind::Float(_) | Kind::True | Kind::False | Kind::Atom => Color::Cyan.normal(),
        Kind::String(_) | Kind::InterpolationStart | Kind::InterpolationEnd | Kind::Specification => {
            Color::Green.normal()
        }
        Kind::Error if text.starts_with('"') => Color::Green.normal(),
        Kind::Attribute => Color::Yellow.normal(),
        Kind::Name if text.starts_with(char::is_uppercase) => Color::Blue.normal(),
        _ if kind.is_keyword() => Color::Magenta.normal(),
        _ => Style::new(),
    }
}

#[cfg(test)]
mod tests {
    use reedline::Highlighter as _;

    use super::*;

    #[test]
    fn a_word_is_a_keyword_only_in_its_place() {
        for (entry, expected) in [
            ("import \"a\" as q  defclass C do f :: fn(int) end", "import as defclass do fn end"),
            (
                "def f(u :: ref U) do for i in 9..0 by -1 do g(fn() -> u with { i } end)",
                "def ref do for in by do fn with end",
            ),
            ("defclass = as + by * ref.fn(fn)", ""),
        ] {
            let parts = Highlighter.highlight(entry, 0).buffer;
            let keywords = parts.iter().filter(|part| part.0 == Color::Magenta.normal()).map(|part| part.1.as_str());
            assert_eq!(keywords.collect::<Vec<_>>().join(" "), expected);
        }
    }

    #[test]
    fn every_prefix_keeps_its_text() {
        for sample in [":type  \"é #{@a + -1} \\q\" # ü", " :load é.chasm ", "if 1.5e3 && x do '\"\"\"\n€\"\"\" end\n"]
        {
            for (end, _) in sample.char_indices() {
                assert_eq!(Highlighter.highlight(&sample[..end], 0).raw_string(), sample[..end]);
            }
        }
    }
}
