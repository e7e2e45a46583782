//! Making maps, and reading and writing their layers.

use chasm_runtime::heap::Heap;
use chasm_runtime::{LayerIndex, List, Name, Stop};
use chasm_tilemap::cell_of;
use chasm_tilemap::{Cell, Tilemap};

use super::{Tile, ints, tile_id, tiles};

const FLIPS: [u32; 3] = [Cell::FLIP_X, Cell::FLIP_Y, Cell::FLIP_DIAGONAL];

chasm_runtime::builtins! {
    pub static EDITING;

    /// An empty map of `w` by `h` cells, with the layers `:background`, `:terrain`, `:collision` and `:foreground`.
    fn tilemap_new(w: i64, h: i64, tile_size: i64) -> Result<Tilemap, Stop> {
        new_with_oblong_tiles(w, h, tile_size, tile_size)
    }

    /// The same, with tiles that are not square.
    fn new_with_oblong_tiles(w: i64, h: i64, tile_w: i64, tile_h: i64) -> Result<Tilemap, Stop> as "tilemap_new" {
        Tilemap::with_standard_layers(w, h, [tile_w, tile_h]).map_err(Stop::fault)
    }

    /// The number of columns.
    fn tilemap_width(map: &Tilemap) -> i64 {
        map.width.into()
    }

    /// The number of rows.
    fn tilemap_height(map: &Tilemap) -> i64 {
        map.height.into()
    }

    /// A cell's width in pixels.
    fn tilemap_tile_w(map: &Tilemap) -> i64 {
        map.tile_size[0].into()
    }

    /// A cell's height in pixels.
    fn tilemap_tile_h(map: &Tilemap) -> i64 {
        map.tile_size[1].into()
    }

    /// Puts a tile in every cell of a rectangle. Beyond the edges it does nothing.
    fn tilemap_fill(map: &mut Tilemap, layer: LayerIndex, x: i64, y: i64, w: i64, h: i64, id: i64) -> Result<(), Stop> {
        map.layers[layer.0].grid.fill(x, y, w, h, cell_of(id)?);
        Ok(())
    }

    /// Puts a tile in every cell of a layer.
    fn fill_layer(map: &mut Tilemap, layer: LayerIndex, id: i64) -> Result<(), Stop> as "tilemap_fill" {
        tilemap_fill(map, layer, 0, 0, i64::MAX, i64::MAX, id)
    }

    /// Adds an empty layer on top, and gives its index.
    fn tilemap_add_layer(map: &mut Tilemap, name: Name<'_>) -> Result<i64, Stop> {
        Ok(map.add_layer(&String::from_utf8_lossy(name.0)).map_err(Stop::fault)? as i64)
    }

    /// The number of layers, of all sorts.
    fn tilemap_layer_count(map: &Tilemap) -> i64 {
        map.layers.len() as i64
    }

    /// The layers' names, bottom first.
    fn tilemap_layer_names(heap: &mut Heap, map: &Tilemap) -> Result<List<String>, Stop> {
        List::collect(heap, map.layers.iter().map(|layer| layer.name.as_str()))
    }

    /// Whether a layer has this name.
    fn tilemap_has_layer(map: &Tilemap, name: Name<'_>) -> bool {
        str::from_utf8(name.0).is_ok_and(|name| map.layer_index(name).is_some())
    }

    /// A layer's columns and rows. They differ from the map's in an LDtk layer with a grid of its own.
    fn tilemap_layer_size(map: &Tilemap, layer: LayerIndex) -> (i64, i64) {
        let grid = &map.layers[layer.0].grid;
        (grid.width().into(), grid.height().into())
    }

    /// Whether a cell's tile is flipped left to right, top to bottom, and diagonally.
    fn tilemap_flips(map: &Tilemap, layer: LayerIndex, x: i64, y: i64) -> (bool, bool, bool) {
        FLIPS.map(|flip| map.layers[layer.0].grid.get(x, y).has(flip)).into()
    }

    /// Flips a cell's tile left to right, top to bottom, both or neither. An empty cell stays as it is.
    fn tilemap_set_flips(map: &mut Tilemap, layer: LayerIndex, x: i64, y: i64, flip_x: bool, flip_y: bool) {
        set_three_flips(map, layer, x, y, flip_x, flip_y, false);
    }

    /// The same, after a diagonal flip that swaps the tile's x and y. With `flip_x`, that is a quarter turn clockwise.
    fn set_three_flips(map: &mut Tilemap, layer: LayerIndex, x: i64, y: i64, flip_x: bool, flip_y: bool, diagonal: bool)
        as "tilemap_set_flips"
    {
        let grid = &mut map.layers[layer.0].grid;
        let flips: u32 = FLIPS.iter().zip([flip_x, flip_y, diagonal]).map(|(flip, is_on)| flip * u32::from(is_on)).sum();
        if let id @ 1.. = grid.get(x, y).id() {
            grid.set(x, y, Cell(id | flips));
        }
    }

    /// The cells that hold a tile, row by row.
    fn tilemap_find_all(heap: &mut Heap, map: &Tilemap, layer: LayerIndex, id: i64) -> Result<List<Tile>, Stop> {
        tiles(heap, Ok(map.layers[layer.0].grid.places_of(tile_id(id)?)))
    }

    /// How many cells hold a tile.
    fn tilemap_count(map: &Tilemap, layer: LayerIndex, id: i64) -> i64 {
        map.layers[layer.0].grid.ids().filter(|&held| i64::from(held) == id).count() as i64
    }

    /// A copy of a layer's tiles, row by row.
    fn tilemap_tiles(heap: &mut Heap, map: &Tilemap, layer: LayerIndex) -> Result<List<i64>, Stop> {
        ints(heap, map.layers[layer.0].grid.ids())
    }

    /// Replaces a layer's tiles, row by row. There must be one for each cell.
    fn tilemap_set_tiles(map: &mut Tilemap, layer: LayerIndex, ids: &[i64]) -> Result<(), Stop> {
        let grid = &mut map.layers[layer.0].grid;
        if ids.len() != grid.cell_count() {
            let (width, height, cells, given) = (grid.width(), grid.height(), grid.cell_count(), ids.len());
            return Err(Stop::fault(format!("a {width} x {height} layer takes {cells} tiles, but the array has {given}")));
        }
        ids.iter().try_for_each(|&id| cell_of(id).map(drop))?;
        grid.cells_mut().iter_mut().zip(ids).for_each(|(cell, &id)| *cell = id as u32);
        Ok(())
    }
}
