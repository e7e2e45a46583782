//! Punctuation from other languages: each gets Chasm's spelling, and is read as that where the meaning is certain.

use logos::Logos;

use super::Lexer;
use crate::token::Kind;
use crate::{Code, Diagnostic};

impl Lexer<'_> {
    pub(super) fn foreign_punctuation(&mut self) {
        let text = self.logos.slice();
        let (kind, help) = match text {
            "//" | "/*" => return self.foreign_comment(),
            "'" => return self.single_quotes(),
            "&&" => (Kind::And, "write `and`"),
            "||" => (Kind::Or, "write `or`"),
            ";" => (Kind::Newline, "remove it: statements need no separator"),
            "~=" | "!==" => (Kind::NotEqual, "write `!=`"),
            "===" => (Kind::Equal, "write `==`"),
            ":=" => (Kind::Assign, "write `=`, which also declares"),
            "..=" | "..." => (Kind::DotDot, "write `a..b + 1`: a range excludes its end"),
            "++" => (Kind::Error, "write `x += 1` to count, or `a + b` to join strings"),
            "**" => (Kind::Error, "write `pow(a, b)`"),
            "?." => (Kind::Error, "test it first: `if found = value do found.field end`"),
            _ => return self.bare_dot(),
        };
        self.report_foreign(help);
        self.push(kind);
    }

    /// `.5` or `5.`
    pub(super) fn bare_dot(&mut self) {
        let text = self.logos.slice();
        let help = if text.starts_with('.') { format!("write `0{text}`") } else { format!("write `{text}0`") };
        self.bad_number("a float has digits on both sides of its dot", &help);
    }

    pub(super) fn minus(&mut self) {
        // `a - -b` and `--x` are Chasm; Lua's comment and C's decrement are told apart by the space that follows.
        let Some(rest) = self.logos.remainder().strip_prefix('-') else { return self.push(Kind::Minus) };
        if rest.starts_with(|next: char| !next.is_ascii_whitespace() && !"-[;".contains(next)) {
            return self.push(Kind::Minus);
        }
        let touches_operand = self.tokens.last().is_some_and(|last| last.span.end == self.span().start);
        // `a -- b` is Chasm too, so after an operand it takes two words in a row to make a comment.
        let mut following = Kind::lexer(rest).map(|kind| kind.unwrap_or(Kind::Error));
        let subtracts = match (following.next(), following.next()) {
            (Some(Kind::Name), second) => second != Some(Kind::Name) && !touches_operand,
            (first, _) => matches!(first, Some(Kind::IntText | Kind::FloatText | Kind::Attribute | Kind::OpenParen)),
        };
        if subtracts && self.previous().ends_operand() {
            return self.push(Kind::Minus);
        }
        self.logos.bump(1);
        if touches_operand && self.previous().ends_operand() {
            self.report_foreign("write `x -= 1`");
            self.push(Kind::Error);
        } else {
            self.foreign_comment();
        }
    }

    fn foreign_comment(&mut self) {
        let could_divide = self.logos.slice() == "//" && self.previous().ends_operand();
        let division = if could_divide { "; to divide, write `/` or `floor_div(a, b)`" } else { "" };
        self.report_foreign(&format!("a comment starts with `#` and runs to the end of the line{division}"));
        match self.logos.remainder().find("*/") {
            Some(length) if self.logos.slice() == "/*" => self.logos.bump(length + 2),
            _ => self.extend_while(|next| next != '\n'),
        }
    }

    fn single_quotes(&mut self) {
        self.extend_while(|next| next != '\'' && next != '\n');
        self.logos.bump(usize::from(self.logos.remainder().starts_with('\'')));
        let error = Diagnostic::new(Code::UnexpectedToken, "strings take double quotes", self.span(), "single quotes");
        self.diagnostics.push(error.help("write `\"text\"`; the byte of a character is `\"a\"[0]`"));
        self.push(Kind::Error);
    }

    pub(super) fn stray_characters(&mut self) {
        let first = self.logos.slice().chars().next().unwrap_or_default();
        let help = match first {
            '“' | '”' | '‘' | '’' | '`' => Some("strings go between straight double quotes: `\"text\"`"),
            '@' => Some("an attribute's name follows its `@` directly: `@score`"),
            _ if first.is_whitespace() => Some("replace it with an ordinary space"),
            _ if first.is_alphabetic() => Some("names are made of the letters a to z and A to Z, digits and `_`"),
            _ => None,
        };
        let title = format!("unexpected character `{}`", first.escape_debug());
        let error = Diagnostic::new(Code::UnexpectedToken, title, self.span(), "this cannot be here");
        // The line's statement is lost anyway, so one message is enough for it.
        let mut line = self.tokens.iter().rev().take_while(|token| token.kind != Kind::Newline);
        if !line.any(|token| token.kind == Kind::Error) {
            self.diagnostics.push(error.maybe_help(help));
        }
        if self.previous() != Kind::Error {
            self.push(Kind::Error);
        }
    }

    fn report_foreign(&mut self, help: &str) {
        let title = format!("Chasm has no `{}`", self.logos.slice());
        self.diagnostics.push(Diagnostic::new(Code::UnexpectedToken, title, self.span(), "here").help(help));
    }
}
