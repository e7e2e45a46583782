//! Objects and their templates.

use std::path::Path;

use chasm_tilemap::{Cell, Object, Shape, Tileset};

use super::properties::{override_properties, read_class, read_properties};
use super::reader::{Reader, Template};
use crate::error::{Outcome, Within};
use crate::ids::{is_placeholder, next_first_id, unknown_id};
use crate::paths;
use crate::tree::Value;

impl Reader<'_, '_> {
    pub fn objects(&mut self, group: &Value, holder: &Path) -> Outcome<Vec<Object>> {
        let object = |(index, node): (usize, &Value)| {
            let object = self.object(node, holder).and_then(|object| self.check_tile(object));
            object.within(|| format!("object {}", node.need("id").unwrap_or(index as i64 + 1)))
        };
        group.list("objects")?.iter().enumerate().map(object).collect()
    }

    fn object(&mut self, node: &Value, holder: &Path) -> Outcome<Object> {
        self.files.budget.spend(size_of::<Object>())?;
        let mut object = match node.get("template")? {
            Some(written) => self.instance(&paths::beside(holder, written))?,
            None => Object::default(),
        };
        // Tiled takes an empty name or class, or a size of 0, to mean the template's.
        for (text, own) in [(&mut object.name, node.string("name")?), (&mut object.class, read_class(node)?)] {
            if !own.is_empty() {
                *text = own.into();
            }
        }
        object.size = or_if_zero(node.pair(["width", "height"], [0.0; 2])?, object.size);
        object.id = node.or("id", 0)?;
        object.position = node.pair(["x", "y"], [0.0; 2])?;
        object.rotation = node.or("rotation", object.rotation)?;
        object.visible = node.or("visible", object.visible)?;
        object.opacity = node.or("opacity", object.opacity)?.clamp(0.0, 1.0);
        object.shape = shape(node)?.unwrap_or(object.shape);
        override_properties(&mut object.properties, read_properties(node, holder)?);
        Ok(object)
    }

    /// Also gives a tile object its tile's size, which old files leave out.
    fn check_tile(&self, mut object: Object) -> Outcome<Object> {
        let Shape::Tile(cell) = object.shape else { return Ok(object) };
        let below = self.tilesets.partition_point(|tileset| tileset.first_id <= cell.id());
        let tileset = self.tilesets[..below].last();
        let unbroken = tileset.filter(|tileset| tileset.broken_picture(cell.id() - tileset.first_id).is_none());
        match unbroken.and_then(|tileset| tileset.picture(cell.id() - tileset.first_id)) {
            Some((_, [.., width, height])) => object.size = or_if_zero(object.size, [width.into(), height.into()]),
            None if !tileset.map_or(self.tilesets.is_empty(), is_placeholder) => {
                return Err(unknown_id(&self.tilesets, cell.id()));
            }
            None => {}
        }
        Ok(object)
    }

    fn instance(&mut self, path: &Path) -> Outcome<Object> {
        if !self.templates.contains_key(path) {
            let template = self.in_file(path, "template", |reader, node| reader.template(node, path))?;
            self.templates.insert(path.to_owned(), template);
        }
        let template = &self.templates[path];
        self.files.budget.spend(template.bytes)?;
        Ok(template.object.clone())
    }

    fn template(&mut self, node: &Value, path: &Path) -> Outcome<Template> {
        let object_node = node.field("object").ok_or("it has no object")?;
        let spent = self.files.budget.spent();
        let mut object = self.object(object_node, path)?;
        let bytes = self.files.budget.spent() - spent + object_node.memory();
        if let Shape::Tile(cell) = &mut object.shape
            && object_node.has("gid")
        {
            let reference = node.field("tileset").ok_or("it shows a tile, but has no tileset")?;
            let local = cell.id().checked_sub(reference.or("firstgid", 1)?).ok_or("its tile is below `firstgid`")?;
            let id = self.first_id_in_map(reference, path)?.saturating_add(local).min(Cell::MAX_ID);
            *cell = Cell(cell.0 & !Cell::MAX_ID | id);
        }
        Ok(Template { object, bytes })
    }

    /// Where a template's tileset starts among the map's, which it joins if need be.
    fn first_id_in_map(&mut self, reference: &Value, template: &Path) -> Outcome<u32> {
        let source = paths::beside(template, reference.string("source")?);
        if let Some(known) = self.tilesets.iter().find(|tileset| tileset.source.as_ref() == Some(&source)) {
            return Ok(known.first_id);
        }
        let tileset = self.tileset(reference, template)?;
        let first_id = next_first_id(&self.tilesets)?;
        self.tilesets.push(Tileset { first_id, ..tileset });
        Ok(first_id)
    }
}

fn or_if_zero(size: [f64; 2], fallback: [f64; 2]) -> [f64; 2] {
    [0, 1].map(|axis| if size[axis] == 0.0 { fallback[axis] } else { size[axis] })
}

fn shape(node: &Value) -> Outcome<Option<Shape>> {
    let points = |key| node.list(key)?.iter().map(|point| point.need_pair(["x", "y"])).collect::<Outcome<_>>();
    let cell = Cell(node.or("gid", 0)?);
    Ok(Some(match node.field("text") {
        _ if cell.id() != 0 => Shape::Tile(cell),
        Some(text) => Shape::Text(text.string("text")?.into()),
        _ if node.has("polygon") => Shape::Polygon(points("polygon")?),
        _ if node.has("polyline") => Shape::Polyline(points("polyline")?),
        _ if node.or("ellipse", false)? => Shape::Ellipse,
        _ if node.or("capsule", false)? => Shape::Capsule,
        _ if node.or("point", false)? => Shape::Point,
        _ => return Ok(None),
    }))
}
