//! String literals: escapes, holes and raw strings.

use super::{Hole, Lexer};
use crate::token::{Kind, Token};
use crate::{Code, Diagnostic, Span};

impl Lexer<'_> {
    /// Reads up to the closing quote or the next hole. After a hole, `first_token` is where the string began.
    pub(super) fn string_piece(&mut self, first_token: Option<usize>) {
        let (rest, offset) = (self.logos.remainder(), self.logos.span().end);
        let mut bytes = Vec::new();
        let mut length = 0;
        let ending = loop {
            match rest.as_bytes()[length..] {
                [] | [b'\n', ..] | [b'\r', b'\n', ..] => break "",
                [b'"', ..] => break "\"",
                [b'#', b'{', ..] => break "#{",
                [b'\\', ..] => length += 1 + self.escape(&rest[length + 1..], offset + length, &mut bytes),
                [byte, ..] => {
                    bytes.push(byte);
                    length += 1;
                }
            }
        };
        let opening = self.span();
        self.logos.bump(length + ending.len());
        let piece = Span::new(self.file, offset..offset + length);
        let closing = Span { end: self.span().end, ..piece.after() };
        let start = first_token.unwrap_or(self.tokens.len());
        if ending.is_empty() {
            return self.unclosed_string(start);
        }
        let kind = Kind::String(self.strings.len());
        self.strings.push(bytes);
        if first_token.is_none() {
            if ending == "\"" {
                return self.push(kind);
            }
            self.tokens.push(Token { kind: Kind::InterpolationStart, span: opening });
        }
        if length > 0 {
            self.tokens.push(Token { kind, span: piece });
        }
        if ending == "\"" {
            self.tokens.push(Token { kind: Kind::InterpolationEnd, span: closing });
        } else {
            self.tokens.push(Token { kind: Kind::HoleStart, span: closing });
            self.holes.push(Hole { first_token: start, span: closing, open: Vec::new() });
        }
    }

    fn unclosed_string(&mut self, first_token: usize) {
        // In `"#{x"` the last quote opens a second string, but the mistake is the hole, which `end_line` reports.
        if self.holes.is_empty() {
            self.drop_string(first_token, self.span());
            let span = self.tokens[first_token].span;
            let error = Diagnostic::new(Code::BadLiteral, "this string is never closed", span, "the line ends first");
            self.diagnostics.push(error.help("add the closing `\"`; a string of several lines goes between `\"\"\"`"));
        }
    }

    /// Adds the bytes that the text after a backslash stands for, and returns how much of that text it took.
    fn escape(&mut self, text: &str, backslash: usize, bytes: &mut Vec<u8>) -> usize {
        let hex = |count: usize| {
            let digits = text.get(1..=count).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
            u32::from_str_radix(digits, 16).ok()
        };
        let first = text.chars().next().unwrap_or('\n');
        let byte = match first {
            'n' => Some((b'\n', 1)),
            't' => Some((b'\t', 1)),
            'r' => Some((b'\r', 1)),
            '\\' | '"' | '#' => Some((first as u8, 1)),
            'x' => hex(2).map(|value| (value as u8, 3)),
            '0'..='7' => {
                let count = text.bytes().take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
                u8::from_str_radix(&text[..count], 8).ok().map(|value| (value, count))
            }
            _ => None,
        };
        if let Some((byte, length)) = byte {
            bytes.push(byte);
            return length;
        }
        if first == 'u'
            && let Some(character) = hex(4).and_then(char::from_u32)
        {
            bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
            return 5;
        }
        if self.diagnostics.len() < crate::MOST_ERRORS {
            let span = Span::new(self.file, backslash..backslash + 1 + text.chars().next().map_or(0, char::len_utf8));
            let help = r#"write `\\` for a backslash; the others are \n \t \r \" \#, \0 to \377, \xHH and \uHHHH"#;
            self.diagnostics.push(Diagnostic::new(Code::BadLiteral, "unknown escape", span, "here").help(help));
        }
        0
    }

    pub(super) fn raw_string(&mut self) {
        let rest = self.logos.remainder();
        let Some(length) = rest.find("\"\"\"") else {
            let error = Diagnostic::new(Code::BadLiteral, "this string is never closed", self.span(), "opened here");
            self.diagnostics.push(error.help("close it with `\"\"\"`"));
            self.logos.bump(rest.len());
            return self.push(Kind::Error);
        };
        self.logos.bump(length + 3);
        self.push(Kind::String(self.strings.len()));
        self.strings.push(dedent(&rest[..length]).into_bytes());
    }
}

/// Removes the first and last line break and the indentation that the lines with text share. CRLF becomes LF.
fn dedent(raw: &str) -> String {
    let is_blank = |line: &str| line.trim_ascii().is_empty();
    let mut lines: Vec<&str> = raw.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line)).collect();
    if let [only] = lines[..] {
        return only.into();
    }
    lines.pop_if(|last| is_blank(last));
    let lines = &lines[usize::from(is_blank(lines[0]))..];
    let indentation = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let common = lines.iter().filter(|line| !is_blank(line)).map(indentation).min().unwrap_or(usize::MAX);
    lines.iter().map(|line| line.get(common..).unwrap_or("")).collect::<Vec<_>>().join("\n")
}
