//! Distance fields: one search from the goals tells any number of chasers which way to go.
//!
//! After an edit, a field is repaired in two parts. First the marks that have lost their way to a goal come off, from
//! the edit outwards. Then the search goes on from the marks that are left around the edit and around those cells.

use super::costs::Costs;
use super::marks::NO_STEP;
use super::spread::{Spread, before};
use super::ways::{DIAGONAL_OF_EIGHT, STEPS};
use super::{Frontier, MOST_CHUNKS, Marks, Route, Ways};
use crate::Topology;
use crate::rules::Place;

/// On an endless map, a field that has no greatest cost of its own has this one.
const USUAL_MAX_COST: f64 = 100.0;
/// Taking a mark off is several times the work of making it, so past this share of all cells it is quicker to start again.
const MOST_LOST_SHARE: usize = 16;

/// What a field leads to, and how.
#[derive(Clone, Debug)]
pub(crate) struct Goals {
    pub places: Vec<Place>,
    pub ways: Ways,
    pub max_cost: Option<f64>,
}

/// The costs of walking to some goals.
#[derive(Clone, Debug)]
pub struct Field {
    pub(super) goals: Goals,
    marks: Marks,
    topology: Topology,
    limit: u64,
    /// How many changes the cells and the kinds had had when this was last right.
    pub(super) seen: Option<(u64, u64)>,
}

/// Room for measuring and repairing.
#[derive(Clone, Debug, Default)]
pub(super) struct Workshop {
    frontier: Frontier,
    doubtful: Vec<Place>,
    lost: Vec<Place>,
    seeds: Vec<(u64, Place)>,
}

impl Workshop {
    pub fn memory(&self) -> usize {
        let places = self.doubtful.capacity() + self.lost.capacity() + 2 * self.seeds.capacity();
        self.frontier.memory() + places * size_of::<Place>()
    }
}

impl Field {
    /// The cost from a cell to the nearest goal, if one can be reached.
    #[inline]
    pub fn distance(&self, place: Place) -> Option<f64> {
        self.mark(place).map(|(cost, _)| cost as f64 / self.goals.ways.unit() as f64)
    }

    /// The neighbour to walk to. There is none at a goal, or where no goal can be reached.
    #[inline]
    pub fn next_step(&self, place: Place) -> Option<Place> {
        before(self.topology, place, self.mark(place)?.1)
    }

    #[inline]
    fn mark(&self, place: Place) -> Option<(u64, usize)> {
        self.marks.at(place).filter(|&(cost, _)| cost <= self.limit)
    }

    pub(super) fn new(goals: Goals) -> Field {
        Field { goals, marks: Marks::default(), topology: Topology::Squares, limit: 0, seen: None }
    }

    pub(super) fn memory(&self) -> usize {
        size_of::<Field>() + size_of_val(&*self.goals.places) + self.marks.memory()
    }

    pub(super) fn measure(&mut self, costs: Costs, workshop: &mut Workshop) -> Result<(), String> {
        let Goals { places, ways, max_cost } = &self.goals;
        let usual = if costs.terrain.is_endless { USUAL_MAX_COST } else { f64::INFINITY };
        self.limit = Route { ways: *ways, max_cost: max_cost.unwrap_or(usual) }.limit()?;
        self.topology = costs.topology;
        self.marks.begin(&costs.terrain, MOST_CHUNKS);
        let is_new = |&&place: &&Place| self.marks.claim(place).is_some_and(|index| self.marks.visit(index));
        workshop.seeds.clear();
        workshop.seeds.extend(places.iter().filter(is_new).map(|&place| (0, place)));
        self.spread(costs, workshop)
    }

    /// Makes it right again, now that these cells may cost something else.
    pub(super) fn repair(&mut self, edited: &[Place], costs: Costs, workshop: &mut Workshop) -> Result<(), String> {
        let (topology, steps) = (self.topology, self.goals.ways.steps());
        let around = move |place: Place| steps.iter().map(move |&step| (step, topology.beside(place, STEPS[step])));
        let with_around = move |&place: &Place| around(place).map(|(_, next)| next).chain([place]);
        let Workshop { doubtful, lost, seeds, .. } = workshop;
        let most_lost = (self.marks.memory() / size_of::<u64>() / MOST_LOST_SHARE).max(64);
        lost.clear();
        doubtful.clear();
        doubtful.extend(edited.iter().flat_map(with_around));
        // Taken in the order of arrival, a cell is seldom propped up by one that is itself about to be lost.
        let mut next = 0;
        while let Some(&place) = doubtful.get(next) {
            next += 1;
            let Some(index) = self.marks.index(place) else { continue };
            let Some((cost, own_step)) = self.marks.get(index).filter(|mark| mark.1 != NO_STEP) else { continue };
            let leads_on = |&step: &usize| self.cost_by(place, step, &costs).is_some_and(|other| other <= cost);
            if let Some(step) = [own_step].into_iter().chain(steps.iter().copied()).find(leads_on) {
                self.marks.redirect(index, step);
                continue;
            }
            if lost.len() == most_lost {
                return self.measure(costs, workshop);
            }
            self.marks.erase(index);
            lost.push(place);
            let followers =
                around(place).filter(|&(step, next)| self.marks.at(next).is_some_and(|mark| mark.1 == step));
            doubtful.extend(followers.map(|(_, next)| next));
        }
        seeds.clear();
        let edges = edited.iter().chain(&*lost).flat_map(with_around);
        seeds.extend(edges.filter_map(|place| Some((self.marks.at(place)?.0, place))));
        seeds.sort_unstable();
        seeds.dedup();
        self.spread(costs, workshop)
    }

    /// What a cell's mark would be if a search reached it by this step.
    fn cost_by(&self, place: Place, step: usize, costs: &Costs) -> Option<u64> {
        let (from, [dx, dy], ways) = (before(self.topology, place, step)?, STEPS[step], self.goals.ways);
        let (paid, is_open) = (self.marks.at(from)?.0, |step| costs.of(self.topology.beside(from, step)) != 0);
        let (is_allowed, length) = match ways.is_diagonal(step) {
            true => (is_open([dx, 0]) && is_open([0, dy]), DIAGONAL_OF_EIGHT),
            false => (true, ways.unit()),
        };
        (is_allowed && costs.of(place) != 0).then(|| paid + length * u64::from(costs.of(from).max(1)))
    }

    fn spread(&mut self, costs: Costs, Workshop { frontier, seeds, .. }: &mut Workshop) -> Result<(), String> {
        let (marks, ways, limit) = (&mut self.marks, self.goals.ways, self.limit);
        Spread { costs, marks, frontier, ways, limit }.back_from(seeds.iter().copied());
        self.marks.check_complete()
    }
}
