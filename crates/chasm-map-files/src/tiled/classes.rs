//! Classes. A map holds only the members that differ from their class's defaults.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chasm_tilemap::{Content, Properties, Property, Shape, Tilemap};

use super::properties::{override_properties, property_class, read_list};
use crate::error::{Outcome, Within, quoted};
use crate::limits::Budget;
use crate::tree::{FILE_MEMBERS, Value};

/// How deeply classes may hold each other. It bounds the recursion over their members.
const MAX_NESTING: usize = 20;

/// A class as its file has it.
pub struct Definition<'a> {
    pub name: &'a str,
    /// What may have it as its class: "property", "object", "tile" and so on.
    pub usages: Vec<Value>,
    pub members: &'a [Value],
    pub holder: &'a Path,
}

#[derive(Default)]
pub struct Classes {
    pub project: Option<PathBuf>,
    /// By usage and name, an index into `classes`.
    indices: HashMap<[String; 2], usize>,
    classes: Vec<Class>,
}

struct Class {
    members: HashMap<String, Value>,
    defaults: Properties,
}

impl Classes {
    pub fn new(project: &Path, definitions: &[Definition]) -> Outcome<Classes> {
        let mut all = Classes { project: Some(project.into()), ..Classes::default() };
        for (index, Definition { name, usages, members, .. }) in definitions.iter().enumerate() {
            for usage in usages {
                if let Value::Text(usage) = usage {
                    all.indices.entry([usage.to_string(), name.to_string()]).or_insert(index);
                }
            }
            let members = members.iter().filter_map(|node| Some((node.string("name").ok()?.into(), node.clone())));
            all.classes.push(Class { members: members.collect(), defaults: Properties::default() });
        }
        // A member's default can be of a class that comes later.
        for (index, Definition { name, members, holder, .. }) in definitions.iter().enumerate() {
            let mut members = members.to_vec();
            members.iter_mut().for_each(|member| all.mark_files(member));
            all.classes[index].defaults = read_list(&members, holder).within(|| format!("class {}", quoted(name)))?;
        }
        Ok(all)
    }

    fn find(&self, usage_and_name: [&str; 2]) -> Option<&Class> {
        self.indices.get(&usage_and_name.map(String::from)).map(|&index| &self.classes[index])
    }

    /// Says of each class property in a tree which of its members are files.
    pub fn mark_files(&self, value: &mut Value) {
        if value.says("type", "class") && !value.has(FILE_MEMBERS) {
            let marks = self.file_members(value, value.field("value").unwrap_or(&Value::Null));
            value.set_unless(FILE_MEMBERS, marks, Value::Node(Vec::new()));
        }
        match value {
            Value::List(items) => items.iter_mut().for_each(|item| self.mark_files(item)),
            Value::Node(fields) => fields.iter_mut().for_each(|(_, field)| self.mark_files(field)),
            _ => {}
        }
    }

    fn file_members(&self, property: &Value, members: &Value) -> Value {
        let class = property_class(property).ok().and_then(|name| self.find(["property", name]));
        let marks = members.fields().iter().filter_map(|(name, member)| {
            let definition = class?.members.get(&**name)?;
            let mark =
                if definition.says("type", "file") { true.into() } else { self.file_members(definition, member) };
            (mark != Value::Node(Vec::new())).then(|| (name.clone(), mark))
        });
        Value::Node(marks.collect())
    }

    /// Gives objects and tiles their classes' defaults. Objects come first, since one with a class of its own gets only
    /// what its tile itself sets.
    pub fn fill_in(&self, map: &mut Tilemap, budget: &mut Budget) -> Outcome<()> {
        let mut layers = std::mem::take(&mut map.layers);
        for layer in &mut layers {
            let Content::Objects { objects, .. } = &mut layer.content else { continue };
            for object in Arc::make_mut(objects) {
                let tile = if let Shape::Tile(cell) = object.shape { map.tile(cell.id()) } else { None };
                let class = tile.filter(|_| object.class.is_empty()).map_or(&object.class, |tile| &tile.class);
                self.inherit(&mut object.properties, tile.map(|tile| &tile.properties), ["object", class], budget)?;
            }
        }
        map.layers = layers;
        let mut tiles = Arc::make_mut(&mut map.tilesets).iter_mut().flat_map(|tileset| tileset.tiles.values_mut());
        tiles.try_for_each(|tile| self.inherit(&mut tile.properties, None, ["tile", &tile.class], budget))
    }

    /// Lays `own` over a tile's properties and those over a class's defaults, then completes the classes among them.
    pub fn inherit(
        &self,
        own: &mut Properties,
        tile: Option<&Properties>,
        class: [&str; 2],
        budget: &mut Budget,
    ) -> Outcome<()> {
        if self.classes.is_empty() {
            return Ok(());
        }
        underlay(own, tile, budget)?;
        underlay(own, self.find(class).map(|class| &class.defaults), budget)?;
        own.values_mut().try_for_each(|property| self.complete(property, &mut Vec::new(), budget))
    }

    /// `open` names the classes that hold it. One that holds itself gets no defaults the second time.
    fn complete(&self, property: &mut Property, open: &mut Vec<String>, budget: &mut Budget) -> Outcome<()> {
        match property {
            Property::List(items) => items.iter_mut().try_for_each(|item| self.complete(item, open, budget)),
            Property::Class { name, members } if !open.contains(name) => {
                let Some(class) = self.find(["property", name]) else { return Ok(()) };
                if open.len() == MAX_NESTING {
                    return Err(format!("classes hold each other deeper than the limit of {MAX_NESTING}"));
                }
                underlay(members, Some(&class.defaults), budget)?;
                open.push(name.clone());
                members.values_mut().try_for_each(|member| self.complete(member, open, budget))?;
                open.pop();
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// Whether anything in a file's tree has a class.
pub fn names_a_class(node: &Value) -> bool {
    let is_named = |value: &Value| matches!(value, Value::Text(name) if !name.is_empty());
    let has_type = |node: &Value| node.field("type").is_some_and(is_named);
    match node {
        Value::List(items) => items.iter().any(names_a_class),
        _ => node.fields().iter().any(|(key, value)| match (&**key, value) {
            ("class" | "propertytype", _) => is_named(value),
            ("objects" | "tiles", Value::List(items)) if items.iter().any(has_type) => true,
            _ => (key == "object" && has_type(value)) || names_a_class(value),
        }),
    }
}

fn underlay(own: &mut Properties, below: Option<&Properties>, budget: &mut Budget) -> Outcome<()> {
    if let Some(below) = below {
        budget.spend(memory(below))?;
        let overrides = std::mem::replace(own, below.clone());
        override_properties(own, overrides);
    }
    Ok(())
}

/// Roughly what a copy costs.
fn memory(properties: &Properties) -> usize {
    fn held(property: &Property) -> usize {
        match property {
            Property::String(text) | Property::File(text) => text.len(),
            Property::Class { name, members } => name.len() + memory(members),
            Property::List(items) => items.iter().map(|item| size_of::<Property>() + held(item)).sum(),
            _ => 0,
        }
    }
    properties.iter().map(|(name, property)| 2 * size_of::<(String, Property)>() + name.len() + held(property)).sum()
}
