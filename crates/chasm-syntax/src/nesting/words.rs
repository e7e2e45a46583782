//! Words whose meaning depends on where they stand: keywords as field names, `with`, and other languages' keywords.

use logos::Logos;

use super::{Nesting, Opening};
use crate::token::{Kind, Token};
use crate::{Code, Diagnostic, Span};

impl Nesting<'_> {
    /// The token as it should be read, or `None` if it has been dealt with.
    pub(super) fn reread_word(&mut self, token: Token) -> Option<Token> {
        if token.kind != Kind::Name && !token.kind.is_keyword() {
            return Some(token);
        }
        let (previous, next) = (self.previous(), self.peek(0).kind);
        let starts_field = matches!(self.top(), Some(Opening::Fields | Opening::ExternParen))
            && matches!(previous, Kind::OpenFields | Kind::OpenParen | Kind::Comma)
            && matches!(next, Kind::Colon | Kind::ColonColon | Kind::Atom);
        let declares_field = next == Kind::ColonColon && self.top() == Some(Opening::Block(Kind::Defstruct));
        let kind = if starts_field {
            self.output.push(Token { kind: Kind::Name, ..token });
            self.split_colon();
            return None;
        } else if declares_field || (previous == Kind::Dot && self.follows_directly(token)) {
            Kind::Name
        } else if token.kind == Kind::Name {
            return self.reread_name(token);
        } else if (next == Kind::ColonColon || next.is_assignment()) && previous != Kind::Dot {
            self.keyword_as_name(token);
            Kind::Name
        } else {
            token.kind
        };
        Some(Token { kind, ..token })
    }

    fn follows_directly(&self, token: Token) -> bool {
        self.output.last().is_some_and(|last| last.span.end == token.span.start)
    }

    /// In `P{x:n}` and `P{kind::idle}` the first colon belongs to the field, whatever the lexer made of it.
    fn split_colon(&mut self) {
        let (colon, word) = (self.peek(0), self.peek(1));
        let rest = Span { start: colon.span.start + 1, ..colon.span };
        let value = if colon.kind == Kind::Atom {
            let kind = Kind::lexer(self.text(rest)).next().and_then(Result::ok);
            Token { kind: kind.unwrap_or(Kind::Name), span: rest }
        } else if colon.kind == Kind::ColonColon
            && self.top() == Some(Opening::Fields)
            && word.span.start == colon.span.end
            && (word.kind == Kind::Name || word.kind.is_keyword())
        {
            self.next += 1;
            Token { kind: Kind::Atom, span: rest.to(word.span) }
        } else {
            return;
        };
        self.input[self.next] = value;
        self.output.push(Token { kind: Kind::Colon, span: Span { end: rest.start, ..colon.span } });
    }

    /// None of the foreign words is reserved, so each is only taken as one where a variable would make no sense.
    fn reread_name(&mut self, token: Token) -> Option<Token> {
        use Kind::*;
        let (previous, next, after_next) = (self.previous(), self.peek(0), self.peek(1).kind);
        let starts_line = || matches!(previous, Newline | Do | Else);
        let word = &self.source[token.span.range()];
        let (kind, help) = match word {
            "with" if next.kind == OpenBrace && previous.ends_operand() => return Some(Token { kind: With, ..token }),
            "then" if previous.ends_operand() && self.header().is_some() => {
                self.wrong_block_start(token);
                return None;
            }
            "fn" | "func" | "fun" | "function" if starts_line() && next.kind == Name && after_next == OpenParen => {
                (Some(Def), "a function starts with `def`: `def name(x :: int) :: int do ... end`")
            }
            "struct" | "class" if starts_line() && next.kind == Name && matches!(after_next, Do | OpenBrace) => {
                (Some(Defstruct), "write `defstruct Name do ... end`")
            }
            "switch" if starts_line() && matches!(next.kind, Name | Attribute) => (Some(Case), "write `case value do`"),
            "elif" | "elseif"
                if matches!(self.top(), Some(Opening::Block(If)))
                    && (next.kind.starts_afresh() || self.line_opens_block()) =>
            {
                (Some(Elsif), "write `elsif`")
            }
            "let" | "var" | "local" | "const" if starts_line() && matches!(next.kind, Name | Attribute) => {
                if self.text(next.span) == "function" {
                    return None;
                }
                self.next += usize::from(self.text(next.span) == "mut");
                (None, "remove it: `x = 1` declares a variable, and `@x = 1` at the top level an attribute")
            }
            _ => return Some(token),
        };
        let title = format!("Chasm has no `{word}`");
        self.report(Diagnostic::new(Code::UnexpectedToken, title, token.span, "here").help(help));
        kind.map(|kind| Token { kind, ..token })
    }

    fn line_opens_block(&self) -> bool {
        let line = self.input[self.next..].iter().take_while(|token| token.kind != Kind::Newline);
        self.peek(0).kind == Kind::OpenParen && line.take(100).any(|token| token.kind == Kind::Do)
    }

    fn keyword_as_name(&mut self, token: Token) {
        let word = self.text(token.span);
        let error = Diagnostic::new(Code::StrayKeyword, format!("`{word}` is a keyword"), token.span, "used as a name");
        self.report(error.help(format!("choose another name, such as `{word}_`")));
        self.is_confused = true;
    }
}
