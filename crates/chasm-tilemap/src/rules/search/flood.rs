//! Cells that hang together by their sides.

use super::ways::STEPS;
use super::{Room, USUAL_CHUNKS};
use crate::rules::Place;
use crate::rules::terrain::Terrain;
use crate::{Cell, CellRange, Tilemap};

impl Tilemap {
    /// The cells joined to `start` that hold the same id, nearest first.
    pub fn region(&mut self, layer: usize, start: Place) -> Result<impl ExactSizeIterator<Item = Place>, String> {
        self.search(move |map, room| {
            let terrain = map.terrain_of(Some(&layer));
            let id = terrain.cell(start).id();
            room.flood(map, &terrain, start, |place, index| terrain.cell_at(place, index).id() == id);
            Ok(())
        })
    }

    /// Writes a cell all over a region, and gives the region's size. One that has no end is left alone.
    pub fn flood_fill(&mut self, layer: usize, start: Place, cell: Cell) -> Result<usize, String> {
        let count = self.region(layer, start)?.len();
        let Some(room) = self.rules.scratch.0.take_if(|room| !room.marks.is_exhausted()) else { return Ok(0) };
        let mut cells = room.found.iter().copied().map(CellRange::one);
        let marked =
            if self.is_endless() { cells.clone().try_for_each(|one| self.mark_chunks(one, true)) } else { Ok(()) };
        if marked.is_ok() {
            room.found.iter().for_each(|&[x, y]| self.layers[layer].grid.set(x, y, cell));
            self.follow_edit(layer, cells.by_ref().fold(CellRange::default(), CellRange::union));
        }
        self.rules.scratch.0 = Some(room);
        marked.map(|()| count)
    }

    /// The cells that a path from `start` can reach, by fewest steps first.
    pub fn reachable(&mut self, start: Place) -> Result<impl ExactSizeIterator<Item = Place>, String> {
        self.search(move |map, room| {
            let costs = map.costs()?;
            room.flood(map, &costs.terrain, start, |place, index| costs.at(place, index) != 0);
            Ok(())
        })
    }
}

impl Room {
    /// The result is its own queue.
    fn flood(&mut self, map: &Tilemap, terrain: &Terrain, start: Place, belongs: impl Fn(Place, usize) -> bool) {
        let (topology, steps) = (map.topology(), map.usual_ways().steps());
        self.marks.begin(terrain, USUAL_CHUNKS);
        let visit = |room: &mut Room, place: Place| {
            if room.marks.claim(place).is_some_and(|index| belongs(place, index) && room.marks.visit(index)) {
                room.found.push(place);
            }
        };
        visit(self, start);
        let mut next = 0;
        while let Some(&place) = self.found.get(next).filter(|_| !self.marks.is_exhausted()) {
            let [x, y] = topology.straight(place);
            let mut step = |number: usize| visit(self, topology.place([x + STEPS[number][0], y + STEPS[number][1]]));
            (0..4).for_each(&mut step);
            steps[4..].iter().copied().for_each(step);
            next += 1;
        }
    }
}
