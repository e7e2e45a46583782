//! Entities, and the fields of entities and levels.

use chasm_tilemap::{Cell, Fit, Object, Properties, Property, Shape};

use super::reader::{Reader, class, definition_of};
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
        let mut object = Object { position: [left, top], size, ..Object::default() };
        if let Some((id, tile_size)) = node.field("__tile").map_or(Ok(None), |tile| self.tile(tile))? {
            (object.shape, object.position) = (Shape::Tile(Cell(id)), [left, top + size[1]]);
            object.fit = fit(definition, pivot, [0, 1].map(|axis| size[axis] / tile_size[axis].max(1.0)))?;
            object.opacity = definition.or("tileOpacity", 1.0_f64)?.clamp(0.0, 1.0);
        }
        let mut properties = Properties::default();
        for (key, property) in [("iid", "iid"), ("__tags", "tags")] {
            if let Some(value) = node.field(key) {
                properties.insert(property.into(), self.field_value(value, "")?);
            }
        }
        properties.extend(self.fields(node)?);
        self.entity_count += 1;
        let (id, name, class) = (self.entity_count, name.into(), name.into());
        Ok(Object { id, name, class, properties, ..object })
    }

    /// Its id and size, or `None` for one of LDtk's own icons.
    fn tile(&mut self, tile: &Value) -> Outcome<Option<(u32, [f64; 2])>> {
        let Some(tileset) = self.tilesets.find(tile.need("tilesetUid")?)? else { return Ok(None) };
        let rectangle = match tile.numbers("srcRect")? {
            Some(before_version_1) => before_version_1,
            None => [tile.need("x")?, tile.need("y")?, tile.need("w")?, tile.need("h")?],
        };
        Ok(Some((self.tilesets.id_at(tileset, rectangle)?, [rectangle[2], rectangle[3]])))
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
            (Value::Node(_), "Tile") => Property::Int(self.tile(value)?.map_or(0, |(id, _)| id.into())),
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

/// `stretch` is how many times as wide and as high as its tile the entity is.
fn fit(definition: &Value, pivot: [f64; 2], stretch: [f64; 2]) -> Outcome<Fit> {
    let aligned = |scale, is_cropped| Fit::Aligned { scale, pivot, is_cropped };
    Ok(match definition.or("tileRenderMode", "FitInside")? {
        "Stretch" => Fit::Stretched,
        "FitInside" | "Cover" | "Crop" if stretch[0] == stretch[1] => Fit::Stretched,
        "FitInside" => aligned(stretch[0].min(stretch[1]), false),
        "Cover" | "Crop" => aligned(stretch[0].max(stretch[1]), true),
        "FullSizeCropped" => aligned(1.0, true),
        "FullSizeUncropped" => aligned(1.0, false),
        "Repeat" => Fit::Repeated { borders: [[0; 2]; 2] },
        "NineSlice" => {
            let [top, right, bottom, left] = definition.cells("nineSliceBorders")?.try_into().unwrap_or([2; 4]);
            Fit::Repeated { borders: [[left, top], [right, bottom]] }
        }
        other => return Err(format!("{} is not a `tileRenderMode`", quoted(other))),
    })
}
