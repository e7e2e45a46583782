//! What the drawing of every kind of layer shares.

use super::animation::Missing;
use super::smooth_tints::SmoothTints;
use super::{Area, ImageId, Point, Sprite, tinted};
use crate::{Layer, Rgba, Tilemap};

/// What is being looked at.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// The rectangle of the world around all that the screen shows.
    pub area: Area,
    /// The clock of the animations.
    pub milliseconds: f64,
    pub has_parallax: bool,
    /// Where a layer has more cells than this in view, each block of them is drawn in its average colour.
    pub most_cells: usize,
    /// Whether the painter is told the depth of each tile.
    pub is_sorted: bool,
}

/// Turns sprites into pixels.
pub trait Painter {
    type Error;

    /// Says that the following sprites are to be scaled, then shifted, to give world pixels. Keeping that apart from
    /// their positions means that neighbours' edges are the very same numbers.
    fn set_space(&mut self, scale: f64, shift: Point);

    fn paint(&mut self, sprite: &Sprite, around: Point, tint: Rgba) -> Result<(), Self::Error>;

    /// The same with a tint for each corner of the sprite's extent, clockwise from the top left.
    fn paint_shaded(&mut self, sprite: &Sprite, around: Point, tints: [Rgba; 4]) -> Result<(), Self::Error> {
        self.paint(sprite, around, tints[0])
    }

    /// Says how far down the world the following sprites stand.
    fn set_depth(&mut self, _depth: f64) {}

    /// The average of a part of an image, premultiplied and from 0 to 1.
    fn average(&mut self, _image: ImageId, _part: Area) -> Result<[f32; 4], Self::Error> {
        Ok([0.0; 4])
    }

    /// A number that is different whenever an image's pixels have changed.
    fn edition(&mut self, _image: ImageId) -> Result<u64, Self::Error> {
        Ok(0)
    }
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
    /// With this, the cells' tints are left to [`Pass::paint`].
    pub smooth: Option<SmoothTints>,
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

    /// Says that the following sprites are to be scaled to give the layer's pixels.
    pub fn set_space(&mut self, scale: f64) {
        self.painter.set_space(scale * self.scale, self.shift);
        self.crop = self.layer.crop.map(|crop| crop.divided(scale));
    }

    /// Says that the following sprites stand this far down the layer.
    #[inline(always)]
    pub fn stand_at(&mut self, y: f64) {
        if self.view.is_sorted {
            self.painter.set_depth(y * self.scale + self.shift[1]);
        }
    }

    #[inline(always)]
    pub fn paint(&mut self, sprite: &Sprite, around: Point, tint: Rgba) -> Drawn<P> {
        if self.crop.is_some() | self.smooth.is_some() {
            return self.paint_with_care(sprite, around, tint);
        }
        self.painter.paint(sprite, around, tint).map_err(DrawError::Painter)
    }

    #[inline(never)]
    fn paint_with_care(&mut self, sprite: &Sprite, around: Point, tint: Rgba) -> Drawn<P> {
        let cropped =
            self.crop.map_or(Some(*sprite), |crop| sprite.cropped(crop.moved(around.map(|distance| -distance))));
        let Some(sprite) = cropped else { return Ok(()) };
        let Some(smooth) = &self.smooth else {
            return self.painter.paint(&sprite, around, tint).map_err(DrawError::Painter);
        };
        let Area { min, max } = sprite.extent().moved(around);
        let tints =
            [min, [max[0], min[1]], max, [min[0], max[1]]].map(|corner| tinted(tint, smooth.at(self.map, corner)));
        let painted = match tints {
            _ if tints.iter().all(|tint| tint[3] == 0) => Ok(()),
            [tint, ..] if tints == [tint; 4] => self.painter.paint(&sprite, around, tint),
            _ => self.painter.paint_shaded(&sprite, around, tints),
        };
        painted.map_err(DrawError::Painter)
    }

    #[cold]
    pub fn missing(&self, Missing(id): Missing, place: std::fmt::Arguments) -> DrawError<P::Error> {
        DrawError::Tile(format!("cannot draw {place} of layer {:?}: {}", self.layer.name, self.map.why_no_picture(id)))
    }
}

/// The opacity is rounded down to 255ths as in Tiled, where that shows in the colours of overlapping layers.
pub(super) fn faded([red, green, blue, alpha]: Rgba, opacity: f64) -> Rgba {
    let opacity = ((opacity.clamp(0.0, 1.0) * 256.0) as u32 * 255) >> 8;
    tinted([red, green, blue, alpha], [255, 255, 255, opacity as u8])
}
