//! Words and signs that mean something only in some places, and so reserve no name.
//!
//! `fn(a) -> b` starts a closure, unless it is a type. Telling the two apart takes knowing where types stand, so this
//! pass steps over them.

use crate::token::{Kind, Token};

/// A type nested deeper than this inside others is not looked into, which also bounds how often a token is read.
const DEEPEST_TYPE: usize = 64;

struct Contexts<'a> {
    source: &'a str,
    tokens: &'a mut [Token],
    /// Whether the type just read could not be an expression.
    is_surely_type: bool,
}

/// Where a type ends, or where it turns out not to be one.
type Skipped = Result<usize, usize>;

pub fn mark(source: &str, tokens: &mut [Token]) {
    use Kind::*;
    let mut contexts = Contexts { source, tokens, is_surely_type: false };
    let (mut next, mut parentheses) = (0, Vec::new());
    while next < contexts.tokens.len() {
        let at = next;
        next += 1;
        match (contexts.kind(at), contexts.kind(next)) {
            (ColonColon, _) => next = contexts.annotation(next),
            (OpenBracket, CloseBracket) => next = contexts.ty(at, 0).unwrap_or_else(|end| end),
            (Enum, Name) => next = contexts.until(next, CloseBrace),
            (Extern, Name) => {
                next = contexts.until(next, CloseParen) + 1;
                next = if contexts.kind(next) == Arrow { contexts.annotation(next + 1) } else { next };
            }
            (Name, Name) if contexts.is_word(at, "defclass") && matches!(contexts.kind(at + 2), Do | OpenBracket) => {
                contexts.tokens[at].kind = Defclass;
            }
            (Name, OpenBracket) if !contexts.kind(at.wrapping_sub(1)).starts_definition() => {
                contexts.is_surely_type = false;
                if let Ok(end) = contexts.list(next, CloseBracket, 0)
                    && contexts.is_surely_type
                    && matches!(contexts.kind(end), OpenBrace | Dot | OpenParen)
                {
                    (contexts.tokens[next].kind, next) = (OpenTypes, end);
                }
            }
            (OpenParen, _) => {
                parentheses.push(at.wrapping_sub(1));
                // The one call whose first argument can be a function's type.
                if contexts.is_word(next, "fn") && contexts.is_word(at.wrapping_sub(1), "array_new") {
                    next = contexts.ty(next, 0).ok().filter(|&end| contexts.kind(end) == Comma).unwrap_or(next);
                }
            }
            (CloseParen, following) => {
                if let Some(word) =
                    parentheses.pop().filter(|&word| following == Arrow && contexts.starts_closure(word))
                {
                    (contexts.tokens[word].kind, contexts.tokens[next].kind) = (Fn, Body);
                }
            }
            _ => {}
        }
    }
}

impl Contexts<'_> {
    fn kind(&self, at: usize) -> Kind {
        self.tokens.get(at).map_or(Kind::Newline, |token| token.kind)
    }

    fn is_word(&self, at: usize, word: &str) -> bool {
        self.kind(at) == Kind::Name && self.source[self.tokens[at].span.range()] == *word
    }

    /// The others end a pattern or a guard that uses the name `fn`.
    fn starts_closure(&self, at: usize) -> bool {
        use Kind::*;
        self.is_word(at, "fn")
            && !matches!(self.kind(at.wrapping_sub(1)), When | If | Dot | Def | And | Or | Not | Bang)
    }

    /// The closer of a definition that holds only types, or else the start of the next.
    fn until(&self, from: usize, closer: Kind) -> usize {
        let mut depth = 0;
        let ends = |&at: &usize| {
            depth += self.kind(at).depth_change();
            (self.kind(at) == closer && depth <= 0) || self.kind(at).starts_definition()
        };
        (from..self.tokens.len()).find(ends).unwrap_or(self.tokens.len())
    }

    fn annotation(&mut self, at: usize) -> usize {
        let has_prefix = ["ref", "frame", "script", "persistent"].iter().any(|word| self.is_word(at, word));
        self.ty(at + usize::from(has_prefix), 0).unwrap_or_else(|end| end)
    }

    fn ty(&mut self, mut at: usize, depth: usize) -> Skipped {
        use Kind::*;
        loop {
            at = match (self.kind(at), self.kind(at + 1)) {
                _ if depth > DEEPEST_TYPE => return Err(at),
                (Question | Otherwise, _) => at + 1,
                (OpenBracket, CloseBracket) => at + 2,
                (OpenParen, _) => return self.list(at, CloseParen, depth),
                (Name, OpenBracket) if self.is_word(at, "map") => self.list(at + 1, CloseBracket, depth)?,
                (Name, OpenParen) if self.is_word(at, "fn") => match self.list(at + 1, CloseParen, depth)? {
                    end if self.kind(end) == Arrow => end + 1,
                    end => return Ok(end),
                },
                (Name, following) => {
                    let end = at + if following == Dot && self.kind(at + 2) == Name { 3 } else { 1 };
                    return if self.kind(end) == OpenBracket { self.list(end, CloseBracket, depth) } else { Ok(end) };
                }
                _ => return Err(at),
            };
            self.is_surely_type = true;
        }
    }

    /// Types in brackets, from the opening one.
    fn list(&mut self, mut at: usize, closer: Kind, depth: usize) -> Skipped {
        loop {
            at = self.past_line_breaks(at + 1);
            if self.kind(at) != closer {
                at = self.ty(at, depth + 1)?;
                at = self.past_line_breaks(at);
            }
            match self.kind(at) {
                Kind::Comma => self.is_surely_type |= closer == Kind::CloseBracket,
                kind => return if kind == closer { Ok(at + 1) } else { Err(at) },
            }
        }
    }

    fn past_line_breaks(&self, at: usize) -> usize {
        (at..self.tokens.len()).find(|&at| self.kind(at) != Kind::Newline).unwrap_or(self.tokens.len())
    }
}
