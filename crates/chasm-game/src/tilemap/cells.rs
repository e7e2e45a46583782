//! Single cells, which compiled code reads and writes in place.

use chasm_runtime::{HostObject, LayerIndex, Stop};
use chasm_tilemap::Tilemap;

chasm_runtime::builtins! {
    pub static CELLS;

    /// The tile at a column and row, or 0 beyond the edges.
    #[role(GetCell)]
    fn tilemap_get(map: &Tilemap, layer: LayerIndex, x: i64, y: i64) -> i64 {
        map.layers[layer.0].grid.get(x, y).id().into()
    }

    /// Puts a tile, unflipped, at a column and row. Beyond the edges it does nothing.
    #[role(SetCell)]
    fn tilemap_set(map: &mut Tilemap, layer: LayerIndex, x: i64, y: i64, id: i64) -> Result<(), Stop> {
        map.set_cell(layer.0, x, y, id).map_err(Stop::fault)
    }
}
