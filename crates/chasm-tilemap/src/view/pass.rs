//! What the drawing of every kind of layer shares.

use super::animation::Missing;
use super::{Area, Point, Sprite};
use crate::{Layer, Rgba, Tilemap};

/// What is being looked at.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// The rectangle of the world around all that the screen shows.
    pub area: Area,
    /// The clock of the animations.
    pub milliseconds: f64,
    pub has_parallax: bool,
    /// Where a layer has more cells than this in view, one tile is stretched over each block of them.
    pub most_cells: usize,
}

/// Turns sprites into pixels.
pub trait Painter {
    type Error;

    /// Says that the following sprites are to be scaled, then shifted, to give world pixels. Keeping that apart from
    /// their positions means that neighbours' edges are the very same numbers.
    fn set_space(&mut self, scale: f64, shift: Point);

    fn paint(&mut self, sprite: &Sprite, around: Point, tint: Rgba) -> Result<(), Self::Error>;
}

#[derive(Debug, PartialEq)]
pub enum DrawError<Error> {
    /// A finished sentence on a tile that has no picture.
    Tile(String),
    Painter(Error),
}

pub(super) type Drawn<P> = Result<(), DrawError<<P as Painter>::Error>>;

/// The drawing of one layer.
pub(super) struct Pass<'a, P> {
    pub map: &'a Tilemap,
    pub index: usize,
    pub layer: &'a Layer,
    /// Its area is in the layer's own pixels.
    pub view: View,
    /// From the layer's pixels to the world's: first the scale, then the shift.
    pub scale: f64,
    pub shift: Point,
    /// The layer's crop in the space that sprites are being given in.
    pub crop: Option<Area>,
    pub tint: Rgba,
    pub painter: &'a mut P,
}

impl<P: Painter> Pass<'_, P> {
    /// How many cells along each side of a block make few enough blocks, given how many each size makes.
    pub fn block_size(&self, blocks: impl Fn(f64) -> f64) -> f64 {
        let mut size = 1.0;
        while blocks(size) > self.view.most_cells.max(16) as f64 && size < f64::MAX / 2.0 {
            size *= 2.0;
        }
        size
    }

    /// Says that the following sprites are to be scaled, then moved across, to give the layer's pixels.
    pub fn set_space(&mut self, scale: f64, drift: f64) {
        self.painter.set_space(scale * self.scale, [self.shift[0] + drift * self.scale, self.shift[1]]);
        self.crop = self.layer.crop.map(|crop| crop.moved([-drift, 0.0]).divided(scale));
    }

    #[inline(always)]
    pub fn paint(&mut self, sprite: &Sprite, around: Point, tint: Rgba) -> Drawn<P> {
        match self.crop {
            None => self.painter.paint(sprite, around, tint).map_err(DrawError::Painter),
            Some(crop) => self.paint_within(crop, sprite, around, tint),
        }
    }

    #[inline(never)]
    fn paint_within(&mut self, crop: Area, sprite: &Sprite, around: Point, tint: Rgba) -> Drawn<P> {
        let cropped = sprite.cropped(crop.moved(around.map(|distance| -distance)));
        cropped.map_or(Ok(()), |sprite| self.painter.paint(&sprite, around, tint).map_err(DrawError::Painter))
    }

    #[cold]
    pub fn missing(&self, Missing(id): Missing, place: std::fmt::Arguments) -> DrawError<P::Error> {
        DrawError::Tile(format!("cannot draw {place} of layer {:?}: {}", self.layer.name, self.map.why_no_picture(id)))
    }
}

/// The opacity is rounded down to 255ths as in Tiled, where that shows in the colours of overlapping layers.
pub(super) fn faded([red, green, blue, alpha]: Rgba, opacity: f64) -> Rgba {
    let opacity = ((opacity.clamp(0.0, 1.0) * 256.0) as u32 * 255) >> 8;
    super::tinted([red, green, blue, alpha], [255, 255, 255, opacity as u8])
}
