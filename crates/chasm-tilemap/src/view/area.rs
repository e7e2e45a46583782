//! Rectangles in pixels.

pub type Point = [f64; 2];

/// A rectangle by its top left and bottom right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub min: Point,
    pub max: Point,
}

impl Area {
    /// Overlaps no area, and adds nothing to a union.
    pub(crate) const NOTHING: Area = Area { min: [f64::INFINITY; 2], max: [f64::NEG_INFINITY; 2] };

    #[inline]
    pub fn new([x, y]: Point, [width, height]: Point) -> Area {
        Area { min: [x, y], max: [x + width, y + height] }
    }

    #[inline]
    pub fn size(self) -> Point {
        [0, 1].map(|axis| self.max[axis] - self.min[axis])
    }

    #[inline]
    pub fn centre(self) -> Point {
        [0, 1].map(|axis| (self.min[axis] + self.max[axis]) / 2.0)
    }

    #[inline]
    pub fn moved(self, [x, y]: Point) -> Area {
        Area { min: [self.min[0] + x, self.min[1] + y], max: [self.max[0] + x, self.max[1] + y] }
    }

    /// With this many more pixels on each side.
    #[inline]
    pub fn widened(self, pixels: f64) -> Area {
        Area { min: self.min.map(|edge| edge - pixels), max: self.max.map(|edge| edge + pixels) }
    }

    /// The least that holds these points.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = Point>) -> Area {
        points.into_iter().fold(Area::NOTHING, |area, point| area.union(Area { min: point, max: point }))
    }

    /// Areas that only touch do not overlap.
    #[inline]
    pub fn overlaps(self, other: Area) -> bool {
        (0..2).all(|axis| self.min[axis] < other.max[axis] && other.min[axis] < self.max[axis])
    }

    /// The part that is in both. It is inside out if none is.
    #[inline]
    pub fn within(self, other: Area) -> Area {
        Area {
            min: [0, 1].map(|axis| self.min[axis].max(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].min(other.max[axis])),
        }
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        !self.overlaps(self)
    }

    pub(crate) fn union(self, other: Area) -> Area {
        Area {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    pub(crate) fn divided(self, divisor: f64) -> Area {
        Area { min: self.min.map(|edge| edge / divisor), max: self.max.map(|edge| edge / divisor) }
    }

    /// The points from which something that covers `reach` around itself gets into this area.
    pub(crate) fn reached_by(self, reach: Area) -> Area {
        Area {
            min: [0, 1].map(|axis| self.min[axis] - reach.max[axis]),
            max: [0, 1].map(|axis| self.max[axis] - reach.min[axis]),
        }
    }
}

/// Turns a point clockwise about 0, 0. Quarter turns are exact.
pub(super) fn turned([x, y]: Point, degrees: f64) -> Point {
    let (sine, cosine) = pxfm::f_sincos(degrees.to_radians());
    let (sine, cosine) = if degrees % 90.0 == 0.0 { (sine.round(), cosine.round()) } else { (sine, cosine) };
    [x * cosine - y * sine, x * sine + y * cosine]
}
