//! What is drawn on the screen in one frame, or on a canvas in one pass, as quads.
//!
//! Whatever numbers a script passes, the quads here are finite, near the screen and on a grid that every GPU represents
//! exactly. So hosts need no checks of their own, and agree on which pixels a quad covers.

use chasm_runtime::Stop;

use crate::batches::{Batch, Batches, Material};
use crate::clip::Corner;
use crate::geometry::round_to_step;
use crate::image::{BLACK, premultiplied};
use crate::shading::SharedShading;
use crate::{Blend, Bounds, Camera, Picture, Point, Rgba, Size, clip};

/// The limit for one frame: 80 MB of vertices.
pub const MAX_QUADS: usize = 1_000_000;

/// Positions are multiples of one over this. OpenGL promises four bits of precision within a pixel.
pub const SUBPIXELS: i64 = 16;

/// The middle of the white texel that every page starts with. It lets shapes join any batch.
pub const PLAIN: [f32; 2] = [0.5; 2];

/// How many times `drawing_push` may be called without `drawing_pop`.
const MAX_PUSHES: usize = 256;

/// The triangles 0 1 2 and 0 2 3, wound either way. A lone triangle repeats its last vertex.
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

#[derive(Clone)]
pub struct DrawList {
    /// From the world to the target's real pixels. It applies to what is drawn from now on.
    pub camera: Camera,
    /// The same to the pixels that a script counts.
    script_camera: Camera,
    /// Real pixels to each of a script's.
    density: f64,
    screen: Size,
    /// The part of the screen that the clip rectangle leaves.
    visible: Bounds,
    background: Option<Rgba>,
    pub(crate) quads: Vec<Quad>,
    pub(crate) batches: Batches,
    pushed: Vec<Manner>,
}

/// All that a script sets before it draws.
#[derive(Clone, Default)]
struct Manner {
    camera: Camera,
    clip: Option<Bounds>,
    depth: f64,
    material: Material,
}

impl Default for DrawList {
    fn default() -> Self {
        DrawList {
            camera: Camera::default(),
            script_camera: Camera::default(),
            density: 1.0,
            screen: Size::default(),
            visible: Size::default().bounds(),
            background: Some(BLACK),
            quads: Vec::new(),
            batches: Batches::default(),
            pushed: Vec::new(),
        }
    }
}

impl DrawList {
    /// The target's size in real pixels.
    pub fn screen(&self) -> Size {
        self.screen
    }

    pub fn density(&self) -> f64 {
        self.density
    }

    /// The premultiplied colour under all the quads. Without one, they go over what the target holds.
    pub fn background(&self) -> Option<Rgba> {
        self.background
    }

    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// The corners of the quads from this one on, to be given other colours.
    pub fn colors_from(&mut self, first: usize) -> impl Iterator<Item = ([f32; 2], &mut Rgba)> {
        self.quads[first..].as_flattened_mut().iter_mut().map(|vertex| (vertex.position, &mut vertex.color))
    }

    pub(crate) fn capacity(&self) -> usize {
        self.quads.capacity()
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

    /// Starts again on a colour.
    pub fn clear(&mut self, color: Rgba) {
        self.background = Some(premultiplied(color));
        self.quads.clear();
        self.batches.clear();
    }

    /// As [`DrawList::clear`], but only inside the clip rectangle.
    pub(crate) fn clear_visible(&mut self, color: Rgba) -> Result<(), Stop> {
        if self.batches.clip().is_none() {
            self.clear(color);
            return Ok(());
        }
        let blend = if color[3] == 255 { Blend::Alpha } else { Blend::Replace };
        self.overwrite(self.batches.clip(), blend, |list| list.screen_rectangle(list.visible, color))
    }

    /// Draws over what is there and under what follows, without anything that the script has set.
    pub(crate) fn overwrite(
        &mut self,
        clip: Option<Bounds>,
        blend: Blend,
        draw: impl FnOnce(&mut DrawList) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let manner = self.manner();
        // In front of the menus only if it is drawn among them.
        let depth = manner.depth;
        self.set_manner(Manner {
            clip,
            depth,
            material: Material { blend, ..Material::default() },
            ..Manner::default()
        });
        self.settle();
        let outcome = draw(self);
        self.settle();
        self.set_manner(manner);
        outcome
    }

    pub(crate) fn settle(&mut self) {
        self.batches.settle(self.quads.len());
    }

    /// Empty, and with the defaults for all that a script sets.
    pub(crate) fn reset(&mut self, background: Option<Rgba>) {
        self.clear([0; 4]);
        self.background = background;
        self.batches.forget_reads();
        self.pushed.clear();
        self.set_manner(Manner::default());
    }

    /// `screen` is in a script's pixels.
    pub(crate) fn resize(&mut self, screen: Size, density: f64) {
        (self.screen, self.density) = (screen.scaled(density), density);
        self.set_camera(self.script_camera);
        self.set_clip(self.batches.clip());
    }

    /// Puts the quads in the order of their depths, which is how they are painted.
    pub(crate) fn sort(&mut self) {
        self.batches.sort(&mut self.quads);
    }

    pub(crate) fn set_camera(&mut self, camera: Camera) {
        (self.script_camera, self.camera) = (camera, camera.magnified(self.density));
    }

    pub fn depth(&self) -> f64 {
        self.batches.depth()
    }

    /// NaN counts as 0.
    #[inline]
    pub fn set_depth(&mut self, depth: f64) {
        self.batches.set_depth(if depth.is_nan() { 0.0 } else { depth }, self.quads.len());
    }

    pub fn blend(&self) -> Blend {
        self.batches.material().blend
    }

    pub fn set_blend(&mut self, blend: Blend) {
        self.material_mut().blend = blend;
    }

    pub(crate) fn set_flash(&mut self, color: Rgba) {
        self.material_mut().flash = if color[3] == 0 { [0; 4] } else { color };
    }

    pub(crate) fn set_shading(&mut self, shading: Option<SharedShading>) {
        // A shape with a shader has no page.
        self.batches.set_picture(None, self.quads.len());
        let pictures = shading.iter().flat_map(|shading| shading.pictures.iter().flatten());
        pictures.for_each(|picture| self.batches.note_read(picture.page));
        self.material_mut().shading = shading;
    }

    fn material_mut(&mut self) -> &mut Material {
        self.batches.material_mut(self.quads.len())
    }

    /// Goes on drawing as another list does, but for its clip rectangle.
    pub(crate) fn inherit(&mut self, outer: &DrawList) {
        self.set_manner(Manner { clip: None, ..outer.manner() });
    }

    pub(crate) fn push_manner(&mut self) -> Result<(), Stop> {
        if self.pushed.len() == MAX_PUSHES {
            return Err(Stop::fault(format!("`drawing_push` was called {MAX_PUSHES} times without `drawing_pop`")));
        }
        self.pushed.push(self.manner());
        Ok(())
    }

    pub(crate) fn pop_manner(&mut self) -> Result<(), Stop> {
        let manner = self.pushed.pop().ok_or_else(|| Stop::fault("`drawing_pop` has no `drawing_push` to go with"))?;
        self.set_manner(manner);
        Ok(())
    }

    fn manner(&self) -> Manner {
        let material = self.batches.material().clone();
        Manner { camera: self.script_camera, clip: self.batches.clip(), depth: self.depth(), material }
    }

    fn set_manner(&mut self, Manner { camera, clip, depth, material }: Manner) {
        self.set_camera(camera);
        self.set_clip(clip);
        self.set_depth(depth);
        self.set_blend(material.blend);
        self.set_flash(material.flash);
        if self.batches.material().shading != material.shading {
            self.set_shading(material.shading);
        }
    }

    /// Runs what adds a picture's quads.
    #[inline(always)]
    pub(crate) fn showing(
        &mut self,
        picture: &Picture,
        add: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        if self.batches.can_share(picture) {
            self.batches.use_page(picture.page, self.quads.len());
            return add(self);
        }
        self.batches.set_picture(Some(picture), self.quads.len());
        let outcome = add(self);
        self.batches.set_picture(None, self.quads.len());
        outcome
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
