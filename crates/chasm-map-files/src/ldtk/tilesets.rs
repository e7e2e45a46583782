//! LDtk's tilesets, numbered one after another as Tiled's are.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use chasm_tilemap::{Image, Property, Tile, Tileset};

use crate::error::{Outcome, Within, quoted};
use crate::files::Files;
use crate::ids::next_first_id;
use crate::limits::{check_atlas, check_count};
use crate::tree::Value;

pub struct Tilesets {
    atlases: Vec<Tileset>,
    /// An index in `atlases`, or `None` for LDtk's own icons. A picture that cannot be read matters only if it is used.
    by_uid: HashMap<i64, Outcome<Option<usize>>>,
    /// For each atlas: how many columns LDtk counts, and a `1` for each tile that nothing shows through.
    sheets: Vec<(u32, Box<str>)>,
    /// A collection of the parts of pictures that are not one whole tile. Its ids come last.
    parts: Tileset,
    part_ids: HashMap<(PathBuf, [u32; 4]), u32>,
}

impl Tilesets {
    pub fn read(definitions: &Value, path: &Path, files: &mut Files) -> Outcome<Tilesets> {
        let (mut atlases, mut sheets, mut by_uid) = (Vec::new(), Vec::new(), HashMap::new());
        check_count(definitions.list("tilesets")?.len(), "tilesets")?;
        for node in definitions.list("tilesets")? {
            let name = node.string("identifier")?;
            let first_id = next_first_id(&atlases)?;
            let index = read_atlas(node, path, files).within(|| format!("tileset {}", quoted(name))).map(|atlas| {
                let atlas = atlas?;
                let columns = node.or("__cWid", atlas.atlas_cells()[0]).unwrap_or(1).max(1);
                let opaque = node.field("cachedPixelData").and_then(|data| data.string("opaqueTiles").ok());
                sheets.push((columns, opaque.unwrap_or_default().into()));
                atlases.push(Tileset { name: name.into(), first_id, ..atlas });
                Some(atlases.len() - 1)
            });
            by_uid.insert(node.need("uid")?, index);
        }
        let parts = Tileset { name: "Parts".into(), first_id: next_first_id(&atlases)?, ..Tileset::default() };
        Ok(Tilesets { atlases, sheets, by_uid, parts, part_ids: HashMap::new() })
    }

    /// `None` if it has no picture of its own.
    pub fn find(&self, uid: i64) -> Outcome<Option<usize>> {
        self.by_uid.get(&uid).cloned().ok_or_else(|| format!("the project has no tileset with the uid {uid}"))?
    }

    pub fn tile_size(&self, index: usize) -> u32 {
        self.atlases[index].tile_size[0]
    }

    /// The column and row of the tile that LDtk gives this number.
    pub fn place_of(&self, index: usize, number: u32) -> [u32; 2] {
        [number % self.sheets[index].0, number / self.sheets[index].0]
    }

    /// Its id, unless the picture no longer has it.
    pub fn id_of(&mut self, index: usize, number: u32) -> Option<u32> {
        let Tileset { tile_size: [side, _], margin, spacing, .. } = self.atlases[index];
        let [side, margin, spacing] = [side, margin, spacing].map(f64::from);
        let [x, y] = self.place_of(index, number).map(|place| margin + f64::from(place) * (side + spacing));
        self.id_at(index, [x, y, side, side]).ok()
    }

    pub fn is_opaque(&self, index: usize, number: u32) -> bool {
        self.sheets[index].1.as_bytes().get(number as usize) == Some(&b'1')
    }

    /// The id for a rectangle of a tileset's picture.
    pub fn id_at(&mut self, index: usize, rectangle: [f64; 4]) -> Outcome<u32> {
        let (tileset, part) = (&self.atlases[index], rectangle.map(|number| number as u32));
        let step = tileset.tile_size[0].saturating_add(tileset.spacing);
        let [column, row] = [part[0], part[1]].map(|pixel| pixel.saturating_sub(tileset.margin) / step);
        let local_id = row.saturating_mul(tileset.atlas_cells()[0]).saturating_add(column);
        if tileset.picture(local_id).is_some_and(|(_, found)| found == part) {
            return Ok(tileset.first_id + local_id);
        }
        self.part_id(tileset.atlas.clone().expect("each of these has a picture"), part)
    }

    pub fn part_id(&mut self, image: Image, part: [u32; 4]) -> Outcome<u32> {
        let part = clip(&image, part)?;
        let next = self.part_ids.len() as u32;
        let local_id = *self.part_ids.entry((image.path.clone(), part)).or_insert(next);
        self.parts.tile_size = [0, 1].map(|axis| self.parts.tile_size[axis].max(part[axis + 2]));
        self.parts.tiles.entry(local_id).or_insert(Tile { image: Some((image, part)), ..Tile::default() });
        Ok(self.parts.first_id + local_id)
    }

    pub fn finish(mut self) -> Vec<Tileset> {
        self.atlases.extend(Some(self.parts).filter(|parts| !parts.tiles.is_empty()));
        self.atlases
    }
}

/// LDtk counts a tile that the picture's edge cuts through.
fn clip(image: &Image, [x, y, width, height]: [u32; 4]) -> Outcome<[u32; 4]> {
    let ([image_width, image_height], path) = (image.size, image.path.display());
    if x >= image_width || y >= image_height {
        return Err(format!("the tile at {x}, {y} is past the end of {path}, which is {image_width} x {image_height}"));
    }
    Ok([x, y, width.min(image_width - x), height.min(image_height - y)])
}

fn read_atlas(node: &Value, path: &Path, files: &mut Files) -> Outcome<Option<Tileset>> {
    let Some(written) = node.get("relPath")? else { return Ok(None) };
    let mut tileset = Tileset {
        tile_size: [node.need("tileGridSize")?; 2],
        atlas: Some(files.image(path, written)?),
        margin: node.or("padding", 0)?,
        spacing: node.or("spacing", 0)?,
        ..Tileset::default()
    };
    check_atlas(&tileset)?;
    // LDtk's rows are longer than ours if the last tile is cut short.
    let columns = tileset.atlas_cells()[0];
    let their_columns = node.or("__cWid", columns)?.max(1);
    let local_id = |id: u32| {
        (id % their_columns < columns)
            .then(|| (id / their_columns).checked_mul(columns)?.checked_add(id % their_columns))?
    };
    for tag in node.list("enumTags")? {
        let name = tag.string("enumValueId")?;
        for id in tag.cells("tileIds")?.into_iter().filter_map(local_id) {
            files.budget.spend(2 * (size_of::<Tile>() + name.len()))?;
            let tile = tileset.tiles.entry(id).or_default();
            tile.properties.insert(name.into(), Property::Bool(true));
            if tile.class.is_empty() {
                tile.class = name.into();
            }
        }
    }
    for entry in node.list("customData")? {
        if let Some(id) = local_id(entry.need("tileId")?) {
            let data = Property::String(entry.string("data")?.into());
            tileset.tiles.entry(id).or_default().properties.insert("data".into(), data);
        }
    }
    Ok(Some(tileset))
}
