//! Tiled's worlds: lists of maps with their places. Each map is a level, as in an LDtk project.

use std::path::Path;

use chasm_tilemap::{Property, Tilemap};

use crate::error::{Outcome, Within};
use crate::files::Files;
use crate::levels::find_level;
use crate::paths;
use crate::tree::Value;

pub fn is_world(document: &Value) -> bool {
    document.says("type", "world") || document.has("maps") || document.has("patterns")
}

/// Each map's file, as the world writes it, without the extension.
pub fn level_names(world: &Value) -> Outcome<Vec<String>> {
    let maps = world.list("maps")?;
    if maps.is_empty() && !world.list("patterns")?.is_empty() {
        return Err("it finds its maps by `patterns`, which are not read; list them under `maps`".into());
    }
    let name = |map: &Value| Ok(Path::new(map.need::<&str>("fileName")?).with_extension("").to_string_lossy().into());
    maps.iter().map(name).collect()
}

pub fn read(world: &Value, path: &Path, wanted: Option<&str>, files: &mut Files) -> Outcome<Tilemap> {
    let names = level_names(world)?;
    let index = find_level(&names, wanted)?;
    let entry = &world.list("maps")?[index];
    let file = paths::beside(path, entry.need("fileName")?);
    let map = files.tree(&file).and_then(|document| super::read(document, &file, files));
    let mut map = map.within(|| format!("map {}", file.display()))?;
    let [x, y] = entry.pair(["x", "y"], [0_i32; 2])?;
    // An infinite map's pixels have been moved to start at 0, 0.
    let place = |place: i32, axis: usize| Property::Int(i64::from(place) + map.pixel_origin[axis] as i64);
    let own = [("level", Property::String(names[index].clone())), ("world_x", place(x, 0)), ("world_y", place(y, 1))];
    for (name, property) in own {
        map.properties.entry(name.into()).or_insert(property);
    }
    Ok(map)
}
