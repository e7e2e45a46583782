//! How far each line is indented, from the blocks and brackets that are open.

use chasm_syntax::Kind::{self, *};

use crate::lines::Piece;

pub const STEP: usize = 2;

/// Lines are lined up under the first item in a bracket only if that is at most this far from the margin.
const FURTHEST_ITEM: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    /// Between a keyword and its `do` or `{`.
    Header,
    /// Holds statements, fields, variants or arms.
    Block,
    /// A list whose items start on lines of their own, so that an item's further lines are indented more.
    List,
    /// Any other bracket, in which all lines start in one column.
    Bracket,
}

#[derive(Clone, Copy)]
struct Open {
    opening: Opening,
    /// Where its closer goes.
    outer: usize,
    /// Where its contents go.
    inner: usize,
    /// Of the latest line that started directly inside it. What opens next is indented from here.
    margin: usize,
}

/// Sees each piece in turn.
pub struct Indentation {
    innermost: Open,
    enclosing: Vec<Open>,
    previous: Kind,
}

impl Indentation {
    pub fn new() -> Indentation {
        let file = Open { opening: Opening::Block, outer: 0, inner: 0, margin: 0 };
        Indentation { innermost: file, enclosing: Vec::new(), previous: Newline }
    }

    /// Where the contents of the innermost block or bracket go.
    pub fn inside(&self) -> usize {
        self.innermost.inner
    }

    /// The indentation of the line that starts with this piece.
    pub fn start_line(&mut self, first: &Piece) -> usize {
        let Open { opening, outer, inner, .. } = self.innermost;
        self.innermost.margin = match opening {
            _ if ends_contents(first.kind) => outer,
            Opening::Header if matches!(first.kind, Do | OpenBrace) => outer,
            Opening::Block if !first.starts_entry() || matches!(self.previous, Arrow | FatArrow) => inner + STEP,
            Opening::List if !matches!(self.previous, Comma | OpenParen | OpenBracket | OpenFields | OpenMap) => {
                inner + STEP
            }
            _ => inner,
        };
        self.innermost.margin
    }

    /// Follows a piece. `next_column` is where the next one starts, if that is on the same line.
    pub fn pass(&mut self, piece: &Piece, next_column: Option<usize>) {
        let Open { opening, outer, margin, .. } = self.innermost;
        // Two steps set a header's further lines apart from the block below.
        let header = |outer| Open { opening: Opening::Header, outer, inner: outer + 2 * STEP, margin: outer };
        let indented = |opening, outer| Open { opening, outer, inner: outer + STEP, margin: outer };
        let lined_up = |opening, outer: usize, column: usize| {
            let inner = if column <= outer + FURTHEST_ITEM { column } else { outer + 2 * STEP };
            Open { opening, outer, inner, margin: outer }
        };
        match (piece.kind, next_column) {
            (If | While | For | Case | Match | Def | Defstruct | Defclass | Enum, _) => self.open(header(margin)),
            (Elsif, _) => self.innermost = header(outer),
            (OpenBrace, Some(column)) => self.innermost = lined_up(Opening::Block, outer, column),
            (Do | OpenBrace, _) if opening == Opening::Header => self.innermost = indented(Opening::Block, outer),
            (Do | Body, _) => self.open(indented(Opening::Block, margin)),
            (OpenParen | OpenBracket | OpenFields | OpenMap, Some(column)) => {
                self.open(lined_up(Opening::Bracket, margin, column));
            }
            (OpenParen, None) if !matches!(self.previous, Name | Fn | CloseParen | CloseBracket) => {
                self.open(indented(Opening::Bracket, margin))
            }
            (OpenParen | OpenBracket | OpenFields | OpenMap, None) => self.open(indented(Opening::List, margin)),
            (End | CloseParen | CloseBracket | CloseBrace, _) => {
                self.innermost = self.enclosing.pop().unwrap_or(self.innermost);
            }
            _ => {}
        }
        self.previous = piece.kind;
    }

    fn open(&mut self, open: Open) {
        self.enclosing.push(std::mem::replace(&mut self.innermost, open));
    }
}

/// Whether a line that starts with this token goes back to where its block or bracket began.
pub fn ends_contents(kind: Kind) -> bool {
    kind == Else || kind.depth_change() < 0
}
