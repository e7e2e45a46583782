//! A grid's cells, with those that repeat written once.

use serde::{Deserialize, Serialize};

use crate::{CHUNK_CELLS, Cell, CellRange, Grid, MAX_CHUNKS, MAX_TOTAL_CELLS, Place};

/// How many cells are alike, and their value, in turn. Nothing for a grid that was never written.
#[derive(Deserialize, Serialize)]
pub struct Runs(Vec<u32>);

impl Runs {
    pub fn of(grid: &Grid) -> Runs {
        Runs(grid.stored().chunk_by(|a, b| a == b).flat_map(|run| [run.len() as u32, run[0]]).collect())
    }

    /// An endless grid gets these chunks. `cells` counts all that one file has given.
    pub fn fill(&self, grid: &mut Grid, chunks: &[Place], cells: &mut u64) -> Result<(), String> {
        if self.0.is_empty() {
            return Ok(());
        }
        let (runs, rest) = self.0.as_chunks();
        let count: u64 = runs.iter().map(|&[length, _]| u64::from(length)).sum();
        let expected = if grid.is_endless() { chunks.len().min(MAX_CHUNKS) * CHUNK_CELLS } else { grid.cell_count() };
        if !rest.is_empty() || count != expected as u64 {
            return Err(format!("a layer of {} x {} has {count} cells", grid.width(), grid.height()));
        }
        *cells += count;
        if *cells > MAX_TOTAL_CELLS {
            return Err(format!("its maps have more than the limit of {MAX_TOTAL_CELLS} cells in all"));
        }
        // Any tile makes the grid take memory for its chunk.
        for &chunk in chunks.iter().take(if grid.is_endless() { MAX_CHUNKS } else { 0 }) {
            grid.fill(CellRange::one(CellRange::of_chunk(chunk).start), Cell(1));
        }
        let mut unfilled = if grid.is_endless() { grid.stored_mut() } else { grid.cells_mut() };
        if unfilled.len() != expected {
            return Err("a layer has a chunk twice, or one that is too far out".into());
        }
        for &[length, cell] in runs {
            unfilled.split_off_mut(..length as usize).unwrap_or_default().fill(cell);
        }
        Ok(())
    }
}
