//! Code that is still being typed.

use crate::{FileId, Kind, Token, lexer};

const RAW_QUOTE: &str = "\"\"\"";

/// How many bytes are read again for one line, which keeps a long table linear.
const LONGEST_REREADING: usize = 16 << 10;

/// The tokens as they stand, with nothing repaired. Between them lie white space and comments.
pub fn raw_tokens(source: &str) -> Vec<Token> {
    lexer::lex(source, FileId(0), &mut Vec::new()).0
}

/// Follows code line by line, to tell when it is whole.
#[derive(Default)]
pub struct Draft {
    text: String,
    /// How much of the text the depth accounts for. Only an open raw string stays beyond it.
    counted: usize,
    depth: i32,
    /// The brackets among that depth, and the start of the line that opened the outermost.
    brackets: i32,
    outside_brackets: usize,
    last: Option<Kind>,
}

impl Draft {
    /// Takes one or more lines, without the last line break.
    pub fn add(&mut self, lines: &str) {
        let stays_in_string = self.counted < self.text.len() && !lines.contains(RAW_QUOTE);
        self.text.extend([lines, "\n"]);
        if stays_in_string {
            return;
        }
        // Whether an arrow opens a closure or is part of a type may show only in earlier lines of its brackets.
        let rereads = lines.contains("->") && self.counted - self.outside_brackets <= LONGEST_REREADING;
        let start = if rereads { self.outside_brackets } else { self.counted };
        let (rest, known) = (&self.text[start..], self.counted - start);
        let is_new = |token: &Token| token.kind != Kind::Newline && token.span.range().start >= known;
        for token in raw_tokens(rest).into_iter().filter(is_new) {
            if token.kind == Kind::Error && rest[token.span.range()].starts_with(RAW_QUOTE) {
                self.counted = start + token.span.range().start;
                return;
            }
            // The `do` of `else do` opens nothing.
            if (self.last, token.kind) != (Some(Kind::Else), Kind::Do) {
                self.depth += token.kind.depth_change();
            }
            if !matches!(token.kind, Kind::Do | Kind::Body | Kind::Elsif | Kind::End) {
                self.brackets += token.kind.depth_change();
            }
            self.last = Some(token.kind);
        }
        self.counted = self.text.len();
        if self.brackets <= 0 {
            self.outside_brackets = self.counted;
        }
    }

    /// Whether a block, bracket or raw string is open, or an operator lacks its right side.
    pub fn is_open(&self) -> bool {
        let awaits_operand = |last: Kind| last.is_infix() || last.is_assignment() || last == Kind::Minus;
        self.counted < self.text.len() || self.depth > 0 || (self.depth == 0 && self.last.is_some_and(awaits_operand))
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_open_until_its_last_line() {
        let samples = [
            "1 + 2 # (",
            "\"do [ #{f(1)}\"",
            "x = \"never closed",
            "end",
            "if a do\n1\nelsif b do\n2\nelse do\n3\nend",
            "def f(a :: int,\nb :: int) do\n\n# end\nend",
            "enum E {\nA\n}",
            "p = P{\nxs: [\n1]\n}",
            "f = fn(x) ->\nx\nend",
            "f = fn(a,\nb) ->\na\nend",
            "xs.map(fn(x) ->\nif x do 1 else 2 end\nend)",
            "f :: fn(int) -> int = g",
            "def f(g :: fn(\nint) -> int) :: fn() -> int do\nfn() -> 1 end\nend",
            "enum E[T] {\nA(fn(T) -> T)\n}",
            "defclass Node do\nvisit :: fn(int) -> ?int\nend",
            "case x do\nwhen A, B if fn(x) -> 1\nend",
            "m = %{\n1 => Pair[int, int]{}\n}",
            "x <<=\na ??\nb |\n\"#{c:>3}\".len",
            "x =\n1 -\n2 and\ny",
            "f(\"\"\"\nend \" )\n\"\"\", \"\"\"\n\"\"\"\n)",
        ];
        for sample in samples {
            let mut draft = Draft::default();
            for (index, line) in sample.lines().enumerate() {
                draft.add(line);
                assert_eq!(draft.is_open(), index + 1 < sample.lines().count(), "{sample}: {line}");
            }
        }
    }
}
