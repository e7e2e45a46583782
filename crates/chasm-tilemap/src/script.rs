//! `Tilemap` as a type of the language.

use std::fmt::{self, Write};

use chasm_runtime::{HostObject, Layer, Stop};
use chasm_types::Access;
use chasm_types::grid::MAX_CELL;

use crate::{Cell, CellRange, Tilemap};

const _: () = assert!(Cell::MAX_ID == MAX_CELL, "compiled code masks the flips off a cell itself");

const MOST_COLUMNS: i64 = 48;
const MOST_ROWS: i64 = 16;
const MOST_LAYERS: usize = 3;

chasm_runtime::host_object!(Tilemap, "tilemap_");

/// A save holds its [`Packed`](crate::Packed) form, which needs the game's folder, in place of `save`'s text.
impl HostObject for Tilemap {
    fn zero() -> Tilemap {
        Tilemap::with_standard_layers(0, 0, [1; 2]).expect("a map may be empty")
    }

    /// The same size, and the same tiles in layers of the same names.
    fn equals(&self, other: &Tilemap) -> bool {
        let size = |map: &Tilemap| (map.bounds(), map.tile_size, map.layers.len());
        size(self) == size(other)
            && self.layers.iter().zip(&other.layers).all(|(a, b)| a.name == b.name && a.grid == b.grid)
    }

    fn memory(&self) -> usize {
        Tilemap::memory(self)
    }

    fn inspect(&self) -> String {
        picture(self)
    }

    fn layer(&self, index: usize) -> Option<Layer<'_>> {
        let crate::Layer { name, grid, .. } = self.layers.get(index)?;
        Some(Layer { name, width: grid.width(), height: grid.height(), cells: grid.cells() })
    }

    fn find_layer(&self, name: &str) -> Option<usize> {
        self.layer_index(name)
    }

    fn layer_order(&self) -> u64 {
        self.rearrangements
    }

    fn access(&self, layer: usize) -> Access<'_> {
        let layer = &self.layers[layer];
        match &layer.grid.chunks {
            Some(chunks) => Access::Chunked { table: chunks.table.entries(), cells: &chunks.cells },
            None if layer.is_watched => Access::Watched,
            None => Access::InPlace,
        }
    }

    fn cells_mut(&mut self, layer: usize) -> &mut [u32] {
        self.layers[layer].grid.cells_mut()
    }

    fn set_cell(&mut self, layer: usize, x: i64, y: i64, id: i64) -> Result<(), String> {
        self.fill(layer, CellRange::one([x, y]), checked_cell(id)?)
    }
}

impl fmt::Display for Tilemap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.endless {
            Some(chunks) => write!(formatter, "Tilemap(endless, {} chunks)", chunks.len()),
            None => write!(formatter, "Tilemap({} x {})", self.width, self.height),
        }
    }
}

/// Faults unless a script's int is a tile id.
pub fn cell_of(id: i64) -> Result<Cell, Stop> {
    checked_cell(id).map_err(Stop::fault)
}

fn checked_cell(id: i64) -> Result<Cell, String> {
    let cell = u32::try_from(id).ok().filter(|&id| id <= Cell::MAX_ID).map(Cell);
    cell.ok_or_else(|| format!("{id} is not a tile id: those are 0, for none, to {}", Cell::MAX_ID))
}

/// The top left of each layer that has cells: `.` for no tile, then ids in base 36, and `#` for higher ones.
fn picture(map: &Tilemap) -> String {
    let [tile_width, tile_height] = map.tile_size;
    let mut text = format!("{map}, tiles of {tile_width} x {tile_height}");
    let used: Vec<_> = map.layers.iter().filter(|layer| !layer.grid.is_blank()).collect();
    let blank = map.layers.iter().filter(|layer| used.is_empty() && layer.grid.width() > 0).take(1);
    for layer in used.iter().copied().take(MOST_LAYERS).chain(blank) {
        let ([left, top], [width, height]) = (layer.grid.extent().start, layer.grid.extent().size());
        _ = write!(text, "\n{}:", if used.is_empty() { "every layer" } else { &layer.name }.escape_debug());
        if map.is_endless() {
            _ = write!(text, " from {left}, {top}");
        }
        for y in 0..height.min(MOST_ROWS) {
            text.push_str("\n  ");
            text.extend((0..width.min(MOST_COLUMNS)).map(|x| match layer.grid.get(left + x, top + y).id() {
                0 => '.',
                id => char::from_digit(id, 36).unwrap_or('#'),
            }));
            text.push_str(if width > MOST_COLUMNS { " >" } else { "" });
        }
        if height > MOST_ROWS {
            _ = write!(text, "\n  ... {} more rows", height - MOST_ROWS);
        }
    }
    if used.len() > MOST_LAYERS {
        _ = write!(text, "\n... {} more layers", used.len() - MOST_LAYERS);
    }
    text
}
