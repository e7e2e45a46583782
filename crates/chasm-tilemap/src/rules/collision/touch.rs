//! Which tiles a box is on.

use std::ops::Range;

use super::quad::{Quad, heading};
use super::scene::Probe;
use super::{Hitbox, Space, check_move};
use crate::rules::Place;
use crate::view::{Area, Run};
use crate::{Orientation, Tilemap};

impl Tilemap {
    /// Whether a box overlaps a solid tile, the solid part of a slope, or anything beyond a solid edge.
    pub fn overlaps(&self, hitbox: Hitbox) -> Result<bool, String> {
        if self.needs_scene() {
            let (scene, Hitbox { position, size }) = self.scene(hitbox, [0.0; 2])?;
            return Ok(scene.overlaps(Probe::Box { size }, position));
        }
        let mut space = self.solid_space()?;
        let hitbox = space.checked(hitbox, [0.0; 2])?;
        Ok(space.overlaps(hitbox))
    }

    /// The tiles of a layer that a box overlaps as it moves along x and then y: each once, in the order met.
    pub fn touched(&self, layer: usize, hitbox: Hitbox, by: [f64; 2]) -> Result<impl Iterator<Item = Place>, String> {
        check_move(by)?;
        let (mut space, grid) = (self.space(Some(&layer)), &self.layers[layer].grid);
        let hitbox = space.checked(hitbox, by)?;
        let [start, end] = space.core(hitbox);
        let is_orthogonal = self.orientation == Orientation::Orthogonal;
        let slanted = if is_orthogonal { Vec::new() } else { self.touched_aslant(layer, hitbox, by, space.skin) };
        let shifted = |axis: usize, from: f64, to: f64| space.indices(axis, start[axis] + from, end[axis] + to);
        let [all_columns, all_rows] = [0, 1].map(|axis| shifted(axis, by[axis].min(0.0), by[axis].max(0.0)));
        let (first_rows, last_columns) = (shifted(1, 0.0, 0.0), shifted(0, by[0], by[0]));
        let later_rows = if by[1] < 0.0 { all_rows.start..first_rows.start } else { first_rows.end..all_rows.end };
        let across = in_order(all_columns, by[0]).flat_map(move |x| first_rows.clone().map(move |y| [x, y]));
        let down = in_order(later_rows, by[1]).flat_map(move |y| last_columns.clone().map(move |x| [x, y]));
        let upright = across.chain(down).take_while(move |_| is_orthogonal);
        Ok(upright.filter(move |&[x, y]| grid.get(x, y).id() != 0).chain(slanted))
    }

    /// The same among diamonds or hexagons, where a box moves in a straight line.
    #[inline(never)]
    fn touched_aslant(&self, layer: usize, hitbox: Hitbox, by: [f64; 2], skin: f64) -> Vec<Place> {
        let (layer, start) = (&self.layers[layer], Area::new(hitbox.position, hitbox.size));
        let (lattice, mut found) = (self.lattice(layer.grid.extent(), layer.cell_size), Vec::new());
        let (direction, distance) = if by == [0.0; 2] { (by, 0.0) } else { heading(by) };
        let corners = start.union(start.moved(by)).reached_by(Area::new(layer.offset, lattice.cell));
        let met_at = |place: Place| {
            let corner = Area::new(lattice.corner(place), lattice.cell).moved(layer.offset).min;
            let placement = [[lattice.cell[0], 0.0], [0.0, lattice.cell[1]], corner];
            let distances =
                lattice.outline().filter_map(|quad| match Quad::new(quad).placed(placement).faces(hitbox) {
                    faces if faces.farthest().gap < -skin => Some(0.0),
                    faces => faces.stop(direction, distance, skin).map(|touch| touch.distance),
                });
            distances.reduce(f64::min).map(|distance| (distance, place))
        };
        let Ok(()) = lattice.runs::<std::convert::Infallible>(corners, |Run { first, stride, length, .. }| {
            let places = (0..length).map(|number| [0, 1].map(|axis| first[axis] + number * stride[axis]));
            found.extend(places.filter(|&[x, y]| layer.grid.get(x, y).id() != 0).filter_map(met_at));
            Ok(())
        });
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().map(|(_, place)| place).collect()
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
