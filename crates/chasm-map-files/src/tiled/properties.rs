//! Custom properties.

use std::collections::HashMap;
use std::path::Path;

use chasm_tilemap::{Properties, Property};

use crate::error::{Outcome, Within, quoted};
use crate::paths;
use crate::tree::{FILE_MEMBERS, Field, Value};

/// The properties of anything in the file `holder`.
pub fn read_properties(owner: &Value, holder: &Path) -> Outcome<Properties> {
    read_list(owner.list("properties")?, holder)
}

pub fn read_list(properties: &[Value], holder: &Path) -> Outcome<Properties> {
    let entry = |node: &Value| {
        let name = node.string("name")?;
        Ok((name.to_owned(), typed(node, holder).within(|| format!("property {}", quoted(name)))?))
    };
    properties.iter().map(entry).collect()
}

/// Tiled 1.9 calls it `class`, and other versions `type`.
pub fn read_class(node: &Value) -> Outcome<&str> {
    node.or("class", node.string("type")?)
}

/// A project's file spells it with a capital.
pub fn property_class(property: &Value) -> Outcome<&str> {
    property.or("propertytype", property.string("propertyType")?)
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
        ("file", Some(_)) => file(holder, node.need("value")?),
        ("class", _) => Property::Class {
            name: property_class(node)?.into(),
            members: members(value.unwrap_or(&Value::Null), node.field(FILE_MEMBERS), holder)?,
        },
        _ => untyped(value.unwrap_or(&Value::Null), holder)?,
    })
}

fn file(holder: &Path, written: &str) -> Property {
    Property::File(paths::beside(holder, written).to_string_lossy().into())
}

/// `files` says which are files.
fn members(class: &Value, files: Option<&Value>, holder: &Path) -> Outcome<Properties> {
    let marks: HashMap<_, _> = files.into_iter().flat_map(Value::fields).map(|(name, mark)| (name, mark)).collect();
    let member = |(name, value): &Field| {
        let property = match (value, marks.get(name).copied()) {
            (Value::Text(written), Some(Value::Bool(true))) if !written.is_empty() => file(holder, written),
            (Value::Node(_), files) => Property::Class { name: String::new(), members: members(value, files, holder)? },
            _ => untyped(value, holder)?,
        };
        Ok((name.to_string(), property))
    };
    class.fields().iter().map(member).collect()
}

/// What JSON shows a value to be.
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
        Value::Node(_) => Property::Class { name: String::new(), members: members(value, None, holder)? },
    })
}

/// Lays properties over those that they inherit. A class overrides member by member.
pub fn override_properties(properties: &mut Properties, overrides: Properties) {
    for (name, property) in overrides {
        match (properties.get_mut(&name), property) {
            (Some(Property::Class { name: class, members }), Property::Class { name: own_class, members: own })
                if own_class.is_empty() || class.is_empty() || own_class == *class =>
            {
                if class.is_empty() {
                    *class = own_class;
                }
                override_properties(members, own);
            }
            (_, property) => _ = properties.insert(name, property),
        }
    }
}
