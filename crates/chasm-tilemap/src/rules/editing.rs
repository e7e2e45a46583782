//! Adding layers, and reading and writing many cells at once.

use super::Place;
use crate::{Cell, Content, Grid, Layer, Tilemap, names_collision};

/// The most layers that a script can bring a map to.
pub const MAX_LAYERS: usize = 1024;

impl Tilemap {
    /// Adds an empty layer of tiles on top, and gives its index.
    pub fn add_layer(&mut self, name: &str) -> Result<usize, String> {
        if self.layers.iter().any(|layer| layer.name == name) {
            return Err(format!("the map already has a layer named `{name}`"));
        }
        if self.layers.len() >= MAX_LAYERS {
            return Err(format!("a map cannot have more than {MAX_LAYERS} layers"));
        }
        if !self.rules.also_solid.is_empty() && names_collision(name) {
            self.rules.also_solid.push(self.layers.len());
        }
        self.layers.push(Layer::new(name, self.width, self.height, self.tile_size));
        Ok(self.layers.len() - 1)
    }
}

impl Layer {
    pub(super) fn has_cells(&self) -> bool {
        matches!(self.content, Content::Cells | Content::Placed { .. })
    }
}

impl Grid {
    pub fn cell_count(&self) -> usize {
        self.width() as usize * self.height() as usize
    }

    /// Every cell's id, row by row.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = u32> {
        (0..self.cell_count()).map(|index| Cell(self.cells().get(index).copied().unwrap_or(0)).id())
    }

    /// The cells that hold an id, row by row.
    pub fn places_of(&self, id: u32) -> impl Iterator<Item = Place> {
        let width = self.width() as usize;
        let indices = self.ids().enumerate().filter(move |&(_, held)| held == id);
        indices.map(move |(index, _)| [(index % width) as i64, (index / width) as i64])
    }
}
