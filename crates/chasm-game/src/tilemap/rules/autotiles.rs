//! Autotiling.

use chasm_runtime::heap::Heap;
use chasm_runtime::{Atom, LayerIndex, List, Name, Stop};
use chasm_tilemap::Tilemap;
use chasm_tilemap::rules::{BLOB_TILES, MASK_NAMES};

use super::{ints, tile_id, tile_ids};

chasm_runtime::builtins! {
    pub static AUTOTILES;

    /// North 1, west 2, east 4 and south 8, summed over the neighbours on `:terrain` that hold `id` or join it. A
    /// neighbour beyond the edges is tile 0. Round a hexagon the bits are 1 to 32, clockwise from the top.
    fn tilemap_autotile_mask(map: &Tilemap, x: i64, y: i64, id: i64) -> Result<i64, Stop> {
        let layer = map.layer_index("terrain").ok_or_else(|| {
            let names: Vec<_> = map.layers.iter().map(|layer| layer.name.as_str()).collect();
            Stop::fault(format!("the map has no layer `terrain`: name one of these first: {}", names.join(", ")))
        })?;
        Ok(mask_on_layer(map, LayerIndex(layer), x, y, id))
    }

    /// The same, on any layer.
    fn mask_on_layer(map: &Tilemap, layer: LayerIndex, x: i64, y: i64, id: i64) -> i64 as "tilemap_autotile_mask" {
        u32::try_from(id).map_or(0, |id| map.autotile_mask(layer.0, x, y, id) as i64)
    }

    /// Every cell's mask for the tile that it holds, row by row.
    fn tilemap_autotile_masks(heap: &mut Heap, map: &Tilemap, layer: LayerIndex) -> Result<List<i64>, Stop> {
        map.whole_layer(layer.0).map_err(Stop::fault)?;
        ints(heap, map.autotile_masks(layer.0))
    }

    /// The name of a mask from 0 to 15, such as `:island`, `:top_left_corner` or `:center`.
    fn autotile_name(mask: i64) -> Result<Atom, Stop> {
        let name = usize::try_from(mask).ok().and_then(|mask| MASK_NAMES.get(mask));
        name.map(|name| Atom(name)).ok_or_else(|| Stop::fault(format!("{mask} is not an autotile mask: those are 0 to 15")))
    }

    /// From now on, draws the cells that hold `id` as `first_tile` plus their mask.
    fn tilemap_autotile(map: &mut Tilemap, layer: LayerIndex, id: i64, first_tile: i64) -> Result<(), Stop> {
        autotile_from_sheet(map, layer, id, &in_a_row(first_tile, map.usual_sheet_size()))
    }

    /// The same for any sheet: 16 tiles in the order of their masks, or 47 in the order of `autotile_blob`. Hexagons
    /// take 64.
    fn autotile_from_sheet(map: &mut Tilemap, layer: LayerIndex, id: i64, sheet: &[i64]) -> Result<(), Stop>
        as "tilemap_autotile"
    {
        map.set_autotile(layer.0, tile_id(id)?, tile_ids(sheet)?).map_err(Stop::fault)
    }

    /// From now on, draws the cells that hold `id` from the terrain of this name in one of Tiled's terrain sets.
    fn autotile_from_terrain(map: &mut Tilemap, layer: LayerIndex, id: i64, terrain: Name<'_>) -> Result<(), Stop>
        as "tilemap_autotile"
    {
        map.set_terrain(layer.0, tile_id(id)?, &String::from_utf8_lossy(terrain.0)).map_err(Stop::fault)
    }

    /// From now on, draws the cells that hold `id` with a tile on each of their corners: `first_tile` plus top left 1, top
    /// right 2, bottom left 4 and bottom right 8, summed over the cells there that hold `id` or join it.
    fn tilemap_autotile_dual(map: &mut Tilemap, layer: LayerIndex, id: i64, first_tile: i64) -> Result<(), Stop> {
        dual_from_sheet(map, layer, id, &in_a_row(first_tile, MASK_NAMES.len()))
    }

    /// The same for any sheet: 16 tiles in the order of those sums.
    fn dual_from_sheet(map: &mut Tilemap, layer: LayerIndex, id: i64, sheet: &[i64]) -> Result<(), Stop>
        as "tilemap_autotile_dual"
    {
        map.set_dual_autotile(layer.0, tile_id(id)?, tile_ids(sheet)?).map_err(Stop::fault)
    }

    /// From now on, draws the cells that hold `id` from the 47 tiles that start at `first_tile`, which have inner
    /// corners too.
    fn tilemap_autotile_blob(map: &mut Tilemap, layer: LayerIndex, id: i64, first_tile: i64) -> Result<(), Stop> {
        autotile_from_sheet(map, layer, id, &in_a_row(first_tile, BLOB_TILES))
    }

    /// Counts neighbours that hold any of `others` as joined to `id`, in place of any named before.
    fn tilemap_autotile_join(map: &mut Tilemap, layer: LayerIndex, id: i64, others: &[i64]) -> Result<(), Stop> {
        map.set_joined_ids(layer.0, tile_id(id)?, tile_ids(others)?);
        Ok(())
    }

    /// Says whether all beyond the edges counts as joined to `id`.
    fn tilemap_autotile_outside(map: &mut Tilemap, layer: LayerIndex, id: i64, joined: bool) -> Result<(), Stop> {
        map.set_joins_outside(layer.0, tile_id(id)?, joined);
        Ok(())
    }

    /// Draws the cells that hold `id` as themselves again, and forgets what they join.
    fn tilemap_clear_autotile(map: &mut Tilemap, layer: LayerIndex, id: i64) -> Result<(), Stop> {
        map.remove_autotile(layer.0, tile_id(id)?);
        Ok(())
    }

    /// The tile that a cell is drawn as: its autotile, or else the one that it holds. On a dual grid it is the one on
    /// its top left corner.
    fn tilemap_drawn_tile(map: &Tilemap, layer: LayerIndex, x: i64, y: i64) -> i64 {
        map.drawn_tile(layer.0, x, y).into()
    }

    /// The tile that every cell is drawn as, row by row.
    fn tilemap_drawn_tiles(heap: &mut Heap, map: &Tilemap, layer: LayerIndex) -> Result<List<i64>, Stop> {
        map.whole_layer(layer.0).map_err(Stop::fault)?;
        ints(heap, map.drawn_tiles(layer.0))
    }
}

fn in_a_row(first_tile: i64, count: usize) -> Vec<i64> {
    (0..count as i64).map(|place| first_tile.saturating_add(place)).collect()
}
