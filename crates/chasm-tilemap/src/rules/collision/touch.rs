//! Which tiles a box is on.

use std::ops::Range;

use super::{Hitbox, Space, check_move};
use crate::Tilemap;
use crate::rules::Place;

impl Tilemap {
    /// Whether a box overlaps a solid tile, the solid part of a slope, or anything beyond a solid edge.
    pub fn overlaps(&self, hitbox: Hitbox) -> Result<bool, String> {
        let space = self.solid_space()?;
        Ok(space.overlaps(space.checked(hitbox)?))
    }

    /// The tiles of a layer that a box overlaps as it moves along x and then y: each once, in the order met.
    pub fn touched(&self, layer: usize, hitbox: Hitbox, by: [f64; 2]) -> Result<impl Iterator<Item = Place>, String> {
        check_move(by)?;
        let space = self.space(Some(layer))?;
        let [start, end] = space.core(space.checked(hitbox)?);
        let shifted = |axis: usize, from: f64, to: f64| space.indices(axis, start[axis] + from, end[axis] + to);
        let [all_columns, all_rows] = [0, 1].map(|axis| shifted(axis, by[axis].min(0.0), by[axis].max(0.0)));
        let (first_rows, last_columns) = (shifted(1, 0.0, 0.0), shifted(0, by[0], by[0]));
        let later_rows = if by[1] < 0.0 { all_rows.start..first_rows.start } else { first_rows.end..all_rows.end };
        let across = in_order(all_columns, by[0]).flat_map(move |x| first_rows.clone().map(move |y| [x, y]));
        let down = in_order(later_rows, by[1]).flat_map(move |y| last_columns.clone().map(move |x| [x, y]));
        Ok(across.chain(down).filter(move |&place| space.terrain.cell(place).id() != 0))
    }
}

impl Space<'_> {
    #[inline]
    pub(super) fn overlaps(&self, hitbox: Hitbox) -> bool {
        let (core, [before, after]) = (self.core(hitbox), self.solid_edges);
        let is_beyond = |axis: usize| {
            (before[axis] && core[0][axis] < self.edge(0, axis)) || (after[axis] && core[1][axis] > self.edge(1, axis))
        };
        (0..2).any(is_beyond)
            || self.places(core).any(|place| self.obstacle(place).is_some_and(|piece| piece.overlaps(core)))
    }
}

fn in_order(Range { start, end }: Range<i64>, direction: f64) -> impl Iterator<Item = i64> {
    (start..end).map(move |index| if direction < 0.0 { start + end - 1 - index } else { index })
}
