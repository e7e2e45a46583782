//! Where each chunk's cells are in a list of them. Compiled scripts search the table themselves.

use chasm_types::grid::{CHUNK_BITS, ChunkEntry};

use crate::{CellRange, Place};

/// The side of the squares in which an endless map keeps its cells.
pub const CHUNK_SIDE: i64 = 1 << CHUNK_BITS;
pub(crate) const CHUNK_CELLS: usize = 1 << (2 * CHUNK_BITS);

/// With so many entries for each chunk, nearly every search ends at its first.
const ENTRIES_EACH: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct ChunkTable {
    entries: Vec<ChunkEntry>,
    /// In the order of their cells.
    chunks: Vec<Place>,
    extent: CellRange,
    /// How many have been removed since the extent was measured.
    removed: usize,
}

impl Default for ChunkTable {
    fn default() -> ChunkTable {
        ChunkTable { entries: vec![ChunkEntry::VACANT], chunks: Vec::new(), extent: CellRange::default(), removed: 0 }
    }
}

#[inline]
pub(crate) fn chunk_of(place: Place) -> Place {
    place.map(|index| index >> CHUNK_BITS)
}

impl ChunkTable {
    #[cfg(feature = "script")]
    pub fn entries(&self) -> &[ChunkEntry] {
        &self.entries
    }

    pub fn chunks(&self) -> &[Place] {
        &self.chunks
    }

    /// It holds every chunk, and may hold some that are gone.
    pub fn extent(&self) -> CellRange {
        self.extent
    }

    #[inline(always)]
    pub fn index(&self, place: Place) -> Option<usize> {
        let index = ChunkEntry::index(&self.entries, place);
        (index < ChunkEntry::VACANT.start).then_some(index as usize)
    }

    #[inline]
    pub fn place(&self, index: usize) -> Place {
        let ([x, y], within) = (self.chunks[index / CHUNK_CELLS], (index % CHUNK_CELLS) as i64);
        [x * CHUNK_SIDE + within % CHUNK_SIDE, y * CHUNK_SIDE + within / CHUNK_SIDE]
    }

    /// Adds a chunk that it lacks, whose cells come after all the others.
    pub fn add(&mut self, chunk: Place) {
        self.chunks.push(chunk);
        self.extent = self.extent.union(CellRange::of_chunk(chunk));
        if self.entries.len() < self.chunks.len() * ENTRIES_EACH {
            return self.rebuild();
        }
        self.enter(self.chunks.len() - 1);
    }

    /// Gives the index of its first cell. The last chunk's cells have to move there.
    pub fn remove(&mut self, chunk: Place) -> Option<usize> {
        let start = self.index(CellRange::of_chunk(chunk).start)?;
        self.vacate(chunk);
        self.chunks.swap_remove(start / CHUNK_CELLS);
        if start / CHUNK_CELLS < self.chunks.len() {
            self.enter(start / CHUNK_CELLS);
        }
        self.removed += 1;
        if self.removed > self.chunks.len() {
            self.rebuild();
        }
        Some(start)
    }

    /// Keeps its memory, and takes time only by the chunks that it had.
    pub fn clear(&mut self) {
        while let Some(chunk) = self.chunks.pop() {
            self.vacate(chunk);
        }
        self.extent = CellRange::default();
    }

    /// Its chunks that hold any of a range, at a cost of the lesser of the two.
    pub fn chunks_in(&self, range: CellRange) -> Vec<Place> {
        let wanted = range.blocks(CHUNK_SIDE);
        if wanted.count() > self.chunks.len() as i64 {
            return self.chunks.iter().copied().filter(|&chunk| wanted.contains(chunk)).collect();
        }
        wanted.places().filter(|&chunk| self.index(CellRange::of_chunk(chunk).start).is_some()).collect()
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.entries) + size_of_val(&*self.chunks)
    }

    fn enter(&mut self, number: usize) {
        self.put(ChunkEntry { chunk: self.chunks[number], start: (number * CHUNK_CELLS) as u64 });
    }

    fn put(&mut self, entry: ChunkEntry) {
        let place = ChunkEntry::place(&self.entries, entry.chunk);
        self.entries[place] = entry;
    }

    /// A search stops at a gap, so the entries after the new one are put in again.
    fn vacate(&mut self, chunk: Place) {
        let mut place = ChunkEntry::place(&self.entries, chunk);
        self.entries[place] = ChunkEntry::VACANT;
        loop {
            place = (place + 1) % self.entries.len();
            match std::mem::replace(&mut self.entries[place], ChunkEntry::VACANT) {
                ChunkEntry::VACANT => return,
                entry => self.put(entry),
            }
        }
    }

    fn rebuild(&mut self) {
        self.entries = vec![ChunkEntry::VACANT; (self.chunks.len() * ENTRIES_EACH).next_power_of_two()];
        (0..self.chunks.len()).for_each(|number| self.enter(number));
        self.extent = self.chunks.iter().copied().map(CellRange::of_chunk).fold(CellRange::default(), CellRange::union);
        self.removed = 0;
    }
}
