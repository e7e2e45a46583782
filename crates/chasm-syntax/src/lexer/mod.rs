//! Text to tokens. logos finds them; this module gives literals their values and follows string interpolation.

mod contexts;
mod habits;
mod strings;

use logos::Logos;

use crate::token::{Kind, Token};
use crate::{Code, Diagnostic, FileId, MOST_ERRORS, Span};

struct Lexer<'a> {
    logos: logos::Lexer<'a, Kind>,
    file: FileId,
    tokens: Vec<Token>,
    strings: Vec<Vec<u8>>,
    holes: Vec<Hole>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

/// A `#{` that is still open.
struct Hole {
    /// The position among the tokens of the start of its string.
    first_token: usize,
    span: Span,
    /// The brackets and `do` blocks that are open inside it.
    open: Vec<Kind>,
}

/// The tokens, and the strings that they refer to.
pub fn lex(source: &str, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> (Vec<Token>, Vec<Vec<u8>>) {
    let tokens = Vec::with_capacity(source.len() / 4);
    let mut lexer =
        Lexer { logos: Kind::lexer(source), file, tokens, strings: Vec::new(), holes: Vec::new(), diagnostics };
    while lexer.diagnostics.len() < MOST_ERRORS
        && lexer.tokens.len() <= crate::MAX_TOKENS
        && let Some(kind) = lexer.logos.next()
    {
        lexer.token(kind.unwrap_or(Kind::Error));
    }
    lexer.end_line(Span::new(file, source.len()..source.len()));
    contexts::mark(source, &mut lexer.tokens);
    (lexer.tokens, lexer.strings)
}

impl Lexer<'_> {
    fn token(&mut self, kind: Kind) {
        if !self.holes.is_empty() && self.ends_hole(kind) {
            return;
        }
        match kind {
            Kind::Newline => self.end_line(self.span()),
            Kind::IntText | Kind::FloatText => self.number(kind),
            Kind::Quote => self.string_piece(None),
            Kind::TripleQuote => self.raw_string(),
            Kind::Foreign => self.foreign_punctuation(),
            Kind::Minus => self.minus(),
            Kind::Error => self.stray_characters(),
            _ => self.push(kind),
        }
    }

    fn span(&self) -> Span {
        Span::new(self.file, self.logos.span())
    }

    fn push(&mut self, kind: Kind) {
        self.tokens.push(Token { kind, span: self.span() });
    }

    fn previous(&self) -> Kind {
        self.tokens.last().map_or(Kind::Newline, |token| token.kind)
    }

    /// Makes the current token longer by the characters that fit.
    fn extend_while(&mut self, fits: impl Fn(char) -> bool) {
        let rest = self.logos.remainder();
        self.logos.bump(rest.find(|character| !fits(character)).unwrap_or(rest.len()));
    }

    fn end_line(&mut self, span: Span) {
        if let Some(hole) = self.holes.first() {
            let error = Diagnostic::new(Code::BadLiteral, "this `#{` is never closed", hole.span, "opened here");
            self.diagnostics.push(error.help("close it with `}`, or write `\\#{` to mean the characters themselves"));
            self.drop_string(hole.first_token, span);
        }
        self.tokens.push(Token { kind: Kind::Newline, span });
    }

    /// Replaces a string that never ends, and any around it, by one error token.
    fn drop_string(&mut self, first_token: usize, end: Span) {
        let first_token = self.holes.first().map_or(first_token, |outermost| outermost.first_token);
        let span = self.tokens.get(first_token).map_or(end, |first| first.span.to(end));
        self.tokens.truncate(first_token);
        self.tokens.push(Token { kind: Kind::Error, span });
        self.holes.clear();
    }

    /// Follows a token inside a hole, and takes it if it is the hole's specification or its `}`.
    fn ends_hole(&mut self, kind: Kind) -> bool {
        use Kind::*;
        let previous = self.previous();
        let Some(Hole { open, first_token, .. }) = self.holes.last_mut() else { return false };
        match kind {
            CloseBrace if !open.iter().any(|opener| matches!(opener, OpenBrace | OpenMap)) => {
                let first_token = Some(*first_token);
                self.holes.pop();
                self.push(HoleEnd);
                self.string_piece(first_token);
                return true;
            }
            _ if open.is_empty() && previous.ends_operand() && self.logos.slice().starts_with(':') => {
                self.extend_while(|next| !matches!(next, '}' | '"' | '\n'));
                self.push(Specification);
                return true;
            }
            // A closure's `end` has no `do`, and the `do` of `else do` no `end`.
            End | Elsif => _ = open.pop_if(|opener| *opener == Do),
            Do if previous == Else => {}
            _ if kind.depth_change() > 0 && open.len() <= crate::MAX_NESTING => open.push(kind),
            _ if kind.depth_change() < 0 => _ = open.pop(),
            _ => {}
        }
        false
    }

    fn number(&mut self, kind: Kind) {
        let digits = self.logos.slice().replace('_', "");
        // Statements need no separator, so `0do` is fine; but `1.0f` and `0xfg` are not two things.
        if self.logos.remainder().starts_with(|next: char| next.is_ascii_alphanumeric())
            && !Kind::lexer(self.logos.remainder()).next().is_some_and(|next| next.is_ok_and(Kind::is_keyword))
        {
            self.extend_while(|next| next.is_ascii_alphanumeric() || next == '_');
            return self.bad_number("this is not a number", "numbers look like `12`, `0xff`, `0b101`, `1.5` or `2e-3`");
        }
        if let Some(rest) = self.logos.remainder().strip_prefix('.')
            && kind == Kind::IntText
            && !rest.starts_with(|next: char| next.is_ascii_alphanumeric() || "._".contains(next))
        {
            self.logos.bump(1);
            return self.bare_dot();
        }
        let bits = |radix| u64::from_str_radix(&digits[2..], radix).ok().map(|bits| Kind::Int(bits as i64));
        let value = match digits.as_bytes() {
            _ if kind == Kind::FloatText => digits.parse().ok().map(Kind::Float),
            [b'0', b'x' | b'X', ..] => bits(16),
            [b'0', b'b' | b'B', ..] => bits(2),
            // The smallest int has no positive twin, but negating it gives itself.
            b"9223372036854775808" if self.previous() == Kind::Minus => Some(Kind::Int(i64::MIN)),
            _ => digits.parse().ok().map(Kind::Int),
        };
        match value {
            Some(kind) => self.push(kind),
            None => self.bad_number("this number does not fit in 64 bits", "add `.0` to make it a float"),
        }
    }

    fn bad_number(&mut self, title: &str, help: &str) {
        self.diagnostics.push(Diagnostic::new(Code::BadLiteral, title, self.span(), "here").help(help));
        self.push(Kind::Error);
    }
}
