//! A saved map's layers.

use chasm_tilemap::{Content, Layer, LayerNote, Mode};

use super::rearrange::ADDED;
use super::writer::Writer;
use crate::error::Outcome;
use crate::limits::check_total_cells;
use crate::tiled::notes::{PREVIEW, add_settings, flag};
use crate::tiled::style::Style;
use crate::tree::{Value, node};

impl Writer<'_> {
    /// The document's layers are the map's first, in the same order. Any others are described.
    pub fn layers(&self, tree: &mut Value) -> Outcome<()> {
        let map = self.map;
        let tile_layers = (0..map.layers.len()).filter(|&index| match map.origin {
            Some(_) => !map.layers[index].grid.cells().is_empty(),
            None => map.layers[index].grid.width() > 0,
        });
        check_total_cells(tile_layers.count() as u64 * u64::from(map.width) * u64::from(map.height))?;
        let (mut nodes, mut next) = (Vec::new(), 0);
        for node in take_layers(tree) {
            let is_restyled = self.is_restyled(&node, Style::PLAIN, &mut { next })?;
            self.update(node, is_restyled, &mut next, &mut nodes)?;
        }
        (next..map.layers.len()).for_each(|index| self.describe(index, &mut nodes));
        tree.set("layers", nodes.into());
        let mut last_id = last_layer_id(tree).max(i64::from(tree.or("nextlayerid", 1_u32).unwrap_or(1)) - 1);
        number_layers(tree, &mut last_id);
        tree.set("nextlayerid", (last_id + 1).into());
        Ok(())
    }

    fn style(&self, layer: &Layer) -> Style {
        let is_image = matches!(layer.content, Content::Image { .. });
        Style::of(layer).moved(if is_image { self.map.pixel_origin } else { [0.0; 2] })
    }

    /// Whether a script has changed how this layer, or any in this group, looks.
    fn is_restyled(&self, node: &Value, inherited: Style, next: &mut usize) -> Outcome<bool> {
        let style = inherited.of_child(node)?;
        if node.says("type", "group") {
            let mut children = node.list("layers")?.iter();
            return children.try_fold(false, |any, child| Ok(self.is_restyled(child, style, next)? | any));
        }
        *next += 1;
        Ok(self.map.layers.get(*next - 1).is_some_and(|layer| !style.looks_like(&self.style(layer))))
    }

    /// In a restyled group each layer carries its whole style, since not every style can be had under the group's.
    fn update(&self, mut node: Value, is_restyled: bool, next: &mut usize, nodes: &mut Vec<Value>) -> Outcome<()> {
        if node.says("type", ADDED) {
            self.describe(*next, nodes);
            *next += 1;
            return Ok(());
        }
        Style::PLAIN.of_child(&node)?.write(&mut node);
        if node.says("type", "group") {
            let mut children = Vec::new();
            for child in take_layers(&mut node) {
                self.update(child, is_restyled, next, &mut children)?;
            }
            node.set("layers", children.into());
            if is_restyled {
                Style::PLAIN.write(&mut node);
            }
            nodes.push(node);
        } else if let Some(layer) = self.map.layers.get(*next) {
            if is_restyled {
                self.style(layer).write(&mut node);
            }
            add_settings(&mut node, &LayerNote::of(self.map, *next));
            match node.or("type", "tilelayer")? {
                "tilelayer" => self.tile_layer(node, *next, nodes),
                _ => nodes.push(node),
            }
            *next += 1;
        }
        Ok(())
    }

    fn describe(&self, index: usize, nodes: &mut Vec<Value>) {
        let layer = &self.map.layers[index];
        let mut node = self.with_properties(node! { "name": &*layer.name }, &layer.properties);
        self.style(layer).write(&mut node);
        node.set_unless("mode", Mode::NAMED.into_iter().find(|named| named.1 == layer.mode).unwrap_or_default().0, "");
        add_settings(&mut node, &LayerNote::of(self.map, index));
        match &layer.content {
            Content::Objects { objects, sorted_by_y } => node.extend(self.object_group(objects, *sorted_by_y)),
            Content::Image { image, repeat } => {
                node.extend(node! { "type": "imagelayer", "repeatx": repeat[0], "repeaty": repeat[1] });
                node.extend(self.image(image));
            }
            Content::Cells if layer.cell_size == self.map.tile_size => return self.tile_layer(node, index, nodes),
            Content::Cells | Content::Placed { .. } => return self.scattered_layer(node, layer, nodes),
        }
        nodes.push(node);
    }

    fn tile_layer(&self, mut node: Value, index: usize, nodes: &mut Vec<Value>) {
        let layer = &self.map.layers[index];
        let mut preview = self.map.has_autotiles(index).then(|| node.clone());
        if let Some(preview) = &mut preview {
            preview.remove("id");
            let (name, properties) = (format!("{} (autotiled)", layer.name), vec![flag(PREVIEW)]);
            preview.extend(node! { "name": name, "locked": true, "properties": properties });
            self.write_cells(preview, |x, y| self.map.drawn_cell(index, x, y));
            node.set("visible", false.into());
        }
        self.write_grid(&mut node, layer);
        nodes.extend([node].into_iter().chain(preview));
    }
}

pub fn take_layers(group: &mut Value) -> Vec<Value> {
    if let Some(Value::List(layers)) = group.remove("layers") { layers } else { Vec::new() }
}

fn last_layer_id(group: &Value) -> i64 {
    let layers = group.list("layers").unwrap_or_default().iter();
    layers.map(|layer| last_layer_id(layer).max(layer.or("id", 0_u32).unwrap_or(0).into())).max().unwrap_or(0)
}

fn number_layers(group: &mut Value, last_id: &mut i64) {
    for layer in group.list_mut("layers") {
        if !layer.has("id") {
            *last_id += 1;
            layer.set("id", (*last_id).into());
        }
        number_layers(layer, last_id);
    }
}
