//! Cells that hang together by their sides.

use super::Room;
use super::spread::STEPS;
use crate::rules::Place;
use crate::rules::terrain::Terrain;
use crate::{Cell, Tilemap};

impl Tilemap {
    /// The cells joined to `start` that hold the same id, nearest first.
    pub fn region(&mut self, layer: usize, start: Place) -> Result<impl ExactSizeIterator<Item = Place>, String> {
        self.search(move |map, room| {
            let terrain = map.terrain_of(Some(layer));
            let id = terrain.cell(start).id();
            room.flood(terrain, start, |index| terrain.cell_at(index).id() == id);
            Ok(())
        })
    }

    /// Writes a cell all over a region, and gives the region's size.
    pub fn flood_fill(&mut self, layer: usize, start: Place, cell: Cell) -> Result<usize, String> {
        let count = self.region(layer, start)?.len();
        for &[x, y] in self.rules.scratch.0.iter().flat_map(|room| &room.found) {
            self.layers[layer].grid.set(x.into(), y.into(), cell);
        }
        Ok(count)
    }

    /// The cells that a path from `start` can reach, by fewest steps first.
    pub fn reachable(&mut self, start: Place) -> Result<impl ExactSizeIterator<Item = Place>, String> {
        self.search(move |map, room| {
            let costs = map.costs()?;
            room.flood(costs.terrain, start, |index| costs.at(index) != 0);
            Ok(())
        })
    }
}

impl Room {
    /// The result is its own queue.
    fn flood(&mut self, terrain: Terrain, start: Place, belongs: impl Fn(usize) -> bool) {
        self.marks.begin(terrain.cell_count());
        let visit = |room: &mut Room, place: Place| {
            if terrain.index(place).is_some_and(|index| belongs(index) && room.marks.visit(index)) {
                room.find(place);
            }
        };
        visit(self, start);
        let mut next = 0;
        while let Some(&[x, y]) = self.found.get(next) {
            STEPS[..4].iter().for_each(|[dx, dy]| visit(self, [i64::from(x) + dx, i64::from(y) + dy]));
            next += 1;
        }
    }
}
