//! Where an object is in the world.

use crate::{Layer, Object, Orientation, Shape, Tilemap};

/// An object's corners or points in world pixels, turned and with its layer's offset.
pub struct Outline<'a> {
    /// What the points are relative to.
    pivot: [f64; 2],
    /// Where a step along x, and one along y, lead.
    axes: [[f64; 2]; 2],
    corners: [[f64; 2]; 4],
    shape: &'a Shape,
}

impl Tilemap {
    pub fn outline<'a>(&self, layer: &Layer, object: &'a Object) -> Outline<'a> {
        let is_isometric = self.orientation == Orientation::Isometric;
        let (pivot, mut axes, mut top_left) = (self.object_point(object.position), [[1.0, 0.0], [0.0, 1.0]], [0.0; 2]);
        // Pictures and text stand upright; shapes lie on the ground.
        if is_isometric && !matches!(object.shape, Shape::Tile(_) | Shape::Text(_)) {
            let across = f64::from(self.tile_size[0]) / f64::from(self.tile_size[1]) / 2.0;
            axes = [[across, 0.5], [-across, 0.5]];
        }
        if let Shape::Tile(cell) = object.shape {
            let tileset = self.tileset_of(cell.id()).map(|(index, local_id)| (&self.tilesets[index], local_id));
            let anchor = tileset.and_then(|(tileset, _)| tileset.object_anchor);
            let anchor = anchor.unwrap_or([if is_isometric { 0.5 } else { 0.0 }, 1.0]);
            let offset = |axis: usize| {
                let (tileset, local_id) = tileset?;
                Some(f64::from(tileset.offset[axis]) / f64::from(tileset.picture(local_id)?.1[axis + 2].max(1)))
            };
            top_left = [0, 1].map(|axis| (offset(axis).unwrap_or(0.0) - anchor[axis]) * object.size[axis]);
        }
        let (sin, cos) = pxfm::f_sincos(object.rotation.to_radians());
        let (sin, cos) = if object.rotation % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) };
        let ([left, top], [width, height]) = (top_left, object.size);
        Outline {
            pivot: [pivot[0] + layer.offset[0], pivot[1] + layer.offset[1]],
            axes: axes.map(|[x, y]| [x * cos - y * sin, x * sin + y * cos]),
            corners: [[left, top], [left + width, top], [left + width, top + height], [left, top + height]],
            shape: &object.shape,
        }
    }
}

impl Outline<'_> {
    fn relative_points(&self) -> impl Iterator<Item = [f64; 2]> {
        let points: &[[f64; 2]] = match self.shape {
            Shape::Polygon(points) | Shape::Polyline(points) => points,
            Shape::Point => &[[0.0; 2]],
            _ => &self.corners,
        };
        points.iter().map(|[x, y]| [0, 1].map(|axis| x * self.axes[0][axis] + y * self.axes[1][axis]))
    }

    /// A polygon's or polyline's points, a point itself, or else the corners clockwise from the top left.
    pub fn points(&self) -> impl Iterator<Item = [f64; 2]> {
        self.relative_points().map(|[x, y]| [x + self.pivot[0], y + self.pivot[1]])
    }

    /// The x, y, width and height of the upright rectangle around the points.
    pub fn bounds(&self) -> [f64; 4] {
        let extreme = |axis: usize, choose: fn(f64, f64) -> f64| {
            self.relative_points().map(|point| point[axis]).reduce(choose).unwrap_or(0.0)
        };
        let (left, top) = (extreme(0, f64::min), extreme(1, f64::min));
        [self.pivot[0] + left, self.pivot[1] + top, extreme(0, f64::max) - left, extreme(1, f64::max) - top]
    }
}
