//! The cheapest-first search behind paths and distance fields.

use super::{Frontier, Marks};
use crate::Tilemap;
use crate::rules::Place;
use crate::rules::terrain::Terrain;

/// The straight steps, then the diagonal ones.
pub(super) const STEPS: [Place; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];

/// How a path may step. A diagonal step costs 1.4 straight ones, and needs both cells beside it to be open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ways {
    Four,
    Eight,
}

const STRAIGHT_OF_EIGHT: u64 = 5;
const DIAGONAL_OF_EIGHT: u64 = 7;

impl Ways {
    /// What a search counts for a straight step of cost 1.
    #[inline(always)]
    pub(super) fn unit(self) -> u64 {
        if self == Ways::Four { 1 } else { STRAIGHT_OF_EIGHT }
    }

    /// A cost in the search's own units, rounded down.
    pub(super) fn in_units(self, cost: f64) -> u64 {
        (cost * self.unit() as f64 + 1e-6) as u64
    }

    /// The least that it can cost to get from one cell to another.
    #[inline(always)]
    fn estimate(self, from: Place, to: Place) -> u64 {
        let (across, down) = (from[0].abs_diff(to[0]), from[1].abs_diff(to[1]));
        match self {
            Ways::Four => across + down,
            Ways::Eight => STRAIGHT_OF_EIGHT * across.abs_diff(down) + DIAGONAL_OF_EIGHT * across.min(down),
        }
    }
}

/// What it costs to enter each cell.
#[derive(Clone, Copy)]
pub(super) struct Costs<'a> {
    pub terrain: Terrain<'a>,
    cost_layer: Option<Terrain<'a>>,
}

impl Costs<'_> {
    /// 0 if a path may not enter.
    #[inline(always)]
    pub fn at(&self, index: usize) -> u8 {
        let Costs { terrain, cost_layer } = self;
        let cost = terrain.cost_at(index);
        match cost_layer.map(|layer| layer.cell_at(index).id()) {
            Some(id @ 1..) if cost != 0 => terrain.kinds.given_cost(id).unwrap_or(cost),
            _ => cost,
        }
    }

    /// The index of a cell that a path may enter.
    #[inline]
    pub fn open_index(&self, place: Place) -> Option<usize> {
        self.terrain.index(place).filter(|&index| self.at(index) != 0)
    }
}

impl Tilemap {
    /// What a path pays to enter a cell, or 0 if it may not.
    pub fn path_cost(&self, place: Place) -> Result<u8, String> {
        let costs = self.costs()?;
        Ok(costs.terrain.index(place).map_or(0, |index| costs.at(index)))
    }

    pub(super) fn costs(&self) -> Result<Costs<'_>, String> {
        let (terrain, cost_layer) = (self.terrain(), self.rules.cost_layer.map(|layer| self.terrain_of(Some(layer))));
        if cost_layer.is_some_and(|layer| layer.size != terrain.size) {
            return Err("the cost layer's cells are not the same size as the solid layer's".into());
        }
        Ok(Costs { terrain, cost_layer })
    }
}

/// One search.
pub(super) struct Spread<'a> {
    pub costs: Costs<'a>,
    pub marks: &'a mut Marks,
    pub frontier: &'a mut Frontier,
    pub ways: Ways,
    /// It looks at nothing dearer, in its own units.
    pub limit: u64,
}

impl Spread<'_> {
    /// A*: marks the cheapest way from `start`, which is already marked, and says whether it reached `goal`.
    pub fn toward(self, start: Place, goal: Place) -> bool {
        let priority = self.ways.estimate(start, goal);
        self.frontier.begin(priority);
        self.frontier.push(priority, start.map(|index| index as u32));
        match self.ways {
            Ways::Four => self.run::<4, true>(goal),
            Ways::Eight => self.run::<8, true>(goal),
        }
    }

    /// Dijkstra's algorithm, backwards: marks each cell with the cost of walking to the nearest goal.
    pub fn back_from(self, goals: impl Iterator<Item = Place>) {
        self.frontier.begin(0);
        for goal in goals {
            if self.costs.terrain.index(goal).is_some_and(|index| self.marks.visit(index)) {
                self.frontier.push(0, goal.map(|index| index as u32));
            }
        }
        match self.ways {
            Ways::Four => self.run::<4, false>([0; 2]),
            Ways::Eight => self.run::<8, false>([0; 2]),
        };
    }

    /// The usual map has one layer to look at, and gets a loop of its own.
    fn run<const WAYS: usize, const FORWARDS: bool>(self, goal: Place) -> bool {
        if self.costs.cost_layer.is_none() && self.costs.terrain.is_one_layer() {
            self.visit::<WAYS, FORWARDS, true>(goal)
        } else {
            self.visit::<WAYS, FORWARDS, false>(goal)
        }
    }

    /// Whether a neighbour is worth a visit cannot be predicted, so the loop gathers those that are without branching.
    fn visit<const WAYS: usize, const FORWARDS: bool, const IS_ONE_LAYER: bool>(self, goal: Place) -> bool {
        let Spread { costs, marks, frontier, limit, .. } = self;
        let (ways, terrain) = (if WAYS == 4 { Ways::Four } else { Ways::Eight }, costs.terrain);
        let estimate = |place| if FORWARDS { ways.estimate(place, goal) } else { 0 };
        let cost_at = |index| if IS_ONE_LAYER { terrain.kinds.cost(terrain.main_cell(index)) } else { costs.at(index) };
        let mut gathered = [(0, [0; 2]); 8];
        while let Some((priority, place)) = frontier.pop().filter(|&(priority, _)| priority <= limit) {
            let place @ [x, y] = place.map(i64::from);
            if FORWARDS && place == goal {
                return true;
            }
            let (index, paid) = ((y * terrain.size[0] + x) as usize, priority - estimate(place));
            if marks.get(index).is_some_and(|(cheapest, _)| cheapest < paid) {
                continue;
            }
            let (mut count, mut is_open) = (0, [false; 4]);
            let mut look = |step: usize| {
                let [dx, dy] = STEPS[step];
                let next = [x + dx, y + dy];
                let Some(next_index) = terrain.index(next) else { return };
                let cost = cost_at(next_index);
                let (is_allowed, length) = if step < 4 {
                    is_open[step] = cost != 0;
                    (cost != 0, ways.unit())
                } else {
                    ((cost != 0) & is_open[usize::from(dx < 0)] & is_open[2 + usize::from(dy < 0)], DIAGONAL_OF_EIGHT)
                };
                // Backwards, the walker steps from the neighbour into this cell, which may be a goal in a wall.
                let total = paid + length * u64::from(if FORWARDS { cost } else { cost_at(index).max(1) });
                gathered[count % 8] = (total + estimate(next), next.map(|index| index as u32));
                count += usize::from(marks.offer(next_index, total, step, is_allowed));
            };
            for step in 0..WAYS {
                look(step);
            }
            for &(priority, next) in &gathered[..count] {
                frontier.push(priority, next);
            }
        }
        false
    }
}

/// The cell that a marked step came from. A start came from nowhere.
pub(super) fn before([x, y]: Place, step: usize) -> Option<Place> {
    STEPS.get(step).map(|[dx, dy]| [x - dx, y - dy])
}
