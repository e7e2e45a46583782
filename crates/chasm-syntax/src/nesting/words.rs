//! Words whose meaning depends on where they stand: keywords as field names, `with`, `by` and a guard's `if`.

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
        let starts_field = matches!(self.top(), Some(Opening::Fields | Opening::ExternParen | Opening::Paren))
            // A parameter's name is never a keyword, and `(not :a == b)` has no argument called `not`.
            && (token.kind == Kind::Name || self.top() != Some(Opening::Paren))
            && matches!(previous, Kind::OpenFields | Kind::OpenParen | Kind::Comma)
            && matches!(next, Kind::Colon | Kind::ColonColon | Kind::Atom);
        let declares_field =
            next == Kind::ColonColon && matches!(self.top(), Some(Opening::Block(Kind::Defstruct | Kind::Defclass)));
        let in_arms = matches!(self.top(), Some(Opening::Block(Kind::Case) | Opening::Braces));
        let kind = if starts_field {
            self.output.push(Token { kind: Kind::Name, ..token });
            self.split_colon();
            return None;
        } else if declares_field || (previous == Kind::Dot && self.follows_directly(token)) {
            Kind::Name
        } else if next == Kind::OpenBrace && previous.ends_operand() && self.text(token.span) == "with" {
            Kind::With
        } else if previous.ends_operand() && self.header() == Some(Kind::For) && self.text(token.span) == "by" {
            Kind::By
        } else if token.kind == Kind::If && in_arms && previous.ends_operand() {
            Kind::Guard
        } else if token.kind == Kind::Name {
            return self.reread_name(token);
        } else if token.kind == Kind::For && next == Kind::OpenParen {
            self.parenthesised_for(token);
            return None;
        } else if previous != Kind::Dot
            && (next == Kind::ColonColon
                || next.is_assignment()
                || matches!((previous, next), (Kind::Def, Kind::OpenParen) | (Kind::For, Kind::In)))
        {
            self.keyword_as_name(token);
            Kind::Name
        } else {
            token.kind
        };
        Some(Token { kind, ..token })
    }

    pub(super) fn follows_directly(&self, token: Token) -> bool {
        self.output.last().is_some_and(|last| last.span.end == token.span.start)
    }

    /// In `P{x:n}` and `f(kind::idle)` the first colon belongs to the name, whatever the lexer made of it.
    fn split_colon(&mut self) {
        let (colon, word) = (self.peek(0), self.peek(1));
        let rest = Span { start: colon.span.start + 1, ..colon.span };
        let value = if colon.kind == Kind::Atom {
            let kind = Kind::lexer(self.text(rest)).next().and_then(Result::ok);
            Token { kind: kind.unwrap_or(Kind::Name), span: rest }
        } else if colon.kind == Kind::ColonColon
            && self.top() != Some(Opening::ExternParen)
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

    fn keyword_as_name(&mut self, token: Token) {
        let word = self.text(token.span);
        let error = Diagnostic::new(Code::StrayKeyword, format!("`{word}` is a keyword"), token.span, "used as a name");
        self.report(error.help(format!("choose another name, such as `{word}_`")));
        self.is_confused = true;
    }
}
