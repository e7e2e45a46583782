//! The cheapest path between two cells.

use super::Ways;
use super::spread::{Spread, before};
use crate::Tilemap;
use crate::rules::Place;

/// How a search may walk, and how far.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub ways: Ways,
    pub max_cost: f64,
}

impl Route {
    /// The greatest cost, in the search's own units.
    pub(super) fn limit(self) -> Result<u64, String> {
        if self.max_cost >= 0.0 {
            return Ok(self.ways.in_units(self.max_cost));
        }
        Err(format!("a search's greatest cost must be 0 or more, but it is {}", self.max_cost).to_lowercase())
    }
}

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
            let terrain = costs.terrain;
            let (Some(start_index), Some(goal_index)) = (costs.open_index(start), costs.open_index(goal)) else {
                return Ok(());
            };
            let (marks, frontier) = (&mut room.marks, &mut room.frontier);
            marks.begin(terrain.cell_count());
            // No way to a blocked cell can beat the cost of 0 that this gives it.
            for index in blocked.filter_map(|place| terrain.index(place)).chain([start_index]) {
                marks.visit(index);
            }
            let is_goal_blocked = goal != start && marks.get(goal_index).is_some();
            if !is_goal_blocked && (Spread { costs, marks, frontier, ways: route.ways, limit }).toward(start, goal) {
                let mut next = Some(goal);
                while let Some(place) = next {
                    room.find(place);
                    next = terrain.index(place).and_then(|index| before(place, room.marks.get(index)?.1));
                }
                room.found.reverse();
            }
            Ok(())
        })
    }
}
