//! Keeps the images of one font's letters in the atlas, each rasterised when it is first drawn at a size.

use ahash::AHashMap;
use chasm_runtime::Stop;

use super::{Face, Shaped};
use crate::atlas::{Atlas, Region};
use crate::sprites::HAIR;
use crate::{Bounds, Image, Picture, Size};

/// With more pixels than this in use, the font starts afresh before the next frame.
const PIXELS_KEPT: usize = 8 << 20;

/// Images cannot be dropped during a frame, because its quads refer to them.
const MAX_PIXELS: usize = 32 << 20;

/// Every size up to the first of these has glyphs of its own. Larger text is scaled from the next one up, or from the
/// last, so that a zooming title does not fill the atlas.
const LARGE_SIZES: [u16; 5] = [64, 96, 128, 192, 256];

/// How many times the text's size a glyph's side may be. Only a damaged font has larger ones.
const MAX_REACH: f32 = 8.0;

/// Transparent pixels round a glyph, which give a scaled or turned one a soft edge.
const MARGIN: u32 = 1;

#[derive(Clone, Default)]
pub struct Glyphs {
    /// By face, glyph and size.
    indices: AHashMap<u64, usize>,
    /// One without ink, such as a space, has none.
    images: Vec<Option<Glyph>>,
    regions: Vec<Region>,
    pixels: usize,
}

#[derive(Clone, Copy)]
pub struct Glyph {
    pub picture: Picture,
    /// In pixels from the pen.
    pub extent: Bounds,
    /// Its corners in the page, clockwise from the top left.
    pub uvs: [[f32; 2]; 4],
}

impl Glyphs {
    /// `size` comes from [`stored_size`], or is a pixel font's own.
    #[inline]
    pub fn get(&mut self, face: &Face, atlas: &mut Atlas, shaped: &Shaped, size: u16) -> Result<Option<&Glyph>, Stop> {
        let key = u64::from(shaped.face) << 32 | u64::from(shaped.glyph) << 16 | u64::from(size);
        let index = match self.indices.get(&key) {
            Some(&index) => index,
            None => {
                let glyph = self.rasterise(face, atlas, shaped.glyph, size)?;
                self.images.push(glyph);
                *self.indices.entry(key).or_insert(self.images.len() - 1)
            }
        };
        Ok(self.images[index].as_ref())
    }

    /// Roughly what it takes outside the atlas.
    pub fn bytes(&self) -> usize {
        2 * size_of_val(&self.images[..])
    }

    /// For use between frames.
    pub fn make_room(&mut self, atlas: &mut Atlas) {
        if self.pixels > PIXELS_KEPT {
            self.forget(atlas);
        }
    }

    pub fn forget(&mut self, atlas: &mut Atlas) {
        self.regions.drain(..).for_each(|region| atlas.retire(region));
        self.indices.clear();
        self.images.clear();
        self.pixels = 0;
    }

    #[cold]
    fn rasterise(&mut self, face: &Face, atlas: &mut Atlas, glyph: u16, size: u16) -> Result<Option<Glyph>, Stop> {
        if self.pixels > MAX_PIXELS {
            let megabytes = (MAX_PIXELS * 4) >> 20;
            return Err(Stop::fault(format!(
                "too many different letters and text sizes in one frame: their images may take {megabytes} MB"
            )));
        }
        // An entry without an image takes memory too.
        self.pixels += 32;
        let Some(outline) = face.outline(glyph, size) else {
            return Ok(None);
        };
        let ink = outline.px_bounds();
        if ![ink.width(), ink.height()].iter().all(|side| (1.0..=MAX_REACH * f32::from(size)).contains(side)) {
            return Ok(None);
        }
        let [width, height] = [ink.width(), ink.height()].map(|side| side as u32 + 2 * MARGIN);
        let mut image = Image::transparent(Size { width, height });
        outline.draw(|x, y, coverage| {
            let coverage = if face.pixels_to_the_em.is_some() { coverage.round() } else { coverage };
            image.pixels[((y + MARGIN) * width + x + MARGIN) as usize] = [(coverage * 255.0).round() as u8; 4];
        });
        let region = atlas.add(&image).map_err(|cause| Stop::fault(format!("cannot draw text: {cause}")))?;
        let corner = [ink.min.x, ink.min.y].map(|edge| f64::from(edge) - f64::from(MARGIN));
        let uvs = region.picture.bounds().moved([HAIR; 2]).corners().map(|corner| corner.map(|at| at as f32));
        let glyph = Glyph { picture: region.picture, extent: image.size.bounds().moved(corner), uvs };
        self.pixels += image.size.area();
        self.regions.push(region);
        Ok(Some(glyph))
    }
}

/// The size of the images that text of a whole size on the screen is drawn from.
pub fn stored_size(size: f64) -> u16 {
    let ([smallest, .., largest], size) = (LARGE_SIZES, size as u16);
    if size <= smallest { size } else { LARGE_SIZES.into_iter().find(|&large| large >= size).unwrap_or(largest) }
}
