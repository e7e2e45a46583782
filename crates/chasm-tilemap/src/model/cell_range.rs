//! Rectangles of cells.

use crate::CHUNK_SIDE;

/// A cell's column and row.
pub type Place = [i64; 2];

/// The cells from `start` up to `end`, which is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellRange {
    pub start: Place,
    pub end: Place,
}

impl CellRange {
    #[inline]
    pub fn new(start: Place, size: [i64; 2]) -> CellRange {
        CellRange { start, end: [0, 1].map(|axis| start[axis].saturating_add(size[axis])) }
    }

    #[inline]
    pub fn one(place: Place) -> CellRange {
        CellRange::new(place, [1; 2])
    }

    /// The cells of the chunk at this column and row of chunks.
    pub fn of_chunk(chunk: Place) -> CellRange {
        CellRange::new(chunk.map(|index| index.saturating_mul(CHUNK_SIDE)), [CHUNK_SIDE; 2])
    }

    #[inline]
    pub fn size(self) -> [i64; 2] {
        [0, 1].map(|axis| self.end[axis].saturating_sub(self.start[axis]).max(0))
    }

    #[inline]
    pub fn count(self) -> i64 {
        self.size()[0].saturating_mul(self.size()[1])
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        (0..2).any(|axis| self.end[axis] <= self.start[axis])
    }

    #[inline]
    pub fn contains(self, place: Place) -> bool {
        (0..2).all(|axis| (self.start[axis]..self.end[axis]).contains(&place[axis]))
    }

    /// The part that is in both.
    #[inline]
    pub fn within(self, other: CellRange) -> CellRange {
        CellRange {
            start: [0, 1].map(|axis| self.start[axis].max(other.start[axis])),
            end: [0, 1].map(|axis| self.end[axis].min(other.end[axis])),
        }
    }

    #[inline]
    pub fn union(self, other: CellRange) -> CellRange {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        CellRange {
            start: [0, 1].map(|axis| self.start[axis].min(other.start[axis])),
            end: [0, 1].map(|axis| self.end[axis].max(other.end[axis])),
        }
    }

    /// With this many more cells on each side.
    pub fn widened(self, cells: i64) -> CellRange {
        CellRange {
            start: self.start.map(|index| index.saturating_sub(cells)),
            end: self.end.map(|index| index.saturating_add(cells)),
        }
    }

    /// The columns and rows of the squares of this side that hold any of it.
    #[inline]
    pub fn blocks(self, side: i64) -> CellRange {
        if self.is_empty() {
            return CellRange::default();
        }
        CellRange {
            start: self.start.map(|index| index.div_euclid(side)),
            end: self.end.map(|index| (index - 1).div_euclid(side) + 1),
        }
    }

    /// Row by row.
    #[inline]
    pub fn places(self) -> impl Iterator<Item = Place> + Clone {
        let CellRange { start, end } = if self.is_empty() { CellRange::default() } else { self };
        (start[1]..end[1]).flat_map(move |y| (start[0]..end[0]).map(move |x| [x, y]))
    }
}

/// The same well-mixed number for a cell on every run, for choices that look random.
pub(crate) fn scramble([x, y]: Place, seed: u64) -> u64 {
    let mix = |number: u64| {
        let number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        number ^ number >> 31
    };
    mix(mix(seed.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ (x as u64).rotate_left(32)) ^ y as u64)
}
