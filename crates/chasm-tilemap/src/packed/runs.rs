//! A grid's cells, with those that repeat written once.

use serde::{Deserialize, Serialize};

use crate::{Grid, MAX_TOTAL_CELLS};

/// How many cells are alike, and their value, in turn. Nothing for a grid that was never written.
#[derive(Deserialize, Serialize)]
pub struct Runs(Vec<u32>);

impl Runs {
    pub fn of(grid: &Grid) -> Runs {
        Runs(grid.cells().chunk_by(|a, b| a == b).flat_map(|run| [run.len() as u32, run[0]]).collect())
    }

    /// `cells` counts all that one file has given.
    pub fn fill(&self, grid: &mut Grid, cells: &mut u64) -> Result<(), String> {
        if self.0.is_empty() {
            return Ok(());
        }
        let (runs, rest) = self.0.as_chunks();
        let count: u64 = runs.iter().map(|&[length, _]| u64::from(length)).sum();
        if !rest.is_empty() || count != grid.cell_count() as u64 {
            return Err(format!("a layer of {} x {} has {count} cells", grid.width(), grid.height()));
        }
        *cells += count;
        if *cells > MAX_TOTAL_CELLS {
            return Err(format!("its maps have more than the limit of {MAX_TOTAL_CELLS} cells in all"));
        }
        let mut unfilled = grid.cells_mut();
        for &[length, cell] in runs {
            unfilled.split_off_mut(..length as usize).unwrap_or_default().fill(cell);
        }
        Ok(())
    }
}
