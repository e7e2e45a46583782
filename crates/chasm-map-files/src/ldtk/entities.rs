//! Entities, and the fields of entities and levels.

use chasm_tilemap::{Cell, Object, Properties, Property, Shape};

use super::{Reader, class, definition_of};
use crate::color::parse_color;
use crate::error::{Outcome, Within, quoted};
use crate::paths;
use crate::tree::Value;

impl Reader<'_, '_> {
    pub fn entities(&mut self, layer: &Value) -> Outcome<Vec<Object>> {
        let entity = |node: &Value| {
            let name = node.string("__identifier")?;
            self.entity(node, name).within(|| format!("entity {}", quoted(name)))
        };
        layer.list("entityInstances")?.iter().map(entity).collect()
    }

    fn entity(&mut self, node: &Value, name: &str) -> Outcome<Object> {
        self.files.budget.spend(size_of::<Object>())?;
        let definition = definition_of(node, "defUid", &self.entity_definitions)?;
        let size = node.pair(["width", "height"], definition.pair(["width", "height"], [0.0; 2])?)?;
        let pivot = node.numbers("__pivot")?.unwrap_or(definition.pair(["pivotX", "pivotY"], [0.0; 2])?);
        let [x, y] = node.need_numbers("px")?;
        let [left, top] = [x - pivot[0] * size[0], y - pivot[1] * size[1]];
        let (shape, position) = match node.field("__tile").map_or(Ok(None), |tile| self.tile_id(tile))? {
            Some(id) => (Shape::Tile(Cell(id)), [left, top + size[1]]),
            None => (Shape::Rectangle, [left, top]),
        };
        let mut properties = Properties::default();
        for (key, property) in [("iid", "iid"), ("__tags", "tags")] {
            if let Some(value) = node.field(key) {
                properties.insert(property.into(), self.field_value(value, "")?);
            }
        }
        properties.extend(self.fields(node)?);
        self.entity_count += 1;
        let (id, name, class) = (self.entity_count, name.into(), name.into());
        Ok(Object { id, name, class, position, size, shape, properties, ..Object::default() })
    }

    /// `None` for one of LDtk's own icons.
    fn tile_id(&mut self, tile: &Value) -> Outcome<Option<u32>> {
        let Some(tileset) = self.tilesets.find(tile.need("tilesetUid")?)? else { return Ok(None) };
        let rectangle = match tile.numbers("srcRect")? {
            Some(before_version_1) => before_version_1,
            None => [tile.need("x")?, tile.need("y")?, tile.need("w")?, tile.need("h")?],
        };
        self.tilesets.id_at(tileset, rectangle).map(Some)
    }

    /// A field that is null is left out, so that a script's default applies.
    pub fn fields(&mut self, owner: &Value) -> Outcome<Properties> {
        let mut properties = Properties::default();
        for field in owner.list("fieldInstances")? {
            let (name, kind) = (field.string("__identifier")?, field.string("__type")?);
            let kind = kind.trim_start_matches("Array<").trim_end_matches('>');
            if let Some(value) = field.field("__value") {
                self.files.budget.spend(name.len() + value.memory())?;
                properties
                    .insert(name.into(), self.field_value(value, kind).within(|| format!("field {}", quoted(name)))?);
            }
        }
        Ok(properties)
    }

    fn field_value(&mut self, value: &Value, kind: &str) -> Outcome<Property> {
        let number = |number: i64| if kind == "Float" { Property::Float(number as f64) } else { Property::Int(number) };
        Ok(match (value, kind) {
            (Value::Null, _) => Property::String(String::new()),
            (Value::Bool(truth), _) => Property::Bool(*truth),
            (Value::Int(whole), _) => number(*whole),
            (Value::Float(number), _) => Property::Float(*number),
            (Value::Text(text), "Color") if let Some(color) = parse_color(text) => Property::Color(color),
            (Value::Text(text), "FilePath") => Property::File(paths::beside(self.path, text).to_string_lossy().into()),
            (Value::Text(text), _) => Property::String(text.to_string()),
            (Value::Cells(cells), _) => Property::List(cells.iter().map(|&cell| number(cell.into())).collect()),
            (Value::List(items), _) => {
                Property::List(items.iter().map(|item| self.field_value(item, kind)).collect::<Outcome<_>>()?)
            }
            (Value::Node(_), "Tile") => Property::Int(self.tile_id(value)?.unwrap_or(0).into()),
            (Value::Node(_), "EntityRef") => {
                let iid = value.string("entityIid")?;
                let id = Property::Int(self.entity_ids.get(iid).copied().unwrap_or(0).into());
                class([("id", id), ("iid", Property::String(iid.into())), ("level", self.level_name(value)?)])
            }
            (Value::Node(_), _) => {
                class([("x", Property::Int(value.or("cx", 0)?)), ("y", Property::Int(value.or("cy", 0)?))])
            }
        })
    }
}
