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
        if let Some((_, argument)) = commands::parse(entry) {
            paint_until(entry.trim_end().len() - argument.len(), Style::new().bold());
        }
        if commands::takes_no_code(entry) {
            paint_until(entry.len(), Style::new());
        }
        for token in raw_tokens(entry) {
            let range = token.span.range();
            // Only comments lie between tokens.
            paint_until(range.start, Style::new().dimmed());
            paint_until(range.end, style(token.kind, &entry[range]));
        }
        styled
    }
}

fn style(kind: Kind, text: &str) -> Style {
    match kind {
        Kind::Int(_) | Kind::Float(_) | Kind::True | Kind::False | Kind::Atom => Color::Cyan.normal(),
        Kind::String(_) | Kind::InterpolationStart | Kind::InterpolationEnd => Color::Green.normal(),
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
    fn every_prefix_keeps_its_text() {
        for sample in [":type  \"é #{@a + -1} \\q\" # ü", " :load é.chasm ", "if 1.5e3 && x do '\"\"\"\n€\"\"\" end\n"]
        {
            for (end, _) in sample.char_indices() {
                assert_eq!(Highlighter.highlight(&sample[..end], 0).raw_string(), sample[..end]);
            }
        }
    }
}
