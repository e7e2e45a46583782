//! Sight, floods, paths and distance fields.

use std::iter;

use chasm_runtime::heap::Heap;
use chasm_runtime::{Items, LayerIndex, List, Name, Stop};
use chasm_tilemap::Tilemap;
use chasm_tilemap::cell_of;
use chasm_tilemap::rules::{Place, Route, Ways};

use super::{Tile, tiles};

const NO_LIMIT: f64 = f64::INFINITY;

chasm_runtime::builtins! {
    pub static SEARCHES;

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
        path_by_ways(heap, map, from_x, from_y, to_x, to_y, 4)
    }

    /// The same, stepping 4 or 8 ways. A diagonal step costs 1.4 times as much, and never cuts a corner.
    fn path_by_ways(heap: &mut Heap, map: &mut Tilemap, from_x: i64, from_y: i64, to_x: i64, to_y: i64, ways: i64)
        -> Result<List<Tile>, Stop> as "tilemap_find_path"
    {
        tiles(heap, map.find_path([[from_x, from_y], [to_x, to_y]], route(ways, NO_LIMIT)?, iter::empty()))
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
        tiles(heap, map.find_path(ends, route(ways, max_cost)?, blocked.iter().map(Place::from)))
    }

    /// Measures the cost of walking from every cell to this one, and keeps it under a name for `distance` and
    /// `next_step`.
    fn tilemap_distance_field(map: &mut Tilemap, name: Name<'_>, x: i64, y: i64) -> Result<(), Stop> {
        field_by_ways(map, name, x, y, 4)
    }

    /// The same, stepping 4 or 8 ways.
    fn field_by_ways(map: &mut Tilemap, name: Name<'_>, x: i64, y: i64, ways: i64) -> Result<(), Stop>
        as "tilemap_distance_field"
    {
        field_within(map, name, x, y, ways, NO_LIMIT)
    }

    /// The same, only as far as `max_cost`.
    fn field_within(map: &mut Tilemap, name: Name<'_>, x: i64, y: i64, ways: i64, max_cost: f64) -> Result<(), Stop>
        as "tilemap_distance_field"
    {
        map.measure_field(name.0, iter::once([x, y]), route(ways, max_cost)?).map_err(Stop::fault)
    }

    /// Measures the cost of walking to the nearest of several goals.
    fn field_of_goals(map: &mut Tilemap, name: Name<'_>, goals: Items<'_, Tile>) -> Result<(), Stop>
        as "tilemap_distance_field"
    {
        field_of_goals_by_ways(map, name, goals, 4)
    }

    /// The same, stepping 4 or 8 ways.
    fn field_of_goals_by_ways(map: &mut Tilemap, name: Name<'_>, goals: Items<'_, Tile>, ways: i64) -> Result<(), Stop>
        as "tilemap_distance_field"
    {
        field_of_goals_within(map, name, goals, ways, NO_LIMIT)
    }

    /// The same, only as far as `max_cost`.
    fn field_of_goals_within(map: &mut Tilemap, name: Name<'_>, goals: Items<'_, Tile>, ways: i64, max_cost: f64)
        -> Result<(), Stop> as "tilemap_distance_field"
    {
        map.measure_field(name.0, goals.iter().map(Place::from), route(ways, max_cost)?).map_err(Stop::fault)
    }

    /// The cost of walking from a cell to a distance field's nearest goal, or -1 if there is no way.
    fn tilemap_distance(map: &Tilemap, name: Name<'_>, x: i64, y: i64) -> Result<f64, Stop> {
        Ok(map.field(name.0).map_err(Stop::fault)?.distance([x, y]).unwrap_or(-1.0))
    }

    /// The next cell on the way to a distance field's nearest goal. At a goal, or with no way, it is the same cell.
    fn tilemap_next_step(map: &Tilemap, name: Name<'_>, x: i64, y: i64) -> Result<Tile, Stop> {
        Ok(map.field(name.0).map_err(Stop::fault)?.next_step([x, y]).unwrap_or([x, y]).into())
    }
}

fn route(ways: i64, max_cost: f64) -> Result<Route, Stop> {
    match ways {
        4 => Ok(Route { ways: Ways::Four, max_cost }),
        8 => Ok(Route { ways: Ways::Eight, max_cost }),
        _ => Err(Stop::fault(format!("a path steps 4 or 8 ways, not {ways}"))),
    }
}
