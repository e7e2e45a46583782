//! A saved map's tilesets.

use std::collections::HashMap;

use chasm_tilemap::{Cell, Tile, Tileset};

use super::writer::Writer;
use crate::error::{Outcome, Within, quoted};
use crate::ids::{KnownIds, PLACEHOLDER, id_count, next_first_id};
use crate::tiled::document::Document;
use crate::tiled::terrain_sets::write_terrain_sets;
use crate::tiled::tileset::ALIGNMENTS;
use crate::tree::{Value, node};

impl Writer<'_> {
    /// Refuses a map whose cells would not load again.
    pub fn tilesets(&self, tree: &Value, document: Option<&Document>) -> Outcome<Vec<Value>> {
        let tilesets = self.with_placeholders()?;
        let known_ids = KnownIds::new(&tilesets);
        for layer in &self.map.layers {
            known_ids.check_grid(&layer.grid, [0; 2]).within(|| format!("layer {}", quoted(&layer.name)))?;
        }
        // A script replaces all of a map's tilesets or none.
        let is_as_loaded =
            document.is_some_and(|document| std::sync::Arc::ptr_eq(&document.tilesets, &self.map.tilesets));
        let loaded = if is_as_loaded { tree.list("tilesets")? } else { &[] };
        let loaded: HashMap<u32, _> =
            loaded.iter().filter_map(|node| Some((node.or("firstgid", 1).ok()?, node))).collect();
        let entry = |tileset: &Tileset| {
            let first_id = tileset.first_id + self.id_offset;
            let mut node = node! { "firstgid": first_id };
            node.extend(match (loaded.get(&first_id), &tileset.source) {
                (Some(&node), _) => node.clone(),
                (None, Some(source)) => node! { "source": self.path_to(source) },
                (None, None) => self.tileset(tileset),
            });
            node
        };
        Ok(tilesets.iter().map(entry).collect())
    }

    /// The map's tilesets, and empty ones for any ids below or above them all.
    fn with_placeholders(&self) -> Outcome<Vec<Tileset>> {
        let (mut tilesets, tile_size) = (self.map.tilesets.to_vec(), self.map.tile_size);
        let placeholder = |first_id| Tileset { name: PLACEHOLDER.into(), first_id, tile_size, ..Tileset::default() };
        let cells = self.map.layers.iter().flat_map(|layer| layer.grid.stored());
        let (highest, next) = (cells.fold(0, |highest, &cell| Cell(cell).id().max(highest)), next_first_id(&tilesets)?);
        if highest + self.id_offset > Cell::MAX_ID {
            return Err(format!("the tile {highest} is too high for Tiled"));
        }
        if highest >= next {
            tilesets.push(placeholder(next));
        }
        if tilesets.first().is_some_and(|first| first.first_id > 1) {
            tilesets.insert(0, placeholder(1));
        }
        Ok(tilesets)
    }

    fn tileset(&self, tileset: &Tileset) -> Value {
        let Tileset { tile_size: [width, height], margin, spacing, offset: [x, y], .. } = *tileset;
        let mut node = node! {
            "name": &*tileset.name, "tilewidth": width, "tileheight": height, "margin": margin, "spacing": spacing,
            "columns": tileset.atlas_cells()[0], "tilecount": id_count(tileset),
        };
        node.extend(tileset.atlas.as_ref().map_or(Value::Null, |atlas| self.image(atlas)));
        node.set_unless("tileoffset", node! { "x": x, "y": y }, node! { "x": 0, "y": 0 });
        let alignment = ALIGNMENTS.iter().find(|(_, anchor)| Some(*anchor) == tileset.object_anchor);
        node.set_unless("objectalignment", alignment.map_or("", |(name, _)| name), "");
        node.set_unless("tilerendersize", if tileset.fits_cell { "grid" } else { "" }, "");
        node.set_unless("fillmode", if tileset.keeps_aspect { "preserve-aspect-fit" } else { "" }, "");
        if let Some([width, height]) = tileset.isometric_grid {
            node.set("grid", node! { "orientation": "isometric", "width": width, "height": height });
        }
        for (&id, tile) in &tileset.tiles {
            node.push("tiles", self.tile(id, tile));
        }
        write_terrain_sets(&mut node, &tileset.terrain_sets);
        self.with_properties(node, &tileset.properties)
    }

    fn tile(&self, id: u32, tile: &Tile) -> Value {
        let mut node = node! { "id": id };
        node.set_unless("type", &*tile.class, "");
        if let Some((image, [x, y, width, height])) = &tile.image {
            node.extend(self.image(image));
            node.extend(node! { "x": *x, "y": *y, "width": *width, "height": *height });
        }
        for frame in &tile.animation {
            node.push("animation", node! { "tileid": frame.tile, "duration": frame.milliseconds });
        }
        if !tile.shapes.is_empty() {
            node.set("objectgroup", self.object_group(&tile.shapes, false));
        }
        self.with_properties(node, &tile.properties)
    }
}
