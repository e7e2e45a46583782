//! Boxes, circles and rays, in world pixels.

use chasm_runtime::heap::Heap;
use chasm_runtime::{LayerIndex, List, Stop};
use chasm_tilemap::Tilemap;
use chasm_tilemap::rules::{self, Hitbox};

use super::{Tile, tiles};

chasm_runtime::records! {
    /// Where `move_and_slide` left a box.
    pub struct Move {
        /// Its left.
        x: f64,
        /// Its top.
        y: f64,
        /// Whether it was stopped going down or, with `dy` 0, rests on something.
        on_floor: bool,
        /// Whether it was stopped going up.
        on_ceiling: bool,
        /// Whether it was stopped going sideways.
        on_wall: bool,
    }

    /// Where moving solids have left a box.
    pub struct Ride {
        /// Its left.
        x: f64,
        /// Its top.
        y: f64,
        /// Whether one has pushed it against something, and is now inside it.
        crushed: bool,
    }

    /// Where a ray ended.
    pub struct RayHit {
        /// Whether something stopped it. If not, the other fields describe its far end.
        hit: bool,
        /// The point, in world pixels.
        x: f64,
        /// The point, in world pixels.
        y: f64,
        /// The cell that it hit.
        tile: Tile,
        /// The direction that the surface faces. It is 0, 0 for a miss, and for a ray that starts in a wall.
        normal_x: f64,
        /// The direction that the surface faces.
        normal_y: f64,
        /// From the start, in pixels.
        distance: f64,
    }
}

chasm_runtime::builtins! {
    pub static COLLISION;

    /// Whether a cell is solid or a slope, has a part of an object or a solid in it, or lies beyond a solid edge.
    fn tilemap_solid(map: &Tilemap, x: i64, y: i64) -> bool {
        map.is_solid([x, y])
    }

    /// Whether a box overlaps anything solid. Touching is not enough.
    fn tilemap_overlaps(map: &Tilemap, x: f64, y: f64, w: f64, h: f64) -> Result<bool, Stop> {
        map.overlaps(hitbox(x, y, w, h)).map_err(Stop::fault)
    }

    /// Moves a box along x and then y, following slopes, and stops it flush against whatever is in the way.
    fn tilemap_move_and_slide(map: &Tilemap, x: f64, y: f64, w: f64, h: f64, dx: f64, dy: f64) -> Result<Move, Stop> {
        move_or_drop(map, x, y, w, h, dx, dy, false)
    }

    /// The same, but if `drop_through` is true, the box falls through one-way tiles.
    fn move_or_drop(map: &Tilemap, x: f64, y: f64, w: f64, h: f64, dx: f64, dy: f64, drop_through: bool)
        -> Result<Move, Stop> as "tilemap_move_and_slide"
    {
        moved(map.move_and_slide(hitbox(x, y, w, h), [dx, dy], drop_through))
    }

    /// Moves a circle by its middle, and slides it along and round whatever is in the way. The result has its middle.
    fn tilemap_move_and_slide_circle(map: &Tilemap, x: f64, y: f64, radius: f64, dx: f64, dy: f64) -> Result<Move, Stop> {
        moved(map.slide_circle([x, y], radius, [dx, dy]))
    }

    /// Whether a circle overlaps anything solid. Touching is not enough.
    fn tilemap_overlaps_circle(map: &Tilemap, x: f64, y: f64, radius: f64) -> Result<bool, Stop> {
        map.overlaps_circle([x, y], radius).map_err(Stop::fault)
    }

    /// A count that goes up when solids move. It is 0 until one has.
    fn tilemap_solid_moves(map: &Tilemap) -> i64 {
        map.solid_round()
    }

    /// Carries and pushes a box as the solids have moved since `solid_moves` was `since`, or with 0 as they last did.
    /// `body_update` does this for a `Body`.
    fn tilemap_follow_solids(map: &mut Tilemap, x: f64, y: f64, w: f64, h: f64, since: i64) -> Result<Ride, Stop> {
        let rules::Ride { position: [x, y], is_crushed } = map.follow_solids(hitbox(x, y, w, h), since).map_err(Stop::fault)?;
        Ok(Ride { x, y, crushed: is_crushed })
    }

    /// Gives the new solid's id.
    fn _tilemap_add_solid(map: &mut Tilemap, x: f64, y: f64, w: f64, h: f64, one_way: bool) -> Result<i64, Stop> {
        map.add_solid(hitbox(x, y, w, h), one_way).map_err(Stop::fault)
    }

    /// Moves a solid to a place.
    fn _tilemap_place_solid(map: &mut Tilemap, id: i64, x: f64, y: f64, w: f64, h: f64) -> Result<(), Stop> {
        map.place_solid(id, hitbox(x, y, w, h)).map_err(Stop::fault)
    }

    /// Removes a solid.
    fn _tilemap_remove_solid(map: &mut Tilemap, id: i64) {
        map.remove_solid(id);
    }

    /// The cells of a layer that hold a tile and overlap a box.
    fn tilemap_touched(heap: &mut Heap, map: &Tilemap, layer: LayerIndex, x: f64, y: f64, w: f64, h: f64)
        -> Result<List<Tile>, Stop>
    {
        touched_on_move(heap, map, layer, x, y, w, h, 0.0, 0.0)
    }

    /// The same for all of a move along x and then y, in the order met. Nothing stops this move.
    fn touched_on_move(heap: &mut Heap, map: &Tilemap, layer: LayerIndex, x: f64, y: f64, w: f64, h: f64, dx: f64, dy: f64)
        -> Result<List<Tile>, Stop> as "tilemap_touched"
    {
        tiles(heap, map.touched(layer.0, hitbox(x, y, w, h), [dx, dy]))
    }

    /// Whether a box overlaps a cell that holds `id`.
    fn tilemap_touches(map: &Tilemap, layer: LayerIndex, x: f64, y: f64, w: f64, h: f64, id: i64) -> Result<bool, Stop> {
        let mut places = map.touched(layer.0, hitbox(x, y, w, h), [0.0; 2]).map_err(Stop::fault)?;
        Ok(places.any(|[x, y]| i64::from(map.layers[layer.0].grid.get(x, y).id()) == id))
    }

    /// Follows a ray from one point to another, as far as the first thing that is solid.
    fn tilemap_raycast(map: &Tilemap, from_x: f64, from_y: f64, to_x: f64, to_y: f64) -> Result<RayHit, Stop> {
        let Some(hit) = map.raycast([from_x, from_y], [to_x, to_y]).map_err(Stop::fault)? else {
            let (tile, distance) = (tilemap_world_to_tile(map, to_x, to_y)?, pxfm::f_hypot(to_x - from_x, to_y - from_y));
            return Ok(RayHit { hit: false, x: to_x, y: to_y, tile, normal_x: 0.0, normal_y: 0.0, distance });
        };
        let rules::RayHit { point: [x, y], place, normal: [normal_x, normal_y], distance } = hit;
        Ok(RayHit { hit: true, x, y, tile: place.into(), normal_x, normal_y, distance })
    }

    /// The cell of the solid layer that holds a point.
    fn tilemap_world_to_tile(map: &Tilemap, x: f64, y: f64) -> Result<Tile, Stop> {
        map.world_to_tile(map.solid_layer(), [x, y]).map(Tile::from).map_err(Stop::fault)
    }

    /// The same on any layer, by its own offset and cell size.
    fn world_to_tile_on(map: &Tilemap, layer: LayerIndex, x: f64, y: f64) -> Result<Tile, Stop> as "tilemap_world_to_tile" {
        map.world_to_tile(Some(layer.0), [x, y]).map(Tile::from).map_err(Stop::fault)
    }

    /// The top left of a cell of the solid layer, in world pixels.
    fn tilemap_tile_to_world(map: &Tilemap, x: i64, y: i64) -> Result<(f64, f64), Stop> {
        map.tile_to_world(map.solid_layer(), [x, y]).map(Into::into).map_err(Stop::fault)
    }

    /// The same on any layer, by its own offset and cell size.
    fn tile_to_world_on(map: &Tilemap, layer: LayerIndex, x: i64, y: i64) -> Result<(f64, f64), Stop>
        as "tilemap_tile_to_world"
    {
        map.tile_to_world(Some(layer.0), [x, y]).map(Into::into).map_err(Stop::fault)
    }
}

fn moved(outcome: Result<rules::Move, String>) -> Result<Move, Stop> {
    let rules::Move { position: [x, y], on_floor, on_ceiling, on_wall } = outcome.map_err(Stop::fault)?;
    Ok(Move { x, y, on_floor, on_ceiling, on_wall })
}

fn hitbox(x: f64, y: f64, w: f64, h: f64) -> Hitbox {
    Hitbox { position: [x, y], size: [w, h] }
}
