//! A layer's cells.

use crate::{CHUNK_CELLS, CHUNK_SIDE, CellRange, ChunkTable, Place, WHOLE_WORLD, chunk_of};

/// A tile's id and its flips, in Tiled's encoding. 0 is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell(pub u32);

impl Cell {
    pub const MAX_ID: u32 = 0x0fff_ffff;
    pub const FLIP_X: u32 = 0x8000_0000;
    pub const FLIP_Y: u32 = 0x4000_0000;
    /// Applied before the other flips. On a hexagonal map, a turn of 60 degrees.
    pub const FLIP_DIAGONAL: u32 = 0x2000_0000;
    /// On a hexagonal map, a turn of 120 degrees.
    pub const TURN_120: u32 = 0x1000_0000;

    #[inline]
    pub fn id(self) -> u32 {
        self.0 & Cell::MAX_ID
    }

    #[inline]
    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }
}

/// Four bytes a cell, and no memory at all until one is written. They lie row by row, or in an endless grid in chunks.
///
/// Compiled scripts write the cells in place, so nothing may cache what follows from them unless the layer is watched.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    width: u32,
    height: u32,
    cells: Vec<u32>,
    /// An endless grid has these, and a size of 0.
    pub(crate) chunks: Option<Box<Chunks>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Chunks {
    pub table: ChunkTable,
    pub cells: Vec<u32>,
}

impl Chunks {
    #[inline(always)]
    fn get(&self, place: Place) -> u32 {
        self.table.index(place).map_or(0, |index| self.cells[index])
    }

    /// Fills a part of one chunk.
    fn fill(&mut self, part: CellRange, cell: Cell) {
        if self.table.index(part.start).is_none() && cell.0 != 0 {
            self.table.add(chunk_of(part.start));
            if self.cells.len() == self.cells.capacity() {
                self.cells.reserve_exact((self.cells.len() / 4).next_multiple_of(CHUNK_CELLS).max(CHUNK_CELLS));
            }
            self.cells.resize(self.cells.len() + CHUNK_CELLS, 0);
        }
        if let Some(first) = self.table.index(part.start) {
            fill_rows(&mut self.cells[first..], CHUNK_SIDE as usize, part, cell);
        }
    }

    fn remove(&mut self, chunk: Place) {
        let Some(start) = self.table.remove(chunk) else { return };
        let last = self.cells.len() - CHUNK_CELLS;
        self.cells.copy_within(last.., start);
        self.cells.truncate(last);
        if last < self.cells.capacity() / 2 {
            self.cells.shrink_to_fit();
        }
    }
}

/// `cells` starts with the first cell of the range.
#[inline]
fn fill_rows(cells: &mut [u32], stride: usize, range: CellRange, cell: Cell) {
    let [width, height] = range.size().map(|side| side as usize);
    (0..height).for_each(|row| cells[row * stride..][..width].fill(cell.0));
}

/// The same size, and the same in every cell.
impl PartialEq for Grid {
    fn eq(&self, other: &Grid) -> bool {
        let is_in = |a: &Grid, b: &Grid| a.filled().all(|([x, y], cell)| b.get(x, y) == cell);
        let is_dense = !self.cells.is_empty() && !other.cells.is_empty();
        self.bounds() == other.bounds()
            && if is_dense { self.cells == other.cells } else { is_in(self, other) && is_in(other, self) }
    }
}

impl Grid {
    pub fn new(width: u32, height: u32) -> Grid {
        Grid { width, height, ..Grid::default() }
    }

    pub fn endless() -> Grid {
        Grid { chunks: Some(Box::default()), ..Grid::default() }
    }

    /// Takes cells row by row, or gives `None` if their number is wrong. Cells that are all empty are not kept.
    pub fn from_cells(width: u32, height: u32, cells: Vec<u32>) -> Option<Grid> {
        let fits = cells.len() as u64 == u64::from(width) * u64::from(height);
        let mut cells = if cells.iter().any(|&cell| cell != 0) { cells } else { Vec::new() };
        cells.shrink_to_fit();
        fits.then_some(Grid { width, height, cells, chunks: None })
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn height(&self) -> u32 {
        self.height
    }

    #[inline]
    pub fn is_endless(&self) -> bool {
        self.chunks.is_some()
    }

    /// All the cells that it can hold.
    #[inline]
    pub fn bounds(&self) -> CellRange {
        if self.is_endless() { WHOLE_WORLD } else { CellRange::new([0; 2], [self.width, self.height].map(i64::from)) }
    }

    /// No cell outside this holds anything.
    #[inline]
    pub fn extent(&self) -> CellRange {
        self.chunks.as_ref().map_or(self.bounds(), |chunks| chunks.table.extent())
    }

    /// Whether nothing was ever written.
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.stored().is_empty()
    }

    /// The cells that it has memory for, in no stated order.
    #[inline]
    pub fn stored(&self) -> &[u32] {
        self.chunks.as_ref().map_or(&self.cells, |chunks| &chunks.cells)
    }

    pub fn stored_mut(&mut self) -> &mut [u32] {
        self.chunks.as_mut().map_or(&mut self.cells, |chunks| &mut chunks.cells)
    }

    /// Where one of the stored cells is.
    #[inline]
    pub fn place(&self, index: usize) -> Place {
        match &self.chunks {
            Some(chunks) => chunks.table.place(index),
            None => [index % self.width as usize, index / self.width as usize].map(|index| index as i64),
        }
    }

    /// The cells that are not empty: row by row, or in an endless grid chunk by chunk.
    pub fn filled(&self) -> impl Iterator<Item = (Place, Cell)> {
        let filled = self.stored().iter().enumerate().filter(|&(_, &cell)| cell != 0);
        filled.map(|(index, &cell)| (self.place(index), Cell(cell)))
    }

    /// The cells of a range that hold a tile, in no stated order.
    #[inline]
    pub(crate) fn filled_in(&self, range: CellRange) -> impl Iterator<Item = (Place, Cell)> {
        let range = range.within(self.bounds());
        let blocks = range.blocks(if self.is_endless() { CHUNK_SIDE } else { i64::MAX }).places();
        blocks
            .map(|chunk| self.block_at(CellRange::of_chunk(chunk).start))
            .filter(|(_, cells)| !cells.is_empty())
            .flat_map(move |(block, cells)| {
                let index = move |[x, y]: Place| ((y - block.start[1]) * block.size()[0] + x - block.start[0]) as usize;
                block
                    .within(range)
                    .places()
                    .map(move |place| (place, Cell(cells[index(place)])))
                    .filter(|(_, cell)| cell.id() != 0)
            })
    }

    /// Row by row. Empty if nothing was ever written, or if it is endless.
    #[inline]
    pub fn cells(&self) -> &[u32] {
        &self.cells
    }

    /// Allocates the cells if need be.
    pub fn cells_mut(&mut self) -> &mut [u32] {
        if self.cells.is_empty() {
            self.cells = vec![0; self.width as usize * self.height as usize];
        }
        &mut self.cells
    }

    #[inline]
    pub fn index(&self, x: i64, y: i64) -> Option<usize> {
        let is_inside = (x as u64) < self.width.into() && (y as u64) < self.height.into();
        is_inside.then(|| y as usize * self.width as usize + x as usize)
    }

    /// Empty beyond the edges.
    #[inline]
    pub fn get(&self, x: i64, y: i64) -> Cell {
        self.get_at([x, y], self.index(x, y).unwrap_or(usize::MAX))
    }

    /// For a caller that has the index, which may be any in an endless grid.
    #[inline(always)]
    pub(crate) fn get_at(&self, place: Place, index: usize) -> Cell {
        Cell(match (self.cells.get(index), &self.chunks) {
            (Some(&cell), _) => cell,
            (None, Some(chunks)) => chunks.get(place),
            (None, None) => 0,
        })
    }

    /// The stored cells around a place, if it has any: which they are, and their values row by row.
    #[inline]
    pub(crate) fn block_at(&self, place: Place) -> (CellRange, &[u32]) {
        let Some(chunks) = &self.chunks else { return (self.bounds(), &self.cells) };
        let range = CellRange::of_chunk(chunk_of(place));
        (range, chunks.table.index(range.start).map_or(&[], |first| &chunks.cells[first..][..CHUNK_CELLS]))
    }

    /// Writes nothing beyond the edges.
    #[inline]
    pub fn set(&mut self, x: i64, y: i64, cell: Cell) {
        self.fill(CellRange::one([x, y]), cell);
    }

    /// Fills the part of a range that is within the edges. An endless grid frees each chunk that this wholly empties.
    #[inline]
    pub fn fill(&mut self, range: CellRange, cell: Cell) {
        let range = range.within(self.bounds());
        if range.is_empty() || (cell.0 == 0 && self.is_blank()) {
            return;
        }
        let Some(chunks) = &mut self.chunks else {
            let stride = self.width as usize;
            let first = range.start[1] as usize * stride + range.start[0] as usize;
            return fill_rows(&mut self.cells_mut()[first..], stride, range, cell);
        };
        let part = |chunk| CellRange::of_chunk(chunk).within(range);
        if cell.0 != 0 || range.count() < CHUNK_CELLS as i64 {
            return range.blocks(CHUNK_SIDE).places().for_each(|chunk| chunks.fill(part(chunk), cell));
        }
        for chunk in chunks.table.chunks_in(range) {
            if part(chunk) == CellRange::of_chunk(chunk) {
                chunks.remove(chunk)
            } else {
                chunks.fill(part(chunk), cell)
            }
        }
    }

    /// Whether it would stay within the limit if it had memory for all of a range.
    pub(crate) fn has_room_for(&self, range: CellRange) -> bool {
        self.chunks.as_ref().is_none_or(|chunks| {
            let has = |chunk| chunks.table.index(CellRange::of_chunk(chunk).start).is_some();
            crate::chunks_fit(chunks.table.chunks().len(), range, has)
        })
    }

    pub fn memory(&self) -> usize {
        size_of_val(self.stored()) + self.chunks.as_ref().map_or(0, |chunks| chunks.table.memory())
    }
}
