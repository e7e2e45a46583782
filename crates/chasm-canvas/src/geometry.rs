//! Points, rectangles and affine transforms. Y grows downwards, and angles are in degrees, clockwise.

pub type Point = [f64; 2];

/// A size in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    /// The limit for a window or a virtual screen.
    pub const MAX_SIDE: u32 = 8192;

    pub fn area(self) -> usize {
        (self.width as usize).saturating_mul(self.height as usize)
    }

    /// To the nearest pixel.
    pub(crate) fn scaled(self, factor: f64) -> Size {
        let [width, height] = [self.width, self.height].map(|side| (f64::from(side) * factor).round() as u32);
        Size { width, height }
    }

    #[inline]
    pub fn bounds(self) -> Bounds {
        Bounds { left: 0.0, top: 0.0, right: self.width.into(), bottom: self.height.into() }
    }
}

impl Default for Size {
    fn default() -> Self {
        Size { width: 800, height: 600 }
    }
}

/// A rectangle by its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Bounds {
    #[inline]
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Bounds {
        Bounds { left: x, top: y, right: x + width, bottom: y + height }
    }

    pub fn around([x, y]: Point, [reach_x, reach_y]: [f64; 2]) -> Bounds {
        Bounds { left: x - reach_x, top: y - reach_y, right: x + reach_x, bottom: y + reach_y }
    }

    /// The smallest that holds the points.
    pub fn of(points: [Point; 4]) -> Bounds {
        let extreme = |axis: usize, pick: fn(f64, f64) -> f64| points.iter().fold(f64::NAN, |a, b| pick(a, b[axis]));
        let [left, top] = [0, 1].map(|axis| extreme(axis, f64::min));
        let [right, bottom] = [0, 1].map(|axis| extreme(axis, f64::max));
        Bounds { left, top, right, bottom }
    }

    #[inline]
    pub fn width(self) -> f64 {
        self.right - self.left
    }

    #[inline]
    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    /// False if it is empty, inside out or NaN.
    #[inline]
    pub fn has_area(self) -> bool {
        (self.left < self.right) & (self.top < self.bottom)
    }

    /// Whether this has an area, some of it inside `other`.
    #[inline]
    pub fn overlaps(self, other: Bounds) -> bool {
        self.has_area()
            & ((self.left < other.right) & (self.top < other.bottom))
            & ((other.left < self.right) & (other.top < self.bottom))
    }

    #[inline]
    pub fn contains(self, other: Bounds) -> bool {
        ((self.left <= other.left) & (self.top <= other.top))
            & ((other.right <= self.right) & (other.bottom <= self.bottom))
    }

    /// The part inside `other`.
    pub fn within(self, other: Bounds) -> Bounds {
        let [left, right] = [self.left, self.right].map(|x| x.max(other.left).min(other.right));
        let [top, bottom] = [self.top, self.bottom].map(|y| y.max(other.top).min(other.bottom));
        Bounds { left, top, right, bottom }
    }

    #[inline]
    pub fn moved(self, [x, y]: Point) -> Bounds {
        Bounds { left: self.left + x, top: self.top + y, right: self.right + x, bottom: self.bottom + y }
    }

    #[inline]
    pub fn scaled(self, factor: f64) -> Bounds {
        let Bounds { left, top, right, bottom } = self;
        Bounds { left: left * factor, top: top * factor, right: right * factor, bottom: bottom * factor }
    }

    pub fn inset(self, [x, y]: [f64; 2]) -> Bounds {
        Bounds { left: self.left + x, top: self.top + y, right: self.right - x, bottom: self.bottom - y }
    }

    /// The whole pixels whose centres are inside.
    #[inline]
    pub fn snapped(self) -> Bounds {
        Bounds {
            left: nearest_pixel(self.left),
            top: nearest_pixel(self.top),
            right: nearest_pixel(self.right),
            bottom: nearest_pixel(self.bottom),
        }
    }

    /// Every whole pixel that it covers any of.
    pub fn rounded_out(self) -> Bounds {
        Bounds { left: self.left.floor(), top: self.top.floor(), right: self.right.ceil(), bottom: self.bottom.ceil() }
    }

    /// Clockwise from the top left.
    #[inline]
    pub fn corners(self) -> [Point; 4] {
        [[self.left, self.top], [self.right, self.top], [self.right, self.bottom], [self.left, self.bottom]]
    }
}

/// Takes `[x, y]` to `origin + x * x_axis + y * y_axis`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub x_axis: [f64; 2],
    pub y_axis: [f64; 2],
    pub origin: Point,
}

impl Transform {
    pub const IDENTITY: Transform = Transform { x_axis: [1.0, 0.0], y_axis: [0.0, 1.0], origin: [0.0; 2] };

    /// Scales and then turns about `pivot`, and puts that at `position`.
    #[inline(always)]
    pub fn new(position: Point, pivot: Point, angle: f64, [scale_x, scale_y]: [f64; 2]) -> Transform {
        let [cos, sin] = direction(angle);
        let (x_axis, y_axis) = ([cos * scale_x, sin * scale_x], [-sin * scale_y, cos * scale_y]);
        let origin = Transform { x_axis, y_axis, origin: position }.apply([-pivot[0], -pivot[1]]);
        Transform { x_axis, y_axis, origin }
    }

    /// Takes `[0, 0]`, `[1, 0]` and `[0, 1]` to the corners of a triangle.
    pub fn spanned_by([origin, b, c]: [Point; 3]) -> Transform {
        let [x_axis, y_axis] = [b, c].map(|[x, y]| [x - origin[0], y - origin[1]]);
        Transform { x_axis, y_axis, origin }
    }

    #[inline]
    pub fn apply(&self, point: Point) -> Point {
        let [x, y] = self.stretch(point);
        [x + self.origin[0], y + self.origin[1]]
    }

    /// The smallest bounds that hold the transformed ones.
    pub fn enclose(&self, bounds: Bounds) -> Bounds {
        Bounds::of(bounds.corners().map(|corner| self.apply(corner)))
    }

    /// This transform followed by `next`.
    #[inline]
    pub fn then(&self, next: &Transform) -> Transform {
        let (x_axis, y_axis) = (next.stretch(self.x_axis), next.stretch(self.y_axis));
        Transform { x_axis, y_axis, origin: next.apply(self.origin) }
    }

    /// Not finite if this one flattens the plane.
    pub fn inverse(&self) -> Transform {
        let ([a, b], [c, d]) = (self.x_axis, self.y_axis);
        let [x_axis, y_axis] = [[d, -b], [-c, a]].map(|axis| axis.map(|number| number / (a * d - b * c)));
        let origin = Transform { x_axis, y_axis, origin: [0.0; 2] }.apply(self.origin.map(|number| -number));
        Transform { x_axis, y_axis, origin }
    }

    /// Whether it only moves and scales, without mirroring.
    #[inline]
    pub fn is_upright(&self) -> bool {
        self.x_axis[1] == 0.0 && self.y_axis[0] == 0.0 && self.x_axis[0] > 0.0 && self.y_axis[1] > 0.0
    }

    /// Whether a rectangle's sides stay level and plumb.
    #[inline]
    pub fn keeps_axes(&self) -> bool {
        (self.x_axis[1] == 0.0 && self.y_axis[0] == 0.0) || (self.x_axis[0] == 0.0 && self.y_axis[1] == 0.0)
    }

    #[inline]
    fn stretch(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x * self.x_axis[0] + y * self.y_axis[0], x * self.x_axis[1] + y * self.y_axis[1]]
    }
}

/// The unit vector at an angle, exact for quarter turns.
#[inline(always)]
pub(crate) fn direction(angle: f64) -> [f64; 2] {
    if angle == 0.0 {
        return [1.0, 0.0];
    }
    let quarters = (angle * (1.0 / 90.0)) as i32;
    if f64::from(quarters) * 90.0 == angle {
        return [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]][quarters as usize % 4];
    }
    let (sin, cos) = pxfm::f_sincos(angle.to_radians());
    [cos, sin]
}

/// Halves go down on both sides of zero, so that a moving rectangle keeps its size. So does what only a rounding error
/// puts above a half, so that neighbours agree on the edge between them.
#[inline]
pub fn nearest_pixel(coordinate: f64) -> f64 {
    round_to_step(coordinate - 1.1e-6, 1.0)
}

/// Rounds to a multiple of a power of two by pushing the smaller bits off the end of the float. `round` is a library
/// call on baseline x86-64, and a quad needs eight.
#[inline]
pub fn round_to_step(value: f64, step: f64) -> f64 {
    let shift = 1.5 * (1u64 << 52) as f64 * step;
    (value + shift) - shift
}
