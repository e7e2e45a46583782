//! The meaning of the operations on grids that back ends do inline.

/// The largest value of a cell in a [`Layer`](crate::Layer), and the mask that reads it. The bits above are the host's.
pub const MAX_CELL: u32 = 0x0fff_ffff;

/// A grid without edges keeps its cells in squares whose side is two to this power.
pub const CHUNK_BITS: u32 = 5;
/// What a chunk's column and row are multiplied by. The top half of the sum is its hash.
pub const CHUNK_FACTORS: [i64; 2] = [0xc13f_a9a9_02a6_328f_u64 as i64, 0x91e1_0da5_c79e_7b1d_u64 as i64];

/// One place in a table of chunks. Such a table has a power of two of them, of which some are vacant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ChunkEntry {
    /// Its column and row, counted in chunks.
    pub chunk: [i64; 2],
    /// The index of its first cell. The others follow row by row.
    pub start: u64,
}

impl ChunkEntry {
    /// No cell is in this chunk, and its start is past any cells.
    pub const VACANT: ChunkEntry = ChunkEntry { chunk: [i64::MIN; 2], start: 1 << 62 };

    /// Where in a table a chunk is, or else would go.
    #[inline(always)]
    pub fn place(table: &[ChunkEntry], chunk: [i64; 2]) -> usize {
        let sum = chunk[0].wrapping_mul(CHUNK_FACTORS[0]).wrapping_add(chunk[1].wrapping_mul(CHUNK_FACTORS[1]));
        let mut place = (sum as u64 >> 32) as usize & (table.len() - 1);
        while table[place].chunk != chunk && table[place].start != ChunkEntry::VACANT.start {
            place = (place + 1) & (table.len() - 1);
        }
        place
    }

    /// The index of a cell, which is past all cells if its chunk is absent.
    #[inline(always)]
    pub fn index(table: &[ChunkEntry], [x, y]: [i64; 2]) -> u64 {
        const LAST: i64 = (1 << CHUNK_BITS) - 1;
        let start = table[ChunkEntry::place(table, [x >> CHUNK_BITS, y >> CHUNK_BITS])].start;
        start.wrapping_add(((y & LAST) << CHUNK_BITS | x & LAST) as u64)
    }
}

/// Cells stored row by row in a script's array. The last row may be short.
#[derive(Clone, Copy)]
pub struct FlatGrid<'a> {
    pub cells: &'a [i64],
    pub width: i64,
}

impl FlatGrid<'_> {
    /// The cell at a column and row, or `outside` beyond the edges.
    #[inline(always)]
    pub fn cell(self, x: i64, y: i64, outside: i64) -> i64 {
        if x < 0 || x >= self.width || y < 0 {
            return outside;
        }
        let index = y.checked_mul(self.width).and_then(|row| usize::try_from(row as u64 + x as u64).ok());
        index.and_then(|index| self.cells.get(index)).copied().unwrap_or(outside)
    }

    /// North 1, west 2, east 4 and south 8, summed over the neighbours equal to `id`. Beyond the edges they are 0.
    #[inline(always)]
    pub fn neighbours(self, x: i64, y: i64, id: i64) -> i64 {
        let joined = |dx, dy| i64::from(self.cell(x.saturating_add(dx), y.saturating_add(dy), 0) == id);
        joined(0, -1) | joined(-1, 0) << 1 | joined(1, 0) << 2 | joined(0, 1) << 3
    }
}
