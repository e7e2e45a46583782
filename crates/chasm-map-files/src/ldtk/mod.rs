//! LDtk projects. One level becomes one map.

mod entities;
mod layers;
mod level;
mod reader;
mod rules;
mod tilesets;

use std::collections::HashMap;
use std::path::Path;

use chasm_tilemap::Tilemap;

use crate::error::{Outcome, Within, quoted};
use crate::files::Files;
use crate::levels::find_level;
use crate::paths;
use crate::tree::Value;
use reader::Reader;
use tilesets::Tilesets;

/// The pixels that LDtk leaves between the levels of a linear world.
const LINEAR_GAP: i64 = 48;

pub fn is_project(document: &Value) -> bool {
    document.has("defs")
}

pub fn level_names(project: &Value) -> Outcome<Vec<String>> {
    Ok(levels(project)?.into_iter().map(|level| level.name).collect())
}

pub fn read(project: &Value, path: &Path, wanted: Option<&str>, files: &mut Files) -> Outcome<Tilemap> {
    let levels = levels(project)?;
    let level = &levels[find_level(&level_names(project)?, wanted)?];
    let definitions = project.field("defs").unwrap_or(&Value::Null);
    let mut reader = Reader {
        path,
        tilesets: Tilesets::read(definitions, path, files)?,
        files,
        layer_definitions: by_uid(definitions.list("layers")?)?,
        entity_definitions: by_uid(definitions.list("entities")?)?,
        level_names: levels.iter().filter_map(|level| Some((level.node.need("iid").ok()?, &*level.name))).collect(),
        entity_ids: HashMap::new(),
        entity_count: 0,
    };
    let grid_size = project.or("defaultGridSize", 16)?;
    let map = match level.node.get("externalRelPath")? {
        Some(written) if !level.node.has("layerInstances") => {
            let file = paths::beside(path, written);
            let map = reader.files.tree(&file).and_then(|node| reader.level(&node, level.place, grid_size));
            map.within(|| file.display().to_string())
        }
        _ => reader.level(level.node, level.place, grid_size),
    };
    let mut map = map.within(|| format!("level {}", quoted(&level.name)))?;
    map.tilesets = reader.tilesets.finish().into();
    map.read_rules();
    Ok(map)
}

struct Level<'a> {
    /// `World/Level` if the project has several worlds.
    name: String,
    node: &'a Value,
    /// In a linear world, whose file does not say it.
    place: Option<[i64; 2]>,
}

fn levels(project: &Value) -> Outcome<Vec<Level<'_>>> {
    let worlds = project.list("worlds")?;
    let mut levels = Vec::new();
    for world in [project].into_iter().chain(worlds) {
        let world_name = if worlds.len() > 1 { world.string("identifier")? } else { "" };
        let axis = ["LinearHorizontal", "LinearVertical"].iter().position(|layout| world.says("worldLayout", layout));
        let mut next = [0; 2];
        for node in world.list("levels")? {
            let place = axis.map(|_| next);
            if let Some(axis) = axis {
                next[axis] += i64::from(node.or(["pxWid", "pxHei"][axis], 0_u32)?) + LINEAR_GAP;
            }
            let separator = if world_name.is_empty() { "" } else { "/" };
            levels.push(Level {
                name: format!("{world_name:.200}{separator}{}", node.string("identifier")?),
                node,
                place,
            });
        }
    }
    Ok(levels)
}

fn by_uid(definitions: &[Value]) -> Outcome<HashMap<i64, &Value>> {
    // Each instance searches its definition's fields, of which LDtk writes about forty.
    if definitions.iter().any(|node| node.fields().len() > 200) {
        return Err("a definition has more than the limit of 200 fields".into());
    }
    definitions.iter().map(|node| Ok((node.need("uid")?, node))).collect()
}
