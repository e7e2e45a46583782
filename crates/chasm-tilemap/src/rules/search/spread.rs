//! The cheapest-first search behind paths, move ranges and distance fields.

use super::costs::Costs;
use super::ways::{DIAGONAL_OF_EIGHT, STEPS};
use super::{Frontier, Marks, Ways};
use crate::Topology;
use crate::rules::Place;

/// What a search is after.
const PATH: u8 = 0;
const RANGE: u8 = 1;
const FIELD: u8 = 2;

/// How much it has to allow for. The usual maps, with square cells within edges, get loops of their own.
const ONE_LAYER: u8 = 0;
const LAYERS: u8 = 1;
const ANY_MAP: u8 = 2;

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
    pub fn toward(mut self, start: Place, goal: Place) -> bool {
        let [from, to] = [start, goal].map(|place| self.costs.topology.straight(place));
        let priority = self.ways.estimate(from, to);
        self.frontier.begin(priority);
        self.push(priority, start);
        self.run::<PATH>(goal, &mut Vec::new())
    }

    /// Dijkstra's algorithm: finds and marks each cell that can be reached from `start`, which is already marked.
    pub fn around(mut self, start: Place, found: &mut Vec<Place>) {
        self.frontier.begin(0);
        self.push(0, start);
        self.run::<RANGE>(start, found);
    }

    /// The same backwards: marks each cell with the cost of walking to the nearest goal. It goes on from cells that are
    /// marked already, which come with their costs, cheapest first.
    pub fn back_from(mut self, seeds: impl Iterator<Item = (u64, Place)>) {
        let (limit, mut reached) = (self.limit, 0);
        self.frontier.begin(0);
        for (cost, place) in seeds.take_while(|&(cost, _)| cost <= limit) {
            if cost > reached {
                (self.limit, reached) = (cost - 1, cost);
                self.run::<FIELD>(place, &mut Vec::new());
                self.frontier.skip_to(cost);
            }
            self.push(cost, place);
        }
        self.limit = limit;
        self.run::<FIELD>([0; 2], &mut Vec::new());
    }

    fn push(&mut self, priority: u64, place: Place) {
        if let Some(index) = self.marks.index(place) {
            self.frontier.push(priority, self.marks.ticket(place, index));
        }
    }

    fn run<const AIM: u8>(&mut self, goal: Place, found: &mut Vec<Place>) -> bool {
        let Costs { terrain, topology, cost_layer } = self.costs;
        let is_usual = topology == Topology::Squares && !terrain.is_endless;
        match (self.ways, is_usual, cost_layer.is_none() && terrain.is_plain()) {
            (Ways::Four, true, true) => self.visit::<4, AIM, ONE_LAYER>(goal, found),
            (Ways::Four, true, false) => self.visit::<4, AIM, LAYERS>(goal, found),
            (Ways::Four, false, _) => self.visit::<4, AIM, ANY_MAP>(goal, found),
            (Ways::Six, ..) => self.visit::<6, AIM, ANY_MAP>(goal, found),
            (Ways::Eight, true, true) => self.visit::<8, AIM, ONE_LAYER>(goal, found),
            (Ways::Eight, true, false) => self.visit::<8, AIM, LAYERS>(goal, found),
            (Ways::Eight, false, _) => self.visit::<8, AIM, ANY_MAP>(goal, found),
        }
    }

    /// Whether a neighbour is worth a visit cannot be predicted, so the loop gathers those that are without branching.
    #[inline(never)]
    fn visit<const WAYS: usize, const AIM: u8, const MAP: u8>(&mut self, goal: Place, found: &mut Vec<Place>) -> bool {
        let (costs, marks, frontier, limit) = (self.costs, &mut *self.marks, &mut *self.frontier, self.limit);
        let (ways, terrain) = ([Ways::Four, Ways::Six, Ways::Eight][WAYS / 2 - 2], costs.terrain);
        let topology = if MAP == ANY_MAP { costs.topology } else { Topology::Squares };
        let target = topology.straight(goal);
        let estimate = |straight| if AIM == PATH { ways.estimate(straight, target) } else { 0 };
        let cost_at = |place, index| match MAP {
            ONE_LAYER => terrain.kinds.cost(terrain.main_cell(index)),
            _ => costs.at(place, index),
        };
        let mut gathered = [(0, [0; 2]); 8];
        while let Some((priority, ticket)) = frontier.pop(limit) {
            let (place, index) = match (MAP, ticket.map(i64::from)) {
                (ANY_MAP, _) => marks.redeem(ticket),
                (_, [x, y]) => ([x, y], (y * terrain.size[0] + x) as usize),
            };
            if MAP == ANY_MAP && marks.is_exhausted() {
                return false;
            }
            if AIM == PATH && place == goal {
                return true;
            }
            let straight @ [x, y] = topology.straight(place);
            let paid = priority - estimate(straight);
            if marks.get(index).is_some_and(|(cheapest, _)| cheapest < paid) {
                continue;
            }
            if AIM == RANGE {
                found.push(place);
            }
            // Backwards, the walker steps from the neighbour into this cell, which may be a goal in a wall.
            let own_cost = if AIM == FIELD { cost_at(place, index).max(1) } else { 0 };
            let (mut count, mut is_open) = (0, [false; 4]);
            let mut look = |step: usize| {
                let [dx, dy] = STEPS[step];
                let next = topology.place([x + dx, y + dy]);
                let next_index = if MAP == ANY_MAP { marks.claim(next) } else { terrain.index(next) };
                let Some(next_index) = next_index else { return };
                let cost = cost_at(next, next_index);
                let (is_allowed, length) = if ways.is_diagonal(step) {
                    ((cost != 0) & is_open[usize::from(dx < 0)] & is_open[2 + usize::from(dy < 0)], DIAGONAL_OF_EIGHT)
                } else {
                    is_open[step % 4] = cost != 0;
                    (cost != 0, ways.unit())
                };
                let total = paid + length * u64::from(if AIM == FIELD { own_cost } else { cost });
                let ticket =
                    if MAP == ANY_MAP { marks.ticket(next, next_index) } else { next.map(|index| index as u32) };
                gathered[count % 8] = (total + estimate([x + dx, y + dy]), ticket);
                count += usize::from(marks.offer(next_index, total, step, is_allowed));
            };
            for number in 0..WAYS {
                look(ways.steps()[number]);
            }
            for &(priority, next) in &gathered[..count] {
                frontier.push(priority, next);
            }
        }
        false
    }
}

/// The cell that a marked step came from. A start came from nowhere.
#[inline]
pub(super) fn before(topology: Topology, place: Place, step: usize) -> Option<Place> {
    STEPS.get(step).map(|[dx, dy]| topology.beside(place, [-dx, -dy]))
}
