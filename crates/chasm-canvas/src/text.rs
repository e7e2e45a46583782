//! Lays text out. Sizes, advances and positions are whole pixels, which keeps letters sharp and evenly spaced.

use ab_glyph::{Font as _, FontRef, GlyphId};
use chasm_runtime::Stop;

use crate::draw_list::{Bounds, Point, nearest_pixel};
use crate::glyph_atlas::GlyphAtlas;
use crate::texture::Textures;
use crate::{DrawList, Rgba};

/// Pixels between lines, as in raylib.
const LINE_GAP: f64 = 2.0;

const SPACES_IN_A_TAB: f64 = 4.0;

pub struct Font {
    face: FontRef<'static>,
    pub atlas: GlyphAtlas,
}

/// DejaVu Sans.
impl Default for Font {
    fn default() -> Self {
        let face = FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is valid");
        Font { face, atlas: GlyphAtlas::default() }
    }
}

impl Font {
    /// The width of the widest line.
    pub fn measure(&self, text: &[u8], size: f64) -> f64 {
        let Some(size) = whole_size(size) else { return 0.0 };
        lines(text).map(|line| glyphs(&self.face, line, size).map(|(_, advance)| advance).sum()).fold(0.0, f64::max)
    }

    /// `size` is the height of a line, from the top of its tallest letters to the bottom of its lowest.
    pub fn draw(
        &mut self,
        draw_list: &mut DrawList,
        textures: &mut Textures,
        text: &[u8],
        top_left: Point,
        size: f64,
        color: Rgba,
    ) -> Result<(), Stop> {
        let Some(size) = whole_size(size) else { return Ok(()) };
        let [left, top] = top_left.map(nearest_pixel);
        let mut baseline = top + in_pixels(&self.face, self.face.ascent_unscaled(), size);
        for line in lines(text) {
            let mut x = left;
            for (glyph, advance) in glyphs(&self.face, line, size) {
                // Text that is well off the screen takes no room in the atlas.
                if draw_list.shows(Bounds::around([x, baseline], [2.0 * size; 2]))
                    && let Some(image) = self.atlas.image(&self.face, textures, glyph, size)?
                {
                    draw_list.image(image.texture, image.source, image.placed([x, baseline], size), color)?;
                }
                x += advance;
            }
            baseline += size + LINE_GAP;
        }
        Ok(())
    }
}

/// Bytes that are not UTF-8 become the replacement character.
pub fn characters(text: &[u8]) -> impl Iterator<Item = char> {
    text.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().chain((!chunk.invalid().is_empty()).then_some(char::REPLACEMENT_CHARACTER))
    })
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

/// Each glyph of a line, and how far it moves the pen.
fn glyphs(face: &FontRef, line: &[u8], size: f64) -> impl Iterator<Item = (GlyphId, f64)> {
    characters(line).filter(|&character| character == '\t' || !character.is_control()).map(move |character| {
        let (character, count) = if character == '\t' { (' ', SPACES_IN_A_TAB) } else { (character, 1.0) };
        let glyph = face.glyph_id(character);
        (glyph, in_pixels(face, face.h_advance_unscaled(glyph), size) * count)
    })
}

fn in_pixels(face: &FontRef, font_units: f32, size: f64) -> f64 {
    nearest_pixel(f64::from(font_units / face.height_unscaled()) * size)
}

fn whole_size(size: f64) -> Option<f64> {
    Some(size.round()).filter(|&size| size >= 1.0 && size.is_finite())
}
