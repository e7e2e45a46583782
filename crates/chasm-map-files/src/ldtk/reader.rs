//! What is known while one level is read.

use std::collections::HashMap;
use std::path::Path;

use chasm_tilemap::Property;

use super::tilesets::Tilesets;
use crate::error::Outcome;
use crate::files::Files;
use crate::tree::Value;

pub struct Reader<'a, 'b> {
    pub path: &'a Path,
    pub files: &'a mut Files<'b>,
    pub tilesets: Tilesets,
    pub layer_definitions: HashMap<i64, &'a Value>,
    pub entity_definitions: HashMap<i64, &'a Value>,
    /// By iid.
    pub level_names: HashMap<&'a str, &'a str>,
    /// The object id of each iid in this level.
    pub entity_ids: HashMap<String, u32>,
    pub entity_count: u32,
}

impl Reader<'_, '_> {
    pub fn level_name(&mut self, reference: &Value) -> Outcome<Property> {
        let name = self.level_names.get(reference.string("levelIid")?).copied().unwrap_or_default();
        self.files.budget.spend(name.len())?;
        Ok(Property::String(name.into()))
    }
}

/// The definition that a field of `instance` names. Only old files need one, so a missing one is empty.
pub fn definition_of<'a>(instance: &Value, key: &str, definitions: &HashMap<i64, &'a Value>) -> Outcome<&'a Value> {
    Ok(instance.get(key)?.and_then(|uid| definitions.get(&uid).copied()).unwrap_or(&Value::Null))
}

pub fn has_cells(layer: &Value) -> bool {
    !layer.says("__type", "Entities")
}

pub fn class<const COUNT: usize>(members: [(&str, Property); COUNT]) -> Property {
    Property::Class {
        name: String::new(),
        members: members.into_iter().map(|(name, value)| (name.into(), value)).collect(),
    }
}
