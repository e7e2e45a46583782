//! The solid layer, as collision, sight and paths see it.

use super::{Form, Kinds, Place};
use crate::{Cell, Layer, Tilemap};

/// The solid layer's cells with their kinds.
#[derive(Clone, Copy)]
pub(super) struct Terrain<'a> {
    /// Empty if nothing was ever written.
    pub cells: &'a [u32],
    /// Columns and rows.
    pub size: [i64; 2],
    pub kinds: &'a Kinds,
}

impl Terrain<'_> {
    #[inline]
    pub fn index(&self, [x, y]: Place) -> Option<usize> {
        let is_inside = (x as u64) < self.size[0] as u64 && (y as u64) < self.size[1] as u64;
        is_inside.then(|| (y * self.size[0] + x) as usize)
    }

    #[inline]
    pub fn cell_at(&self, index: usize) -> Cell {
        Cell(self.cells.get(index).copied().unwrap_or(0))
    }

    /// Empty beyond the edges.
    #[inline]
    pub fn cell(&self, place: Place) -> Cell {
        self.index(place).map_or(Cell(0), |index| self.cell_at(index))
    }

    #[inline]
    pub fn form(&self, place: Place) -> Form {
        self.kinds.form(self.cell(place).id())
    }

    pub fn cell_count(&self) -> usize {
        (self.size[0] * self.size[1]) as usize
    }
}

impl Tilemap {
    /// The index of the layer that collision, sight and paths go by. A map without tile layers has none.
    #[inline]
    pub fn solid_layer(&self) -> Option<usize> {
        self.rules.solid_layer.filter(|&layer| layer < self.layers.len())
    }

    pub fn set_solid_layer(&mut self, layer: usize) -> Result<(), String> {
        self.rules.solid_layer = Some(self.with_cells(layer)?);
        Ok(())
    }

    /// Makes paths pay the costs of this layer's tiles, where they have any and the solid layer lets them pass.
    pub fn set_cost_layer(&mut self, layer: usize) -> Result<(), String> {
        self.rules.cost_layer = Some(self.with_cells(layer)?);
        Ok(())
    }

    /// Whether a cell is solid or a slope, or lies beyond a solid edge.
    #[inline]
    pub fn is_solid(&self, place: Place) -> bool {
        let (terrain, [before, after]) = (self.terrain(), self.rules.solid_edges);
        match terrain.index(place) {
            Some(index) => terrain.kinds.form(terrain.cell_at(index).id()).is_obstacle(),
            None => (0..2)
                .any(|axis| (before[axis] && place[axis] < 0) || (after[axis] && place[axis] >= terrain.size[axis])),
        }
    }

    /// Whether a cell blocks sight. All beyond the edges does.
    #[inline]
    pub fn is_opaque(&self, place: Place) -> bool {
        let terrain = self.terrain();
        terrain.index(place).is_none_or(|index| terrain.kinds.is_opaque(terrain.cell_at(index).id()))
    }

    #[inline]
    pub(super) fn terrain(&self) -> Terrain<'_> {
        self.terrain_of(self.solid_layer())
    }

    /// Any layer seen the same way. Without one, the map is empty.
    #[inline]
    pub(super) fn terrain_of(&self, layer: Option<usize>) -> Terrain<'_> {
        let (cells, size) = match layer.map(|layer| &self.layers[layer]) {
            Some(Layer { grid, .. }) => (grid.cells(), [grid.width(), grid.height()]),
            None => (&[][..], [self.width, self.height]),
        };
        Terrain { cells, size: size.map(i64::from), kinds: &self.rules.kinds }
    }

    fn with_cells(&self, layer: usize) -> Result<usize, String> {
        if !self.layers[layer].has_cells() {
            return Err(format!("the layer `{}` has no tiles: it holds objects or an image", self.layers[layer].name));
        }
        Ok(layer)
    }
}
