//! Turns pictures into quads.
//!
//! No quad samples outside its source rectangle, though other pictures lie right beside it. An upright one covers
//! whole pixels, whose centres are well inside. A slanted one has its source shrunk by a hair. A smooth one carries
//! limits that the hosts clamp to.

use chasm_runtime::Stop;

use crate::draw_list::{MAX_QUADS, too_many_quads};
use crate::{Bounds, DrawList, Picture, Point, Rgba, Transform, clip};

/// In texels: more than a GPU's rounding errors, and too little to see.
pub const HAIR: f64 = 1.0 / 256.0;

/// Up to this, a pixel's centre is at least two hairs from the edge of the source.
const MAX_MAGNIFICATION: f64 = 0.25 / HAIR;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flips {
    /// Swaps the picture's x and y, before the other two.
    pub diagonal: bool,
    /// Swaps left and right.
    pub x: bool,
    pub y: bool,
}

impl Flips {
    /// The corner of `source` that each corner of the target shows, clockwise from the top left.
    #[inline(always)]
    fn corners<Number: Copy>(self, [left, top, right, bottom]: [Number; 4]) -> [[Number; 2]; 4] {
        let (a, b, c, d) = ([left, top], [right, top], [right, bottom], [left, bottom]);
        let (b, d) = if self.diagonal { (d, b) } else { (b, d) };
        let (a, b, c, d) = if self.x { (b, a, d, c) } else { (a, b, c, d) };
        if self.y { [d, c, b, a] } else { [a, b, c, d] }
    }
}

impl DrawList {
    /// Stretches `source`, in the picture's texels, over the whole pixels of `target`, which is on the screen and
    /// ignores the camera. This is the cheapest way to draw. Nothing is drawn unless all of `source` is in the picture.
    #[inline(always)]
    pub fn tile(
        &mut self,
        picture: &Picture,
        source: Bounds,
        target: Bounds,
        flips: Flips,
        tint: Rgba,
    ) -> Result<(), Stop> {
        let target = target.snapped();
        if !(self.screen_shows(target) & picture.holds(source)) {
            return Ok(());
        }
        let (width, height) = (source.width(), source.height());
        let (width, height) = if flips.diagonal { (height, width) } else { (width, height) };
        let is_modest = (target.width() <= width * MAX_MAGNIFICATION) & (target.height() <= height * MAX_MAGNIFICATION);
        if picture.smooth | !(is_modest & clip::NEAR_BOUNDS.contains(target)) {
            return self.any_quad(picture, source, target.corners(), flips, tint);
        }
        // The hair decides for a pixel whose centre is between two texels, which rounding would leave to chance.
        let Bounds { left, top, right, bottom } = source.moved([picture.origin[0] + HAIR, picture.origin[1] + HAIR]);
        let uvs = flips.corners([left as f32, top as f32, right as f32, bottom as f32]);
        self.showing(
            picture,
            #[inline(always)]
            |list| list.push_rectangle(target, uvs, tint),
        )
    }

    /// Stretches `source` over `target` in the world. The picture repeats beyond its edges.
    #[inline(always)]
    pub fn image(
        &mut self,
        picture: &Picture,
        source: Bounds,
        target: Bounds,
        flips: Flips,
        tint: Rgba,
    ) -> Result<(), Stop> {
        if self.camera.is_upright() & !picture.smooth & picture.holds(source) {
            return self.tile(picture, source, self.camera.enclose(target), flips, tint);
        }
        self.image_as_sprite(picture, source, target, flips, tint)
    }

    /// Draws `source` where `placement` puts it in the world. That takes texels counted from the top left of
    /// `source`. The picture repeats beyond its edges.
    #[inline(always)]
    pub fn sprite(&mut self, picture: &Picture, source: Bounds, placement: &Transform, tint: Rgba) -> Result<(), Stop> {
        let to_screen = placement.then(self.camera.transform());
        if picture.holds(source) {
            let part = Bounds::new(0.0, 0.0, source.width(), source.height());
            return self.placed(picture, source, part, &to_screen, tint);
        }
        self.repeated(picture, source, &to_screen, tint)
    }

    #[inline(never)]
    fn image_as_sprite(
        &mut self,
        picture: &Picture,
        source: Bounds,
        target: Bounds,
        flips: Flips,
        tint: Rgba,
    ) -> Result<(), Stop> {
        if !target.has_area() {
            return Ok(());
        }
        // Where the source's corners go is the opposite question, and undoing the flips exchanges x and y.
        let undone = if flips.diagonal { Flips { x: flips.y, y: flips.x, ..flips } } else { flips };
        let [origin, right, _, below] = undone.corners([target.left, target.top, target.right, target.bottom]);
        let axis = |end: Point, texels: f64| [(end[0] - origin[0]) / texels, (end[1] - origin[1]) / texels];
        let placement = Transform { x_axis: axis(right, source.width()), y_axis: axis(below, source.height()), origin };
        self.sprite(picture, source, &placement, tint)
    }

    /// Draws `source` over what `to_screen` makes of `part`.
    #[inline(always)]
    pub(crate) fn placed(
        &mut self,
        picture: &Picture,
        source: Bounds,
        part: Bounds,
        to_screen: &Transform,
        tint: Rgba,
    ) -> Result<(), Stop> {
        let [a, b, c, d] = part.corners();
        let (a, c) = (to_screen.apply(a), to_screen.apply(c));
        if picture.smooth || !to_screen.keeps_axes() {
            let points = [a, to_screen.apply(b), c, to_screen.apply(d)];
            return self.any_quad(picture, source, points, Flips::default(), tint);
        }
        let flips = Flips { diagonal: to_screen.x_axis[0] == 0.0, x: c[0] < a[0], y: c[1] < a[1] };
        let (left, right) = if flips.x { (c[0], a[0]) } else { (a[0], c[0]) };
        let (top, bottom) = if flips.y { (c[1], a[1]) } else { (a[1], c[1]) };
        self.tile(picture, source, Bounds { left, top, right, bottom }, flips, tint)
    }

    /// Draws each copy of the picture that `source` reaches and that is in view.
    #[cold]
    fn repeated(&mut self, picture: &Picture, source: Bounds, to_screen: &Transform, tint: Rgba) -> Result<(), Stop> {
        let in_view = to_screen.inverse().enclose(self.screen().bounds()).moved([source.left, source.top]);
        if !source.overlaps(in_view) || !in_view.has_area() {
            return Ok(());
        }
        let (whole, needed) = (picture.size.bounds(), source.within(in_view));
        let first = [(needed.left / whole.right).floor(), (needed.top / whole.bottom).floor()];
        let columns = (needed.right / whole.right).ceil() - first[0];
        let rows = (needed.bottom / whole.bottom).ceil() - first[1];
        if columns * rows > MAX_QUADS as f64 {
            return Err(too_many_quads());
        }
        for copy in 0..(columns * rows) as u32 {
            let (column, row) = (f64::from(copy % columns as u32), f64::from(copy / columns as u32));
            let [x, y] = [(first[0] + column) * whole.right, (first[1] + row) * whole.bottom];
            let piece = source.moved([-x, -y]).within(whole);
            if piece.has_area() {
                self.placed(picture, piece, piece.moved([x - source.left, y - source.top]), to_screen, tint)?;
            }
        }
        Ok(())
    }

    /// `points` are on the screen, and `source` is in the picture.
    #[inline(never)]
    fn any_quad(
        &mut self,
        picture: &Picture,
        source: Bounds,
        points: [Point; 4],
        flips: Flips,
        tint: Rgba,
    ) -> Result<(), Stop> {
        let source = source.moved(picture.origin);
        // Rounding errors grow with the texels that a pixel spans.
        let inset = |texels: f64, [x, y]: Point| {
            let pixels = (x - points[0][0]).abs() + (y - points[0][1]).abs();
            if picture.smooth { 0.0 } else { (HAIR * (1.0 + texels / pixels)).min(texels / 2.0) }
        };
        let Bounds { left, top, right, bottom } =
            source.inset([inset(source.width(), points[1]), inset(source.height(), points[3])]);
        let uvs = flips.corners([left, top, right, bottom]);
        let first = self.quads().len();
        let corners = std::array::from_fn(|i| [points[i][0], points[i][1], uvs[i][0], uvs[i][1]]);
        let outcome = self.showing(
            picture,
            #[inline(always)]
            |list| list.add(corners, tint),
        );
        if picture.smooth {
            self.batches.limit(first..self.quads().len(), source, true);
        }
        outcome
    }
}
