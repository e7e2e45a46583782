//! What tiles and edges mean.

use chasm_runtime::{Atom, Coded, Codes, LayerIndex, Stop};
use chasm_tilemap::Tilemap;
use chasm_tilemap::rules::{Form, MAX_COST};
use chasm_types::AtomSet;

use super::tile_id;

/// Each code is an index into [`Form::NAMED`].
struct TileKinds;

impl Codes for TileKinds {
    const SET: &'static AtomSet = &AtomSet {
        noun: "tile kind",
        members: &{
            let (mut members, mut code) = ([("", 0); Form::NAMED.len()], 0);
            while code < members.len() {
                members[code] = (Form::NAMED[code].0, code as i64);
                code += 1;
            }
            members
        },
    };
}

/// Each code is an index into the flattened `solid_edges`.
struct Edges;

impl Codes for Edges {
    const SET: &'static AtomSet =
        &AtomSet { noun: "map edge", members: &[("left", 0), ("top", 1), ("right", 2), ("bottom", 3)] };
}

chasm_runtime::builtins! {
    pub static KINDS;

    /// Chooses the one layer that collision, sight and paths go by.
    fn tilemap_set_solid_layer(map: &mut Tilemap, layer: LayerIndex) -> Result<(), Stop> {
        map.set_solid_layer(layer.0).map_err(Stop::fault)
    }

    /// The name of the layer that collision, sight and paths go by, or "" if the map has no tile layer. It is "terrain"
    /// while `:collision` is solid too.
    fn tilemap_solid_layer(map: &Tilemap) -> String {
        map.solid_layer().map(|layer| map.layers[layer].name.clone()).unwrap_or_default()
    }

    /// Makes a tile `:solid`, `:passable`, `:one_way`, or a slope that goes `:slope_up` or `:slope_down` to the right.
    fn tilemap_set_kind(map: &mut Tilemap, id: i64, kind: Coded<TileKinds>) -> Result<(), Stop> {
        set_form(map, id, form(kind)?)
    }

    /// Sets the kind of every tile that has none of its own. It is `:solid` at first.
    fn tilemap_set_default_kind(map: &mut Tilemap, kind: Coded<TileKinds>) -> Result<(), Stop> {
        map.rules.kinds.set_default_form(form(kind)?);
        Ok(())
    }

    /// Makes a tile a slope, by the floor's height at each side: from 0 at the tile's bottom to 1 at its top.
    fn tilemap_set_slope(map: &mut Tilemap, id: i64, left: f64, right: f64) -> Result<(), Stop> {
        let slope = Form::slope(left, right).ok_or_else(|| {
            Stop::fault(format!("a slope's heights are parts of a tile, from 0 to 1, but these are {left} and {right}"))
        })?;
        set_form(map, id, slope)
    }

    /// A tile's kind: `:solid`, `:passable`, `:one_way`, or `:slope` for any slope.
    fn tilemap_kind(map: &Tilemap, id: i64) -> Result<Atom, Stop> {
        let form = map.rules.kinds.form(tile_id(id)?);
        let named = Form::NAMED.iter().find(|named| named.1 == form && !matches!(form, Form::Slope { .. }));
        Ok(Atom(named.map_or("slope", |named| named.0)))
    }

    /// Says whether a tile blocks sight. At first, solid tiles and slopes do.
    fn tilemap_set_opaque(map: &mut Tilemap, id: i64, opaque: bool) -> Result<(), Stop> {
        map.rules.kinds.set_opaque(tile_id(id)?, opaque);
        Ok(())
    }

    /// Whether a cell blocks sight. All beyond the edges does.
    fn tilemap_opaque(map: &Tilemap, x: i64, y: i64) -> bool {
        map.is_opaque([x, y])
    }

    /// Sets what a path pays to enter a tile, from 1 to 255, or keeps paths out with 0. A tile with a cost and no kind
    /// of its own is passable.
    fn tilemap_set_cost(map: &mut Tilemap, id: i64, cost: i64) -> Result<(), Stop> {
        let cost = u8::try_from(cost).map_err(|_| {
            Stop::fault(format!("{cost} is not a path cost: those are 1 to {MAX_COST}, or 0 to keep paths out"))
        })?;
        map.rules.kinds.set_cost(tile_id(id)?, cost);
        Ok(())
    }

    /// Makes paths pay the costs of this layer's tiles, where they have any and the solid layer lets them pass.
    fn tilemap_set_cost_layer(map: &mut Tilemap, layer: LayerIndex) -> Result<(), Stop> {
        map.set_cost_layer(layer.0).map_err(Stop::fault)
    }

    /// What a path pays to enter a cell, or 0 if it may not.
    fn tilemap_cost(map: &Tilemap, x: i64, y: i64) -> Result<i64, Stop> {
        map.path_cost([x, y]).map(i64::from).map_err(Stop::fault)
    }

    /// Says whether all beyond the `:left`, `:top`, `:right` or `:bottom` edge is solid, as it is at first.
    fn tilemap_set_edge_solid(map: &mut Tilemap, edge: Coded<Edges>, solid: bool) -> Result<(), Stop> {
        map.rules.solid_edges.as_flattened_mut()[member(edge)?] = solid;
        Ok(())
    }

    /// The same for all four edges.
    fn tilemap_set_edges_solid(map: &mut Tilemap, solid: bool) {
        map.rules.solid_edges = [[solid; 2]; 2];
    }
}

/// A script may pass any int in an atom's place.
pub fn member<Set: Codes>(code: Coded<Set>) -> Result<usize, Stop> {
    let (code, AtomSet { noun, members }) = (code.0, Set::SET);
    let index = members.iter().position(|member| member.1 == code);
    index.ok_or_else(|| Stop::fault(format!("{code} is not a {noun}: use an atom such as :{}", members[0].0)))
}

fn form(kind: Coded<TileKinds>) -> Result<Form, Stop> {
    Ok(Form::NAMED[member(kind)?].1)
}

fn set_form(map: &mut Tilemap, id: i64, form: Form) -> Result<(), Stop> {
    if id == 0 && form != Form::Passable {
        return Err(Stop::fault("tile 0 is empty, so it is always passable"));
    }
    let (id, old) = (tile_id(id)?, map.rules.kinds.form(tile_id(id)?));
    map.rules.kinds.set_form(id, form);
    if form != old && map.has_shapes(id) {
        map.place_objects();
    }
    Ok(())
}
