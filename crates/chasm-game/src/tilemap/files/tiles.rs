//! The tiles of a layer as a list, which is the only way to see all of LDtk's.

use chasm_runtime::heap::Heap;
use chasm_runtime::{LayerIndex, List, Stop};
use chasm_tilemap::{Cell, PlacedTile, Tilemap};

chasm_runtime::records! {
    /// One tile of a layer.
    pub struct MapTile {
        id: i64,
        /// With `y`: the cell that it starts in. An LDtk tile may start outside the map.
        x: i64,
        y: i64,
        flip_x: bool,
        flip_y: bool,
    }
}

chasm_runtime::builtins! {
    pub static TILES;

    /// Every tile of a layer. In an LDtk layer that is each tile that is drawn, bottom first, stacked ones included.
    fn tilemap_layer_tiles(heap: &mut Heap, map: &Tilemap, layer: LayerIndex) -> Result<List<MapTile>, Stop> {
        let layer = &map.layers[layer.0];
        let record = |PlacedTile { position, cell, .. }| {
            let [x, y] = [0, 1].map(|axis| position[axis].div_euclid(layer.cell_size[axis].into()));
            MapTile { id: cell.id().into(), x, y, flip_x: cell.has(Cell::FLIP_X), flip_y: cell.has(Cell::FLIP_Y) }
        };
        List::collect(heap, layer.tiles().map(record))
    }
}
