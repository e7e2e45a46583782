//! Making maps, and reading and writing their layers.

use chasm_runtime::heap::Heap;
use chasm_runtime::{Coded, Codes, LayerIndex, List, Name, Stop};
use chasm_tilemap::cell_of;
use chasm_tilemap::{Cell, CellRange, Orientation, Stagger, Tilemap};
use chasm_types::AtomSet;

use super::kinds::member;
use super::{Tile, ints, tile_id, tiles};

const FLIPS: [u32; 3] = [Cell::FLIP_X, Cell::FLIP_Y, Cell::FLIP_DIAGONAL];

pub struct Orientations;

impl Codes for Orientations {
    const SET: &'static AtomSet = &AtomSet {
        noun: "map orientation",
        members: &[("orthogonal", 0), ("isometric", 1), ("staggered", 2), ("hex_rows", 3), ("hex_columns", 4)],
    };
}

pub fn new_map(w: i64, h: i64, tile_size: [i64; 2], orientation: Coded<Orientations>) -> Result<Tilemap, Stop> {
    let map = Tilemap::with_standard_layers(w, h, tile_size).map_err(Stop::fault)?;
    let orientation = match member(orientation)? {
        0 => Orientation::Orthogonal,
        1 => Orientation::Isometric,
        2 => Orientation::Staggered(Stagger { columns: false, even: false }),
        code => Orientation::hexagonal(code == 4, map.tile_size),
    };
    Ok(Tilemap { orientation, ..map })
}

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

    /// The same, `:orthogonal`, `:isometric`, `:staggered`, `:hex_rows` or `:hex_columns`. The last three have every odd
    /// row or column shifted by half a cell.
    fn new_with_orientation(w: i64, h: i64, tile_w: i64, tile_h: i64, orientation: Coded<Orientations>)
        -> Result<Tilemap, Stop> as "tilemap_new"
    {
        new_map(w, h, [tile_w, tile_h], orientation)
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
        map.fill(layer.0, CellRange::new([x, y], [w, h]), cell_of(id)?).map_err(Stop::fault)
    }

    /// Puts a tile in every cell of a layer.
    fn fill_layer(map: &mut Tilemap, layer: LayerIndex, id: i64) -> Result<(), Stop> as "tilemap_fill" {
        map.fill_layer(layer.0, cell_of(id)?).map_err(Stop::fault)
    }

    /// Adds an empty layer on top, and gives its index.
    fn tilemap_add_layer(map: &mut Tilemap, name: Name<'_>) -> Result<i64, Stop> {
        insert_layer(map, name, map.layers.len() as i64)
    }

    /// Adds an empty layer at an index, where 0 is the lowest. Those from there on move up.
    fn insert_layer(map: &mut Tilemap, name: Name<'_>, index: i64) -> Result<i64, Stop> as "tilemap_add_layer" {
        map.insert_layer(&String::from_utf8_lossy(name.0), index).map(|()| index).map_err(Stop::fault)
    }

    /// Gives a layer another index, where 0 is the lowest.
    fn tilemap_move_layer(map: &mut Tilemap, layer: LayerIndex, index: i64) -> Result<(), Stop> {
        map.move_layer(layer.0, index).map_err(Stop::fault)
    }

    /// Removes a layer with all that it holds. Those above it move down.
    fn tilemap_remove_layer(map: &mut Tilemap, layer: LayerIndex) {
        map.remove_layer(layer.0);
    }

    /// A layer's index, where 0 is the lowest.
    fn tilemap_layer_index(map: &Tilemap, layer: LayerIndex) -> i64 {
        debug_assert!(layer.0 < map.layers.len());
        layer.0 as i64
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
    fn tilemap_set_flips(map: &mut Tilemap, layer: LayerIndex, x: i64, y: i64, flip_x: bool, flip_y: bool)
        -> Result<(), Stop>
    {
        set_three_flips(map, layer, x, y, flip_x, flip_y, false)
    }

    /// The same, after a diagonal flip that swaps the tile's x and y. With `flip_x`, that is a quarter turn clockwise.
    fn set_three_flips(map: &mut Tilemap, layer: LayerIndex, x: i64, y: i64, flip_x: bool, flip_y: bool, diagonal: bool)
        -> Result<(), Stop> as "tilemap_set_flips"
    {
        let flips: u32 = FLIPS.iter().zip([flip_x, flip_y, diagonal]).map(|(flip, is_on)| flip * u32::from(is_on)).sum();
        match map.layers[layer.0].grid.get(x, y).id() {
            0 => Ok(()),
            id => map.fill(layer.0, CellRange::one([x, y]), Cell(id | flips)).map_err(Stop::fault),
        }
    }

    /// The cells that hold a tile, row by row.
    fn tilemap_find_all(heap: &mut Heap, map: &Tilemap, layer: LayerIndex, id: i64) -> Result<List<Tile>, Stop> {
        tiles(heap, Ok(map.layers[layer.0].grid.places_of(tile_id(id)?).into_iter()))
    }

    /// How many cells hold a tile.
    fn tilemap_count(map: &Tilemap, layer: LayerIndex, id: i64) -> i64 {
        u32::try_from(id).map_or(0, |id| map.layers[layer.0].grid.indices_of(id).count() as i64)
    }

    /// A copy of a layer's tiles, row by row.
    fn tilemap_tiles(heap: &mut Heap, map: &Tilemap, layer: LayerIndex) -> Result<List<i64>, Stop> {
        map.whole_layer(layer.0).map_err(Stop::fault)?;
        ints(heap, map.layers[layer.0].grid.ids())
    }

    /// The same for a rectangle of cells.
    fn tiles_in(heap: &mut Heap, map: &Tilemap, layer: LayerIndex, x: i64, y: i64, w: i64, h: i64)
        -> Result<List<i64>, Stop> as "tilemap_tiles"
    {
        ints(heap, map.layers[layer.0].grid.ids_in(CellRange::new([x, y], [w, h])).map_err(Stop::fault)?)
    }

    /// Replaces a layer's tiles, row by row. There must be one for each cell.
    fn tilemap_set_tiles(map: &mut Tilemap, layer: LayerIndex, ids: &[i64]) -> Result<(), Stop> {
        replace_tiles(map, layer, (map.whole_layer(layer.0).map_err(Stop::fault)?, "layer"), ids)
    }

    /// The same for a rectangle of cells.
    fn set_tiles_in(map: &mut Tilemap, layer: LayerIndex, x: i64, y: i64, w: i64, h: i64, ids: &[i64])
        -> Result<(), Stop> as "tilemap_set_tiles"
    {
        replace_tiles(map, layer, (CellRange::new([x, y], [w, h]), "rectangle"), ids)
    }
}

fn replace_tiles(
    map: &mut Tilemap,
    layer: LayerIndex,
    (range, noun): (CellRange, &str),
    ids: &[i64],
) -> Result<(), Stop> {
    let ([width, height], cells, given) = (range.size(), range.count(), ids.len());
    if given as i64 != cells {
        return Err(Stop::fault(format!("a {width} x {height} {noun} takes {cells} tiles, but the array has {given}")));
    }
    ids.iter().try_for_each(|&id| cell_of(id).map(drop))?;
    map.set_cells(layer.0, range, ids.iter().map(|&id| Cell(id as u32))).map_err(Stop::fault)
}
