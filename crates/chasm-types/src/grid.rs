//! The meaning of the operations on grids that back ends do inline.

/// The largest value of a cell in a [`Layer`](crate::Layer), and the mask that reads it. The bits above are the host's.
pub const MAX_CELL: u32 = 0x0fff_ffff;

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
