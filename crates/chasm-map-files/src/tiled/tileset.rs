//! Tilesets, in the map or in files of their own.

use std::path::Path;

use chasm_tilemap::{Cell, Frame, Image, Rgba, Tile, Tileset};

use super::properties::{read_class, read_properties};
use super::reader::Reader;
use super::terrain_sets::read_terrain_sets;
use crate::error::{Outcome, Within, quoted};
use crate::limits::check_atlas;
use crate::tree::Value;
use crate::{paths, pictures};

/// Tiled's names for the point of a tile object that its position gives.
pub const ALIGNMENTS: [(&str, [f64; 2]); 9] = [
    ("topleft", [0.0, 0.0]),
    ("top", [0.5, 0.0]),
    ("topright", [1.0, 0.0]),
    ("left", [0.0, 0.5]),
    ("center", [0.5, 0.5]),
    ("right", [1.0, 0.5]),
    ("bottomleft", [0.0, 1.0]),
    ("bottom", [0.5, 1.0]),
    ("bottomright", [1.0, 1.0]),
];

impl Reader<'_, '_> {
    /// A tileset that the file `holder` holds or refers to.
    pub fn tileset(&mut self, node: &Value, holder: &Path) -> Outcome<Tileset> {
        let first_id = node.or("firstgid", 1)?;
        if !(1..=Cell::MAX_ID).contains(&first_id) {
            return Err(format!("a tileset's `firstgid` is {first_id}, but must be 1 to {}", Cell::MAX_ID));
        }
        let Some(source) = node.get("source")? else {
            let name = node.string("name")?;
            let tileset = self.tileset_body(node, holder).within(|| format!("tileset {}", quoted(name)))?;
            return Ok(Tileset { first_id, ..tileset });
        };
        let path = paths::beside(holder, source);
        let tileset = self.in_file(&path, "tileset", |reader, node| reader.tileset_body(node, &path))?;
        Ok(Tileset { first_id, source: Some(path), ..tileset })
    }

    fn tileset_body(&mut self, node: &Value, holder: &Path) -> Outcome<Tileset> {
        self.files.budget.spend(size_of::<Tileset>())?;
        let alignment = node.string("objectalignment")?;
        let mut tileset = Tileset {
            name: node.string("name")?.into(),
            tile_size: node.need_pair(["tilewidth", "tileheight"])?,
            atlas: self.image(node, holder)?,
            margin: node.or("margin", 0)?,
            spacing: node.or("spacing", 0)?,
            offset: node.field("tileoffset").map_or(Ok([0; 2]), |offset| offset.pair(["x", "y"], [0; 2]))?,
            object_anchor: ALIGNMENTS.iter().find(|(name, _)| *name == alignment).map(|(_, anchor)| *anchor),
            fits_cell: node.says("tilerendersize", "grid"),
            keeps_aspect: node.says("fillmode", "preserve-aspect-fit"),
            isometric_grid: (node.field("grid").filter(|grid| grid.says("orientation", "isometric")))
                .and_then(|grid| grid.need_pair(["width", "height"]).ok()),
            terrain_sets: read_terrain_sets(node),
            properties: self.properties(node, "tileset", holder)?,
            ..Tileset::default()
        };
        self.files.budget.spend(tileset.terrain_sets.iter().map(|set| size_of_val(&*set.tiles)).sum())?;
        check_atlas(&tileset)?;
        for tile in node.list("tiles")? {
            let id = tile.need("id")?;
            tileset.tiles.insert(id, self.tile(tile, holder).within(|| format!("tile {id}"))?);
        }
        // When a picture is cropped, Tiled keeps what it knew of the tiles that are gone. No cell can show those.
        for (id, tile) in tileset.tiles.iter().filter(|(id, _)| tileset.picture(**id).is_some()) {
            if let Some(frame) = tile.animation.iter().find(|frame| tileset.picture(frame.tile).is_none()) {
                return Err(format!("tile {id}: its animation shows tile {}, which the tileset lacks", frame.tile));
            }
        }
        Ok(tileset)
    }

    fn tile(&mut self, node: &Value, holder: &Path) -> Outcome<Tile> {
        let frame = |node: &Value| Ok(Frame { tile: node.need("tileid")?, milliseconds: node.need("duration")? });
        let with_part = |image: Image| -> Outcome<_> {
            let ([x, y], [width, height]) = (node.pair(["x", "y"], [0_u32; 2])?, image.size);
            let (x, y) = (x.min(width), y.min(height));
            let [part_width, part_height] = node.pair(["width", "height"], image.size)?;
            Ok((image, [x, y, part_width.min(width - x), part_height.min(height - y)]))
        };
        Ok(Tile {
            class: read_class(node)?.into(),
            image: self.image(node, holder)?.map(with_part).transpose()?,
            animation: node.list("animation")?.iter().map(frame).collect::<Outcome<_>>()?,
            shapes: node.field("objectgroup").map_or(Ok(Vec::new()), |group| self.objects(group, holder))?,
            properties: read_properties(node, holder)?,
        })
    }

    /// The picture of a tileset, tile or image layer, if it has one. One that is broken matters only where it is used.
    pub fn image(&mut self, node: &Value, holder: &Path) -> Outcome<Option<Image>> {
        let written = node.string("image")?;
        if written.is_empty() {
            return Ok(None);
        }
        let transparent = node.get::<Rgba>("transparentcolor")?.map(|[red, green, blue, _]| [red, green, blue]);
        let declared_size = node.pair(["imagewidth", "imageheight"], [1; 2]).unwrap_or([1; 2]).map(|side| side.max(1));
        let image = self.files.image(holder, written).unwrap_or_else(|cause| {
            let path = if pictures::is_embedded(written) { holder.into() } else { paths::beside(holder, written) };
            Image { path, size: declared_size, broken: Some(cause.into()), ..Image::default() }
        });
        Ok(Some(Image { transparent, ..image }))
    }
}
