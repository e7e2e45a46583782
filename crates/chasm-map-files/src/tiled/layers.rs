//! Layers, with their groups flattened.

use std::path::Path;
use std::sync::Arc;

use chasm_tilemap::{Content, Layer, Mode, Orientation, Tilemap};

use super::cells::{Patch, assemble, assemble_endless, declared_cells, fit_extent, take_patches};
use super::notes::{saved_extent, take_settings};
use super::reader::Reader;
use super::style::Style;
use crate::error::{Outcome, Within, quoted};
use crate::ids::KnownIds;
use crate::limits::{check_count, check_total_cells};
use crate::tree::Value;

/// The layers so far. Their cells wait until the map's extent is known.
struct Flattened<'a> {
    map: &'a mut Tilemap,
    path: &'a Path,
    is_infinite: bool,
    open_groups: Vec<String>,
    tile_layers: Vec<usize>,
    patches: Vec<Vec<Patch>>,
}

impl Reader<'_, '_> {
    /// Adds the layers to the map, taking their cells out of the document.
    pub fn layers(&mut self, document: &mut Value, path: &Path, map: &mut Tilemap) -> Outcome<()> {
        check_total_cells(declared_cells(document, [map.width, map.height]))?;
        let is_infinite = document.or("infinite", false)?;
        let mut flattened =
            Flattened { map, path, is_infinite, open_groups: Vec::new(), tile_layers: Vec::new(), patches: Vec::new() };
        self.group(document, Style::PLAIN, &mut flattened)?;
        let Flattened { tile_layers, patches, .. } = flattened;
        if is_infinite && !map.is_endless() {
            fit_extent(map, &patches, &saved_extent(document)?)?;
            move_to_origin(map);
        }
        let known_ids = KnownIds::new(&self.tilesets);
        let grids = if map.is_endless() { assemble_endless(map, patches)? } else { assemble(map, patches)? };
        for (index, grid) in tile_layers.into_iter().zip(grids) {
            let layer = &mut map.layers[index];
            let checked = known_ids.check_grid(&grid, map.origin.unwrap_or_default());
            checked.within(|| format!("layer {}", quoted(&layer.name)))?;
            layer.grid = grid;
        }
        Ok(())
    }

    fn group(&mut self, group: &mut Value, style: Style, flattened: &mut Flattened) -> Outcome<()> {
        group.list("layers")?;
        for node in group.list_mut("layers") {
            let name = node.string("name")?.to_owned();
            let place = || format!("layer {}", quoted(&name));
            let style = style.of_child(node).within(place)?;
            if node.says("type", "group") {
                flattened.open_groups.push(name);
                self.group(node, style, flattened)?;
                flattened.open_groups.pop();
                continue;
            }
            check_count(flattened.map.layers.len() + 1, "layers")?;
            self.files.budget.spend(flattened.open_groups.iter().map(String::len).sum())?;
            let mut layer = Layer::new(&name, 0, 0, flattened.map.tile_size);
            layer.loaded_as = Some(flattened.map.layers.len());
            style.apply(&mut layer);
            self.layer(node, &mut layer, flattened).within(place)?;
            flattened.map.layers.push(layer);
        }
        Ok(())
    }

    fn layer(&mut self, node: &mut Value, layer: &mut Layer, flattened: &mut Flattened) -> Outcome<()> {
        layer.groups = flattened.open_groups.clone();
        layer.class = node.string("class")?.into();
        layer.mode = Mode::NAMED.into_iter().find(|(name, _)| node.says("mode", name)).unwrap_or_default().1;
        self.layer_notes.push(take_settings(node)?);
        layer.properties = self.properties(node, "layer", flattened.path)?;
        match node.or("type", "tilelayer")? {
            "tilelayer" => {
                let map = &flattened.map;
                flattened.patches.push(take_patches(node, [map.width, map.height], flattened.is_infinite)?);
                flattened.tile_layers.push(map.layers.len());
            }
            "objectgroup" => {
                let objects = self.objects(node, flattened.path)?.into();
                layer.content = Content::Objects { objects, sorted_by_y: !node.says("draworder", "index") };
            }
            "imagelayer" => {
                if let Some(image) = self.image(node, flattened.path)? {
                    if let Some(cause) = image.broken.as_deref().filter(|_| layer.visible) {
                        return Err(cause.into());
                    }
                    layer.content = Content::Image { image, repeat: node.pair(["repeatx", "repeaty"], [false; 2])? };
                }
            }
            other => return Err(format!("{} is not a type of layer", quoted(other))),
        }
        Ok(())
    }
}

/// Moves all that an infinite map places in pixels, as its cells have been moved.
fn move_to_origin(map: &mut Tilemap) {
    let subtract = |point: &mut [f64; 2], shift: [f64; 2]| *point = [point[0] - shift[0], point[1] - shift[1]];
    let object_shift = match map.orientation {
        Orientation::Isometric => {
            map.origin.unwrap_or_default().map(|cells| f64::from(cells) * f64::from(map.tile_size[1]))
        }
        _ => map.pixel_origin,
    };
    subtract(&mut map.parallax_origin, map.pixel_origin);
    for layer in &mut map.layers {
        match &mut layer.content {
            Content::Objects { objects, .. } => {
                Arc::make_mut(objects).iter_mut().for_each(|object| subtract(&mut object.position, object_shift));
            }
            Content::Image { .. } => subtract(&mut layer.offset, map.pixel_origin),
            _ => {}
        }
    }
}
