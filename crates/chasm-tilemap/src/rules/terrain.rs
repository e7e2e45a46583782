//! The solid layers, as collision, sight and paths see them.

use super::{Form, Kinds, Place};
use crate::{Cell, CellRange, Grid, Layer, Tilemap, WHOLE_WORLD};

/// The solid layers' cells with their kinds. Where several have a tile, a cell stops whatever any of those stops.
#[derive(Clone, Copy)]
pub(super) struct Terrain<'a> {
    /// The main layer's, row by row. Empty if nothing was ever written, or if it is endless.
    cells: &'a [u32],
    /// Columns and rows, or 0 if it is endless.
    pub size: [i64; 2],
    pub is_endless: bool,
    /// The layers that `cells` is not of, unless nothing was ever written to them.
    others: [&'a [usize]; 2],
    /// Whether there are none.
    is_plain: bool,
    layers: &'a [Layer],
    /// The map, if it has objects or solids that may cover a cell.
    cover: Option<&'a Tilemap>,
    pub kinds: &'a Kinds,
}

impl<'a> Terrain<'a> {
    /// In an endless map no cell has one.
    #[inline(always)]
    pub fn index(&self, [x, y]: Place) -> Option<usize> {
        let is_inside = (x as u64) < self.size[0] as u64 && (y as u64) < self.size[1] as u64;
        is_inside.then(|| (y * self.size[0] + x) as usize)
    }

    /// The index of a cell within the edges, which in an endless map means nothing.
    #[inline(always)]
    pub fn find(&self, place: Place) -> Option<usize> {
        self.index(place).or_else(|| (self.is_endless && WHOLE_WORLD.contains(place)).then_some(0))
    }

    /// The firmest tile there.
    #[inline(always)]
    pub fn cell_at(&self, place: Place, index: usize) -> Cell {
        self.tile_with_most(place, index, |kinds, cell| kinds.form(cell.id()).firmness())
    }

    /// What a path pays to enter, or 0 if it may not.
    #[inline(always)]
    pub fn cost_at(&self, place: Place, index: usize) -> u8 {
        if self.is_covered(place, index) {
            return 0;
        }
        // Wrapping makes 0 the dearest.
        self.kinds.cost(self.tile_with_most(place, index, |kinds, cell| kinds.cost(cell).wrapping_sub(1)))
    }

    /// All beyond the edges is.
    #[inline(always)]
    pub fn is_opaque(&self, place: Place) -> bool {
        self.has_opaque_tile(place) || self.is_covered(place, self.find(place).unwrap_or(0))
    }

    #[inline(always)]
    fn is_covered(&self, place: Place, index: usize) -> bool {
        self.cover.is_some_and(|map| map.is_covered(place, index))
    }

    /// The same, but for objects and solids.
    #[inline(always)]
    pub fn has_opaque_tile(&self, place: Place) -> bool {
        let most_opaque = |index| self.tile_with_most(place, index, |kinds, cell| kinds.is_opaque(cell.id()).into());
        self.find(place).is_none_or(|index| self.kinds.is_opaque(most_opaque(index).id()))
    }

    #[inline(always)]
    fn tile_with_most(&self, place: Place, index: usize, measure: fn(&Kinds, Cell) -> u8) -> Cell {
        let mut most = self.main_cell(index);
        if self.is_plain {
            return most;
        }
        for other in self.other_grids().map(|grid| grid.get_at(place, index)) {
            if other.id() != 0 && (most.id() == 0 || measure(self.kinds, other) > measure(self.kinds, most)) {
                most = other;
            }
        }
        most
    }

    #[inline(always)]
    fn other_grids(&self) -> impl Iterator<Item = &'a Grid> + use<'a> {
        let layers = self.layers;
        self.others[0].iter().chain(self.others[1]).map(move |&layer| &layers[layer].grid)
    }

    /// Whether [`Terrain::main_cell`] says all that there is to say.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.is_plain && !self.is_endless && self.cover.is_none()
    }

    /// Whatever the other layers have there.
    #[inline(always)]
    pub fn main_cell(&self, index: usize) -> Cell {
        Cell(self.cells.get(index).copied().unwrap_or(0))
    }

    /// Whether nothing was ever written.
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.cells.is_empty() && self.is_plain
    }

    /// Empty beyond the edges.
    #[inline(always)]
    pub fn cell(&self, place: Place) -> Cell {
        self.find(place).map_or(Cell(0), |index| self.cell_at(place, index))
    }

    #[inline(always)]
    pub fn form(&self, place: Place) -> Form {
        self.kinds.form(self.cell(place).id())
    }

    /// The cells within its edges, or those around all that an endless map holds.
    #[inline]
    pub fn extent(&self) -> CellRange {
        let within_edges = CellRange { start: [0; 2], end: self.size };
        if self.is_endless {
            self.other_grids().map(Grid::extent).fold(within_edges, CellRange::union)
        } else {
            within_edges
        }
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
        let chosen = Some(self.with_cells(layer)?);
        if self.rules.solid_layer != chosen || !self.rules.also_solid.is_empty() {
            (self.rules.solid_layer, self.rules.also_solid) = (chosen, Vec::new());
            self.refresh();
        }
        Ok(())
    }

    /// Makes paths pay the costs of this layer's tiles, where they have any and the solid layer lets them pass.
    pub fn set_cost_layer(&mut self, layer: usize) -> Result<(), String> {
        let chosen = Some(self.with_cells(layer)?);
        if std::mem::replace(&mut self.rules.cost_layer, chosen) != chosen {
            self.refresh();
        }
        Ok(())
    }

    /// Whether a cell is solid or a slope, or lies beyond a solid edge.
    #[inline]
    pub fn is_solid(&self, place @ [x, y]: Place) -> bool {
        // Scripts ask cell by cell, so the usual map, with tiles in one solid layer, has a short way.
        if let Some(Layer { grid, .. }) = self.layers.get(self.rules.plain_layer)
            && (x as u64) < grid.width().into()
            && let Ok(y) = u32::try_from(y)
            && let Some(&cell) = grid
                .cells()
                .get(usize::try_from(u64::from(y) * u64::from(grid.width()) + x as u64).unwrap_or(usize::MAX))
            && let Some(&is_obstacle) = self.rules.kinds.quick_obstacles.get(Cell(cell).id() as usize)
        {
            return is_obstacle;
        }
        self.is_solid_in_any_layer(place)
    }

    #[inline(never)]
    fn is_solid_in_any_layer(&self, place: Place) -> bool {
        let (terrain, [before, after]) = (self.terrain(), self.solid_edges());
        match terrain.find(place) {
            Some(index) => {
                terrain.kinds.form(terrain.cell_at(place, index).id()).is_obstacle() || terrain.is_covered(place, index)
            }
            None => (0..2)
                .any(|axis| (before[axis] && place[axis] < 0) || (after[axis] && place[axis] >= terrain.size[axis])),
        }
    }

    #[inline]
    pub(super) fn solid_edges(&self) -> [[bool; 2]; 2] {
        if self.is_endless() { [[false; 2]; 2] } else { self.rules.solid_edges }
    }

    /// Whether a cell blocks sight. All beyond the edges does.
    #[inline]
    pub fn is_opaque(&self, place: Place) -> bool {
        self.terrain().is_opaque(place)
    }

    pub(super) fn choose_plain_layer(&mut self) {
        self.rules.plain_layer = self.solid_layer().filter(|_| self.terrain().is_plain()).unwrap_or(usize::MAX);
    }

    /// Whether a layer has a say in what paths cost.
    pub(super) fn guides_paths(&self, layer: usize) -> bool {
        [self.rules.solid_layer, self.rules.cost_layer].contains(&Some(layer)) || self.rules.also_solid.contains(&layer)
    }

    #[inline]
    pub(super) fn terrain(&self) -> Terrain<'_> {
        let mut terrain = self.terrain_of(self.rules.solid_layer.as_ref());
        if self.other_solid_layers().next().is_some() {
            (terrain.others[1], terrain.is_plain) = (&self.rules.also_solid, false);
        }
        Terrain { cover: self.has_cover().then_some(self), ..terrain }
    }

    /// Those besides the main one that have been written to.
    #[inline]
    pub(super) fn other_solid_layers(&self) -> impl Iterator<Item = &Layer> {
        self.rules.also_solid.iter().map(|&layer| &self.layers[layer]).filter(|layer| !layer.grid.is_blank())
    }

    /// Any layer seen the same way. Without one, the map is empty.
    #[inline]
    pub(super) fn terrain_of<'a>(&'a self, layer: Option<&'a usize>) -> Terrain<'a> {
        let grid = layer.and_then(|&layer| self.layers.get(layer)).map(|layer| &layer.grid);
        let (cells, size, is_endless) = match grid {
            Some(grid) => (grid.cells(), [grid.width(), grid.height()], grid.is_endless()),
            None => (&[][..], [self.width, self.height], self.is_endless()),
        };
        let chunked = layer.filter(|_| is_endless && grid.is_some()).map_or(&[][..], std::slice::from_ref);
        let (size, layers, kinds) = (size.map(i64::from), &self.layers[..], &self.rules.kinds);
        Terrain {
            cells,
            size,
            is_endless,
            others: [chunked, &[]],
            is_plain: chunked.is_empty(),
            layers,
            cover: None,
            kinds,
        }
    }

    fn with_cells(&self, layer: usize) -> Result<usize, String> {
        if !self.layers[layer].has_cells() {
            return Err(format!("the layer `{}` has no tiles: it holds objects or an image", self.layers[layer].name));
        }
        Ok(layer)
    }
}
