//! Other languages' keywords and forms: each gets Chasm's spelling, and is read as that where the meaning is certain.

use super::{Nesting, Opening};
use crate::token::{Kind, Token};
use crate::{Code, Diagnostic, Span};

pub const CLOSURE: &str = "a function without a name is written `fn(a, b) -> a + b end`";

/// The last word among the tokens that would start a closure in another language.
pub fn foreign_closure(source: &str, tokens: &[Token]) -> Option<Span> {
    use Kind::*;
    let starts_one = |three: &&[Token]| {
        matches!(
            (three[0].kind, three[1].kind, three[2].kind),
            (Assign | OpenParen | Comma | Return | Colon, Name, OpenParen | Name)
        ) && ["fn", "fun", "func", "function", "lambda"].contains(&&source[three[1].span.range()])
    };
    tokens.windows(3).rev().take(1000).find(starts_one).map(|three| three[1].span)
}

impl Nesting<'_> {
    /// None of the foreign words is reserved, so each is only taken as one where a variable would make no sense.
    pub(super) fn reread_name(&mut self, token: Token) -> Option<Token> {
        use Kind::*;
        let (previous, next, after_next) = (self.previous(), self.peek(0), self.peek(1).kind);
        // An enum's variants need no separator, so any word may stand beside any other there.
        let is_code = self.top() != Some(Opening::Braces);
        let starts_line = is_code && matches!(previous, Newline | Do | Else | Body);
        let is_infix = is_code && previous.ends_operand() && previous != CloseBracket && next.kind.starts_afresh();
        let declares = starts_line && matches!(next.kind, Name | Attribute);
        let word = &self.source[token.span.range()];
        let (kind, help) = match word {
            "then" if previous.ends_operand() && self.header().is_some() => {
                self.wrong_block_start(token);
                return None;
            }
            "fn" | "func" | "fun" | "function" if declares && after_next == OpenParen => {
                (Some(Def), "a function starts with `def`: `def name(x :: int) :: int do ... end`")
            }
            "struct" if declares && matches!(after_next, Do | OpenBrace) => {
                (Some(Defstruct), "write `defstruct Name do ... end`")
            }
            "class" if declares && matches!(after_next, Do | OpenBrace) => {
                (Some(Defclass), "write `defclass Name do ... end`")
            }
            "class" | "defclass"
                if declares
                    && matches!(self.text(self.peek(1).span), "extends" | "<" | ":")
                    && self.peek(2).kind == Name =>
            {
                let (title, span) = ("a class cannot extend another", self.peek(1).span);
                let help = "hold the shared part in a field, and what differs in a function value or an enum";
                self.report(Diagnostic::new(Code::UnexpectedToken, title, span, "here").help(help));
                self.token(Token { kind: Defclass, ..token });
                self.next += 3;
                self.is_confused = true;
                return Some(next);
            }
            "pub" | "public" | "private" | "export" | "static"
                if declares || starts_line && next.kind.starts_definition() =>
            {
                (None, "remove it: a definition is public, unless it starts with `defp`")
            }
            "use" | "require" | "include" if declares || starts_line && matches!(next.kind, String(_)) => {
                (Some(Error), "write `import \"name\"`")
            }
            "switch" if declares || starts_line && self.line_opens_block() => {
                (Some(Case), "write `case value do`, then arms such as `when 1 -> ...` and `_ -> ...`, then `end`")
            }
            "elif" | "elseif"
                if self.top() == Some(Opening::Block(If)) && (next.kind.starts_afresh() || self.line_opens_block()) =>
            {
                (Some(Elsif), "write `elsif`")
            }
            "unless" if starts_line && next.kind.starts_afresh() => (Some(If), "write `if not (condition) do`"),
            "until" if starts_line && next.kind.starts_afresh() => (Some(Error), "write `while not (condition) do`"),
            "loop" | "repeat" | "forever" if starts_line && next.kind == Do => {
                self.token(Token { kind: While, ..token });
                (Some(Error), "write `while true do`, and leave it with `break`")
            }
            "let" | "var" | "local" | "const" if declares => {
                if self.text(next.span) == "function" {
                    return None;
                }
                self.next += usize::from(self.text(next.span) == "mut");
                (None, "remove it: `x = 1` declares a variable, and `@x = 1` at the top level an attribute")
            }
            "int" | "float" | "double" | "bool" | "string" if declares && after_next == Assign => {
                let help = format!("write `{} :: {word} = ...`, or leave the type out", self.text(next.span));
                let title = "a type comes after the name";
                self.report(Diagnostic::new(Code::UnexpectedToken, title, token.span, "move this").help(help));
                return None;
            }
            "as" if is_infix && self.recent(1) != Import => {
                (Some(Error), "convert with `to_int(x)`, `to_float(x)` or `\"#{x}\"`")
            }
            "mod" if is_infix => (Some(Percent), "write `%`"),
            "is" if is_infix => (Some(Error), "write `==`"),
            _ => return Some(token),
        };
        let title = format!("Chasm has no `{word}`");
        self.report(Diagnostic::new(Code::UnexpectedToken, title, token.span, "here").help(help));
        // The `case` labels of a `switch` look like blocks of their own.
        self.is_confused |= kind == Some(Case);
        kind.map(|kind| Token { kind, ..token })
    }

    /// Whether a condition in parentheses and the start of a block follow on this line.
    fn line_opens_block(&self) -> bool {
        let line = self.input[self.next..].iter().take_while(|token| token.kind != Kind::Newline).take(100);
        let mut kinds = line.map(|token| token.kind);
        let decides = |kind: &Kind| match kind {
            Kind::And | Kind::Or | Kind::Not | Kind::True | Kind::False => false,
            _ => kind.is_keyword() || matches!(kind, Kind::OpenBrace),
        };
        let mut depth = 0;
        let closes = |kind: Kind| {
            depth += kind.depth_change();
            depth == 0
        };
        self.peek(0).kind == Kind::OpenParen
            && kinds.any(closes)
            && matches!(kinds.find(decides), Some(Kind::Do | Kind::OpenBrace))
    }

    /// `for (i = 0; i < n; i++)` is one mistake, whatever the lexer has said about its parts.
    pub(super) fn parenthesised_for(&mut self, keyword: Token) {
        let mut depth = 0;
        let length = self.input[self.next..].iter().take(100).position(|token| {
            depth += token.kind.depth_change();
            depth == 0
        });
        let span = self.peek(0).span.to(self.peek(length.unwrap_or(0)).span);
        self.parsed.diagnostics.retain(|diagnostic| !span.contains(diagnostic.span()));
        let error = Diagnostic::new(Code::UnexpectedToken, "`for` takes no parentheses", span, "here");
        self.report(error.help("write `for i in 0..n do`, `for x in array do` or `for k, v in map do`"));
        self.token(keyword);
        self.output.push(Token { kind: Kind::Error, span });
        self.next += length.map_or(0, |length| length + 1);
    }

    /// At the end of a line like `return if done`, its `if`.
    pub(super) fn trailing_if(&self) -> Option<Span> {
        let open = self.stack.last().filter(|open| open.opening == Opening::Header(Kind::If))?;
        let mut backwards = self.output.iter().rev().skip_while(|token| token.span.start > open.span.start);
        let (keyword, before) = (backwards.next()?, backwards.next()?);
        // After an `elsif`, the span reaches to the first `do`.
        (keyword.span == open.span && before.kind.ends_statement()).then_some(keyword.span)
    }

    pub(super) fn close_trailing_if(&mut self, keyword: Span) {
        let title = "`if` cannot follow its statement";
        let error = Diagnostic::new(Code::UnexpectedToken, title, keyword, "the condition comes first");
        self.report(error.help("write `if condition do ... end`"));
        self.pop();
        self.insert(Kind::Do);
        self.insert(Kind::End);
        self.damage_since(keyword);
    }
}
