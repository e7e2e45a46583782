//! Keeps the images of one font's letters in the atlas, each rasterised when it is first drawn at a size.

use ab_glyph::{Font as _, FontArc};
use ahash::AHashMap;
use chasm_runtime::Stop;

use crate::atlas::{Atlas, Region};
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

#[derive(Default)]
pub struct Glyphs {
    /// By letter and size. One without ink, such as a space, has no image.
    images: AHashMap<(char, u16), Option<Glyph>>,
    regions: Vec<Region>,
    pixels: usize,
}

#[derive(Clone, Copy)]
pub struct Glyph {
    pub picture: Picture,
    /// In pixels from the pen.
    pub extent: Bounds,
}

impl Glyphs {
    /// `size` comes from [`stored_size`].
    pub fn get(&mut self, face: &FontArc, atlas: &mut Atlas, letter: char, size: u16) -> Result<Option<Glyph>, Stop> {
        if let Some(&glyph) = self.images.get(&(letter, size)) {
            return Ok(glyph);
        }
        let glyph = self.rasterise(face, atlas, letter, size)?;
        self.images.insert((letter, size), glyph);
        Ok(glyph)
    }

    /// For use between frames.
    pub fn make_room(&mut self, atlas: &mut Atlas) {
        if self.pixels > PIXELS_KEPT {
            self.forget(atlas);
        }
    }

    pub fn forget(&mut self, atlas: &mut Atlas) {
        self.regions.drain(..).for_each(|region| atlas.retire(region));
        self.images.clear();
        self.pixels = 0;
    }

    #[cold]
    fn rasterise(&mut self, face: &FontArc, atlas: &mut Atlas, letter: char, size: u16) -> Result<Option<Glyph>, Stop> {
        if self.pixels > MAX_PIXELS {
            let megabytes = (MAX_PIXELS * 4) >> 20;
            return Err(Stop::fault(format!(
                "too many different letters and text sizes in one frame: their images may take {megabytes} MB"
            )));
        }
        // An entry without an image takes memory too.
        self.pixels += 32;
        let Some(outline) = face.outline_glyph(face.glyph_id(letter).with_scale(f32::from(size))) else {
            return Ok(None);
        };
        let ink = outline.px_bounds();
        if ![ink.width(), ink.height()].iter().all(|side| (1.0..=MAX_REACH * f32::from(size)).contains(side)) {
            return Ok(None);
        }
        let [width, height] = [ink.width(), ink.height()].map(|side| side as u32 + 2 * MARGIN);
        let mut image = Image::transparent(Size { width, height });
        outline.draw(|x, y, coverage| {
            image.pixels[((y + MARGIN) * width + x + MARGIN) as usize] = [(coverage * 255.0).round() as u8; 4];
        });
        let region = atlas.add(&image).map_err(|cause| Stop::fault(format!("cannot draw text: {cause}")))?;
        let corner = [ink.min.x, ink.min.y].map(|edge| f64::from(edge) - f64::from(MARGIN));
        let glyph = Glyph { picture: region.picture, extent: image.size.bounds().moved(corner) };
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
