//! Distance fields, which go by a name or a number.

use std::iter;

use chasm_runtime::{Builtin, Items, Name, Stop};
use chasm_tilemap::Tilemap;
use chasm_tilemap::rules::{FieldName, Place};

use super::Tile;
use super::searches::{NO_LIMIT, route};

pub static BY_EACH_NAME: [&[Builtin]; 2] = [named::FIELDS, numbered::FIELDS];

macro_rules! fields {
    ($($module:ident: $name:ty, $key:expr;)*) => {$(
        mod $module {
            use super::*;

            chasm_runtime::builtins! {
                pub static FIELDS;

                /// Measures the cost of walking from every cell to this one, and keeps it under a name or number for
                /// `distance` and `next_step`. It follows edits.
                fn tilemap_distance_field(map: &mut Tilemap, name: $name, x: i64, y: i64) -> Result<(), Stop> {
                    map.measure_field($key(name), iter::once([x, y]), route(map, None, NO_LIMIT)?).map_err(Stop::fault)
                }

                /// The same, stepping 4 or 8 ways, or 6 on hexagons.
                fn field_by_ways(map: &mut Tilemap, name: $name, x: i64, y: i64, ways: i64) -> Result<(), Stop>
                    as "tilemap_distance_field"
                {
                    field_within(map, name, x, y, ways, NO_LIMIT)
                }

                /// The same, only as far as `max_cost`.
                fn field_within(map: &mut Tilemap, name: $name, x: i64, y: i64, ways: i64, max_cost: f64) -> Result<(), Stop>
                    as "tilemap_distance_field"
                {
                    map.measure_field($key(name), iter::once([x, y]), route(map, Some(ways), max_cost)?).map_err(Stop::fault)
                }

                /// Measures the cost of walking to the nearest of several goals.
                fn field_of_goals(map: &mut Tilemap, name: $name, goals: Items<'_, Tile>) -> Result<(), Stop>
                    as "tilemap_distance_field"
                {
                    map.measure_field($key(name), goals.iter().map(Place::from), route(map, None, NO_LIMIT)?).map_err(Stop::fault)
                }

                /// The same, stepping 4 or 8 ways, or 6 on hexagons.
                fn field_of_goals_by_ways(map: &mut Tilemap, name: $name, goals: Items<'_, Tile>, ways: i64) -> Result<(), Stop>
                    as "tilemap_distance_field"
                {
                    field_of_goals_within(map, name, goals, ways, NO_LIMIT)
                }

                /// The same, only as far as `max_cost`.
                fn field_of_goals_within(map: &mut Tilemap, name: $name, goals: Items<'_, Tile>, ways: i64, max_cost: f64)
                    -> Result<(), Stop> as "tilemap_distance_field"
                {
                    map.measure_field($key(name), goals.iter().map(Place::from), route(map, Some(ways), max_cost)?).map_err(Stop::fault)
                }

                /// The cost of walking from a cell to a distance field's nearest goal, or -1 if there is no way.
                fn tilemap_distance(map: &Tilemap, name: $name, x: i64, y: i64) -> Result<f64, Stop> {
                    map.read_field($key(name), |field| field.distance([x, y]).unwrap_or(-1.0)).map_err(Stop::fault)
                }

                /// The next cell on the way to a distance field's nearest goal. At a goal, or with no way, it is the same cell.
                fn tilemap_next_step(map: &Tilemap, name: $name, x: i64, y: i64) -> Result<Tile, Stop> {
                    map.read_field($key(name), |field| field.next_step([x, y]).unwrap_or([x, y]).into()).map_err(Stop::fault)
                }

                /// Whether the map has this distance field.
                fn tilemap_has_field(map: &Tilemap, name: $name) -> bool {
                    map.has_field($key(name))
                }

                /// Frees a distance field, if the map has it.
                fn tilemap_drop_field(map: &mut Tilemap, name: $name) {
                    map.drop_field($key(name));
                }
            }
        }
    )*};
}

fields! {
    named: Name<'_>, text;
    numbered: i64, FieldName::Number;
}

fn text(name: Name<'_>) -> FieldName<'_> {
    FieldName::Text(name.0)
}
