//! Boxes, circles and rays against tiles and shapes, in world pixels. Plain square cells are swept directly, and anything
//! else goes through a [`scene::Scene`].
//!
//! Everything here is indexed by axis (0 is x, 1 is y), and by side (0 is left or top, 1 is right or bottom).
//!
//! A box is tested without its *skin*, a margin a little thicker than rounding errors, but is stopped by its true size.
//! So it stops exactly flush, and a box that arithmetic has left a hair inside a tile only touches it.

mod glide;
mod piece;
mod quad;
mod ray;
mod scene;
mod shapes;
mod slide;
mod solids;
mod sweep;
mod touch;
mod walk;

use piece::Piece;
pub use ray::RayHit;
pub(crate) use shapes::{Shapes, can_be_solid};
pub use slide::Move;
pub use solids::Ride;
pub(crate) use solids::{Solid, Solids};

use super::Place;
use super::terrain::Terrain;
use crate::{CellRange, MAX_CELLS, Orientation, Tilemap};

/// A box, by its top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hitbox {
    pub position: [f64; 2],
    pub size: [f64; 2],
}

/// A rectangle's top left and bottom right.
type Bounds = [[f64; 2]; 2];

/// A layer placed in the world.
struct Space<'a> {
    terrain: Terrain<'a>,
    /// No cell outside this holds anything.
    extent: CellRange,
    origin: [f64; 2],
    cell_size: [f64; 2],
    solid_edges: [[bool; 2]; 2],
    skin: f64,
}

impl Tilemap {
    /// The cell of a layer that holds a point.
    pub fn world_to_tile(&self, layer: Option<usize>, point: [f64; 2]) -> Result<Place, String> {
        check_finite(point)?;
        if self.orientation != Orientation::Orthogonal {
            let offset = self.offset_of(layer);
            return Ok(self.cell_at([0, 1].map(|axis| point[axis] - offset[axis])));
        }
        let space = self.space(layer.as_ref());
        Ok([0, 1].map(|axis| space.in_cells(axis, point[axis]).floor() as i64))
    }

    /// The top left of the rectangle around a layer's cell.
    pub fn tile_to_world(&self, layer: Option<usize>, place: Place) -> Result<[f64; 2], String> {
        if self.orientation != Orientation::Orthogonal {
            let (corner, offset) = (self.cell_area(place).min, self.offset_of(layer));
            return Ok([0, 1].map(|axis| corner[axis] + offset[axis]));
        }
        let space = self.space(layer.as_ref());
        Ok([0, 1].map(|axis| space.line(axis, place[axis])))
    }

    #[inline]
    fn offset_of(&self, layer: Option<usize>) -> [f64; 2] {
        layer.map_or([0.0; 2], |layer| self.layers[layer].offset)
    }

    #[inline]
    fn space<'a>(&'a self, layer: Option<&'a usize>) -> Space<'a> {
        let (terrain, layer) = (self.terrain_of(layer), layer.copied().filter(|&layer| layer < self.layers.len()));
        let origin = self.offset_of(layer);
        let cell_size = layer.map_or(self.tile_size, |layer| self.layers[layer].cell_size).map(f64::from);
        let [wide, high] = [0, 1].map(|axis| origin[axis].abs() + terrain.size[axis] as f64 * cell_size[axis]);
        let (extent, solid_edges) = (terrain.extent(), self.solid_edges());
        Space { terrain, extent, origin, cell_size, solid_edges, skin: skin_at(wide + high) }
    }

    /// The solid layers together, which have to lie in one place.
    #[inline]
    fn solid_space(&self) -> Result<Space<'_>, String> {
        let mut space = self.space(self.rules.solid_layer.as_ref());
        if self.layers.get(self.rules.plain_layer).is_some() {
            return Ok(space);
        }
        let mut is_placed = self.solid_layer().is_some_and(|layer| !self.layers[layer].grid.is_blank());
        for layer in self.other_solid_layers() {
            if is_placed && layer.offset != space.origin {
                return Err(apart(&layer.name));
            }
            (space.origin, is_placed) = (layer.offset, true);
        }
        let terrain = self.terrain();
        Ok(Space { terrain, extent: terrain.extent(), ..space })
    }
}

impl Space<'_> {
    /// Where a column or row starts.
    #[inline]
    fn line(&self, axis: usize, index: i64) -> f64 {
        self.origin[axis] + index as f64 * self.cell_size[axis]
    }

    #[inline]
    fn edge(&self, side: usize, axis: usize) -> f64 {
        self.line(axis, [self.extent.start, self.extent.end][side][axis])
    }

    #[inline]
    fn in_cells(&self, axis: usize, coordinate: f64) -> f64 {
        (coordinate - self.origin[axis]) / self.cell_size[axis]
    }

    /// The column or row at a coordinate. All beyond an edge counts as the first one there.
    #[inline]
    fn index(&self, axis: usize, coordinate: f64) -> i64 {
        let cells = self.in_cells(axis, coordinate);
        let toward_zero = cells as i64;
        let index =
            if cells < 0.0 { toward_zero.saturating_sub((toward_zero as f64 > cells).into()) } else { toward_zero };
        index.max(self.extent.start[axis] - 1).min(self.extent.end[axis])
    }

    /// The map's columns or rows between two coordinates.
    #[inline]
    fn indices(&self, axis: usize, from: f64, to: f64) -> std::ops::Range<i64> {
        self.index(axis, from).max(self.extent.start[axis])..(self.index(axis, to) + 1).min(self.extent.end[axis])
    }

    /// Checks a box that is to make a move, and makes it thick enough not to slip between two tiles.
    #[inline]
    fn checked(&mut self, hitbox @ Hitbox { position, size }: Hitbox, by: [f64; 2]) -> Result<Hitbox, String> {
        check_box(hitbox)?;
        if self.terrain.is_endless {
            self.focus_on(hitbox, by)?;
        }
        Ok(Hitbox { position, size: size.map(|side| side.max(4.0 * self.skin)) })
    }

    /// An endless map has no far corner, so its skin goes by the move, which must not take longer than on other maps.
    #[inline(never)]
    fn focus_on(&mut self, Hitbox { position, size }: Hitbox, by: [f64; 2]) -> Result<(), String> {
        let cells = |axis: usize, by: f64| {
            let cells = self.indices(axis, position[axis] + by.min(0.0), position[axis] + size[axis] + by.max(0.0));
            (cells.end - cells.start).max(1) as f64
        };
        if (0..2).any(|axis| cells(axis, by[axis]) * cells(1 - axis, 0.0) > MAX_CELLS as f64) {
            return Err(format!("a box or ray cannot cover more than {MAX_CELLS} cells"));
        }
        let far = |axis: usize| {
            let end = (position[axis] + by[axis]).max(self.edge(0, axis)).min(self.edge(1, axis));
            let travel = if (end - position[axis]) * by[axis] > 0.0 { (end - position[axis]).abs() } else { 0.0 };
            self.origin[axis].abs() + position[axis].abs() + size[axis] + travel.min(by[axis].abs())
        };
        self.skin = skin_at(far(0) + far(1));
        Ok(())
    }

    /// A box without its skin.
    #[inline]
    fn core(&self, Hitbox { position, size }: Hitbox) -> Bounds {
        [position.map(|start| start + self.skin), [0, 1].map(|axis| position[axis] + size[axis] - self.skin)]
    }

    /// The map's cells under a rectangle, row by row.
    #[inline]
    fn places(&self, [start, end]: Bounds) -> impl Iterator<Item = Place> + use<> {
        let [columns, rows] = [0, 1].map(|axis| self.indices(axis, start[axis], end[axis]));
        rows.flat_map(move |y| columns.clone().map(move |x| [x, y]))
    }

    /// The solid part of a cell.
    #[inline]
    fn obstacle(&self, place: Place) -> Option<Piece> {
        let form = self.terrain.form(place);
        form.is_obstacle().then(|| Piece::new(self, place, form))
    }
}

/// Some fifty times the rounding error this far from 0, 0.
#[inline]
fn skin_at(distance: f64) -> f64 {
    1e-14 * (distance + 1e4)
}

/// The position at which a box of this size ends at `face`, and not past it however the sum is rounded.
#[inline]
fn flush_before(face: f64, size: f64) -> f64 {
    let position = face - size;
    if position + size > face { position.next_down() } else { position }
}

#[inline]
fn check_box(Hitbox { position, size }: Hitbox) -> Result<(), String> {
    check_finite(position)?;
    if !size.iter().all(|side| (0.0..f64::INFINITY).contains(side)) {
        return Err(format!("a box cannot be {}: its size must be finite and not negative", shown(size, " x ")));
    }
    Ok(())
}

#[inline]
fn check_finite(point: [f64; 2]) -> Result<(), String> {
    if point.iter().all(|coordinate| coordinate.is_finite()) {
        return Ok(());
    }
    Err(format!("the position {} is not finite", shown(point, ", ")))
}

/// An infinite move is fine: it goes on until something stops it.
#[inline]
fn check_move(by: [f64; 2]) -> Result<(), String> {
    if by.iter().any(|distance| distance.is_nan()) {
        return Err(format!("a box cannot move by {}", shown(by, ", ")));
    }
    Ok(())
}

#[cold]
fn shown([x, y]: [f64; 2], between: &str) -> String {
    format!("{x:?}{between}{y:?}").to_lowercase()
}

#[cold]
fn apart(layer: &str) -> String {
    format!(
        "the layer `{layer}` is solid too, but has another offset: give the solid layers the same one, or choose one of \
         them with `set_solid_layer`"
    )
}
