//! The solid layers, as collision, sight and paths see them.

use super::{Form, Kinds, Place};
use crate::{Cell, Layer, Tilemap};

/// The solid layers' cells with their kinds. Where several have a tile, a cell stops whatever any of those stops.
#[derive(Clone, Copy)]
pub(super) struct Terrain<'a> {
    /// Empty if nothing was ever written.
    cells: &'a [u32],
    /// The other solid ones among `layers`, unless nothing was ever written to them.
    others: &'a [usize],
    layers: &'a [Layer],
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

    /// The firmest tile there.
    #[inline]
    pub fn cell_at(&self, index: usize) -> Cell {
        self.tile_with_most(index, |kinds, cell| kinds.form(cell.id()).firmness())
    }

    /// What a path pays to enter, or 0 if it may not.
    #[inline(always)]
    pub fn cost_at(&self, index: usize) -> u8 {
        // Wrapping makes 0 the dearest.
        self.kinds.cost(self.tile_with_most(index, |kinds, cell| kinds.cost(cell).wrapping_sub(1)))
    }

    /// All beyond the edges is.
    #[inline]
    pub fn is_opaque(&self, place: Place) -> bool {
        let most_opaque = |index| self.tile_with_most(index, |kinds, cell| kinds.is_opaque(cell.id()).into());
        self.index(place).is_none_or(|index| self.kinds.is_opaque(most_opaque(index).id()))
    }

    #[inline(always)]
    fn tile_with_most(&self, index: usize, measure: fn(&Kinds, Cell) -> u8) -> Cell {
        let mut most = self.main_cell(index);
        for &layer in self.others {
            let other = Terrain { cells: self.layers[layer].grid.cells(), ..*self }.main_cell(index);
            if other.id() != 0 && (most.id() == 0 || measure(self.kinds, other) > measure(self.kinds, most)) {
                most = other;
            }
        }
        most
    }

    pub fn is_one_layer(&self) -> bool {
        self.others.is_empty()
    }

    /// Whatever the other layers have there.
    #[inline(always)]
    pub fn main_cell(&self, index: usize) -> Cell {
        Cell(self.cells.get(index).copied().unwrap_or(0))
    }

    /// Whether nothing was ever written.
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.cells.is_empty() && self.others.is_empty()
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
    /// The index of the main layer that collision, sight and paths go by. A map without tile layers has none.
    #[inline]
    pub fn solid_layer(&self) -> Option<usize> {
        self.rules.solid_layer.filter(|&layer| layer < self.layers.len())
    }

    /// Makes it the only solid layer.
    pub fn set_solid_layer(&mut self, layer: usize) -> Result<(), String> {
        self.rules.solid_layer = Some(self.with_cells(layer)?);
        self.rules.also_solid.clear();
        Ok(())
    }

    /// Makes paths pay the costs of this layer's tiles, where they have any and the solid layer lets them pass.
    pub fn set_cost_layer(&mut self, layer: usize) -> Result<(), String> {
        self.rules.cost_layer = Some(self.with_cells(layer)?);
        Ok(())
    }

    /// Whether a cell is solid or a slope, or lies beyond a solid edge.
    #[inline]
    pub fn is_solid(&self, place @ [x, y]: Place) -> bool {
        // Scripts ask cell by cell, so the usual map, with tiles in one solid layer, has a short way.
        let is_blank = |layer: usize| self.layers.get(layer).is_some_and(|layer| layer.grid.cells().is_empty());
        if let Some(Layer { grid, .. }) = self.rules.solid_layer.and_then(|layer| self.layers.get(layer))
            && (x as u64) < grid.width().into()
            && let Ok(y) = u32::try_from(y)
            && let Some(&cell) = grid
                .cells()
                .get(usize::try_from(u64::from(y) * u64::from(grid.width()) + x as u64).unwrap_or(usize::MAX))
            && match self.rules.also_solid[..] {
                [only] => is_blank(only),
                ref others => others.is_empty(),
            }
            && let Some(&is_obstacle) = self.rules.kinds.quick_obstacles.get(Cell(cell).id() as usize)
        {
            return is_obstacle;
        }
        self.is_solid_in_any_layer(place)
    }

    #[inline(never)]
    fn is_solid_in_any_layer(&self, place: Place) -> bool {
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
        self.terrain().is_opaque(place)
    }

    #[inline]
    pub(super) fn terrain(&self) -> Terrain<'_> {
        let others = if self.other_solid_layers().next().is_some() { &self.rules.also_solid[..] } else { &[] };
        Terrain { others, ..self.terrain_of(self.solid_layer()) }
    }

    /// Those besides the main one that have been written to.
    #[inline]
    pub(super) fn other_solid_layers(&self) -> impl Iterator<Item = &Layer> {
        self.rules.also_solid.iter().map(|&layer| &self.layers[layer]).filter(|layer| !layer.grid.cells().is_empty())
    }

    /// Any layer seen the same way. Without one, the map is empty.
    #[inline]
    pub(super) fn terrain_of(&self, layer: Option<usize>) -> Terrain<'_> {
        let (cells, size) = match layer.map(|layer| &self.layers[layer]) {
            Some(Layer { grid, .. }) => (grid.cells(), [grid.width(), grid.height()]),
            None => (&[][..], [self.width, self.height]),
        };
        Terrain { cells, others: &[], layers: &self.layers, size: size.map(i64::from), kinds: &self.rules.kinds }
    }

    fn with_cells(&self, layer: usize) -> Result<usize, String> {
        if !self.layers[layer].has_cells() {
            return Err(format!("the layer `{}` has no tiles: it holds objects or an image", self.layers[layer].name));
        }
        Ok(layer)
    }
}
