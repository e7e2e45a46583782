//! Where an object is in the world.

use std::f64::consts::FRAC_PI_2;

use crate::{Layer, Object, Orientation, Shape, Tilemap, Tileset};

const UPRIGHT: [[f64; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];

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
        let (pivot, mut axes, mut top_left) = (self.object_point(object.position), UPRIGHT, [0.0; 2]);
        // Pictures and text stand upright; shapes lie on the ground.
        if is_isometric && !matches!(object.shape, Shape::Tile(_) | Shape::Text(_)) {
            axes = isometric_axes(self.tile_size);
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
        Outline::new(object, [pivot[0] + layer.offset[0], pivot[1] + layer.offset[1]], axes, top_left)
    }
}

impl Tileset {
    /// One of a tile's shapes, in the pixels of its picture.
    pub fn outline<'a>(&self, local_id: u32, shape: &'a Object) -> Outline<'a> {
        let Some(grid) = self.isometric_grid else { return Outline::new(shape, shape.position, UPRIGHT, [0.0; 2]) };
        let height = self.picture(local_id).map_or(grid[1], |(_, part)| part[3]);
        let (axes, [x, y]) = (isometric_axes(grid), shape.position);
        let apex = [f64::from(grid[0]) / 2.0, f64::from(height) - f64::from(grid[1])];
        Outline::new(shape, [0, 1].map(|axis| apex[axis] + x * axes[0][axis] + y * axes[1][axis]), axes, [0.0; 2])
    }
}

fn isometric_axes([width, height]: [u32; 2]) -> [[f64; 2]; 2] {
    let across = f64::from(width) / f64::from(height.max(1)) / 2.0;
    [[across, 0.5], [-across, 0.5]]
}

impl<'a> Outline<'a> {
    fn new(object: &'a Object, pivot: [f64; 2], axes: [[f64; 2]; 2], top_left: [f64; 2]) -> Outline<'a> {
        let (sin, cos) = pxfm::f_sincos(object.rotation.to_radians());
        let (sin, cos) = if object.rotation % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) };
        let ([left, top], [width, height]) = (top_left, object.size);
        Outline {
            pivot,
            axes: axes.map(|[x, y]| [x * cos - y * sin, x * sin + y * cos]),
            corners: [[left, top], [left + width, top], [left + width, top + height], [left, top + height]],
            shape: &object.shape,
        }
    }

    fn relative_points(&self) -> impl Iterator<Item = [f64; 2]> {
        let points: &[[f64; 2]] = match self.shape {
            Shape::Polygon(points) | Shape::Polyline(points) => points,
            Shape::Point => &[[0.0; 2]],
            _ => &self.corners,
        };
        points.iter().map(|&point| self.turned(point))
    }

    fn turned(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| x * self.axes[0][axis] + y * self.axes[1][axis])
    }

    /// Its points, but for a round shape enough of them along its rim to stay within a tenth of a pixel.
    pub fn rim(&self) -> Vec<[f64; 2]> {
        let [first, _, last, _] = self.corners;
        let half = [0, 1].map(|axis| (last[axis] - first[axis]).abs() / 2.0);
        let radii = match self.shape {
            Shape::Ellipse => half,
            Shape::Capsule => [half[0].min(half[1]); 2],
            _ => return self.points().collect(),
        };
        let steps = (1.8 * radii[0].max(radii[1]).sqrt()).ceil().clamp(4.0, 64.0) as u32;
        let mut rim = Vec::new();
        for (quarter, signs) in [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].into_iter().enumerate() {
            for step in 0..=steps {
                let step = if quarter % 2 == 0 { step } else { steps - step };
                let parts =
                    [steps - step, step].map(|step| pxfm::f_sin(FRAC_PI_2 * f64::from(step) / f64::from(steps)));
                let from_middle = |axis: usize| signs[axis] * (half[axis] - radii[axis] + radii[axis] * parts[axis]);
                let [x, y] = self.turned([0, 1].map(|axis| (first[axis] + last[axis]) / 2.0 + from_middle(axis)));
                rim.push([x + self.pivot[0], y + self.pivot[1]]);
            }
        }
        rim.dedup();
        rim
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
