//! What it costs to enter each cell.

use crate::rules::Place;
use crate::rules::terrain::Terrain;
use crate::{Grid, Tilemap, Topology};

#[derive(Clone, Copy)]
pub(super) struct Costs<'a> {
    pub terrain: Terrain<'a>,
    pub topology: Topology,
    pub cost_layer: Option<&'a Grid>,
}

impl Costs<'_> {
    /// 0 if a path may not enter.
    #[inline(always)]
    pub fn at(&self, place: Place, index: usize) -> u8 {
        let Costs { terrain, cost_layer, .. } = self;
        let cost = terrain.cost_at(place, index);
        match cost_layer.map(|grid| grid.get_at(place, index).id()) {
            Some(id @ 1..) if cost != 0 => terrain.kinds.given_cost(id).unwrap_or(cost),
            _ => cost,
        }
    }

    /// Likewise, and 0 beyond the edges.
    #[inline]
    pub fn of(&self, place: Place) -> u8 {
        self.terrain.find(place).map_or(0, |index| self.at(place, index))
    }
}

impl Tilemap {
    /// What a path pays to enter a cell, or 0 if it may not.
    pub fn path_cost(&self, place: Place) -> Result<u8, String> {
        Ok(self.costs()?.of(place))
    }

    pub(super) fn costs(&self) -> Result<Costs<'_>, String> {
        let (terrain, cost_layer) = (self.terrain(), self.rules.cost_layer.map(|layer| &self.layers[layer].grid));
        if cost_layer.is_some_and(|grid| [grid.width(), grid.height()].map(i64::from) != terrain.size) {
            return Err("the cost layer's cells are not the same size as the solid layer's".into());
        }
        Ok(Costs { terrain, topology: self.topology(), cost_layer })
    }
}
