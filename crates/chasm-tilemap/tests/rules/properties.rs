use chasm_tilemap::rules::{Form, Hitbox};
use chasm_tilemap::{Content, Layer, Property, Tile, Tileset};

use super::*;

/// A map whose tile 7 has a class and properties.
fn with_tile(class: &str, properties: &[(&str, Property)]) -> Tilemap {
    let properties = properties.iter().map(|(name, value)| (name.to_string(), value.clone())).collect();
    let tiles = [(2, Tile { class: class.into(), properties, ..Tile::default() })].into();
    let mut map = empty_map(1, 1);
    map.tilesets = [Tileset { first_id: 5, tiles, ..Tileset::default() }].into();
    set(&mut map, [0, 0], 7);
    map.read_rules();
    map.set_solid_layer(TERRAIN).unwrap();
    map
}

#[test]
fn kinds_are_read_in_the_usual_spellings() {
    use Property::{Bool, Float, Int};
    let form = |class, properties: &[(&str, Property)]| with_tile(class, properties).rules.kinds.form(7);
    let text = |text: &str| Property::String(text.into());
    assert_eq!(form("Grass", &[("spikes", Bool(true))]), Form::Solid);
    assert_eq!(form("", &[("Collides", text("false"))]), Form::Passable);
    assert_eq!(form("", &[("isWalkable", Int(1))]), Form::Passable);
    assert_eq!(form("", &[("solid", Bool(true)), ("one-way", Bool(true))]), Form::OneWay);
    assert_eq!(form("OneWay", &[("solid", Bool(true))]), Form::OneWay);
    assert_eq!(form("", &[("collision", text("jump through"))]), Form::OneWay);
    assert_eq!(form("slope_down", &[]), Form::Slope { left: 1.0, right: 0.0 });
    assert_eq!(form("", &[("slopeRight", Float(0.5))]), Form::Slope { left: 0.0, right: 0.5 });
    assert_eq!(form("", &[("slope", text("8, 16"))]), Form::Slope { left: 0.5, right: 1.0 });
    assert!(!with_tile("", &[("transparent", Bool(true))]).is_opaque([0, 0]));
    assert_eq!(with_tile("", &[("move_cost", Float(2.6))]).path_cost([0, 0]), Ok(3));
}

#[test]
fn the_solid_layer_is_chosen_by_name_and_then_by_sort() {
    let chosen = |names: &[&str]| {
        let mut map = Tilemap::new(1, 1, [8, 8]).unwrap();
        for &name in names {
            let content = match name {
                "collision" => Content::Objects { objects: [].into(), sorted_by_y: false },
                "values" => Content::Placed { tiles: [].into(), values: Some(Vec::new()), hides_values: false },
                _ => Content::Cells,
            };
            map.layers.push(Layer { content, ..Layer::new(name, 1, 1, [8, 8]) });
        }
        map.read_rules();
        map.solid_layer()
    };
    assert_eq!(chosen(&["terrain", "values", "COLLISIONS"]), Some(2));
    assert_eq!(chosen(&["collision", "values", "Terrain"]), Some(2));
    assert_eq!(chosen(&["sky", "values"]), Some(1));
    assert_eq!(chosen(&["collision", "sky", "ground"]), Some(1));
    assert_eq!(chosen(&["collision"]), None);
}

#[test]
fn collision_goes_by_the_layers_own_grid() {
    let mut map = empty_map(4, 4);
    map.layers[TERRAIN] = Layer { offset: [3.0, -2.0], ..Layer::new("fine", 8, 8, [8, 8]) };
    set(&mut map, [5, 1], 1);
    let hitbox = Hitbox { position: [10.0, 8.0], size: [4.0, 4.0] };
    assert_eq!(map.move_and_slide(hitbox, [99.0, 99.0], false).unwrap().position, [39.0, 58.0]);
    assert_eq!(map.world_to_tile(Some(TERRAIN), [2.5, 6.0]), Ok([-1, 1]));
    map.orientation = Orientation::Isometric;
    let [x, y] = map.tile_to_world(Some(TERRAIN), [2, 1]).unwrap();
    assert_eq!(map.world_to_tile(Some(TERRAIN), [x + 8.0, y + 8.0]), Ok([2, 1]));
}
