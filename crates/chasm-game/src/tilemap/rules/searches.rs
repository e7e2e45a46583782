//! Sight, floods and paths.

use std::iter;

use chasm_runtime::heap::Heap;
use chasm_runtime::{Items, LayerIndex, List, Stop};
use chasm_tilemap::Tilemap;
use chasm_tilemap::cell_of;
use chasm_tilemap::rules::{Place, Route};

use super::{Tile, tiles};

pub const NO_LIMIT: f64 = f64::INFINITY;

chasm_runtime::records! {
    /// A cell, and what it costs to get there.
    pub struct TileCost {
        tile: Tile,
        cost: f64,
    }
}

chasm_runtime::builtins! {
    pub static SEARCHES;

    /// The cells of the map that share a side with this one, clockwise from the top: four, or six on hexagons.
    fn tilemap_neighbours(heap: &mut Heap, map: &Tilemap, x: i64, y: i64) -> Result<List<Tile>, Stop> {
        tiles(heap, Ok(map.neighbours([x, y], map.usual_ways())))
    }

    /// The same, or with `ways` 8 those at its corners too.
    fn neighbours_by_ways(heap: &mut Heap, map: &Tilemap, x: i64, y: i64, ways: i64) -> Result<List<Tile>, Stop>
        as "tilemap_neighbours"
    {
        tiles(heap, map.ways(ways).map(|ways| map.neighbours([x, y], ways)))
    }

    /// Whether no opaque cell lies between two cells.
    fn tilemap_line_of_sight(map: &Tilemap, from_x: i64, from_y: i64, to_x: i64, to_y: i64) -> Result<bool, Stop> {
        map.sees_cell([from_x, from_y], [to_x, to_y]).map_err(Stop::fault)
    }

    /// Whether no opaque tile lies between two points in world pixels.
    #[role(Units("cells", "pixels"))]
    fn sees_point(map: &Tilemap, from_x: f64, from_y: f64, to_x: f64, to_y: f64) -> Result<bool, Stop>
        as "tilemap_line_of_sight"
    {
        map.sees_point([from_x, from_y], [to_x, to_y]).map_err(Stop::fault)
    }

    /// The cells within `radius` that can be seen from a cell, with the walls that end the view.
    fn tilemap_field_of_view(heap: &mut Heap, map: &mut Tilemap, x: i64, y: i64, radius: i64) -> Result<List<Tile>, Stop> {
        tiles(heap, map.field_of_view([x, y], radius))
    }

    /// The cells that hold the same tile as this one and are joined to it by their sides, nearest first.
    fn tilemap_region(heap: &mut Heap, map: &mut Tilemap, layer: LayerIndex, x: i64, y: i64) -> Result<List<Tile>, Stop> {
        tiles(heap, map.region(layer.0, [x, y]))
    }

    /// Puts a tile in every cell of a cell's `region`, and gives their number.
    fn tilemap_flood_fill(map: &mut Tilemap, layer: LayerIndex, x: i64, y: i64, id: i64) -> Result<i64, Stop> {
        Ok(map.flood_fill(layer.0, [x, y], cell_of(id)?).map_err(Stop::fault)? as i64)
    }

    /// The cells that a path from this one can reach, nearest first.
    fn tilemap_reachable(heap: &mut Heap, map: &mut Tilemap, x: i64, y: i64) -> Result<List<Tile>, Stop> {
        tiles(heap, map.reachable([x, y]))
    }

    /// The cells of a cheapest path, with both its ends. It is empty if there is none.
    fn tilemap_find_path(heap: &mut Heap, map: &mut Tilemap, from_x: i64, from_y: i64, to_x: i64, to_y: i64)
        -> Result<List<Tile>, Stop>
    {
        tiles(heap, map.find_path([[from_x, from_y], [to_x, to_y]], route(map, None, NO_LIMIT)?, iter::empty()))
    }

    /// The same, stepping 4 or 8 ways, or 6 on hexagons. A diagonal step costs 1.4 times as much, and never cuts a corner.
    fn path_by_ways(heap: &mut Heap, map: &mut Tilemap, from_x: i64, from_y: i64, to_x: i64, to_y: i64, ways: i64)
        -> Result<List<Tile>, Stop> as "tilemap_find_path"
    {
        tiles(heap, map.find_path([[from_x, from_y], [to_x, to_y]], route(map, Some(ways), NO_LIMIT)?, iter::empty()))
    }

    /// The same, without entering any `blocked` cell. It may start in one.
    fn path_around(
        heap: &mut Heap, map: &mut Tilemap, from_x: i64, from_y: i64, to_x: i64, to_y: i64, ways: i64,
        blocked: Items<'_, Tile>,
    ) -> Result<List<Tile>, Stop> as "tilemap_find_path" {
        path_within(heap, map, from_x, from_y, to_x, to_y, ways, blocked, NO_LIMIT)
    }

    /// The same, giving up on paths that cost more than `max_cost`.
    fn path_within(
        heap: &mut Heap, map: &mut Tilemap, from_x: i64, from_y: i64, to_x: i64, to_y: i64, ways: i64,
        blocked: Items<'_, Tile>, max_cost: f64,
    ) -> Result<List<Tile>, Stop> as "tilemap_find_path" {
        let ends = [[from_x, from_y], [to_x, to_y]];
        tiles(heap, map.find_path(ends, route(map, Some(ways), max_cost)?, blocked.iter().map(Place::from)))
    }

    /// The cells that a path from this one can reach for at most `budget`, cheapest first, with what each costs.
    fn _tilemap_move_range(
        heap: &mut Heap, map: &mut Tilemap, x: i64, y: i64, budget: f64, ways: i64, blocked: Items<'_, Tile>,
    ) -> Result<List<TileCost>, Stop> {
        let route = route(map, Some(ways).filter(|&ways| ways != 0), budget)?;
        let reached = map.move_range([x, y], route, blocked.iter().map(Place::from)).map_err(Stop::fault)?;
        List::collect(heap, reached.map(|(place, cost)| TileCost { tile: place.into(), cost }))
    }
}

/// Without a number of ways, it steps across the cells' sides.
pub fn route(map: &Tilemap, ways: Option<i64>, max_cost: f64) -> Result<Route, Stop> {
    Ok(Route { ways: ways.map_or(Ok(map.usual_ways()), |count| map.ways(count)).map_err(Stop::fault)?, max_cost })
}
