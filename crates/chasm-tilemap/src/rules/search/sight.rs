//! Sight between cells, by Albert Ford's symmetric shadowcasting: a clear cell is seen if the line between the two
//! centres is clear, so whoever is seen can see back. An opaque cell is seen if any light falls on it.
//!
//! Round a square the view has four wedges, and round a hexagon six. Each is a stack of ever longer rows of cells.

use super::{MOST_CHUNKS, Room};
use crate::rules::Place;
use crate::rules::terrain::Terrain;
use crate::{MAX_CELLS, ROUND_HEXAGON, Tilemap, Topology};

/// On an endless map. All within it fits in the chunks that a search may enter.
const MAX_RADIUS: i64 = 1024;

/// The light that is left at some depth within a wedge. Its sides are columns per row, as fractions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sector {
    depth: i64,
    start: Fraction,
    end: Fraction,
}

#[derive(Clone, Copy, Debug)]
struct Fraction {
    above: i64,
    below: i64,
}

impl Fraction {
    /// The column that a line is in at a depth. Between two, it is the greater.
    #[inline]
    fn column_or_after(self, depth: i64) -> i64 {
        (2 * depth * self.above + self.below).div_euclid(2 * self.below)
    }

    /// The same, but between two columns it is the lesser.
    #[inline]
    fn column_or_before(self, depth: i64) -> i64 {
        -Fraction { above: -self.above, ..self }.column_or_after(depth)
    }
}

/// A part of the view, by the straight steps to the next row and to the next column.
#[derive(Clone, Copy)]
struct Wedge {
    eye: Place,
    ahead: Place,
    aside: Place,
    topology: Topology,
}

impl Wedge {
    fn all(topology: Topology, eye: Place) -> impl Iterator<Item = Wedge> {
        const QUARTERS: [[Place; 2]; 4] = [[[0, -1], [1, 0]], [[1, 0], [0, 1]], [[0, 1], [1, 0]], [[-1, 0], [0, 1]]];
        let (eye, is_sixth) = (topology.straight(eye), matches!(topology, Topology::Hexagons(_)));
        (0..if is_sixth { 6 } else { 4 }).map(move |number| {
            let [ahead, aside] =
                if is_sixth { [ROUND_HEXAGON[number], ROUND_HEXAGON[(number + 2) % 6]] } else { QUARTERS[number] };
            Wedge { eye, ahead, aside, topology }
        })
    }

    #[inline(always)]
    fn is_sixth(self) -> bool {
        matches!(self.topology, Topology::Hexagons(_))
    }

    /// Its first column at depth 1. The last is 1.
    #[inline]
    fn first_column(self) -> i64 {
        if self.is_sixth() { 0 } else { -1 }
    }

    #[inline(always)]
    fn place(self, depth: i64, column: i64) -> Place {
        self.topology.place([0, 1].map(|axis| self.eye[axis] + depth * self.ahead[axis] + column * self.aside[axis]))
    }

    /// The column of a cell over its depth, if it is in the wedge.
    #[inline]
    fn line_to(self, target: Place) -> Option<Fraction> {
        let ([x, y], cross) = (self.topology.straight(target), |a: Place, b: Place| a[0] * b[1] - a[1] * b[0]);
        let (offset, sign) = ([x - self.eye[0], y - self.eye[1]], cross(self.ahead, self.aside));
        let (depth, column) = (cross(offset, self.aside) * sign, cross(self.ahead, offset) * sign);
        (depth >= 0 && (depth * self.first_column()..=depth).contains(&column))
            .then_some(Fraction { above: column, below: depth })
    }
}

impl Tilemap {
    /// Whether no opaque cell lies between two cells of the map.
    pub fn sees_cell(&self, eye: Place, target: Place) -> Result<bool, String> {
        let terrain = self.terrain();
        if [eye, target].iter().any(|&place| terrain.find(place).is_none()) {
            return Ok(false);
        }
        let found = Wedge::all(self.topology(), eye).find_map(|wedge| Some((wedge, wedge.line_to(target)?)));
        let (wedge, line) = found.expect("the wedges cover every cell");
        if line.below > 2 * MAX_CELLS as i64 {
            return Err(format!("a line of sight cannot be longer than {} cells", 2 * MAX_CELLS));
        }
        let is_clear = |column: fn(Fraction, i64) -> i64| {
            (1..line.below).all(|depth| !terrain.is_opaque(wedge.place(depth, column(line, depth))))
        };
        Ok(is_clear(Fraction::column_or_after) || is_clear(Fraction::column_or_before))
    }

    /// The cells that can be seen from `eye` and are at most `radius` from it, each once.
    pub fn field_of_view(&mut self, eye: Place, radius: i64) -> Result<impl ExactSizeIterator<Item = Place>, String> {
        self.search(move |map, room| {
            let terrain = map.terrain();
            if terrain.is_endless && radius > MAX_RADIUS {
                return Err(format!("on an endless map the radius of a view is at most {MAX_RADIUS}, not {radius}"));
            }
            room.marks.begin(&terrain, MOST_CHUNKS);
            if radius >= 0 && room.see(eye) {
                let radius = radius.min(4 * MAX_CELLS as i64);
                for wedge in Wedge::all(map.topology(), eye) {
                    match wedge.topology == Topology::Squares && terrain.is_plain() {
                        true => room.light::<true>(&terrain, wedge, radius),
                        false => room.light::<false>(&terrain, wedge, radius),
                    }
                }
            }
            Ok(())
        })
    }
}

impl Room {
    /// Says whether it is a cell of the map that had not been seen.
    fn see(&mut self, place: Place) -> bool {
        let is_new = self.marks.claim(place).is_some_and(|index| self.marks.visit(index));
        self.found.extend(is_new.then_some(place));
        is_new
    }

    /// Sees up to `most` cells in a line to the right or down, as far as they are clear, and says how many.
    #[inline(always)]
    fn see_clear_run(&mut self, terrain: &Terrain, [x, y]: Place, [dx, dy]: Place, most: i64) -> i64 {
        let ([width, height], mut count) = (terrain.size, 0);
        let (most, start, step) =
            (most.min(if dx > 0 { width - x } else { height - y }), y * width + x, dy * width + dx);
        while count < most && !terrain.kinds.is_opaque(terrain.main_cell((start + count * step) as usize).id()) {
            count += 1;
        }
        self.found.extend((0..count).map(|number| [x + number * dx, y + number * dy]));
        count
    }

    /// The usual map, with square cells in one layer, gets a loop of its own.
    fn light<const IS_USUAL: bool>(&mut self, terrain: &Terrain, wedge: Wedge, radius: i64) {
        let wedge = if IS_USUAL { Wedge { topology: Topology::Squares, ..wedge } } else { wedge };
        let [start, end] = [wedge.first_column(), 1].map(|above| Fraction { above, below: 1 });
        self.sectors.push(Sector { depth: 1, start, end });
        while let Some(Sector { depth, mut start, end }) = self.sectors.pop() {
            if depth > radius {
                continue;
            }
            let room_aside = if wedge.is_sixth() { i64::MAX } else { radius * radius - depth * depth };
            let (first, last) = (start.column_or_after(depth), end.column_or_before(depth));
            let (mut was_opaque, mut column) = (None, first);
            while column <= last {
                let place = wedge.place(depth, column);
                let (is_inside, is_opaque) = match (IS_USUAL, terrain.find(place)) {
                    (_, None) => (false, true),
                    (true, Some(index)) => (true, terrain.kinds.is_opaque(terrain.main_cell(index).id())),
                    (false, Some(_)) => (true, terrain.is_opaque(place)),
                };
                let is_centre_lit =
                    || column * start.below >= depth * start.above && column * end.below <= depth * end.above;
                if is_inside && column * column <= room_aside {
                    if first < column && column < last {
                        // Only a cell at the end of a row can be in shade, or in another sector or wedge too.
                        self.found.push(place);
                    } else if is_opaque || is_centre_lit() {
                        self.see(place);
                    }
                }
                let near_side = Fraction { above: 2 * column - 1, below: 2 * depth };
                match (was_opaque.replace(is_opaque), is_opaque) {
                    (Some(true), false) => start = near_side,
                    (Some(false), true) => self.sectors.push(Sector { depth: depth + 1, start, end: near_side }),
                    _ => {}
                }
                column += 1;
                if IS_USUAL && !is_opaque && column < last && column * column <= room_aside {
                    let end = if last * last <= room_aside { last } else { last.min(room_aside.isqrt() + 1) };
                    column += self.see_clear_run(terrain, wedge.place(depth, column), wedge.aside, end - column);
                }
            }
            if was_opaque == Some(false) {
                self.sectors.push(Sector { depth: depth + 1, start, end });
            }
        }
    }
}
