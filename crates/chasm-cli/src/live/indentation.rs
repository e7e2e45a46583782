//! Indenting code while it is typed, when it is still too broken for the formatter.

use std::ops::Range;

use chasm_syntax::{Kind, raw_tokens};

const STEP: usize = 2;

/// The white space that the text's last line starts with, and how many spaces it should be. Nothing within a `"""`.
pub fn of_last_line(text: &str) -> Option<(Range<usize>, usize)> {
    let line_start = |offset: usize| text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let margin = |start: usize| start..text.len() - text[start..].trim_start_matches([' ', '\t']).len();
    let (start, tokens) = (line_start(text.len()), raw_tokens(text));
    let (earlier, own) = tokens.split_at(tokens.partition_point(|token| (token.span.start as usize) < start));
    if start == 0 || earlier.iter().any(|token| text[token.span.range()].starts_with("\"\"\"") && is_open(token, start))
    {
        return None;
    }
    // The indentation of the line that each open block or bracket belongs to.
    let (mut open, mut previous, mut reopened) = (Vec::new(), Kind::Newline, None);
    for token in earlier {
        match token.kind.depth_change() {
            _ if token.kind == Kind::Newline => {
                reopened = None;
                continue;
            }
            1 if (previous, token.kind) != (Kind::Else, Kind::Do) => {
                open.push(reopened.unwrap_or_else(|| margin(line_start(token.span.start as usize)).len()));
            }
            // A `do` after parameters on several lines belongs to the first of those.
            -1 => reopened = open.pop(),
            _ => {}
        }
        previous = token.kind;
    }
    let closes = own.first().is_some_and(|first| first.kind.depth_change() < 0 || first.kind == Kind::Else);
    let goes_on = previous.is_infix() || previous.is_assignment() || previous == Kind::Minus;
    let inner = open.last().map_or(0, |outer| if closes { *outer } else { outer + STEP });
    Some((margin(start), inner + if goes_on { STEP } else { 0 }))
}

fn is_open(string: &chasm_syntax::Token, offset: usize) -> bool {
    string.kind == Kind::Error || string.span.end as usize > offset
}

#[test]
fn each_line_is_indented_as_the_formatter_would() {
    let samples = [
        "def f(n :: int) do\n  if n > 0 do\n    print([\n      1,\n    ])\n  elsif n < 0 do\n    1\n  else\n    2\n  end\nend",
        "xs.map(fn(x) ->\n  x +\n    1\nend)",
        "case x do\n  when A -> 1\n  # ends\nend",
        "def f(a :: int,\n  b :: int) do\n  endless()\nend",
        "s = [\"\"\"\n     kept\n\"\"\",\n  2]",
    ];
    for sample in samples {
        let mut typed = String::new();
        for line in sample.lines() {
            typed.extend([if typed.is_empty() { "" } else { "\n" }, line]);
            if let Some((margin, spaces)) = of_last_line(&typed) {
                typed.replace_range(margin, &" ".repeat(spaces));
            }
        }
        assert_eq!(typed, sample);
    }
    assert_eq!(of_last_line("if a do\n  end"), Some((8..10, 0)));
    assert_eq!(of_last_line("if a do\n"), Some((8..8, 2)));
}
