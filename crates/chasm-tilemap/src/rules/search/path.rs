//! The cheapest path between two cells, and all that can be reached from one.

use super::spread::{Spread, before};
use super::{Marks, Route};
use crate::Tilemap;
use crate::rules::Place;

impl Tilemap {
    /// The cells of a cheapest path, both ends included, or none. It enters no `blocked` cell, but may start in one.
    pub fn find_path(
        &mut self,
        [start, goal]: [Place; 2],
        route: Route,
        blocked: impl Iterator<Item = Place>,
    ) -> Result<impl ExactSizeIterator<Item = Place>, String> {
        self.search(move |map, room| {
            let (costs, limit) = (map.costs()?, route.limit()?);
            if costs.of(start) == 0 || costs.of(goal) == 0 {
                return Ok(());
            }
            let (marks, frontier) = (&mut room.marks, &mut room.frontier);
            marks.begin(&costs.terrain, route.most_chunks());
            marks.start_among(start, blocked);
            let is_goal_blocked = goal != start && marks.at(goal).is_some();
            if !is_goal_blocked && (Spread { costs, marks, frontier, ways: route.ways, limit }).toward(start, goal) {
                let earlier = |&place: &Place| before(costs.topology, place, room.marks.at(place)?.1);
                room.found.extend(std::iter::successors(Some(goal), earlier));
                room.found.reverse();
            }
            if route.max_cost.is_finite() { room.marks.check_complete() } else { Ok(()) }
        })
    }

    /// Each cell that can be reached from `start` with what that costs, cheapest first. `start` itself may be a wall.
    pub fn move_range(
        &mut self,
        start: Place,
        route: Route,
        blocked: impl Iterator<Item = Place>,
    ) -> Result<impl Iterator<Item = (Place, f64)>, String> {
        let search = self.search(move |map, room| {
            let (costs, limit, marks, frontier) = (map.costs()?, route.limit()?, &mut room.marks, &mut room.frontier);
            marks.begin(&costs.terrain, route.most_chunks());
            marks.start_among(start, blocked);
            Spread { costs, marks, frontier, ways: route.ways, limit }.around(start, &mut room.found);
            if route.max_cost.is_finite() { room.marks.check_complete() } else { Ok(()) }
        });
        search.map(drop)?;
        let unit = route.ways.unit() as f64;
        Ok(self.rules.scratch.0.iter().flat_map(move |room| {
            room.found.iter().filter_map(move |&place| Some((place, room.marks.at(place)?.0 as f64 / unit)))
        }))
    }
}

impl Marks {
    /// No way to a blocked cell can beat the cost of 0 that this gives it.
    fn start_among(&mut self, start: Place, blocked: impl Iterator<Item = Place>) {
        for place in [start].into_iter().chain(blocked) {
            self.claim(place).map(|index| self.visit(index));
        }
    }
}
