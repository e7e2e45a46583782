//! Custom properties, read as the type of the default that the script gives.

use std::borrow::Cow;
use std::path::Path;

use chasm_map_files::{color_text, parse_color, relative_path};
use chasm_runtime::{Builtin, LayerIndex, Name, NewString, Runtime, Stop, quoted};
use chasm_tilemap::{Properties, Property, Tile, Tilemap, find_property};

use super::loading::assets_of;
use super::objects::MapObject;

/// An int would also be taken for a float, so ints come first.
pub static PROPERTIES: [&[Builtin]; 5] = [ints::READERS, floats::READERS, bools::READERS, strings::READERS, TESTS];

macro_rules! readers {
    ($($module:ident: $default:ty => $result:ty, $convert:ident;)*) => {$(
        mod $module {
            use super::*;

            chasm_runtime::builtins! {
                pub static READERS;

                /// A property of the map, or `default` if it has none. The default's type says how to read it. Dots
                /// lead into classes and lists: `"stats.speed"`, `"loot.0"`, `"loot.len"`.
                fn tilemap_property(runtime: &mut Runtime, map: &Tilemap, name: Name<'_>, default: $default) -> Result<$result, Stop> {
                    $convert(runtime, find(&map.properties, &name).as_deref(), &name, default)
                }

                /// A property of an object, or else of its template or its tile, or else `default`.
                fn object_property(runtime: &mut Runtime, map: &Tilemap, object: MapObject, name: Name<'_>, default: $default) -> Result<$result, Stop> as "tilemap_property" {
                    $convert(runtime, of_object(map, &object, &name)?.as_deref(), &name, default)
                }

                /// A property of a layer, or `default` if it has none.
                fn tilemap_layer_property(runtime: &mut Runtime, map: &Tilemap, layer: LayerIndex, name: Name<'_>, default: $default) -> Result<$result, Stop> {
                    $convert(runtime, find(&map.layers[layer.0].properties, &name).as_deref(), &name, default)
                }

                /// A property that the tileset gives a tile, or `default` if it gives none.
                fn tilemap_tile_property(runtime: &mut Runtime, map: &Tilemap, id: i64, name: Name<'_>, default: $default) -> Result<$result, Stop> {
                    $convert(runtime, of_tile(tile(map, id), &name).as_deref(), &name, default)
                }
            }
        }
    )*};
}

readers! {
    ints: i64 => i64, as_int;
    floats: f64 => f64, as_float;
    bools: bool => bool, as_bool;
    strings: &[u8] => NewString, as_string;
}

chasm_runtime::builtins! {
    static TESTS;

    /// Whether the map has a property.
    fn tilemap_has_property(map: &Tilemap, name: Name<'_>) -> bool {
        find(&map.properties, &name).is_some()
    }

    /// Whether an object, its template or its tile has a property.
    fn object_has_property(map: &Tilemap, object: MapObject, name: Name<'_>) -> Result<bool, Stop> as "tilemap_has_property" {
        Ok(of_object(map, &object, &name)?.is_some())
    }

    /// Whether a layer has a property.
    fn tilemap_has_layer_property(map: &Tilemap, layer: LayerIndex, name: Name<'_>) -> bool {
        find(&map.layers[layer.0].properties, &name).is_some()
    }

    /// Whether the tileset gives a tile a property.
    fn tilemap_has_tile_property(map: &Tilemap, id: i64, name: Name<'_>) -> bool {
        of_tile(tile(map, id), &name).is_some()
    }

    /// The class that the tileset gives a tile, or "".
    fn tilemap_tile_class(map: &Tilemap, id: i64) -> &str {
        tile(map, id).map_or("", |tile| &tile.class)
    }
}

type Found<'a> = Option<Cow<'a, Property>>;

fn find<'a>(properties: &'a Properties, name: &Name) -> Found<'a> {
    find_property(properties, str::from_utf8(name.0).ok()?)
}

fn tile(map: &Tilemap, id: i64) -> Option<&Tile> {
    map.tile(id.try_into().ok()?)
}

fn of_tile<'a>(tile: Option<&'a Tile>, name: &Name) -> Found<'a> {
    find(&tile?.properties, name)
}

fn of_object<'a>(map: &'a Tilemap, record: &MapObject, name: &Name) -> Result<Found<'a>, Stop> {
    let (_, object) = record.within(map)?;
    Ok(find(&object.properties, name).or_else(|| of_tile(map.tile_of(object), name)))
}

/// A blank counts as unset, as the editors have it.
fn convert<T>(
    found: Option<&Property>,
    name: &Name,
    default: T,
    wanted: &str,
    read: fn(&Property) -> Option<T>,
) -> Result<T, Stop> {
    match found {
        None => Ok(default),
        Some(Property::String(text)) if text.is_empty() => Ok(default),
        Some(property) => read(property).ok_or_else(|| mismatch(property, name, wanted)),
    }
}

/// Old maps keep every property as a string.
fn number(property: &Property) -> Option<f64> {
    match property {
        Property::Int(number) => Some(*number as f64),
        Property::Float(number) => Some(*number),
        Property::String(text) => text.trim().parse().ok(),
        _ => None,
    }
}

fn as_int(_: &mut Runtime, found: Option<&Property>, name: &Name, default: i64) -> Result<i64, Stop> {
    convert(found, name, default, "an int", |property| match property {
        Property::Int(number) => Some(*number),
        Property::Object(id) => Some((*id).into()),
        Property::Color(color) => Some(u32::from_be_bytes(*color).into()),
        Property::String(text) if text.starts_with('#') => Some(u32::from_be_bytes(parse_color(text)?).into()),
        _ => number(property).filter(|number| number.fract() == 0.0).map(|number| number as i64),
    })
}

fn as_float(_: &mut Runtime, found: Option<&Property>, name: &Name, default: f64) -> Result<f64, Stop> {
    convert(found, name, default, "a float", number)
}

fn as_bool(_: &mut Runtime, found: Option<&Property>, name: &Name, default: bool) -> Result<bool, Stop> {
    convert(found, name, default, "a bool", |property| match property {
        Property::Bool(truth) => Some(*truth),
        Property::String(text) if text.eq_ignore_ascii_case("true") => Some(true),
        Property::String(text) if text.eq_ignore_ascii_case("false") => Some(false),
        _ => number(property).filter(|number| [0.0, 1.0].contains(number)).map(|number| number == 1.0),
    })
}

fn as_string(runtime: &mut Runtime, found: Option<&Property>, name: &Name, default: &[u8]) -> Result<NewString, Stop> {
    let text = match found {
        None => return NewString::new(&mut runtime.heap, default),
        Some(Property::File(path)) => relative_path(&assets_of(runtime).locate(b""), Path::new(path)).into(),
        Some(property) => shown(property).ok_or_else(|| mismatch(property, name, "a string"))?,
    };
    NewString::new(&mut runtime.heap, text.as_bytes())
}

fn shown(property: &Property) -> Option<Cow<'_, str>> {
    Some(match property {
        Property::String(text) | Property::File(text) => text.into(),
        Property::Bool(truth) => truth.to_string().into(),
        Property::Int(number) => number.to_string().into(),
        Property::Float(number) => number.to_string().into(),
        Property::Object(id) => id.to_string().into(),
        Property::Color(color) => color_text(*color).into(),
        Property::Class { .. } | Property::List(_) => return None,
    })
}

fn mismatch(property: &Property, name: &Name, wanted: &str) -> Stop {
    let (value, name) = (shown(property).unwrap_or_default(), quoted(name.0));
    let (value, hint) = match property {
        Property::Class { .. } => ("a class".into(), "name one of its members after a dot"),
        Property::List(_) => ("a list".into(), "add .len, or .0 for its first item"),
        Property::Bool(_) => (value, "give a default such as false"),
        Property::Float(_) => (value, "give a default such as 0.0"),
        Property::Int(_) | Property::Object(_) | Property::Color(_) => (value, "give a default such as 0"),
        Property::String(_) | Property::File(_) => (quoted(value.as_bytes()).into(), "give a default such as \"\""),
    };
    Stop::fault(format!("the property {name} is {value}, which is not {wanted}; {hint}"))
}
