//! Sight between cells, by Albert Ford's symmetric shadowcasting: a clear cell is seen if the line between the two
//! centres is clear, so whoever is seen can see back. An opaque cell is seen if any light falls on it.

use super::Room;
use crate::Tilemap;
use crate::rules::Place;

/// The light that is left at some depth within a quarter of the view. Its sides are columns per row, as fractions.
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

/// A quarter of the view: rows lie ever further along one axis, and columns count from the eye along the other.
#[derive(Clone, Copy)]
struct Quarter {
    eye: Place,
    axis: usize,
    direction: i64,
}

impl Quarter {
    #[inline]
    fn place(self, depth: i64, column: i64) -> Place {
        let ([x, y], ahead) = (self.eye, depth * self.direction);
        if self.axis == 0 { [x + ahead, y + column] } else { [x + column, y + ahead] }
    }
}

impl Tilemap {
    /// Whether no opaque cell lies between two cells of the map.
    pub fn sees_cell(&self, eye: Place, target: Place) -> Result<bool, String> {
        self.check_square_neighbours()?;
        let terrain = self.terrain();
        if [eye, target].iter().any(|&place| terrain.index(place).is_none()) {
            return Ok(false);
        }
        let offset = [target[0] - eye[0], target[1] - eye[1]];
        let axis = usize::from(offset[1].abs() > offset[0].abs());
        let quarter = Quarter { eye, axis, direction: offset[axis].signum() };
        let line = Fraction { above: offset[1 - axis], below: offset[axis].abs() };
        let is_clear = |column: fn(Fraction, i64) -> i64| {
            (1..line.below).all(|depth| !terrain.is_opaque(quarter.place(depth, column(line, depth))))
        };
        Ok(is_clear(Fraction::column_or_after) || is_clear(Fraction::column_or_before))
    }

    /// The cells that can be seen from `eye` and are at most `radius` from it, each once.
    pub fn field_of_view(&mut self, eye: Place, radius: i64) -> Result<impl ExactSizeIterator<Item = Place>, String> {
        self.search(move |map, room| {
            let terrain = map.terrain();
            if let Some(index) = terrain.index(eye).filter(|_| radius >= 0) {
                room.marks.begin(terrain.cell_count());
                room.marks.visit(index);
                room.find(eye);
                let radius = radius.min(terrain.size[0] + terrain.size[1]);
                for (axis, direction) in [(1, -1), (0, 1), (1, 1), (0, -1)] {
                    room.light(map, Quarter { eye, axis, direction }, radius);
                }
            }
            Ok(())
        })
    }
}

impl Room {
    fn light(&mut self, map: &Tilemap, quarter: Quarter, radius: i64) {
        let terrain = map.terrain();
        let (middle, breadth) = (quarter.eye[1 - quarter.axis], terrain.size[1 - quarter.axis]);
        let [start, end] = [-1, 1].map(|above| Fraction { above, below: 1 });
        self.sectors.push(Sector { depth: 1, start, end });
        while let Some(Sector { depth, mut start, end }) = self.sectors.pop() {
            if depth > radius {
                continue;
            }
            let columns =
                start.column_or_after(depth).max(-middle)..end.column_or_before(depth).min(breadth - 1 - middle) + 1;
            let mut was_opaque = None;
            for column in columns {
                let place = quarter.place(depth, column);
                let is_opaque = terrain.is_opaque(place);
                let is_centre_lit =
                    column * start.below >= depth * start.above && column * end.below <= depth * end.above;
                let is_seen = (is_opaque || is_centre_lit) && depth * depth + column * column <= radius * radius;
                if is_seen && terrain.index(place).is_some_and(|index| self.marks.visit(index)) {
                    self.find(place);
                }
                let near_side = Fraction { above: 2 * column - 1, below: 2 * depth };
                match (was_opaque.replace(is_opaque), is_opaque) {
                    (Some(true), false) => start = near_side,
                    (Some(false), true) => self.sectors.push(Sector { depth: depth + 1, start, end: near_side }),
                    _ => {}
                }
            }
            if was_opaque == Some(false) {
                self.sectors.push(Sector { depth: depth + 1, start, end });
            }
        }
    }
}
