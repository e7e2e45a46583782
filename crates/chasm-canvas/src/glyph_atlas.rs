//! Keeps the glyphs of one font in textures, each rasterised when it is first drawn at a size.

use ab_glyph::{Font as _, FontRef, GlyphId};
use ahash::AHashMap;
use chasm_runtime::Stop;

use crate::TextureId;
use crate::draw_list::{Bounds, Point};
use crate::texture::Textures;

const PAGE_SIDE: usize = 1024;

/// With more pages than this in use, the atlas starts afresh before the next frame.
const PAGES_KEPT: usize = 8;

/// Pages cannot be reused during a frame, because its quads refer to them. Each takes 4 MB.
const MAX_PAGES: usize = 32;

/// Every size up to the first of these has glyphs of its own. Larger text is scaled from the next one up, or from the
/// last, so that a zooming title does not fill the atlas.
const LARGE_SIZES: [u16; 5] = [64, 96, 128, 192, 256];

/// Transparent pixels round a glyph, which give a scaled one a soft edge and keep its neighbours out.
const MARGIN: usize = 1;

#[derive(Default)]
pub struct GlyphAtlas {
    /// By glyph and size. A glyph without ink, such as a space, has no image.
    images: AHashMap<(GlyphId, u16), Option<GlyphImage>>,
    pages: Vec<TextureId>,
    shelf: Shelf,
}

#[derive(Clone, Copy)]
pub struct GlyphImage {
    pub texture: TextureId,
    pub source: Bounds,
    /// In pixels from the pen, at `size`.
    extent: Bounds,
    size: u16,
}

/// The row of glyphs that is being filled.
#[derive(Default)]
struct Shelf {
    page: usize,
    top: usize,
    width: usize,
    height: usize,
}

impl GlyphImage {
    pub fn placed(&self, [x, y]: Point, size: f64) -> Bounds {
        let scale = size / f64::from(self.size);
        let Bounds { left, top, right, bottom } = self.extent;
        Bounds { left: x + left * scale, top: y + top * scale, right: x + right * scale, bottom: y + bottom * scale }
    }
}

impl GlyphAtlas {
    pub fn image(
        &mut self,
        face: &FontRef,
        textures: &mut Textures,
        glyph: GlyphId,
        size: f64,
    ) -> Result<Option<GlyphImage>, Stop> {
        let size = stored_size(size as u16);
        if let Some(&image) = self.images.get(&(glyph, size)) {
            return Ok(image);
        }
        let image = self.rasterise(face, textures, glyph, size)?;
        self.images.insert((glyph, size), image);
        Ok(image)
    }

    /// For use between frames.
    pub fn make_room(&mut self, textures: &mut Textures) {
        if self.shelf.page >= PAGES_KEPT {
            self.pages.iter().take(self.shelf.page + 1).for_each(|&page| textures[page].pixels.fill([0; 4]));
            self.images.clear();
            self.shelf = Shelf::default();
        }
    }

    #[cold]
    fn rasterise(
        &mut self,
        face: &FontRef,
        textures: &mut Textures,
        glyph: GlyphId,
        size: u16,
    ) -> Result<Option<GlyphImage>, Stop> {
        let Some(outline) = face.outline_glyph(glyph.with_scale(f32::from(size))) else { return Ok(None) };
        let ink = outline.px_bounds();
        let [width, height] = [ink.width(), ink.height()].map(|side| side as usize + 2 * MARGIN);
        let [left, top] = self.shelf.take(width, height);
        let texture = self.page(textures)?;
        let pixels = &mut textures[texture].pixels;
        outline.draw(|x, y, coverage| {
            pixels[(top + MARGIN + y as usize) * PAGE_SIDE + left + MARGIN + x as usize] =
                [(coverage * 255.0).round() as u8; 4];
        });
        let [u, v, across, down] = [left, top, width, height].map(|pixels| pixels as f64 / PAGE_SIDE as f64);
        let [x, y] = [ink.min.x, ink.min.y].map(|edge| f64::from(edge) - MARGIN as f64);
        let extent = Bounds::new(x, y, width as f64, height as f64);
        Ok(Some(GlyphImage { texture, source: Bounds::new(u, v, across, down), extent, size }))
    }

    /// The texture that the shelf is on.
    fn page(&mut self, textures: &mut Textures) -> Result<TextureId, Stop> {
        if self.shelf.page >= MAX_PAGES {
            let megabytes = (MAX_PAGES * PAGE_SIDE * PAGE_SIDE * 4) >> 20;
            return Err(Stop::fault(format!(
                "too many different letters and text sizes in one frame: their images may take {megabytes} MB"
            )));
        }
        if self.shelf.page == self.pages.len() {
            self.pages.push(textures.add_transparent(PAGE_SIDE, PAGE_SIDE));
        }
        Ok(self.pages[self.shelf.page])
    }
}

impl Shelf {
    /// The top left of a free area, on a new shelf or page if need be.
    fn take(&mut self, width: usize, height: usize) -> [usize; 2] {
        if self.width + width > PAGE_SIDE {
            *self = Shelf { page: self.page, top: self.top + self.height, ..Shelf::default() };
        }
        if self.top + height > PAGE_SIDE {
            *self = Shelf { page: self.page + 1, ..Shelf::default() };
        }
        self.width += width;
        self.height = self.height.max(height);
        [self.width - width, self.top]
    }
}

fn stored_size(size: u16) -> u16 {
    let [smallest, .., largest] = LARGE_SIZES;
    if size <= smallest { size } else { LARGE_SIZES.into_iter().find(|&large| large >= size).unwrap_or(largest) }
}
