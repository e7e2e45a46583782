//! LDtk projects. One level becomes one map.

mod entities;
mod layers;
mod tilesets;

use std::collections::HashMap;
use std::path::Path;

use chasm_tilemap::{Properties, Property, Tilemap};

use crate::error::{Outcome, Within, quoted};
use crate::files::Files;
use crate::levels::find_level;
use crate::limits::{check_count, check_total_cells};
use crate::paths;
use crate::tree::Value;
use tilesets::Tilesets;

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
            let map = reader.files.tree(&file).and_then(|node| reader.level(&node, grid_size));
            map.within(|| file.display().to_string())
        }
        _ => reader.level(level.node, grid_size),
    };
    let mut map = map.within(|| format!("level {}", quoted(&level.name)))?;
    map.tilesets = reader.tilesets.finish().into();
    Ok(map)
}

struct Level<'a> {
    /// `World/Level` if the project has several worlds.
    name: String,
    node: &'a Value,
}

fn levels(project: &Value) -> Outcome<Vec<Level<'_>>> {
    let worlds = project.list("worlds")?;
    let mut levels = Vec::new();
    for world in [project].into_iter().chain(worlds) {
        let world_name = if worlds.len() > 1 { world.string("identifier")? } else { "" };
        for node in world.list("levels")? {
            let separator = if world_name.is_empty() { "" } else { "/" };
            levels.push(Level { name: format!("{world_name:.200}{separator}{}", node.string("identifier")?), node });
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

/// The definition that a field of `instance` names. Only old files need one, so a missing one is empty.
fn definition_of<'a>(instance: &Value, key: &str, definitions: &HashMap<i64, &'a Value>) -> Outcome<&'a Value> {
    Ok(instance.get(key)?.and_then(|uid| definitions.get(&uid).copied()).unwrap_or(&Value::Null))
}

struct Reader<'a, 'b> {
    path: &'a Path,
    files: &'a mut Files<'b>,
    tilesets: Tilesets,
    layer_definitions: HashMap<i64, &'a Value>,
    entity_definitions: HashMap<i64, &'a Value>,
    /// By iid.
    level_names: HashMap<&'a str, &'a str>,
    /// The object id of each iid in this level.
    entity_ids: HashMap<String, u32>,
    entity_count: u32,
}

impl Reader<'_, '_> {
    fn level(&mut self, level: &Value, default_grid_size: i64) -> Outcome<Tilemap> {
        let instances: &[Value] = level.need("layerInstances")?;
        check_count(instances.len(), "layers")?;
        let spent = self.files.budget.spent();
        let grid_size = main_layer(instances).map_or(Ok(default_grid_size), |layer| layer.need("__gridSize"))?;
        let pixels: [u32; 2] = level.need_pair(["pxWid", "pxHei"])?;
        let [width, height] = pixels.map(|side| u64::from(side).div_ceil(grid_size.max(1) as u64) as i64);
        let mut map = Tilemap::new(width, height, [grid_size; 2])?;
        let area =
            |layer: &Value| layer.need_pair(["__cWid", "__cHei"]).map_or(0, |[w, h]: [u32; 2]| w as u64 * h as u64);
        check_total_cells(instances.iter().filter(|layer| has_cells(layer)).map(area).fold(0, u64::saturating_add))?;

        // The file lists the top layer first.
        let entities = instances.iter().rev().flat_map(|layer| layer.list("entityInstances").unwrap_or_default());
        self.entity_ids =
            entities.zip(1..).filter_map(|(node, id)| Some((node.string("iid").ok()?.into(), id))).collect();
        map.layers.extend(self.background(level, &map)?);
        for instance in instances.iter().rev() {
            let name = instance.string("__identifier")?;
            map.layers.push(self.layer(instance).within(|| format!("layer {}", quoted(name)))?);
        }
        map.background = level.get("__bgColor")?;
        map.is_cropped = true;
        map.properties = self.level_properties(level)?;
        map.detail_bytes = self.files.budget.spent() - spent;
        Ok(map)
    }

    fn level_properties(&mut self, level: &Value) -> Outcome<Properties> {
        let mut neighbours = Vec::new();
        for node in level.list("__neighbours")? {
            let direction = Property::String(node.string("dir")?.into());
            neighbours.push(class([("level", self.level_name(node)?), ("dir", direction)]));
        }
        let mut properties = Properties::from_iter([
            ("level".into(), Property::String(level.string("identifier")?.into())),
            ("world_x".into(), Property::Int(level.or("worldX", 0)?)),
            ("world_y".into(), Property::Int(level.or("worldY", 0)?)),
            ("neighbours".into(), Property::List(neighbours)),
        ]);
        properties.extend(self.fields(level)?);
        Ok(properties)
    }

    fn level_name(&mut self, reference: &Value) -> Outcome<Property> {
        let name = self.level_names.get(reference.string("levelIid")?).copied().unwrap_or_default();
        self.files.budget.spend(name.len())?;
        Ok(Property::String(name.into()))
    }
}

fn has_cells(layer: &Value) -> bool {
    !layer.says("__type", "Entities")
}

/// The layer whose grid the map takes: the one most likely to be walked on.
fn main_layer(instances: &[Value]) -> Option<&Value> {
    instances.iter().min_by_key(|layer| {
        let is_collision = layer.string("__identifier").is_ok_and(|name| name.to_lowercase().starts_with("collision"));
        (!has_cells(layer), !is_collision, !layer.says("__type", "IntGrid"))
    })
}

fn class<const COUNT: usize>(members: [(&str, Property); COUNT]) -> Property {
    Property::Class {
        name: String::new(),
        members: members.into_iter().map(|(name, value)| (name.into(), value)).collect(),
    }
}
