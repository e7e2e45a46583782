//! Where cells lie in each orientation, and the order in which Tiled paints them.
//!
//! A cell's box is the rectangle around its square, diamond or hexagon. Halves of odd sizes are rounded as Tiled
//! rounds them, so that tiles meet as they did in the editor.

use std::ops::Range;

use super::{Area, Point};
use crate::{CellRange, Orientation, Stagger, Tilemap};

#[derive(Clone, Copy)]
pub(crate) struct Lattice {
    pub orientation: Orientation,
    /// The cells that there are.
    pub range: CellRange,
    /// On an isometric map, how far across the top of cell 0, 0 is.
    pub apex: f64,
    /// The size of a cell's box.
    pub cell: Point,
    pub backwards: [bool; 2],
}

/// Cells side by side on the screen, in painting order.
pub(crate) struct Run {
    pub first: [i64; 2],
    /// From one cell to the next, in columns and rows.
    pub stride: [i64; 2],
    pub length: i64,
    /// The top left of the first cell's box.
    pub corner: Point,
    /// From one box to the next, in pixels across.
    pub advance: f64,
}

/// The measures of a staggered or hexagonal map, whose lines (rows, or else columns) interlock.
#[derive(Clone, Copy)]
struct Interlock {
    stagger: Stagger,
    /// The axis on which lines follow each other.
    across: usize,
    /// From one line to the next.
    pitch: f64,
    /// How far a line reaches into the next.
    tip: f64,
}

impl Interlock {
    fn is_shifted(self, line: i64) -> bool {
        (line & 1 == 1) != self.stagger.even
    }
}

impl Tilemap {
    /// The cells of a layer whose cells have this size.
    pub(crate) fn lattice(&self, range: CellRange, cell_size: [u32; 2]) -> Lattice {
        let cell = match self.orientation {
            Orientation::Orthogonal | Orientation::Isometric => cell_size,
            Orientation::Staggered(_) => cell_size.map(|length| with_whole_tips(length, 0)),
            Orientation::Hexagonal { stagger, side } => {
                let sides = if stagger.columns { [side, 0] } else { [0, side] };
                [0, 1].map(|axis| with_whole_tips(cell_size[axis], sides[axis]))
            }
        };
        let (orientation, backwards) = (self.orientation, self.draws_backwards);
        let has_apex = orientation == Orientation::Isometric && !self.is_endless();
        let apex = if has_apex { (range.end[1] * i64::from(cell[0]) / 2) as f64 } else { 0.0 };
        Lattice { orientation, range, apex, cell: cell.map(f64::from), backwards }
    }

    pub(crate) fn own_lattice(&self) -> Lattice {
        self.lattice(self.bounds(), self.tile_size)
    }

    /// The rectangle around a cell, in world pixels.
    pub fn cell_area(&self, cell: [i64; 2]) -> Area {
        let lattice = self.own_lattice();
        Area::new(lattice.corner(cell), lattice.cell)
    }

    /// The cell that holds a point of the world. It may be beyond the edges.
    pub fn cell_at(&self, point: Point) -> [i64; 2] {
        self.own_lattice().cell_at(point)
    }

    /// Where an object's position is in world pixels, before its layer's offset.
    pub(crate) fn object_point(&self, [x, y]: Point) -> Point {
        if self.orientation != Orientation::Isometric {
            return [x, y];
        }
        let lattice = self.own_lattice();
        let [width, height] = lattice.cell;
        [(x - y) / height * width / 2.0 + lattice.apex, (x + y) / 2.0]
    }
}

impl Lattice {
    fn interlock(&self) -> Option<Interlock> {
        let (stagger, side) = match self.orientation {
            Orientation::Orthogonal | Orientation::Isometric => return None,
            Orientation::Staggered(stagger) => (stagger, 0.0),
            Orientation::Hexagonal { stagger, side } => (stagger, f64::from(side)),
        };
        let across = usize::from(!stagger.columns);
        let tip = ((self.cell[across] - side) / 2.0).trunc();
        Some(Interlock { stagger, across, pitch: tip + side, tip })
    }

    /// How far the corners of a cell's box are cut off across and down, as shares of the box.
    pub fn bevel(&self) -> Point {
        match self.interlock() {
            None if self.orientation == Orientation::Orthogonal => [0.0; 2],
            None => [0.5; 2],
            Some(Interlock { across, tip, .. }) => {
                [0, 1].map(|axis| if axis == across { (tip / self.cell[axis]).max(0.0) } else { 0.5 })
            }
        }
    }

    /// A cell's shape in a box of size 1.
    #[inline]
    pub fn outline(&self) -> impl Iterator<Item = [Point; 4]> + use<> {
        bevelled(self.bevel())
    }

    #[inline]
    pub fn corner(&self, cell: [i64; 2]) -> Point {
        let ([x, y], [width, height]) = (cell.map(|index| index as f64), self.cell);
        match self.interlock() {
            None if self.orientation == Orientation::Orthogonal => [x * width, y * height],
            None => [((x - y - 1.0) * width / 2.0).ceil() + self.apex, (x + y) * height / 2.0],
            Some(lines) => {
                let shift = if lines.is_shifted(cell[lines.across]) { 0.5 } else { 0.0 };
                let mut corner = [(x + shift) * width, (y + shift) * height];
                corner[lines.across] = cell[lines.across] as f64 * lines.pitch;
                corner
            }
        }
    }

    pub fn cell_at(&self, point: Point) -> [i64; 2] {
        let [x, y] = [(point[0] - self.apex) / self.cell[0], point[1] / self.cell[1]];
        let Some(lines) = self.interlock() else {
            let cell = if self.orientation == Orientation::Orthogonal { [x, y] } else { [y + x, y - x] };
            return cell.map(|index| index.floor() as i64);
        };
        let (across, along) = (lines.across, 1 - lines.across);
        // The cell of a line that is level with the point, and how far from its middle the point is, from 0 to 1.
        let in_line = |line: i64| {
            let position = [x, y][along] - if lines.is_shifted(line) { 0.5 } else { 0.0 };
            let mut cell = [line; 2];
            cell[along] = position.floor() as i64;
            (cell, (position - position.floor() - 0.5).abs() * 2.0)
        };
        let line = (point[across] / lines.pitch).floor();
        let (cell, off_centre) = in_line(line as i64);
        let is_beside_tip = point[across] - line * lines.pitch < off_centre * lines.tip;
        if is_beside_tip { in_line((line as i64).saturating_sub(1)).0 } else { cell }
    }

    /// The rectangle around all the cells.
    pub fn area(&self) -> Area {
        let CellRange { start, end } = self.range;
        // Two cells at the start, since every other one may be shifted.
        let ends = |axis: usize| [start[axis], (start[axis] + 1).min(end[axis] - 1), end[axis] - 1];
        let corners = ends(0).into_iter().flat_map(|x| ends(1).map(|y| self.corner([x, y])));
        Area::around(corners.filter(|_| !self.range.is_empty()))
            .reached_by(Area { min: self.cell.map(|side| -side), max: [0.0; 2] })
    }

    /// The size of all the cells together.
    pub fn size(&self) -> Point {
        let count = self.range.size().map(|count| count as f64);
        let mut size = [0, 1].map(|axis| count[axis] * self.cell[axis]);
        if let Some(Interlock { across, pitch, tip, .. }) = self.interlock() {
            size[across] = count[across] * pitch + tip;
            size[1 - across] += if count[across] > 1.0 { self.cell[1 - across] / 2.0 } else { 0.0 };
        } else if self.orientation == Orientation::Isometric {
            size = self.cell.map(|side| ((count[0] + count[1]) * side / 2.0).floor());
        }
        size
    }

    /// Columns and rows that hold every cell whose corner is in an area.
    pub fn cells_in(&self, corners: Area) -> [Range<i64>; 2] {
        if self.orientation == Orientation::Isometric {
            let [differences, sums] = self.diagonals_in(corners);
            let columns = (sums.start + differences.start) / 2..(sums.end + differences.end) / 2;
            let rows = (sums.start - differences.end) / 2..(sums.end - differences.start + 1) / 2;
            return [self.within(0, columns), self.within(1, rows)];
        }
        [0, 1].map(|axis| {
            let (shift, pitch) = match self.interlock() {
                None => (0.0, self.cell[axis]),
                Some(lines) if lines.across == axis => (0.0, lines.pitch),
                Some(_) => (self.cell[axis] / 2.0, self.cell[axis]),
            };
            self.within(axis, multiples(pitch, corners.min[axis] - shift, corners.max[axis]))
        })
    }

    fn within(&self, axis: usize, range: Range<i64>) -> Range<i64> {
        let clamped = |index: i64| index.min(self.range.end[axis]).max(self.range.start[axis]);
        clamped(range.start)..clamped(range.end)
    }

    /// On an isometric map, the values of x - y and of x + y that put a cell's corner in an area.
    fn diagonals_in(&self, corners: Area) -> [Range<i64>; 2] {
        let half = self.cell.map(|side| side / 2.0);
        let Area { min, max } = corners.moved([half[0] - self.apex, 0.0]);
        [multiples(half[0], min[0] - 0.5, max[0]), multiples(half[1], min[1], max[1])]
    }

    /// At least as many as there are cells with their corner in an area, and not many more.
    pub fn count_in(&self, corners: Area) -> f64 {
        let product = |ranges: [Range<i64>; 2]| ranges.map(|range| (range.end - range.start).max(0) as f64);
        let [columns, rows] = product(self.cells_in(corners));
        if self.orientation != Orientation::Isometric {
            return columns * rows;
        }
        let [differences, sums] = product(self.diagonals_in(corners));
        (columns * rows).min((differences + 1.0) / 2.0 * sums)
    }

    /// Visits every cell whose corner is in an area.
    #[inline]
    pub fn runs<Stop>(&self, corners: Area, mut visit: impl FnMut(Run) -> Result<(), Stop>) -> Result<(), Stop> {
        let [columns, rows] = self.cells_in(corners);
        if columns.is_empty() || rows.is_empty() {
            return Ok(());
        }
        let (is_isometric, lines) = (self.orientation == Orientation::Isometric, self.interlock());
        let (differences, run_numbers) = match lines {
            None if is_isometric => {
                let [differences, sums] = self.diagonals_in(corners);
                (differences, sums.start.max(columns.start + rows.start)..sums.end.min(columns.end + rows.end))
            }
            Some(Interlock { across: 0, .. }) => (0..0, rows.start * 2..rows.end * 2),
            _ => (0..0, rows.clone()),
        };
        let (across, width) = (columns.end - columns.start, self.cell[0]);
        let (first, last) = (self.range.start, self.range.end.map(|end| end - 1));
        for number in run_numbers {
            let (first, stride, length, advance) = match lines {
                None if is_isometric => {
                    let start = ((number + differences.start + 1) >> 1).max(number - last[1]).max(first[0]);
                    let end = ((number + differences.end + 1) >> 1).min(number - first[1] + 1).min(last[0] + 1);
                    ([start, number - start], [1, -1], end - start, width)
                }
                None => {
                    let row = if self.backwards[1] { rows.end - 1 - (number - rows.start) } else { number };
                    let (start, direction) = if self.backwards[0] { (columns.end - 1, -1) } else { (columns.start, 1) };
                    ([start, row], [direction, 0], across, direction as f64 * width)
                }
                // A row's raised cells come before its lowered ones.
                Some(lines @ Interlock { across: 0, .. }) => {
                    let skipped = i64::from(lines.is_shifted(columns.start) != (number & 1 == 1));
                    ([columns.start + skipped, number >> 1], [2, 0], (across - skipped + 1) / 2, 2.0 * lines.pitch)
                }
                Some(_) => ([columns.start, number], [1, 0], across, width),
            };
            visit(Run { first, stride, length, corner: self.corner(first), advance })?;
        }
        Ok(())
    }
}

/// A box of size 1 with its corners cut off: a rectangle or a diamond as one quad, or a hexagon as two.
#[inline]
pub fn bevelled([x, y]: Point) -> impl Iterator<Item = [Point; 4]> {
    let quads = if x == y {
        [[[x, 0.0], [1.0, y], [1.0 - x, 1.0], [0.0, 1.0 - y]]; 2]
    } else if x > y {
        [[[x, 0.0], [1.0, y], [1.0, 1.0 - y], [x, 1.0]], [[x, 1.0], [0.0, 1.0 - y], [0.0, y], [x, 0.0]]]
    } else {
        [[[0.0, y], [x, 0.0], [1.0 - x, 0.0], [1.0, y]], [[1.0, y], [1.0 - x, 1.0], [x, 1.0], [0.0, y]]]
    };
    quads.into_iter().take(if x == y { 1 } else { 2 })
}

/// A cell's length along an axis: its flat side, and a tip of whole pixels at each end.
fn with_whole_tips(length: u32, side: u32) -> u32 {
    match (i64::from(length) - i64::from(side)) / 2 * 2 + i64::from(side) {
        0 => 2,
        length => length as u32,
    }
}

/// The numbers whose product with `pitch` is between two limits.
pub(super) fn multiples(pitch: f64, low: f64, high: f64) -> Range<i64> {
    // Far beyond any map, and safe to add to.
    const FARTHEST: f64 = (1u64 << 52) as f64;
    let [start, end] = [(low / pitch).floor() + 1.0, (high / pitch).ceil()];
    start.clamp(-FARTHEST, FARTHEST) as i64..end.clamp(-FARTHEST, FARTHEST) as i64
}
