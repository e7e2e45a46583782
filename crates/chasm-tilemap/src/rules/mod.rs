//! What tiles mean to a game: autotiling, collision, sight and paths.

mod autotile;
mod autotile_pass;
mod collision;
mod editing;
mod kinds;
mod properties;
mod search;
mod terrain;

pub(crate) use autotile::Autotile;
pub use autotile::{BLOB_TILES, MASK_NAMES};
pub use collision::{Hitbox, Move, RayHit};
pub use editing::MAX_LAYERS;
pub(crate) use kinds::Kind;
pub use kinds::{Form, Kinds, MAX_COST};
use search::Scratch;
pub use search::{Field, MAX_FIELDS, Route, Ways};

/// A cell's column and row.
pub type Place = [i64; 2];

/// What a script has said about a map's tiles, and room for searches to work in.
#[derive(Clone, Debug)]
pub struct Rules {
    pub kinds: Kinds,
    /// Whether all beyond an edge is solid: left and top, then right and bottom.
    pub solid_edges: [[bool; 2]; 2],
    /// The layer whose offset and cell size collision goes by.
    pub(crate) solid_layer: Option<usize>,
    /// The collision layers of a map with the standard layers, until one solid layer is chosen.
    pub(crate) also_solid: Vec<usize>,
    pub(crate) cost_layer: Option<usize>,
    /// By layer, each sorted by id.
    pub(crate) autotiles: Vec<Vec<Autotile>>,
    pub(crate) fields: Vec<Field>,
    pub(crate) scratch: Scratch,
}

impl Default for Rules {
    fn default() -> Rules {
        Rules {
            kinds: Kinds::default(),
            solid_edges: [[true; 2]; 2],
            solid_layer: None,
            also_solid: Vec::new(),
            cost_layer: None,
            autotiles: Vec::new(),
            fields: Vec::new(),
            scratch: Scratch::default(),
        }
    }
}

impl Rules {
    /// Whether they are as the methods that change them would leave them.
    pub(crate) fn are_valid(&self, layers: usize) -> bool {
        let is_valid = |Autotile { sheet, other_ids, .. }: &Autotile| {
            [0, MASK_NAMES.len(), BLOB_TILES].contains(&sheet.len())
                && sheet.iter().all(|&id| id <= crate::Cell::MAX_ID)
                && other_ids.is_sorted()
        };
        self.kinds.are_valid()
            && self.cost_layer.iter().chain(&self.also_solid).all(|&layer| layer < layers)
            && self.also_solid.is_sorted_by(|a, b| a < b)
            && self.autotiles.iter().all(|layer| layer.is_sorted_by_key(|one| one.id) && layer.iter().all(is_valid))
    }

    /// Roughly how many bytes this holds.
    pub fn memory(&self) -> usize {
        let autotiles: usize = self.autotiles.iter().map(|layer| layer.len() * Autotile::USUAL_MEMORY).sum();
        let fields: usize = self.fields.iter().map(Field::memory).sum();
        self.kinds.memory() + autotiles + fields + self.scratch.memory()
    }
}
