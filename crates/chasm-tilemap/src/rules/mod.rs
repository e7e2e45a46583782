//! What tiles mean to a game: autotiling, collision, sight and paths.

mod autotile;

use autotile::Autotile;
pub use autotile::{BLOB_TILES, MASK_NAMES};

use crate::Tilemap;

/// What a script has said about a map's tiles, and room for searches to work in.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// By layer, each sorted by id.
    autotiles: Vec<Vec<Autotile>>,
}

impl Rules {
    /// Roughly how many bytes this holds.
    pub fn memory(&self) -> usize {
        0
    }
}

impl Tilemap {
    /// Chooses the solid layer by its name, and takes tile kinds from the tilesets' properties. Loaders call it last.
    pub fn read_rules(&mut self) {}
}
