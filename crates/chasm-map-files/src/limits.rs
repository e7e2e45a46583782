//! What a map may ask for. Each limit is checked before the memory is taken.

use chasm_tilemap::{MAX_CELLS, MAX_TILE_SIZE, MAX_TOTAL_CELLS, Tileset};

use crate::error::Outcome;

/// The most memory for all but cells: the files' trees, and each copy of a template or tileset.
const MAX_DETAIL_BYTES: usize = 1 << 30;
/// How deeply elements, arrays and objects may nest. It bounds every recursion over a tree.
pub const MAX_DEPTH: usize = 120;
/// The most layers, and the most tilesets.
const MAX_COUNT: usize = 10_000;

pub fn check_layer_size([width, height]: [u32; 2]) -> Outcome<()> {
    if u64::from(width) * u64::from(height) > MAX_CELLS {
        return Err(format!("{width} x {height} is more than the limit of {MAX_CELLS} cells (8192 x 8192)"));
    }
    Ok(())
}

pub fn check_total_cells(cells: u64) -> Outcome<()> {
    if cells > MAX_TOTAL_CELLS {
        return Err(format!("the layers have {cells} cells in all, and the limit is {MAX_TOTAL_CELLS}"));
    }
    Ok(())
}

pub fn check_count(count: usize, things: &str) -> Outcome<()> {
    if count > MAX_COUNT {
        return Err(format!("the map has more than the limit of {MAX_COUNT} {things}"));
    }
    Ok(())
}

pub fn check_atlas(tileset: &Tileset) -> Outcome<()> {
    let [width, height] = tileset.tile_size;
    if tileset.atlas.is_some() && !tileset.tile_size.iter().all(|side| (1..=MAX_TILE_SIZE).contains(side)) {
        return Err(format!("a tile cannot be {width} x {height}: each side is 1 to {MAX_TILE_SIZE} pixels"));
    }
    Ok(())
}

/// Counts the memory that one map's details take.
#[derive(Default)]
pub struct Budget {
    spent: usize,
}

impl Budget {
    pub fn spend(&mut self, bytes: usize) -> Outcome<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > MAX_DETAIL_BYTES {
            let limit = MAX_DETAIL_BYTES >> 20;
            return Err(format!("the map's objects, tilesets and properties need more than the limit of {limit} MB"));
        }
        Ok(())
    }

    pub fn spent(&self) -> usize {
        self.spent
    }
}
