//! One frame's picture, as quads in painting order.
//!
//! Whatever numbers a script passes, the quads here are finite, near the screen and on a grid that every GPU represents
//! exactly. So hosts need no checks of their own, and agree on which pixels a quad covers.

use chasm_runtime::Stop;

use crate::batches::{Batch, Batches};
use crate::clip::Corner;
use crate::geometry::round_to_step;
use crate::{Bounds, Camera, Point, Rgba, Size, clip};

/// The limit for one frame: 80 MB of vertices.
pub const MAX_QUADS: usize = 1_000_000;

/// Positions are multiples of one over this. OpenGL promises four bits of precision within a pixel.
pub const SUBPIXELS: i64 = 16;

/// The middle of the white texel that every page starts with. It lets shapes join any batch.
const PLAIN: [f32; 2] = [0.5; 2];

/// The triangles 0 1 2 and 0 2 3, wound either way, in one colour. A lone triangle repeats its last vertex.
pub type Quad = [Vertex; 4];

/// Laid out for a GPU to read as it is.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Vertex {
    /// In pixels from the top left.
    pub position: [f32; 2],
    /// In texels from the top left of the batch's page, so that the page can grow during a frame.
    pub uv: [f32; 2],
    /// Not premultiplied.
    pub color: Rgba,
}

impl Vertex {
    #[inline]
    pub fn is_textured(&self) -> bool {
        self.uv != PLAIN
    }
}

pub struct DrawList {
    /// Applies to what is drawn from now on.
    pub camera: Camera,
    screen: Size,
    /// The part of the screen that the clip rectangle leaves.
    visible: Bounds,
    background: [u8; 3],
    quads: Vec<Quad>,
    pub(crate) batches: Batches,
}

impl Default for DrawList {
    fn default() -> Self {
        DrawList {
            camera: Camera::default(),
            screen: Size::default(),
            visible: Size::default().bounds(),
            background: [0; 3],
            quads: Vec::new(),
            batches: Batches::default(),
        }
    }
}

impl DrawList {
    pub fn screen(&self) -> Size {
        self.screen
    }

    /// The colour under all the quads.
    pub fn background(&self) -> [u8; 3] {
        self.background
    }

    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// Covers all the quads, in order.
    pub fn batches(&self) -> impl Iterator<Item = Batch<'_>> {
        self.batches.iter(self.quads.len(), self.screen)
    }

    /// The smallest rectangle of the world that holds all that is in view. It has no area if nothing is.
    pub fn view(&self) -> Bounds {
        let view = self.camera.transform().inverse().enclose(self.visible);
        if view.width().is_finite() && view.height().is_finite() { view } else { Bounds::default() }
    }

    /// Starts again on a colour. The screen is opaque, so the colour's alpha is ignored.
    pub fn clear(&mut self, [red, green, blue, _]: Rgba) {
        self.background = [red, green, blue];
        self.quads.clear();
        self.batches.clear();
    }

    /// As [`DrawList::clear`], but only inside the clip rectangle.
    pub(crate) fn clear_visible(&mut self, [red, green, blue, _]: Rgba) -> Result<(), Stop> {
        if self.batches.clip().is_some() {
            return self.screen_rectangle(self.visible, [red, green, blue, 255]);
        }
        self.clear([red, green, blue, 255]);
        Ok(())
    }

    /// Black, without a camera or a clip rectangle.
    pub(crate) fn reset(&mut self) {
        self.camera = Camera::default();
        self.set_clip(None);
        self.clear([0; 4]);
    }

    pub(crate) fn resize(&mut self, screen: Size) {
        self.screen = screen;
        self.set_clip(self.batches.clip());
    }

    /// Keeps what is drawn from now on inside a rectangle of the screen.
    pub(crate) fn set_clip(&mut self, clip: Option<Bounds>) {
        let clip = clip.map(|clip| if clip.has_area() { clip.snapped() } else { Bounds::default() });
        let visible = clip.map_or(self.screen.bounds(), |clip| clip.within(self.screen.bounds()));
        self.visible = if visible.has_area() { visible } else { Bounds::default() };
        self.batches.set_clip(clip, self.quads.len());
    }

    /// Whether any of this rectangle of the screen is in view. Nothing is of one that is empty, inside out or NaN.
    #[inline]
    pub(crate) fn screen_shows(&self, bounds: Bounds) -> bool {
        bounds.overlaps(self.visible)
    }

    /// The same for a rectangle of the world.
    pub(crate) fn shows(&self, bounds: Bounds) -> bool {
        self.screen_shows(self.camera.enclose(bounds))
    }

    /// A rectangle of the world, which covers whole pixels of the screen unless the camera slants it.
    #[inline]
    pub fn rectangle(&mut self, bounds: Bounds, color: Rgba) -> Result<(), Stop> {
        if self.camera.is_upright() || self.camera.transform().keeps_axes() {
            return self.screen_rectangle(self.camera.enclose(bounds), color);
        }
        if bounds.has_area() { self.quad(bounds.corners(), color) } else { Ok(()) }
    }

    /// Ignores the camera.
    #[inline]
    pub fn screen_rectangle(&mut self, bounds: Bounds, color: Rgba) -> Result<(), Stop> {
        let mut bounds = bounds.snapped();
        if !self.screen_shows(bounds) {
            return Ok(());
        }
        if !clip::NEAR_BOUNDS.contains(bounds) {
            bounds = bounds.within(self.visible);
        }
        self.push_rectangle(bounds, [PLAIN; 4], color)
    }

    /// The points, in the world, go round the quad, and its diagonal from the first to the third lies inside it.
    #[inline]
    pub fn quad(&mut self, [a, b, c, d]: [Point; 4], color: Rgba) -> Result<(), Stop> {
        let camera = &self.camera;
        self.screen_quad([camera.to_screen(a), camera.to_screen(b), camera.to_screen(c), camera.to_screen(d)], color)
    }

    #[inline(always)]
    pub(crate) fn screen_quad(&mut self, [a, b, c, d]: [Point; 4], color: Rgba) -> Result<(), Stop> {
        let plain = |[x, y]: Point| [x, y, PLAIN[0].into(), PLAIN[1].into()];
        self.add([plain(a), plain(b), plain(c), plain(d)], color)
    }

    /// Inlined and written out, here and nearby, because corners that pass through memory are slower.
    #[inline(always)]
    pub(crate) fn add(&mut self, [a, b, c, d]: [Corner; 4], color: Rgba) -> Result<(), Stop> {
        if !(clip::is_near(&a) & clip::is_near(&b) & clip::is_near(&c) & clip::is_near(&d)) {
            return clip::cut([a, b, c, d], |piece| self.add_near(piece, color));
        }
        self.add_near([a, b, c, d], color)
    }

    #[inline(always)]
    fn add_near(&mut self, [a, b, c, d]: [Corner; 4], color: Rgba) -> Result<(), Stop> {
        let misses = |axis: usize, from: f64, to: f64| {
            let [a, b, c, d] = [a[axis], b[axis], c[axis], d[axis]];
            (a <= from && b <= from && c <= from && d <= from) || (a >= to && b >= to && c >= to && d >= to)
        };
        let Bounds { left, top, right, bottom } = self.visible;
        if misses(0, left, right) || misses(1, top, bottom) {
            return Ok(());
        }
        let on_grid = |coordinate| round_to_step(coordinate, 1.0 / SUBPIXELS as f64) as f32;
        let vertex =
            |[x, y, u, v]: Corner| Vertex { position: [on_grid(x), on_grid(y)], uv: [u as f32, v as f32], color };
        self.push([vertex(a), vertex(b), vertex(c), vertex(d)])
    }

    /// `bounds` are whole pixels near the screen, and `uvs` go clockwise from the top left.
    #[inline(always)]
    pub(crate) fn push_rectangle(&mut self, bounds: Bounds, uvs: [[f32; 2]; 4], color: Rgba) -> Result<(), Stop> {
        let (left, top, right, bottom) =
            (bounds.left as f32, bounds.top as f32, bounds.right as f32, bounds.bottom as f32);
        self.push([
            Vertex { position: [left, top], uv: uvs[0], color },
            Vertex { position: [right, top], uv: uvs[1], color },
            Vertex { position: [right, bottom], uv: uvs[2], color },
            Vertex { position: [left, bottom], uv: uvs[3], color },
        ])
    }

    #[inline(always)]
    fn push(&mut self, quad: Quad) -> Result<(), Stop> {
        if self.quads.len() == MAX_QUADS {
            return Err(too_many_quads());
        }
        self.quads.push(quad);
        Ok(())
    }
}

#[cold]
pub fn too_many_quads() -> Stop {
    Stop::fault(format!(
        "too much drawn in one frame: the limit is {MAX_QUADS} quads (a rectangle, a sprite or a letter is one, a \
         circle several). A frame ends when `on_draw` returns"
    ))
}
