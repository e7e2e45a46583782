//! What tiles mean to a game: autotiling, collision, sight and paths.

mod autotile;
mod autotile_pass;
mod collision;
mod editing;
mod kinds;
mod layer_order;
mod properties;
mod search;
mod terrain;
mod terrain_sets;

pub(crate) use autotile::Autotile;
pub use autotile::{BLOB_TILES, HEXAGON_TILES, MASK_NAMES};
pub use collision::{Hitbox, Move, RayHit, Ride};
pub(crate) use collision::{Shapes, Solid, Solids};
pub(crate) use kinds::Kind;
pub use kinds::{Form, Kinds, MAX_COST};
pub use layer_order::MAX_LAYERS;
use search::Scratch;
pub use search::{Field, FieldName, Route, Ways};
pub(crate) use search::{Fields, Goals};

pub use crate::Place;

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
    /// The solid layer, if it has edges and no other has a say. Otherwise it is no layer's index.
    pub(crate) plain_layer: usize,
    pub(crate) cost_layer: Option<usize>,
    /// By layer, each sorted by id.
    pub(crate) autotiles: Vec<Vec<Autotile>>,
    pub(crate) fields: Fields,
    pub(crate) solids: Option<Solids>,
    pub(crate) shapes: Shapes,
    pub(crate) scratch: Scratch,
}

impl Default for Rules {
    fn default() -> Rules {
        Rules {
            kinds: Kinds::default(),
            solid_edges: [[true; 2]; 2],
            solid_layer: None,
            also_solid: Vec::new(),
            plain_layer: usize::MAX,
            cost_layer: None,
            autotiles: Vec::new(),
            fields: Fields::default(),
            solids: None,
            shapes: Shapes::default(),
            scratch: Scratch::default(),
        }
    }
}

impl Rules {
    /// Whether they are as the methods that change them would leave them.
    pub(crate) fn are_valid(&self, layers: usize) -> bool {
        let is_valid = |Autotile { sheet, other_ids, is_dual, .. }: &Autotile| {
            [0, MASK_NAMES.len(), BLOB_TILES, HEXAGON_TILES].contains(&sheet.len())
                && (!is_dual || sheet.len() == MASK_NAMES.len())
                && sheet.iter().all(|&id| id <= crate::Cell::MAX_ID)
                && other_ids.is_sorted()
        };
        self.kinds.are_valid()
            && self.fields.are_valid()
            && self.solids.as_ref().is_none_or(Solids::are_valid)
            && self.cost_layer.iter().chain(&self.also_solid).all(|&layer| layer < layers)
            && self.also_solid.is_sorted_by(|a, b| a < b)
            && self.autotiles.iter().all(|layer| layer.is_sorted_by_key(|one| one.id) && layer.iter().all(is_valid))
    }

    /// Roughly how many bytes this holds.
    pub fn memory(&self) -> usize {
        let autotiles: usize = self.autotiles.iter().map(|layer| layer.len() * Autotile::USUAL_MEMORY).sum();
        self.kinds.memory()
            + autotiles
            + self.fields.memory()
            + self.shapes.memory()
            + self.solids.as_ref().map_or(0, Solids::memory)
            + self.scratch.memory()
    }
}
