//! Boxes and rays against tiles, in world pixels.
//!
//! Everything here is indexed by axis (0 is x, 1 is y), and by side (0 is left or top, 1 is right or bottom).
//!
//! A box is tested without its *skin*, a margin a little thicker than rounding errors, but is stopped by its true size.
//! So it stops exactly flush, and a box that arithmetic has left a hair inside a tile only touches it.

mod piece;
mod ray;
mod slide;
mod sweep;
mod touch;

use piece::Piece;
pub use ray::RayHit;
pub use slide::Move;

use super::Place;
use super::terrain::Terrain;
use crate::{Orientation, Tilemap};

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
        let space = self.space(layer)?;
        Ok([0, 1].map(|axis| space.in_cells(axis, point[axis]).floor() as i64))
    }

    /// The top left of the rectangle around a layer's cell.
    pub fn tile_to_world(&self, layer: Option<usize>, place: Place) -> Result<[f64; 2], String> {
        if self.orientation != Orientation::Orthogonal {
            let (corner, offset) = (self.cell_area(place).min, self.offset_of(layer));
            return Ok([0, 1].map(|axis| corner[axis] + offset[axis]));
        }
        let space = self.space(layer)?;
        Ok([0, 1].map(|axis| space.line(axis, place[axis])))
    }

    #[inline]
    fn offset_of(&self, layer: Option<usize>) -> [f64; 2] {
        layer.map_or([0.0; 2], |layer| self.layers[layer].offset)
    }

    #[inline]
    fn space(&self, layer: Option<usize>) -> Result<Space<'_>, String> {
        if self.orientation != Orientation::Orthogonal {
            return Err(self.wrong_orientation("collision in world pixels needs an orthogonal map"));
        }
        let terrain = self.terrain_of(layer);
        let origin = self.offset_of(layer);
        let cell_size = layer.map_or(self.tile_size, |layer| self.layers[layer].cell_size).map(f64::from);
        let [wide, high] = [0, 1].map(|axis| origin[axis].abs() + terrain.size[axis] as f64 * cell_size[axis]);
        // Some fifty times the rounding error at the far corner.
        let skin = 1e-14 * (wide + high + 1e4);
        Ok(Space { terrain, origin, cell_size, solid_edges: self.rules.solid_edges, skin })
    }

    /// The solid layers together, which have to lie in one place.
    #[inline]
    fn solid_space(&self) -> Result<Space<'_>, String> {
        let mut space = self.space(self.solid_layer())?;
        let mut is_placed = !space.terrain.is_blank();
        for layer in self.other_solid_layers() {
            if is_placed && layer.offset != space.origin {
                return Err(apart(&layer.name));
            }
            (space.origin, is_placed) = (layer.offset, true);
        }
        Ok(Space { terrain: self.terrain(), ..space })
    }

    #[cold]
    pub(super) fn wrong_orientation(&self, need: &str) -> String {
        let name = match self.orientation {
            Orientation::Orthogonal => "orthogonal",
            Orientation::Isometric => "isometric",
            Orientation::Staggered(_) => "staggered",
            Orientation::Hexagonal { .. } => "hexagonal",
        };
        format!("{need}, but this one is {name}")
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
        self.line(axis, side as i64 * self.terrain.size[axis])
    }

    #[inline]
    fn in_cells(&self, axis: usize, coordinate: f64) -> f64 {
        (coordinate - self.origin[axis]) / self.cell_size[axis]
    }

    /// The column or row at a coordinate. All beyond an edge counts as the first one there.
    #[inline]
    fn index(&self, axis: usize, coordinate: f64) -> i64 {
        let cells = self.in_cells(axis, coordinate);
        if cells < 0.0 { -1 } else { (cells as i64).min(self.terrain.size[axis]) }
    }

    /// The map's columns or rows between two coordinates.
    #[inline]
    fn indices(&self, axis: usize, from: f64, to: f64) -> std::ops::Range<i64> {
        self.index(axis, from).max(0)..(self.index(axis, to) + 1).min(self.terrain.size[axis])
    }

    /// Checks a box, and makes it thick enough not to slip between two tiles.
    #[inline]
    fn checked(&self, Hitbox { position, size }: Hitbox) -> Result<Hitbox, String> {
        check_finite(position)?;
        if !size.iter().all(|side| (0.0..f64::INFINITY).contains(side)) {
            return Err(format!("a box cannot be {}: its size must be finite and not negative", shown(size, " x ")));
        }
        Ok(Hitbox { position, size: size.map(|side| side.max(4.0 * self.skin)) })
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
