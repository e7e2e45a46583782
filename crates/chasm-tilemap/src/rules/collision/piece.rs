//! The solid part of one cell.

use super::quad::Quad;
use super::{Bounds, Space};
use crate::Cell;
use crate::rules::{Form, Place};

/// A shape that stands on its cell's bottom or hangs from its top. Its thickness grows evenly from its thin end to its
/// thick end, and stays the same past that. A whole tile is one that is equally thick at both ends.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// Its left and right.
    pub sides: [f64; 2],
    /// The y of the cell's side that it is fixed to.
    pub base: f64,
    pub hangs: bool,
    pub thin: End,
    pub thick: End,
    /// A slope turned on its side is too steep to walk up.
    pub is_steep: bool,
}

#[derive(Clone, Copy)]
pub(super) struct End {
    pub x: f64,
    pub thickness: f64,
}

impl Piece {
    #[inline]
    pub fn new(space: &Space, place: Place, form: Form) -> Piece {
        let piece = match form {
            Form::Slope { left, right } => Piece::unit_slope(left, right, space.terrain.cell(place)),
            _ => Piece::unit([0.0, 1.0], 1.0, 1.0),
        };
        let x = |part: f64| space.line(0, place[0]) + part * space.cell_size[0];
        let end = |end: End| End { x: x(end.x), thickness: end.thickness * space.cell_size[1] };
        let base = space.line(1, place[1] + i64::from(!piece.hangs));
        Piece { sides: piece.sides.map(x), base, thin: end(piece.thin), thick: end(piece.thick), ..piece }
    }

    /// A standing piece in a cell of size 1.
    #[inline]
    fn unit(sides: [f64; 2], left: f64, right: f64) -> Piece {
        let ends = [End { x: sides[0], thickness: left }, End { x: sides[1], thickness: right }];
        let [thin, thick] = if left <= right { ends } else { [ends[1], ends[0]] };
        Piece { sides, base: 0.0, hangs: false, thin, thick, is_steep: false }
    }

    fn unit_slope(left: f64, right: f64, cell: Cell) -> Piece {
        let mut piece = Piece::unit([0.0, 1.0], left, right);
        if cell.has(Cell::FLIP_DIAGONAL) {
            // The floor becomes the right wall.
            let (start, end) = (1.0 - left.max(right), 1.0 - left.min(right));
            piece =
                if start == end { Piece::unit([start, 1.0], 1.0, 1.0) } else { Piece::unit([start, end], 0.0, 1.0) };
            piece = Piece { sides: [start, 1.0], hangs: left > right, is_steep: end - start < 1.0, ..piece };
        }
        if cell.has(Cell::FLIP_X) {
            piece.sides = [1.0 - piece.sides[1], 1.0 - piece.sides[0]];
            (piece.thin.x, piece.thick.x) = (1.0 - piece.thin.x, 1.0 - piece.thick.x);
        }
        piece.hangs ^= cell.has(Cell::FLIP_Y);
        piece
    }

    /// The same shape. A slope on its side that stops short of its cell's edge takes a second one.
    pub fn quads(&self) -> impl Iterator<Item = Quad> + use<> {
        let (base, away) = (self.base, if self.hangs { 1.0 } else { -1.0 });
        let quad = |from: End, to: End| {
            let [a, b] = [from, to].map(|end| [end.x, base + away * end.thickness]);
            Quad::new([a, b, [to.x, base], [from.x, base]])
        };
        let beyond = End { x: self.sides[self.thick_side()], ..self.thick };
        let parts = [(self.thin, self.thick), (self.thick, beyond)];
        parts.map(|(from, to)| (from.x != to.x).then(|| quad(from, to))).into_iter().flatten()
    }

    /// Whether it is a floor that rises toward a side and can be walked on.
    #[inline]
    pub fn rises_toward(&self, side: usize) -> bool {
        !self.hangs && !self.is_steep && self.thin.thickness < self.thick.thickness && self.thick_side() == side
    }

    /// Its top and bottom, between two values of x.
    #[inline]
    pub fn span(&self, across: [f64; 2]) -> [f64; 2] {
        let thickness = self.thickness_at(across[self.thick_side()]);
        if self.hangs { [self.base, self.base + thickness] } else { [self.base - thickness, self.base] }
    }

    #[inline]
    pub fn overlaps(&self, [start, end]: Bounds) -> bool {
        let [top, bottom] = self.span([start[0], end[0]]);
        start[0] < self.sides[1] && self.sides[0] < end[0] && start[1] < bottom && top < end[1]
    }

    /// The x at which it first meets a box with this top and bottom that comes from a side.
    #[inline]
    pub fn face(&self, from_side: usize, [top, bottom]: [f64; 2]) -> f64 {
        let clearance = if self.hangs { top - self.base } else { self.base - bottom };
        if clearance <= self.thickness_at(self.sides[from_side]) || self.thick_side() == from_side {
            return self.sides[from_side];
        }
        let part = (clearance - self.thin.thickness) / (self.thick.thickness - self.thin.thickness);
        self.thin.x + part.min(1.0) * (self.thick.x - self.thin.x)
    }

    #[inline]
    fn thick_side(&self) -> usize {
        usize::from(self.thick.x >= self.thin.x)
    }

    #[inline]
    fn thickness_at(&self, x: f64) -> f64 {
        let Piece { thin, thick, .. } = self;
        if thin.thickness == thick.thickness {
            return thick.thickness;
        }
        let part = (x - thin.x) / (thick.x - thin.x);
        if part < 1.0 { thin.thickness + part.max(0.0) * (thick.thickness - thin.thickness) } else { thick.thickness }
    }
}
