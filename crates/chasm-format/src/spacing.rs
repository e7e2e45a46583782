//! How many spaces stand between two tokens on a line.

use chasm_syntax::Kind::{self, *};

use crate::lines::Piece;
use crate::roles::Role;

/// Sees each piece in turn.
pub struct Spacing {
    previous: Kind,
    /// The previous piece is a `-`, `!` or `~` that belongs to what follows.
    follows_sign: bool,
    /// Where the latest type ends.
    type_end: usize,
}

impl Default for Spacing {
    fn default() -> Self {
        Spacing { previous: Newline, follows_sign: false, type_end: 0 }
    }
}

impl Spacing {
    pub fn before(&mut self, piece: &Piece, start: usize) -> usize {
        let continues_operand = self.previous.ends_operand() && piece.role.is_none();
        let gap = match (self.previous, piece.kind) {
            (_, Comma | CloseParen | CloseBracket) | (OpenParen | OpenBracket, _) => 0,
            (Comma | Arrow, _) | (_, Arrow) => 1,
            // Together they would be one sign.
            (Question, Question | Otherwise) => 1,
            _ if start < self.type_end => 0,
            // With no separator between statements or arms, a wider gap shows where the next one starts.
            (previous, _) if piece.starts_entry() && previous.ends_statement() => 2,
            // `--` would be taken for another language's comment.
            (Minus, Minus) => 1,
            _ if self.follows_sign => 0,
            (Dot | DotDot, _) | (_, Dot | DotDot | Colon) => 0,
            (Fn, OpenParen) | (OpenFields | OpenBrace | OpenMap, CloseBrace) => 0,
            (_, OpenParen | OpenBracket | OpenFields) if continues_operand => 0,
            _ => 1,
        };
        if let Some(Role::Type(end)) = piece.role {
            self.type_end = self.type_end.max(end as usize);
        }
        self.follows_sign = matches!(piece.kind, Bang | Tilde) || (piece.kind == Minus && !continues_operand);
        self.previous = piece.kind;
        gap
    }
}

/// Parts a whole number from a dot that ends its line, since `4.` would be a float without its fraction.
pub fn end_line(pieces: &mut [Piece]) {
    if let [.., Piece { kind: Int(_), .. }, dot @ Piece { kind: Dot, .. }] = pieces {
        dot.gap = 1;
    }
}
