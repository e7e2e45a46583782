//! What a search knows of each cell, packed in one word: the search's number, the cost of reaching the cell, and the
//! step that reached it. The cost is stored inverted, so that one comparison says whether a mark is newer or cheaper.

use std::hint::select_unpredictable;

use crate::rules::Place;
use crate::rules::terrain::Terrain;
use crate::{CHUNK_CELLS, ChunkTable, WHOLE_WORLD, chunk_of};

const STEP_BITS: u32 = 4;
/// Enough for the dearest diagonal step into every cell of the largest map.
const COST_BITS: u32 = 37;
const STEP_MASK: u64 = (1 << STEP_BITS) - 1;
const ONE_SEARCH: u64 = 1 << (COST_BITS + STEP_BITS);

/// In place of a step, for a cell where the search starts or may not go.
pub(super) const NO_STEP: usize = STEP_MASK as usize;

#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    words: Vec<u64>,
    /// This search's mark for a cost of 0, the greatest of all.
    best: u64,
    /// The map's columns and rows, or 0 if it is endless.
    size: [i64; 2],
    /// In an endless map, only the chunks that this search has entered have words.
    chunks: Option<ChunkTable>,
    most_chunks: usize,
    is_exhausted: bool,
}

impl Marks {
    /// Forgets all marks. New room is zeroed by the system, page by page as it is touched.
    pub fn begin(&mut self, terrain: &Terrain, most_chunks: usize) {
        let cell_count = (terrain.size[0] * terrain.size[1]) as usize;
        if self.words.len() < cell_count || self.best == 0 || self.best == u64::MAX {
            (self.words, self.best) = (vec![0; cell_count], ONE_SEARCH - 1);
        }
        self.best += ONE_SEARCH;
        (self.size, self.most_chunks, self.is_exhausted) = (terrain.size, most_chunks, false);
        if terrain.is_endless {
            self.chunks.get_or_insert_default().clear();
        } else {
            self.chunks = None;
        }
    }

    /// Where a cell's word is, if it has one.
    #[inline(always)]
    pub fn index(&self, place @ [x, y]: Place) -> Option<usize> {
        let is_inside = (x as u64) < self.size[0] as u64 && (y as u64) < self.size[1] as u64;
        if is_inside { Some((y * self.size[0] + x) as usize) } else { self.chunks.as_ref()?.index(place) }
    }

    /// The same, but a cell of an endless map is given one while the search may enter more chunks.
    #[inline(always)]
    pub fn claim(&mut self, place: Place) -> Option<usize> {
        self.index(place).or_else(|| self.enter_chunk(place))
    }

    /// Whether the search has been refused a chunk.
    #[inline]
    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }

    /// For a search that has a limit of its own, and so is wrong if it was cut short.
    pub fn check_complete(&self) -> Result<(), String> {
        if self.is_exhausted {
            return Err(format!("this search would enter more than the limit of {} chunks", self.most_chunks));
        }
        Ok(())
    }

    /// What stands for a cell in the frontier.
    #[inline(always)]
    pub fn ticket(&self, place: Place, index: usize) -> [u32; 2] {
        if self.chunks.is_some() { [index as u32, 0] } else { place.map(|index| index as u32) }
    }

    /// The place and index that a ticket stands for.
    #[inline(always)]
    pub fn redeem(&self, ticket: [u32; 2]) -> (Place, usize) {
        match (&self.chunks, ticket.map(i64::from)) {
            (Some(chunks), [index, _]) => (chunks.place(index as usize), index as usize),
            (None, [x, y]) => ([x, y], (y * self.size[0] + x) as usize),
        }
    }

    #[inline(never)]
    fn enter_chunk(&mut self, place: Place) -> Option<usize> {
        let chunks = self.chunks.as_mut().filter(|_| WHOLE_WORLD.contains(place))?;
        if chunks.chunks().len() == self.most_chunks {
            self.is_exhausted = true;
            return None;
        }
        chunks.add(chunk_of(place));
        self.words.resize(self.words.len().max(chunks.chunks().len() * CHUNK_CELLS), 0);
        chunks.index(place)
    }

    /// Marks a cell as a start, and says whether that is new.
    #[inline]
    pub fn visit(&mut self, index: usize) -> bool {
        self.offer(index, 0, NO_STEP, true)
    }

    /// Records a way to a cell if it is allowed and the cheapest yet, and says whether it was.
    #[inline(always)]
    pub fn offer(&mut self, index: usize, cost: u64, step: usize, is_allowed: bool) -> bool {
        let (word, mark) = (&mut self.words[index], self.best - STEP_MASK - (cost << STEP_BITS));
        let is_better = is_allowed & (mark > *word);
        *word = select_unpredictable(is_better, mark | step as u64, *word);
        is_better
    }

    /// Takes a cell's mark off.
    pub fn erase(&mut self, index: usize) {
        self.words[index] = 0;
    }

    /// Says that a marked cell is reached by another step, at the same cost.
    pub fn redirect(&mut self, index: usize, step: usize) {
        self.words[index] = self.words[index] & !STEP_MASK | step as u64;
    }

    #[inline]
    pub fn at(&self, place: Place) -> Option<(u64, usize)> {
        self.get(self.index(place)?)
    }

    /// The cost of reaching a cell and the step that did, if this search has.
    #[inline]
    pub fn get(&self, index: usize) -> Option<(u64, usize)> {
        let below_best = self.best - self.words[index];
        (below_best < ONE_SEARCH).then_some((below_best >> STEP_BITS, (self.words[index] & STEP_MASK) as usize))
    }

    pub fn memory(&self) -> usize {
        size_of_val(self.words.as_slice()) + self.chunks.as_ref().map_or(0, ChunkTable::memory)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_forgotten_when_the_search_numbers_run_out() {
        let mut marks = Marks { words: vec![0], best: u64::MAX - 2 * ONE_SEARCH, ..Marks::default() };
        let map = crate::Tilemap::new(1, 1, [1; 2]).unwrap();
        for _ in 0..4 {
            marks.begin(&map.terrain(), 0);
            assert_eq!(marks.get(0), None);
            assert!(marks.offer(0, 9, 2, true) && !marks.offer(0, 9, 3, true));
            assert_eq!(marks.get(0), Some((9, 2)));
        }
    }
}
