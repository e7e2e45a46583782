//! Custom properties.

use std::path::Path;

use chasm_tilemap::{Properties, Property};

use crate::error::{Outcome, Within, quoted};
use crate::paths;
use crate::tree::Value;

/// The properties of anything in the file `holder`.
pub fn read_properties(owner: &Value, holder: &Path) -> Outcome<Properties> {
    let entry = |node: &Value| {
        let name = node.string("name")?;
        Ok((name.to_owned(), typed(node, holder).within(|| format!("property {}", quoted(name)))?))
    };
    owner.list("properties")?.iter().map(entry).collect()
}

/// Tiled 1.9 calls it `class`, and other versions `type`.
pub fn read_class(node: &Value) -> Outcome<&str> {
    node.or("class", node.string("type")?)
}

fn typed(node: &Value, holder: &Path) -> Outcome<Property> {
    let value = node.field("value").filter(|_| !node.says("value", ""));
    Ok(match (node.string("type")?, value) {
        ("int" | "float" | "object", None) => Property::Int(0),
        ("int", _) => Property::Int(node.need("value")?),
        ("float", _) => Property::Float(node.need("value")?),
        ("bool", _) => Property::Bool(node.or("value", false)?),
        ("object", _) => Property::Object(node.need("value")?),
        ("color", Some(_)) => Property::Color(node.need("value")?),
        ("file", Some(_)) => Property::File(paths::beside(holder, node.need("value")?).to_string_lossy().into()),
        ("class", _) => Property::Class {
            name: node.string("propertytype")?.into(),
            members: value.map_or(Ok(Properties::default()), |value| members(value, holder))?,
        },
        _ => untyped(value.unwrap_or(&Value::Null), holder)?,
    })
}

fn members(class: &Value, holder: &Path) -> Outcome<Properties> {
    class.fields().iter().map(|(name, value)| Ok((name.to_string(), untyped(value, holder)?))).collect()
}

/// The members of a class have their types in the project's file, so here they have only what JSON shows.
fn untyped(value: &Value, holder: &Path) -> Outcome<Property> {
    Ok(match value {
        Value::Null => Property::String(String::new()),
        Value::Bool(truth) => Property::Bool(*truth),
        Value::Int(number) => Property::Int(*number),
        Value::Float(number) => Property::Float(*number),
        Value::Text(text) => Property::String(text.to_string()),
        Value::Cells(numbers) => Property::List(numbers.iter().map(|&number| Property::Int(number.into())).collect()),
        Value::List(items) => {
            let item = |item: &Value| if item.has("value") { typed(item, holder) } else { untyped(item, holder) };
            Property::List(items.iter().map(item).collect::<Outcome<_>>()?)
        }
        Value::Node(_) => Property::Class { name: String::new(), members: members(value, holder)? },
    })
}

/// Lays an object's own properties over its template's. A class overrides member by member.
pub fn override_properties(properties: &mut Properties, overrides: Properties) {
    for (name, property) in overrides {
        match (properties.get_mut(&name), property) {
            (Some(Property::Class { members, .. }), Property::Class { members: own, .. }) => {
                override_properties(members, own);
            }
            (_, property) => _ = properties.insert(name, property),
        }
    }
}
