//! Which cells lie beside which.
//!
//! On a staggered or hexagonal map, the step to a neighbour depends on the row. In *straight* coordinates it does not:
//! a staggered map's are those of an isometric one, and a hexagonal map's are its axial ones.

use crate::{Orientation, Place, Stagger, Tilemap};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Topology {
    Squares,
    Diamonds(Stagger),
    Hexagons(Stagger),
}

/// The straight steps round a hexagon, clockwise from the right if its rows are shifted. If its columns are, they go the
/// other way from below.
pub(crate) const ROUND_HEXAGON: [Place; 6] = [[1, 0], [0, 1], [-1, 1], [-1, 0], [0, -1], [1, -1]];
/// Those round a square, clockwise from above.
pub(crate) const ROUND_SQUARE: [Place; 8] = [[0, -1], [1, -1], [1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1]];

impl Tilemap {
    #[inline]
    pub(crate) fn topology(&self) -> Topology {
        match self.orientation {
            Orientation::Orthogonal | Orientation::Isometric => Topology::Squares,
            Orientation::Staggered(stagger) => Topology::Diamonds(stagger),
            Orientation::Hexagonal { stagger, .. } => Topology::Hexagons(stagger),
        }
    }
}

impl Stagger {
    /// How far the line's cells are behind the axial ones.
    #[inline]
    fn lag(self, line: i64) -> i64 {
        line.wrapping_add(self.even.into()) >> 1
    }

    #[inline]
    fn axial(self, [x, y]: Place) -> Place {
        let [along, line] = if self.columns { [y, x] } else { [x, y] };
        [along.wrapping_sub(self.lag(line)), line]
    }

    #[inline]
    fn offset(self, [along, line]: Place) -> Place {
        let along = along.wrapping_add(self.lag(line));
        if self.columns { [line, along] } else { [along, line] }
    }
}

/// The sums wrap, since no map has cells that far out.
impl Topology {
    #[inline]
    pub fn straight(self, place: Place) -> Place {
        match self {
            Topology::Squares => place,
            Topology::Hexagons(stagger) => stagger.axial(place),
            Topology::Diamonds(stagger) => {
                let [along, line] = stagger.axial(place);
                [along.wrapping_add(line), if stagger.columns { along } else { along.wrapping_neg() }]
            }
        }
    }

    #[inline]
    pub fn place(self, straight @ [x, y]: Place) -> Place {
        match self {
            Topology::Squares => straight,
            Topology::Hexagons(stagger) => stagger.offset(straight),
            Topology::Diamonds(stagger) => {
                let along = if stagger.columns { y } else { y.wrapping_neg() };
                stagger.offset([along, x.wrapping_sub(along)])
            }
        }
    }

    /// The cell that a straight step leads to.
    #[inline]
    pub fn beside(self, place: Place, [dx, dy]: Place) -> Place {
        let [x, y] = self.straight(place);
        self.place([x.wrapping_add(dx), y.wrapping_add(dy)])
    }

    /// The straight steps round a hexagon, clockwise from the top.
    pub fn round_hexagon(self) -> [Place; 6] {
        let order = match self {
            Topology::Hexagons(Stagger { columns: true, .. }) => [3, 2, 1, 0, 5, 4],
            _ => [5, 0, 1, 2, 3, 4],
        };
        order.map(|index| ROUND_HEXAGON[index])
    }
}
