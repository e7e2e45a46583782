//! Turns shapes into quads. Angles are in degrees, clockwise from the right.
//!
//! The quads of one shape share their edges exactly, so a translucent shape shows no seams. Lines and outlines are
//! one of a script's pixels wide at any zoom.

use chasm_runtime::Stop;

use crate::geometry::direction;
use crate::{Bounds, DrawList, Point, Rgba, nearest_pixel};

/// The most segments in one curve. More would not show on any screen.
const MAX_SEGMENTS: i64 = 1024;

impl DrawList {
    /// The rectangle's outermost pixels.
    pub(crate) fn rectangle_outline(&mut self, bounds: Bounds, color: Rgba) -> Result<(), Stop> {
        if bounds.has_area() && !self.camera.transform().keeps_axes() {
            return self.outline(&bounds.corners(), color);
        }
        let outer = self.camera.enclose(bounds).snapped();
        let (Bounds { left, top, right, bottom }, pen) = (outer, self.pen());
        if !(right - left > 2.0 * pen && bottom - top > 2.0 * pen) {
            return self.screen_rectangle(outer, color);
        }
        let between = Bounds { top: top + pen, bottom: bottom - pen, ..outer };
        self.screen_rectangle(Bounds { bottom: between.top, ..outer }, color)?;
        self.screen_rectangle(Bounds { top: between.bottom, ..outer }, color)?;
        self.screen_rectangle(Bounds { right: left + pen, ..between }, color)?;
        self.screen_rectangle(Bounds { left: right - pen, ..between }, color)
    }

    /// At a `roundness` of 1 the shorter sides are half circles. `segments` is for each corner.
    pub(crate) fn rounded_rectangle(
        &mut self,
        bounds: Bounds,
        roundness: f64,
        segments: i64,
        color: Rgba,
    ) -> Result<(), Stop> {
        let bounds = self.on_screen_pixels(bounds);
        let Bounds { left, top, right, bottom } = bounds;
        let radius = (right - left).min(bottom - top) * roundness.clamp(0.0, 1.0) / 2.0;
        if !(radius > 0.0 && self.shows(bounds)) {
            return self.rectangle(bounds, color);
        }
        let segments = if segments < 4 { self.smooth_segments(radius) / 4 } else { segments };
        let (x, y) = ([left + radius, right - radius], [top + radius, bottom - radius]);
        let (quarter, middle) = (directions(0.0, 90.0, segments), [left.midpoint(right), top.midpoint(bottom)]);
        let corners = [([x[1], y[1]], 0.0), ([x[0], y[1]], 90.0), ([x[0], y[0]], 180.0), ([x[1], y[0]], 270.0)];
        let corners = corners.map(|(centre, angle)| (centre, direction(angle)));
        for (index, (centre, start)) in corners.into_iter().enumerate() {
            let arc = quarter.clone().map(|direction| reach(centre, turned(direction, start), [radius; 2]));
            let (next_centre, next_start) = corners[(index + 1) % 4];
            self.fan(middle, arc.chain([reach(next_centre, next_start, [radius; 2])]), color)?;
        }
        Ok(())
    }

    pub fn ellipse(&mut self, centre: Point, radii: [f64; 2], color: Rgba) -> Result<(), Stop> {
        self.polygon(centre, radii, self.smooth_segments(radii[0].max(radii[1])), 0.0, color)
    }

    /// Has at least three sides, and a vertex at `angle`.
    pub(crate) fn polygon(
        &mut self,
        centre: Point,
        radii: [f64; 2],
        sides: i64,
        angle: f64,
        color: Rgba,
    ) -> Result<(), Stop> {
        if !self.shows(Bounds::around(centre, radii)) {
            return Ok(());
        }
        self.fan(centre, directions(angle, 360.0, sides.max(3)).map(|direction| reach(centre, direction, radii)), color)
    }

    /// The circle's outermost pixels.
    pub(crate) fn circle_outline(&mut self, centre: Point, radius: f64, color: Rgba) -> Result<(), Stop> {
        self.ring(centre, [radius - self.pen() / self.camera.zoom(), radius], [0.0, 360.0], 0, color)
    }

    /// Radii and angles may each come in either order. With less than a segment for each quarter turn it is smooth.
    pub(crate) fn ring(
        &mut self,
        centre: Point,
        radii: [f64; 2],
        angles: [f64; 2],
        segments: i64,
        color: Rgba,
    ) -> Result<(), Stop> {
        let ([inner, outer], [from, to]) = (ascending(radii), ascending(angles));
        if !self.shows(Bounds::around(centre, [outer; 2])) {
            return Ok(());
        }
        let sweep = (to - from).clamp(0.0, 360.0);
        let smooth = (self.smooth_segments(outer) as f64 * sweep / 360.0).ceil() as i64;
        let segments = if (segments as f64) < sweep / 90.0 { smooth } else { segments };
        let radii = [inner.clamp(0.0, f64::MAX), outer];
        let mut previous: Option<[Point; 2]> = None;
        for direction in directions(from, sweep, segments) {
            let spoke = radii.map(|radius| reach(centre, direction, [radius; 2]));
            if let Some([inside, outside]) = previous.replace(spoke) {
                self.quad([inside, outside, spoke[1], spoke[0]], color)?;
            }
        }
        Ok(())
    }

    /// One pixel for each step along the longer axis, from the pixel at `from` up to but without the one at `to`.
    pub fn line(&mut self, from: Point, to: Point, color: Rgba) -> Result<(), Stop> {
        let [from, to] = [from, to].map(|end| self.camera.to_screen(end).map(nearest_pixel));
        let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
        // Both are NaN for a line of no length, which so draws nothing.
        let half_step = [dx, dy].map(|distance| distance / dx.abs().max(dy.abs()) / 2.0);
        let pen = self.pen();
        let [from, to] = [from, to].map(|end| reach(end, half_step.map(|half| 0.5 - half), [pen; 2]));
        self.screen_quad(band(from, to, if dx.abs() >= dy.abs() { [0.0, pen / 2.0] } else { [pen / 2.0, 0.0] }), color)
    }

    /// The whole number of real pixels that is nearest to one of a script's.
    fn pen(&self) -> f64 {
        nearest_pixel(self.density())
    }

    pub(crate) fn thick_line(&mut self, from: Point, to: Point, thickness: f64, color: Rgba) -> Result<(), Stop> {
        let [from, to] = [from, to].map(|end| self.camera.to_screen(end));
        let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
        let half = (thickness * self.camera.zoom()).clamp(0.0, f64::MAX) / 2.0;
        let mut points = band(from, to, [-dy, dx].map(|distance| distance / pxfm::f_hypot(dx, dy) * half));
        if dx == 0.0 || dy == 0.0 {
            // It is a rectangle, and those cover whole pixels.
            points = points.map(|point| point.map(nearest_pixel));
        }
        self.screen_quad(points, color)
    }

    pub(crate) fn triangle(&mut self, [a, b, c]: [Point; 3], color: Rgba) -> Result<(), Stop> {
        self.quad([a, b, c, c], color)
    }

    /// A line from each corner to the next, and from the last to the first.
    pub fn outline(&mut self, corners: &[Point], color: Rgba) -> Result<(), Stop> {
        corners.iter().zip(corners.iter().cycle().skip(1)).try_for_each(|(&from, &to)| self.line(from, to, color))
    }

    /// The nearest rectangle of the world whose edges are between the screen's pixels, unless the camera slants it.
    fn on_screen_pixels(&self, bounds: Bounds) -> Bounds {
        let transform = self.camera.transform();
        if !(bounds.has_area() && transform.keeps_axes()) {
            return bounds;
        }
        transform.inverse().enclose(self.camera.enclose(bounds).snapped())
    }

    /// Enough segments to keep a whole circle within about an eighth of a pixel, and a multiple of 4 for symmetry.
    fn smooth_segments(&self, radius: f64) -> i64 {
        (((radius * self.camera.zoom()).sqrt() * 1.6) as i64).clamp(1, MAX_SEGMENTS / 4 - 1) * 4 + 4
    }

    /// Joins each edge of the rim to the centre, two edges to a quad.
    fn fan(&mut self, centre: Point, rim: impl Iterator<Item = Point>, color: Rgba) -> Result<(), Stop> {
        let camera = self.camera;
        let (centre, mut rim) = (camera.to_screen(centre), rim.map(|point| camera.to_screen(point)));
        let Some(mut first) = rim.next() else { return Ok(()) };
        while let Some(second) = rim.next() {
            let third = rim.next().unwrap_or(second);
            self.screen_quad([centre, first, second, third], color)?;
            first = third;
        }
        Ok(())
    }
}

/// The unit vectors along an arc, both ends included.
fn directions(from: f64, sweep: f64, segments: i64) -> impl Iterator<Item = Point> + Clone {
    let segments = segments.clamp(1, MAX_SEGMENTS);
    let [first, step] = [from % 360.0, sweep / segments as f64].map(|angle| pxfm::f_sincos(angle.to_radians()));
    let mut next = [first.1, first.0];
    (0..=segments).map(move |index| {
        // A whole turn has to end on the very point where it began.
        let direction = if index == segments && sweep == 360.0 { [first.1, first.0] } else { next };
        next = turned(direction, [step.1, step.0]);
        direction
    })
}

fn turned([x, y]: Point, [cosine, sine]: Point) -> Point {
    [x * cosine - y * sine, x * sine + y * cosine]
}

fn reach(centre: Point, direction: Point, radii: [f64; 2]) -> Point {
    [centre[0] + direction[0] * radii[0], centre[1] + direction[1] * radii[1]]
}

/// The quad that stretches `across` to both sides of a line.
fn band(from: Point, to: Point, across: [f64; 2]) -> [Point; 4] {
    [(from, -1.0), (to, -1.0), (to, 1.0), (from, 1.0)].map(|(end, side)| reach(end, across, [side; 2]))
}

fn ascending([a, b]: [f64; 2]) -> [f64; 2] {
    if b < a { [b, a] } else { [a, b] }
}
