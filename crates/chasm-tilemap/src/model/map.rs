//! The map itself.

use std::any::Any;
use std::sync::Arc;

use crate::rules::Rules;
use crate::view::Look;
use crate::{ChunkStates, Layer, Properties, Rgba, Tileset, names_collision};

/// The most cells in one layer: 8192 x 8192, or 256 MB.
pub const MAX_CELLS: u64 = 1 << 26;
/// The most cells in all layers together: four of the largest size, or 1 GB.
pub const MAX_TOTAL_CELLS: u64 = 4 * MAX_CELLS;
/// The most pixels along a tile's side.
pub const MAX_TILE_SIZE: u32 = 1 << 14;

/// Unless it is endless, cells count from 0, 0 at the top left, even if the file's did not. To store one, use
/// [`Packed`](crate::Packed).
///
/// Whoever changes its layers or tilesets by hand calls [`Tilemap::refresh`] afterwards.
#[derive(Clone, Debug)]
pub struct Tilemap {
    pub width: u32,
    pub height: u32,
    /// A map that has this has no edges, and a size of 0.
    pub endless: Option<ChunkStates>,
    /// A cell's width and height in pixels.
    pub tile_size: [u32; 2],
    pub orientation: Orientation,
    /// Whether each row is drawn from the right, and whether the rows are drawn from the bottom.
    pub draws_backwards: [bool; 2],
    /// For an infinite map, the editor's column and row of cell 0, 0.
    pub origin: Option<[i32; 2]>,
    /// For an infinite map, the editor's pixel that is 0, 0 here. It has been taken off the image layers' offsets.
    pub pixel_origin: [f64; 2],
    /// What is in the middle of the view when the layers line up.
    pub parallax_origin: [f64; 2],
    pub background: Option<Rgba>,
    /// Whether its editor shows nothing beyond the cells, as LDtk does.
    pub is_cropped: bool,
    /// How far the last column and row stick out of an LDtk level that is no whole number of cells.
    pub overhang: [u32; 2],
    /// Bottom first.
    pub layers: Vec<Layer>,
    /// How often layers have changed places.
    pub rearrangements: u64,
    /// In order of their first ids.
    pub tilesets: Arc<[Tileset]>,
    pub properties: Properties,
    /// Roughly what its objects, placed tiles, tilesets and document take. They never change, so the loader counts once.
    pub detail_bytes: usize,
    pub rules: Rules,
    pub look: Look,
    /// What the loader keeps of the file so that saving loses nothing, in a form of its own.
    pub document: Option<Arc<dyn Any + Send + Sync>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orientation {
    Orthogonal,
    Isometric,
    Staggered(Stagger),
    Hexagonal { stagger: Stagger, side: u32 },
}

/// Which rows or columns are shifted by half a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stagger {
    /// Tiled's stagger axis x. Otherwise rows are shifted.
    pub columns: bool,
    pub even: bool,
}

impl Orientation {
    /// Hexagons that fill tiles of this size, with every odd row or column shifted.
    pub fn hexagonal(columns: bool, tile_size: [u32; 2]) -> Orientation {
        let length = tile_size[usize::from(!columns)];
        Orientation::Hexagonal { stagger: Stagger { columns, even: false }, side: length - length / 4 * 2 }
    }
}

impl Tilemap {
    /// An orthogonal map without layers. The error says which limit it would pass.
    pub fn new(width: i64, height: i64, [tile_width, tile_height]: [i64; 2]) -> Result<Tilemap, String> {
        if ![width, height, width.saturating_mul(height)].iter().all(|count| (0..=MAX_CELLS as i64).contains(count)) {
            return Err(format!("a map cannot be {width} x {height}: it has 0 to {MAX_CELLS} cells (8192 x 8192)"));
        }
        if ![tile_width, tile_height].iter().all(|side| (1..=MAX_TILE_SIZE.into()).contains(side)) {
            return Err(format!(
                "a tile cannot be {tile_width} x {tile_height}: each side is 1 to {MAX_TILE_SIZE} pixels"
            ));
        }
        Ok(Tilemap {
            width: width as u32,
            height: height as u32,
            endless: None,
            tile_size: [tile_width as u32, tile_height as u32],
            orientation: Orientation::Orthogonal,
            draws_backwards: [false; 2],
            origin: None,
            pixel_origin: [0.0; 2],
            parallax_origin: [0.0; 2],
            background: None,
            is_cropped: false,
            overhang: [0; 2],
            layers: Vec::new(),
            rearrangements: 0,
            tilesets: Arc::default(),
            properties: Properties::default(),
            detail_bytes: 0,
            rules: Rules::default(),
            look: Look::default(),
            document: None,
        })
    }

    /// A map with the empty layers `background`, `terrain`, `collision` and `foreground`. The middle two are solid.
    pub fn with_standard_layers(width: i64, height: i64, tile_size: [i64; 2]) -> Result<Tilemap, String> {
        let mut map = Tilemap::new(width, height, tile_size)?;
        let names = ["background", "terrain", "collision", "foreground"];
        map.layers = names.map(|name| Layer::new(name, map.width, map.height, map.tile_size)).into();
        (map.rules.solid_layer, map.rules.also_solid) = (Some(1), vec![2]);
        map.refresh();
        Ok(map)
    }

    /// The lowest layer with this name or this `group/name` path. Failing that, letter case is ignored and spaces and
    /// hyphens count as underscores, so that the atom `:tile_layer_1` finds "Tile Layer 1". Last, `collision` and
    /// `collisions` stand for each other.
    pub fn layer_index(&self, name: &str) -> Option<usize> {
        fn loosely(name: &str) -> impl Iterator<Item = char> {
            name.chars()
                .flat_map(char::to_lowercase)
                .map(|letter| if matches!(letter, ' ' | '-') { '_' } else { letter })
        }
        let has_path = |layer: &Layer| name.split('/').eq(layer.groups.iter().chain([&layer.name]).map(String::as_str));
        let layers = || self.layers.iter();
        (layers().position(|layer| layer.name == name))
            .or_else(|| layers().position(has_path))
            .or_else(|| layers().position(|layer| loosely(&layer.name).eq(loosely(name))))
            .or_else(|| layers().position(|layer| names_collision(name) && names_collision(&layer.name)))
    }

    /// The index of the tileset that an id belongs to, and the local id there.
    pub fn tileset_of(&self, id: u32) -> Option<(usize, u32)> {
        let index = self.tilesets.partition_point(|tileset| tileset.first_id <= id).checked_sub(1)?;
        Some((index, id - self.tilesets[index].first_id))
    }

    /// Roughly how many bytes it holds.
    pub fn memory(&self) -> usize {
        let of_rules = |layer: &Layer| layer.auto.as_ref().map_or(0, |auto| auto.memory());
        let layers: usize =
            self.layers.iter().map(|layer| size_of::<Layer>() + layer.grid.memory() + of_rules(layer)).sum();
        let chunks = self.endless.as_ref().map_or(0, |states| states.len() * 2 * size_of::<(crate::Place, bool)>());
        size_of::<Tilemap>() + layers + chunks + self.detail_bytes + self.rules.memory() + self.look.memory()
    }
}
