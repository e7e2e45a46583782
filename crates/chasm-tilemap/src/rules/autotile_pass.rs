//! Autotiling a whole layer at once.
//!
//! Most cells have a small id that joins only itself. Their masks come from comparing runs of three rows, which
//! vectorises, and their answers from one table, without a branch. The other cells are worked out one by one.

use super::MASK_NAMES;
use crate::{Cell, Grid, Tilemap, Topology};

/// The table's last id stands for all that are greater.
const TABLE_IDS: usize = 256;
const NOT_IN_TABLE: u32 = u32::MAX;
/// The most cells worked out at a time.
const RUN: usize = 256;

/// The answer for each id and mask of sides.
type Table = [[u32; 16]; TABLE_IDS];

impl Tilemap {
    /// Each cell's mask of the sides that join its own id, row by row.
    pub fn autotile_masks(&self, layer: usize) -> impl Iterator<Item = u32> {
        let mut table = [std::array::from_fn(|mask| mask as u32); TABLE_IDS];
        for autotile in self.autotiles(layer).iter().filter(|autotile| !autotile.other_ids.is_empty()) {
            table[table_id(autotile.id) as usize] = [NOT_IN_TABLE; 16];
        }
        let grid = &self.layers[layer].grid;
        pass(grid, self.topology(), table, move |x, y| self.autotile_mask(layer, x, y, grid.get(x, y).id()) as u32)
    }

    /// Each cell's [`Tilemap::drawn_tile`], row by row.
    pub fn drawn_tiles(&self, layer: usize) -> impl Iterator<Item = u32> {
        let mut table = std::array::from_fn(|id| [id as u32; 16]);
        for autotile in self.autotiles(layer).iter().filter(|autotile| autotile.draws()) {
            let is_simple =
                autotile.other_ids.is_empty() && autotile.sheet.len() == MASK_NAMES.len() && !autotile.is_dual;
            table[table_id(autotile.id) as usize] =
                std::array::from_fn(|mask| if is_simple { autotile.sheet[mask] } else { NOT_IN_TABLE });
        }
        pass(&self.layers[layer].grid, self.topology(), table, move |x, y| self.drawn_tile(layer, x, y))
    }

    /// The id that a cell is drawn as, or 0 if it is empty.
    #[inline]
    pub fn drawn_tile(&self, layer: usize, x: i64, y: i64) -> u32 {
        self.drawn_cell(layer, x, y).map_or(0, Cell::id)
    }
}

fn pass(
    grid: &Grid,
    topology: Topology,
    mut table: Table,
    one_cell: impl Fn(i64, i64) -> u32,
) -> impl Iterator<Item = u32> {
    let known_ids = if topology == Topology::Squares { TABLE_IDS - 1 } else { 0 };
    table[known_ids..].fill([NOT_IN_TABLE; 16]);
    let mut run = [0; RUN];
    (0..grid.cell_count()).map(move |index| {
        if index % RUN == 0 {
            work_out_run(grid, &table, &one_cell, index, &mut run);
        }
        run[index % RUN]
    })
}

/// Answers for the cells from index `first` on, which may lie in several rows.
#[inline(never)]
fn work_out_run(grid: &Grid, table: &Table, one_cell: &dyn Fn(i64, i64) -> u32, first: usize, run: &mut [u32; RUN]) {
    let (width, end) = (grid.width() as usize, grid.cell_count().min(first + RUN));
    let mut lacks_some = true;
    match first.checked_sub(width).and_then(|above| grid.cells().get(above..first + RUN + width)) {
        Some(cells) => lacks_some = look_up(cells, width, table, run),
        None => run.fill(NOT_IN_TABLE),
    }
    let answer = |index: usize| one_cell((index % width) as i64, (index / width) as i64);
    // The cells beside each other at the end of one row and the start of the next are not neighbours.
    let row_starts = (first.next_multiple_of(width)..=end).step_by(width);
    for index in
        row_starts.flat_map(|start| [start.wrapping_sub(1), start]).filter(|index| (first..end).contains(index))
    {
        run[index - first] = answer(index);
    }
    if lacks_some {
        (first..end)
            .zip(run)
            .filter(|(_, found)| **found == NOT_IN_TABLE)
            .for_each(|(index, found)| *found = answer(index));
    }
}

/// `cells` starts a row before the run and ends a row after it. Says whether the table lacked any answer.
fn look_up(cells: &[u32], width: usize, table: &Table, run: &mut [u32; RUN]) -> bool {
    let [north, west, own, east, south] =
        [0, width - 1, width, width + 1, 2 * width].map(|start| &cells[start..][..RUN]);
    for (index, key) in run.iter_mut().enumerate() {
        let id = Cell(own[index]).id();
        let joins = |cells: &[u32]| u32::from(Cell(cells[index]).id() == id);
        *key = table_id(id) << 4 | joins(north) | joins(west) << 1 | joins(east) << 2 | joins(south) << 3;
    }
    let (table, mut all_bits) = (table.as_flattened(), 0);
    for key in run {
        *key = table[*key as usize % table.len()];
        all_bits |= *key;
    }
    all_bits == NOT_IN_TABLE
}

#[inline]
fn table_id(id: u32) -> u32 {
    id.min(TABLE_IDS as u32 - 1)
}
