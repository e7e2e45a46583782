//! A layer's cells.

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

/// Four bytes a cell, row by row, and no memory at all until one is written.
///
/// Compiled scripts read and write the cells in place, so nothing may cache what follows from them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    width: u32,
    height: u32,
    cells: Vec<u32>,
}

impl Grid {
    pub fn new(width: u32, height: u32) -> Grid {
        Grid { width, height, cells: Vec::new() }
    }

    /// Takes cells row by row, or gives `None` if their number is wrong. Cells that are all empty are not kept.
    pub fn from_cells(width: u32, height: u32, cells: Vec<u32>) -> Option<Grid> {
        let fits = cells.len() as u64 == u64::from(width) * u64::from(height);
        let mut cells = if cells.iter().any(|&cell| cell != 0) { cells } else { Vec::new() };
        cells.shrink_to_fit();
        fits.then_some(Grid { width, height, cells })
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn height(&self) -> u32 {
        self.height
    }

    /// Empty if nothing was ever written.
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
        Cell(self.index(x, y).and_then(|index| self.cells.get(index)).copied().unwrap_or(0))
    }

    /// Writes nothing beyond the edges.
    #[inline]
    pub fn set(&mut self, x: i64, y: i64, cell: Cell) {
        self.fill(x, y, 1, 1, cell);
    }

    /// Fills the part of the rectangle that is within the edges.
    #[inline]
    pub fn fill(&mut self, x: i64, y: i64, width: i64, height: i64, cell: Cell) {
        let within = |start: i64, length: i64, side: u32| {
            start.clamp(0, side.into()) as usize..start.saturating_add(length).clamp(0, side.into()) as usize
        };
        let (columns, rows) = (within(x, width, self.width), within(y, height, self.height));
        if columns.is_empty() || rows.is_empty() || (cell.0 == 0 && self.cells.is_empty()) {
            return;
        }
        let stride = self.width as usize;
        let cells = self.cells_mut();
        rows.for_each(|row| cells[row * stride..][columns.clone()].fill(cell.0));
    }

    pub fn memory(&self) -> usize {
        size_of_val(self.cells())
    }
}
