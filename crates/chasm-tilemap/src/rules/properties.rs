//! The rules that a map's file states, in the spellings that people use.

use super::collision::can_be_solid;
use super::{Form, Kinds, MAX_COST};
use crate::{Content, Layer, Properties, Property, Tile, Tilemap, is_one_of, names_collision};

const SOLID: &[&str] = &["solid", "collides", "collide", "collision", "collidable", "blocked", "impassable"];
const PASSABLE: &[&str] = &["passable", "walkable"];
const ONE_WAY: &[&str] = &["oneway", "onewayplatform", "jumpthrough", "jumpthru", "semisolid"];
const KIND: &[&str] = &["kind", "type", "collision", "slope"];
const OPAQUE: &[&str] = &["opaque", "blockssight", "blockslight"];
const CLEAR: &[&str] = &["transparent", "seethrough"];
const COST: &[&str] = &["cost", "pathcost", "movecost", "movementcost"];

impl Tilemap {
    /// Chooses the solid layer by its name, and takes tile kinds from the tilesets' properties. It is the last step of
    /// loading an editor's map.
    pub fn read_rules(&mut self) {
        (self.rules.solid_layer, self.rules.also_solid) = (self.likely_solid_layer(), Vec::new());
        // An IntGrid's values are not the ids of any tileset.
        if !self.rules.solid_layer.is_some_and(|layer| holds_values(&self.layers[layer])) {
            self.rules.kinds = self.kinds_of_tilesets();
        }
        self.refresh();
    }

    pub(crate) fn likely_solid_layer(&self) -> Option<usize> {
        // A background, and an image layer without a picture, have a grid of no size.
        let has_tiles = |layer: &Layer| layer.has_cells() && !layer.grid.bounds().is_empty();
        let first =
            |suits: &dyn Fn(&Layer) -> bool| self.layers.iter().position(|layer| has_tiles(layer) && suits(layer));
        let has_walls = self.layers.iter().any(holds_walls);
        let named = |names: &[&str]| first(&|layer| is_one_of(&layer.name, names));
        first(&|layer| names_collision(&layer.name))
            .or_else(|| named(&["terrain"]))
            .or_else(|| named(&["solid", "solids", "wall", "walls"]))
            .or_else(|| first(&holds_values))
            .or_else(|| first(&|layer| !has_walls || self.is_all_shaped(layer)))
    }

    /// Whether it has tiles, and the tilesets give each of those shapes.
    fn is_all_shaped(&self, layer: &Layer) -> bool {
        !layer.grid.is_blank() && layer.grid.filled().all(|(_, cell)| self.has_shapes(cell.id()))
    }

    pub(crate) fn kinds_of_tilesets(&self) -> Kinds {
        let mut kinds = Kinds::default();
        for tileset in self.tilesets.iter() {
            for (&local_id, tile) in &tileset.tiles {
                read_kind(&mut kinds, tileset.first_id.saturating_add(local_id), tile, self.tile_size[1]);
            }
        }
        kinds
    }
}

fn holds_walls(layer: &Layer) -> bool {
    names_collision(&layer.name)
        && matches!(&layer.content, Content::Objects { objects, .. } if objects.iter().any(can_be_solid))
}

fn holds_values(layer: &Layer) -> bool {
    matches!(layer.content, Content::Placed { values: Some(_), .. })
}

/// What a tile's or an object's class and properties say that it is.
pub(super) fn stated_form(class: &str, properties: &Properties, tile_height: u32) -> Option<Form> {
    slope(properties, tile_height.into())
        .or_else(|| (flag(properties, ONE_WAY) == Some(true)).then_some(Form::OneWay))
        .or_else(|| values(properties, KIND).find_map(|value| named_form(text(value)?)))
        .or_else(|| named_form(class).filter(|&form| form != Form::Solid))
        .or_else(|| either(properties, SOLID, PASSABLE).map(|solid| if solid { Form::Solid } else { Form::Passable }))
        .or_else(|| named_form(class))
}

fn either(properties: &Properties, names: &[&str], opposites: &[&str]) -> Option<bool> {
    flag(properties, names).or_else(|| flag(properties, opposites).map(|flag| !flag))
}

fn read_kind(kinds: &mut Kinds, id: u32, tile: &Tile, tile_height: u32) {
    let properties = &tile.properties;
    let is_shaped = tile.shapes.iter().any(can_be_solid) && values(properties, COST).next().is_none();
    let form = stated_form(&tile.class, properties, tile_height).or(is_shaped.then_some(Form::Solid));
    if let Some(form) = form {
        kinds.set_form(id, form);
    }
    if let Some(opaque) = either(properties, OPAQUE, CLEAR) {
        kinds.set_opaque(id, opaque);
    }
    if let Some(cost) = values(properties, COST).find_map(number) {
        kinds.set_cost(id, if cost > 0.0 { cost.round().clamp(1.0, MAX_COST.into()) as u8 } else { 0 });
    }
}

/// From `slope_left` and `slope_right`, or from `slope` as "left,right". Heights are pixels if either is above 1.
fn slope(properties: &Properties, tile_height: f64) -> Option<Form> {
    let (left, right) = match ["slopeleft", "sloperight"].map(|name| values(properties, &[name]).find_map(number)) {
        [None, None] => {
            let (left, right) = values(properties, &["slope"]).find_map(text)?.trim().split_once([',', ';', ' '])?;
            (left.trim().parse().ok()?, right.trim().parse().ok()?)
        }
        [left, right] => (left.unwrap_or(0.0), right.unwrap_or(0.0)),
    };
    let unit = if left.max(right) > 1.0 { tile_height } else { 1.0 };
    Form::slope((left / unit).clamp(0.0, 1.0), (right / unit).clamp(0.0, 1.0))
}

fn named_form(name: &str) -> Option<Form> {
    let synonyms = [(SOLID, Form::Solid), (PASSABLE, Form::Passable), (ONE_WAY, Form::OneWay)];
    let by_synonym = synonyms.into_iter().find_map(|(names, form)| is_one_of(name, names).then_some(form));
    by_synonym.or_else(|| Form::NAMED.into_iter().find_map(|(known, form)| is_one_of(name, &[known]).then_some(form)))
}

/// The properties with one of these names, or with "is" before one.
fn values<'a>(properties: &'a Properties, names: &[&str]) -> impl Iterator<Item = &'a Property> {
    let is_wanted = |name: &str| {
        let after_is = name.split_at_checked(2).filter(|(start, _)| start.eq_ignore_ascii_case("is"));
        is_one_of(after_is.map_or(name, |(_, rest)| rest), names)
    };
    properties.iter().filter(move |(name, _)| is_wanted(name)).map(|(_, value)| value)
}

/// Old maps have only strings.
fn flag(properties: &Properties, names: &[&str]) -> Option<bool> {
    values(properties, names).find_map(|value| match value {
        Property::Bool(flag) => Some(*flag),
        Property::String(word) if is_one_of(word, &["true", "yes"]) => Some(true),
        Property::String(word) if is_one_of(word, &["false", "no"]) => Some(false),
        _ => number(value).map(|number| number != 0.0),
    })
}

fn number(value: &Property) -> Option<f64> {
    match value {
        Property::Int(number) => Some(*number as f64),
        Property::Float(number) => Some(*number),
        _ => text(value)?.trim().parse().ok(),
    }
}

fn text(value: &Property) -> Option<&str> {
    if let Property::String(text) = value { Some(text) } else { None }
}
