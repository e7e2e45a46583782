//! The transform from the world to the screen, which all drawing goes through.

use crate::clip::FARTHEST;
use crate::{Bounds, Point, Transform};

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    transform: Transform,
    zoom: f64,
    is_upright: bool,
}

/// Leaves everything where it is.
impl Default for Camera {
    fn default() -> Self {
        Camera { transform: Transform::IDENTITY, zoom: 1.0, is_upright: true }
    }
}

impl Camera {
    /// Shows the world's point `target` at `offset` on the screen, and turns and zooms the world about it.
    pub fn new(offset: Point, target: Point, angle: f64, zoom: f64) -> Camera {
        let transform = Transform::new(offset, target, angle, [zoom; 2]);
        Camera { transform, zoom: zoom.abs(), is_upright: transform.is_upright() }
    }

    /// The same view on a screen with this many times the pixels each way.
    pub(crate) fn magnified(self, factor: f64) -> Camera {
        let Transform { x_axis, y_axis, origin } = self.transform;
        let [x_axis, y_axis, origin] = [x_axis, y_axis, origin].map(|pair| pair.map(|number| number * factor));
        Camera { transform: Transform { x_axis, y_axis, origin }, zoom: self.zoom * factor, ..self }
    }

    /// From the world to the screen.
    #[inline]
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    /// Screen pixels for each of the world's.
    #[inline]
    pub fn zoom(&self) -> f64 {
        self.zoom
    }

    /// Whether it only moves and zooms.
    #[inline]
    pub fn is_upright(&self) -> bool {
        self.is_upright
    }

    #[inline]
    pub fn to_screen(&self, point: Point) -> Point {
        // An infinite coordinate times a zero of the transform would be NaN.
        self.transform.apply([point[0].clamp(-FARTHEST, FARTHEST), point[1].clamp(-FARTHEST, FARTHEST)])
    }

    pub fn to_world(&self, point: Point) -> Point {
        self.transform.inverse().apply(point)
    }

    /// The smallest rectangle of the screen that holds one of the world. It has no area if that has none.
    #[inline]
    pub fn enclose(&self, bounds: Bounds) -> Bounds {
        if !self.is_upright {
            return self.enclose_turned(bounds);
        }
        bounds.scaled(self.zoom).moved(self.transform.origin)
    }

    fn enclose_turned(&self, bounds: Bounds) -> Bounds {
        if bounds.has_area() { Bounds::of(bounds.corners().map(|corner| self.to_screen(corner))) } else { bounds }
    }
}
