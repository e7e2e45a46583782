//! One frame's picture, as quads in painting order.
//!
//! Whatever numbers a script passes, the quads here are finite, near the screen and on a grid that every GPU represents
//! exactly. So hosts need no checks of their own, and agree on which pixels a quad covers.

use std::ops::Range;

use chasm_runtime::Stop;

use crate::{Size, TextureId, clip};

/// The limit for one frame: 80 MB of vertices.
pub const MAX_QUADS: usize = 1_000_000;

/// Positions are multiples of one over this. OpenGL promises four bits of precision within a pixel.
pub const SUBPIXELS: i64 = 16;

/// Red, green, blue and alpha.
pub type Rgba = [u8; 4];

/// The triangles 0 1 2 and 0 2 3, wound either way, in one colour. A lone triangle repeats its last vertex.
pub type Quad = [Vertex; 4];

/// Laid out for a GPU to read as it is.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Vertex {
    /// In pixels from the top left.
    pub position: [f32; 2],
    /// From 0 to 1 across the batch's texture, or -1 for plain colour. That lets shapes join any batch.
    pub uv: [f32; 2],
    /// Not premultiplied.
    pub color: Rgba,
}

impl Vertex {
    pub fn is_textured(&self) -> bool {
        self.uv[0] > -0.5
    }
}

/// Consecutive quads that need at most one texture, and so one draw call.
pub struct Batch {
    pub texture: Option<TextureId>,
    pub quads: Range<usize>,
}

#[derive(Default)]
pub struct DrawList {
    pub(crate) screen: Size,
    background: [u8; 3],
    quads: Vec<Quad>,
    /// Each texture in turn, with the first quad that uses it.
    texture_changes: Vec<(TextureId, usize)>,
}

pub type Point = [f64; 2];

/// A vertex before clipping: x, y, u and v.
pub type Corner = [f64; 4];

/// A rectangle by its edges.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Bounds {
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Bounds {
        Bounds { left: x, top: y, right: x + width, bottom: y + height }
    }

    pub fn around([x, y]: Point, [reach_x, reach_y]: [f64; 2]) -> Bounds {
        Bounds { left: x - reach_x, top: y - reach_y, right: x + reach_x, bottom: y + reach_y }
    }

    /// The whole pixels whose centres are inside.
    pub fn snapped(self) -> Bounds {
        let [left, top, right, bottom] = [self.left, self.top, self.right, self.bottom].map(nearest_pixel);
        Bounds { left, top, right, bottom }
    }

    fn corners(self) -> [Point; 4] {
        [[self.left, self.top], [self.right, self.top], [self.right, self.bottom], [self.left, self.bottom]]
    }
}

/// Halves go down on both sides of zero, so that a moving rectangle keeps its size.
pub fn nearest_pixel(coordinate: f64) -> f64 {
    let nearest = round_to_step(coordinate, 1.0);
    if nearest - coordinate == 0.5 { nearest - 1.0 } else { nearest }
}

/// Rounds to a multiple of a power of two by pushing the smaller bits off the end of the float. `round` is a library
/// call on baseline x86-64, and a quad needs eight.
fn round_to_step(value: f64, step: f64) -> f64 {
    let shift = 1.5 * (1u64 << 52) as f64 * step;
    (value + shift) - shift
}

impl DrawList {
    /// The colour under all the quads.
    pub fn background(&self) -> [u8; 3] {
        self.background
    }

    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// Covers all the quads, in order.
    pub fn batches(&self) -> impl Iterator<Item = Batch> {
        let start = |batch: usize| self.texture_changes.get(batch).map_or(self.quads.len(), |change| change.1);
        (0..self.texture_changes.len().max(1)).map(move |batch| Batch {
            texture: self.texture_changes.get(batch).map(|change| change.0),
            quads: if batch == 0 { 0 } else { start(batch) }..start(batch + 1),
        })
    }

    /// The screen is opaque, so the colour's alpha is ignored.
    pub fn clear(&mut self, [red, green, blue, _]: Rgba) {
        self.background = [red, green, blue];
        self.quads.clear();
        self.texture_changes.clear();
    }

    /// Whether any of this is on the screen. Nothing is of bounds that are empty, inside out or NaN.
    pub(crate) fn shows(&self, Bounds { left, top, right, bottom }: Bounds) -> bool {
        let (width, height) = (f64::from(self.screen.width), f64::from(self.screen.height));
        left < right && top < bottom && left < width && top < height && right > 0.0 && bottom > 0.0
    }

    pub fn rectangle(&mut self, bounds: Bounds, color: Rgba) -> Result<(), Stop> {
        let bounds = bounds.snapped();
        if self.shows(bounds) { self.quad(bounds.corners(), color) } else { Ok(()) }
    }

    /// The points go round the quad, and its diagonal from the first to the third lies inside it.
    pub(crate) fn quad(&mut self, points: [Point; 4], color: Rgba) -> Result<(), Stop> {
        self.add(points.map(|[x, y]| [x, y, -1.0, -1.0]), None, color)
    }

    /// Stretches the part `source` of a texture, measured from 0 to 1, over `target`.
    pub(crate) fn image(&mut self, texture: TextureId, source: Bounds, target: Bounds, tint: Rgba) -> Result<(), Stop> {
        let (points, uvs) = (target.corners(), source.corners());
        self.add(std::array::from_fn(|i| [points[i][0], points[i][1], uvs[i][0], uvs[i][1]]), Some(texture), tint)
    }

    #[inline]
    fn add(&mut self, corners: [Corner; 4], texture: Option<TextureId>, color: Rgba) -> Result<(), Stop> {
        if !corners.iter().all(clip::is_near) {
            return clip::cut(corners, |piece| self.push(piece, texture, color));
        }
        self.push(corners, texture, color)
    }

    #[inline]
    fn push(&mut self, corners: [Corner; 4], texture: Option<TextureId>, color: Rgba) -> Result<(), Stop> {
        let misses = |axis: usize, side: u32| {
            corners.iter().all(|corner| corner[axis] <= 0.0) || corners.iter().all(|corner| corner[axis] >= side.into())
        };
        if misses(0, self.screen.width) || misses(1, self.screen.height) {
            return Ok(());
        }
        if self.quads.len() == MAX_QUADS {
            return Err(too_many_quads());
        }
        if let Some(texture) = texture
            && self.texture_changes.last().is_none_or(|change| change.0 != texture)
        {
            self.texture_changes.push((texture, self.quads.len()));
        }
        self.quads.push(corners.map(|[x, y, u, v]| Vertex {
            position: [x, y].map(|coordinate| round_to_step(coordinate, 1.0 / SUBPIXELS as f64) as f32),
            uv: [u as f32, v as f32],
            color,
        }));
        Ok(())
    }
}

#[cold]
fn too_many_quads() -> Stop {
    Stop::fault(format!(
        "too much drawn in one frame: the limit is {MAX_QUADS} quads (a rectangle or a letter is one, a circle \
         several). A frame ends when `on_draw` returns"
    ))
}
