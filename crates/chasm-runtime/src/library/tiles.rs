use chasm_tilemap::{Cell, FlatGrid, Tilemap};

use crate::{LayerIndex, Stop};

crate::builtins! {
    pub static TILES;

    /// The tile at a column and row of a map stored row by row, or `outside` beyond its edges.
    fn tile_lookup(tiles: &[i64], width: i64, x: i64, y: i64, outside: i64) -> i64 {
        FlatGrid { tiles, width }.lookup(x, y, outside)
    }

    /// North 1, west 2, east 4 and south 8, summed over the neighbours equal to `id`. A neighbour beyond the edges
    /// is tile 0.
    fn autotile_mask(tiles: &[i64], width: i64, x: i64, y: i64, id: i64) -> i64 {
        FlatGrid { tiles, width }.autotile_mask(x, y, id)
    }

    /// The tile at a column and row, or 0 beyond the edges.
    fn tilemap_get(map: &Tilemap, layer: LayerIndex, x: i64, y: i64) -> i64 {
        map.layers[layer.0].grid.get(x, y).id().into()
    }

    /// Puts a tile, unflipped, at a column and row. Beyond the edges it does nothing.
    fn tilemap_set(map: &mut Tilemap, layer: LayerIndex, x: i64, y: i64, id: i64) -> Result<(), Stop> {
        set_tile(map, layer.0, x, y, id)
    }
}

pub(crate) fn set_tile(map: &mut Tilemap, layer: usize, x: i64, y: i64, id: i64) -> Result<(), Stop> {
    map.layers[layer].grid.set(x, y, cell_of(id)?);
    Ok(())
}

/// Faults unless a script's int is a tile id.
pub fn cell_of(id: i64) -> Result<Cell, Stop> {
    let cell = u32::try_from(id).ok().filter(|&id| id <= Cell::MAX_ID).map(Cell);
    cell.ok_or_else(|| Stop::fault(format!("{id} is not a tile id: those are 0, for none, to {}", Cell::MAX_ID)))
}
