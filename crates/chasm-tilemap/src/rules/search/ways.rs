//! How a search may step.

use crate::rules::Place;
use crate::{ROUND_SQUARE, Tilemap, Topology};

/// In straight coordinates: the steps across a square's sides, then the diagonal ones.
pub(super) const STEPS: [Place; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];

/// A diagonal step costs 1.4 straight ones, and needs both cells beside it to be open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ways {
    Four,
    Six,
    Eight,
}

/// How a search may walk, and how far.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub ways: Ways,
    pub max_cost: f64,
}

const STRAIGHT_OF_EIGHT: u64 = 5;
pub(super) const DIAGONAL_OF_EIGHT: u64 = 7;

impl Ways {
    /// Indices in [`STEPS`].
    #[inline(always)]
    pub(super) const fn steps(self) -> &'static [usize] {
        match self {
            Ways::Four => &[0, 1, 2, 3],
            Ways::Six => &[0, 1, 2, 3, 5, 6],
            Ways::Eight => &[0, 1, 2, 3, 4, 5, 6, 7],
        }
    }

    #[inline(always)]
    pub(super) fn is_diagonal(self, step: usize) -> bool {
        self == Ways::Eight && step >= 4
    }

    /// What a search counts for a straight step of cost 1.
    #[inline(always)]
    pub(super) fn unit(self) -> u64 {
        if self == Ways::Eight { STRAIGHT_OF_EIGHT } else { 1 }
    }

    /// The least that it can cost to get from one cell to another, in straight coordinates.
    #[inline(always)]
    pub(super) fn estimate(self, from: Place, to: Place) -> u64 {
        let (across, down) = (from[0].abs_diff(to[0]), from[1].abs_diff(to[1]));
        match self {
            Ways::Four => across + down,
            Ways::Six => across.max(down).max((from[0] + from[1]).abs_diff(to[0] + to[1])),
            Ways::Eight => STRAIGHT_OF_EIGHT * across.abs_diff(down) + DIAGONAL_OF_EIGHT * across.min(down),
        }
    }
}

impl Route {
    /// The greatest cost, in the search's own units and rounded down.
    pub(super) fn limit(self) -> Result<u64, String> {
        if self.max_cost >= 0.0 {
            return Ok((self.max_cost * self.ways.unit() as f64 + 1e-6) as u64);
        }
        Err(format!("a search's greatest cost must be 0 or more, but it is {}", self.max_cost).to_lowercase())
    }

    /// How many chunks of an endless map it may enter.
    pub(super) fn most_chunks(self) -> usize {
        if self.max_cost.is_finite() { super::MOST_CHUNKS } else { super::USUAL_CHUNKS }
    }
}

impl Tilemap {
    /// Those across a cell's sides.
    pub fn usual_ways(&self) -> Ways {
        if let Topology::Hexagons(_) = self.topology() { Ways::Six } else { Ways::Four }
    }

    /// The ways of this number, if its cells have them.
    pub fn ways(&self, count: i64) -> Result<Ways, String> {
        match (self.usual_ways(), count) {
            (Ways::Four, 4) => Ok(Ways::Four),
            (Ways::Four, 8) => Ok(Ways::Eight),
            (Ways::Six, 6) => Ok(Ways::Six),
            (Ways::Six, _) => Err(format!("on hexagons a path steps 6 ways, not {count}")),
            _ => Err(format!("a path steps 4 or 8 ways, not {count}")),
        }
    }

    /// The cells of the map beside one, clockwise from the top.
    pub fn neighbours(&self, place: Place, ways: Ways) -> impl Iterator<Item = Place> {
        let (topology, terrain) = (self.topology(), self.terrain());
        let steps = (0..ways.steps().len()).map(move |number| match ways {
            Ways::Four => ROUND_SQUARE[2 * number],
            Ways::Six => topology.round_hexagon()[number],
            Ways::Eight => ROUND_SQUARE[number],
        });
        steps.map(move |step| topology.beside(place, step)).filter(move |&place| terrain.find(place).is_some())
    }
}
