//! Tilesets: which picture each tile id stands for.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::{Object, Properties};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    /// Joined to the folder of the file that named it.
    pub path: PathBuf,
    /// The picture's real width and height.
    pub size: [u32; 2],
    /// A colour that stands for no pixel.
    pub transparent: Option<[u8; 3]>,
    /// The bytes of a picture that is inside the map's own file. Its path is then only a name for it.
    pub embedded: Option<Arc<[u8]>>,
    /// Why it could not be read. Its size is then what the map says, and the map shows nothing of it.
    pub broken: Option<Arc<str>>,
}

#[derive(Clone, Debug, Default)]
pub struct Tileset {
    pub name: String,
    /// The id in the map of its tile 0.
    pub first_id: u32,
    /// The file that holds it, unless the map does.
    pub source: Option<PathBuf>,
    pub tile_size: [u32; 2],
    /// A collection has none: each of its tiles has an image.
    pub atlas: Option<Image>,
    pub margin: u32,
    pub spacing: u32,
    /// Added to where each tile is drawn.
    pub offset: [i32; 2],
    /// The point of a tile object that its position names, from 0 to 1 across and down. Without one it is the bottom
    /// left, or the bottom centre on an isometric map.
    pub object_anchor: Option<[f64; 2]>,
    /// Whether tiles are scaled to the map's cells, and if so whether they keep their proportions.
    pub fits_cell: bool,
    pub keeps_aspect: bool,
    /// The size of the diamond on which its tiles' shapes were drawn, if they were.
    pub isometric_grid: Option<[u32; 2]>,
    /// The tiles that have anything of their own, by local id.
    pub tiles: BTreeMap<u32, Tile>,
    pub terrain_sets: Vec<TerrainSet>,
    pub properties: Properties,
}

/// Tiles that Tiled knows how to fit together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TerrainSet {
    pub name: String,
    /// Each terrain's name and probability. They are numbered from 1.
    pub terrains: Vec<(String, f64)>,
    pub tiles: Vec<TerrainTile>,
    /// Whether a tile may be mirrored left to right, and top to bottom.
    pub may_flip: [bool; 2],
    pub may_turn: bool,
    /// Whether it is done only where no tile fits without.
    pub prefers_unturned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TerrainTile {
    /// A local id.
    pub tile: u32,
    /// Clockwise from its top side: the terrain at each side and corner, or 0.
    pub terrains: [u8; 8],
    pub probability: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Tile {
    pub class: String,
    /// In a collection: the image, and the x, y, width and height of the part that is used.
    pub image: Option<(Image, [u32; 4])>,
    pub animation: Vec<Frame>,
    /// The shapes from Tiled's collision editor.
    pub shapes: Vec<Object>,
    pub properties: Properties,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// A local id.
    pub tile: u32,
    pub milliseconds: u32,
}

impl Tileset {
    /// The atlas's columns and rows.
    pub fn atlas_cells(&self) -> [u32; 2] {
        let size = self.atlas.as_ref().map_or([0; 2], |atlas| atlas.size);
        [0, 1].map(|axis| {
            let room = (u64::from(size[axis]) + u64::from(self.spacing)).saturating_sub(self.margin.into());
            room.checked_div(u64::from(self.tile_size[axis]) + u64::from(self.spacing)).unwrap_or(0) as u32
        })
    }

    /// Why the picture of a local id, or of one of its frames, could not be read.
    pub fn broken_picture(&self, local_id: u32) -> Option<&str> {
        if let Some(atlas) = &self.atlas {
            return atlas.broken.as_deref();
        }
        let frames = self.tiles.get(&local_id)?.animation.iter().map(|frame| frame.tile);
        frames.chain([local_id]).find_map(|id| self.picture(id)?.0.broken.as_deref())
    }

    /// The image that shows a local id, and the x, y, width and height of the tile in it.
    pub fn picture(&self, local_id: u32) -> Option<(&Image, [u32; 4])> {
        let Some(atlas) = &self.atlas else {
            return self.tiles.get(&local_id)?.image.as_ref().map(|(image, part)| (image, *part));
        };
        let ([columns, rows], [width, height]) = (self.atlas_cells(), self.tile_size);
        let row = local_id.checked_div(columns).filter(|&row| row < rows)?;
        let start = |cell: u32, side: u32| self.margin + cell * side + cell * self.spacing;
        Some((atlas, [start(local_id % columns, width), start(row, height), width, height]))
    }
}
