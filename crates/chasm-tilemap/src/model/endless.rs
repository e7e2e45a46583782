//! Which chunks an endless map has, and which of them have been edited.

use std::collections::BTreeMap;

use crate::view::Area;
use crate::{CHUNK_CELLS, CHUNK_SIDE, Cell, CellRange, Grid, MAX_CELLS, Place, Tilemap};

/// An endless map's cells are less than this far from 0, 0. Further out, floats could not tell pixels apart.
pub const REACH: i64 = 1 << 40;
pub const WHOLE_WORLD: CellRange = CellRange { start: [-REACH; 2], end: [REACH; 2] };
/// As many cells as the largest map with edges has.
pub const MAX_CHUNKS: usize = MAX_CELLS as usize / CHUNK_CELLS;

/// How many cells beyond a view count as near it, and from how many they count as far. A view that wavers between the
/// two neither asks for a chunk nor gives it up.
const NEAR: i64 = CHUNK_SIDE / 2;
const FAR: i64 = 2 * CHUNK_SIDE;

/// Whether each chunk has been edited, by its column and row of chunks. One may be here and hold nothing.
pub type ChunkStates = BTreeMap<Place, bool>;

/// Whether `count` chunks and those of a range are within the limit together.
pub(crate) fn chunks_fit(count: usize, range: CellRange, has: impl Fn(Place) -> bool) -> bool {
    let (wanted, most) = (range.blocks(CHUNK_SIDE), MAX_CHUNKS as i64);
    wanted.count() <= most - count as i64
        || (wanted.count() <= most && count + wanted.places().filter(|&chunk| !has(chunk)).count() <= MAX_CHUNKS)
}

pub(crate) fn too_many_chunks() -> String {
    format!(
        "an endless map holds at most {MAX_CHUNKS} chunks of {CHUNK_SIDE} x {CHUNK_SIDE} cells: `forget` some first"
    )
}

impl Tilemap {
    /// Takes the edges off a map that has no cells yet.
    pub fn make_endless(&mut self) {
        (self.width, self.height, self.endless) = (0, 0, Some(ChunkStates::new()));
        self.layers.iter_mut().filter(|layer| layer.has_cells()).for_each(|layer| layer.grid = Grid::endless());
    }

    #[inline]
    pub fn is_endless(&self) -> bool {
        self.endless.is_some()
    }

    /// An empty grid with the map's own cells.
    pub fn new_grid(&self) -> Grid {
        if self.is_endless() { Grid::endless() } else { Grid::new(self.width, self.height) }
    }

    /// All the cells that it can hold.
    #[inline]
    pub fn bounds(&self) -> CellRange {
        if self.is_endless() { WHOLE_WORLD } else { CellRange::new([0; 2], [self.width, self.height].map(i64::from)) }
    }

    /// Each chunk, and whether it has been edited.
    pub fn chunks(&self) -> impl Iterator<Item = (CellRange, bool)> {
        self.endless.iter().flatten().map(|(&chunk, &is_edited)| (CellRange::of_chunk(chunk), is_edited))
    }

    /// The chunks near a view that the map lacks, from the middle outwards.
    pub fn missing_chunks(&self, view: Area) -> Result<Vec<CellRange>, String> {
        let Some(states) = &self.endless else { return Ok(Vec::new()) };
        let near = self.cells_in_view(view).widened(NEAR).within(WHOLE_WORLD).blocks(CHUNK_SIDE);
        if near.count() > MAX_CHUNKS as i64 {
            return Err(format!("this view takes more than the limit of {MAX_CHUNKS} chunks"));
        }
        let mut missing: Vec<Place> = near.places().filter(|chunk| !states.contains_key(chunk)).collect();
        let off_centre = |chunk: &Place, axis: usize| (2 * chunk[axis] + 1 - near.start[axis] - near.end[axis]).pow(2);
        missing.sort_by_key(|chunk| off_centre(chunk, 0) + off_centre(chunk, 1));
        Ok(missing.into_iter().map(CellRange::of_chunk).collect())
    }

    /// Those of [`Tilemap::chunks`] that are far from a view.
    pub fn distant_chunks(&self, view: Area) -> impl Iterator<Item = (CellRange, bool)> {
        let kept = self.cells_in_view(view).widened(FAR);
        self.chunks().filter(move |(chunk, _)| chunk.within(kept).is_empty())
    }

    /// Says that an endless map has each chunk that holds any of a range, and whether those count as edited.
    pub fn mark_chunks(&mut self, range: CellRange, is_edited: bool) -> Result<(), String> {
        let Some(states) = self.endless.as_mut().filter(|_| !range.is_empty()) else { return Ok(()) };
        if range.within(WHOLE_WORLD) != range {
            return Err(format!("an endless map's columns and rows are from -{REACH} to {}", REACH - 1));
        }
        if !chunks_fit(states.len(), range, |chunk| states.contains_key(&chunk)) {
            return Err(too_many_chunks());
        }
        range.blocks(CHUNK_SIDE).places().for_each(|chunk| _ = states.insert(chunk, is_edited));
        Ok(())
    }

    /// Empties a range in every layer, and takes its tints off. The chunks that are wholly in it are missing again.
    pub fn forget(&mut self, range: CellRange) {
        for chunk in self.chunks_in(range) {
            let (states, whole) = (self.endless.get_or_insert_default(), CellRange::of_chunk(chunk));
            _ = if whole.within(range) == whole { states.remove(&chunk) } else { states.insert(chunk, true) };
        }
        for layer in 0..self.layers.len() {
            if !self.layers[layer].grid.is_blank() {
                self.layers[layer].grid.fill(range, Cell(0));
                self.follow_edit(layer, range);
            }
        }
        self.look.tints.fill(range, Cell(0));
        self.forget_tinted_averages(range);
    }

    /// Its chunks that hold any of a range, at a cost of the lesser of the two.
    pub(crate) fn chunks_in(&self, range: CellRange) -> Vec<Place> {
        let (Some(states), wanted) = (&self.endless, range.blocks(CHUNK_SIDE)) else { return Vec::new() };
        if wanted.count() > states.len() as i64 {
            return states.keys().copied().filter(|&chunk| wanted.contains(chunk)).collect();
        }
        wanted.places().filter(|chunk| states.contains_key(chunk)).collect()
    }
}
