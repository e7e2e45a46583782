use chasm_runtime::library::color::Color;
use chasm_runtime::{Coded, Codes, Counted, Stop};
use chasm_types::AtomSet;

use crate::Canvas;
use crate::text::{Pen, Style, as_text};

/// Larger letters would not fit the atlas in any number.
const MAX_PIXELS_TO_THE_EM: u16 = 256;

struct Alignments;

impl Codes for Alignments {
    const SET: &'static AtomSet =
        &AtomSet { noun: "text alignment", members: &[("left", 0), ("center", 1), ("right", 2)] };
}

chasm_runtime::builtins! {
    pub static TEXT;

    /// Text in the built-in font, with its top left at `x`, `y`. Each line is `size` pixels high.
    fn draw_text(canvas: &mut Canvas, text: &[u8], x: f64, y: f64, size: f64, c: Color) -> Result<(), Stop> {
        canvas.draw_text(text, x, y, size, c.channels())
    }

    /// The width in pixels of the text's widest line.
    #[role(Measured)]
    fn measure_text(canvas: &mut Canvas, text: &[u8], size: f64) -> i64 {
        canvas.measure_text(text, size) as i64
    }

    /// Loads a TrueType or OpenType font and gives its handle, the same in every run for one path.
    fn load_font(canvas: &mut Canvas, path: &[u8]) -> Result<Counted<i64>, Stop> {
        canvas.fonts.load(&canvas.assets, canvas.assets.locate(path), None).map(Counted).map_err(Stop::fault)
    }

    /// Loads a font that is drawn on a grid with so many pixels to the em. Its `size` is the em, and it is perfectly
    /// sharp at whole multiples of that number.
    fn load_pixel_font(canvas: &mut Canvas, path: &[u8], pixels_to_the_em: i64) -> Result<Counted<i64>, Stop> {
        let pixels = u16::try_from(pixels_to_the_em).ok().filter(|pixels| (1..=MAX_PIXELS_TO_THE_EM).contains(pixels));
        let pixels = pixels.ok_or_else(|| {
            Stop::fault(format!("a pixel font has 1 to {MAX_PIXELS_TO_THE_EM} pixels to the em, not {pixels_to_the_em}"))
        })?;
        canvas.fonts.load(&canvas.assets, canvas.assets.locate(path), Some(pixels)).map(Counted).map_err(Stop::fault)
    }

    /// Has a font, or the built-in one for 0, take the letters that it lacks from another. Earlier fallbacks come first.
    fn add_font_fallback(canvas: &mut Canvas, font: i64, fallback: i64) -> Result<(), Stop> {
        canvas.fonts.add_fallback(font, fallback, &mut canvas.atlas).map_err(Stop::fault)
    }

    /// The text in lines that fit a width, broken by Unicode's rules, without the spaces at which they break. A word
    /// that is too long for a line breaks between its letters.
    fn wrap_text(canvas: &mut Canvas, text: &[u8], width: f64, size: f64, font: i64 = 0) -> Vec<String> {
        let text = as_text(text);
        canvas.wrapper.wrap(canvas.fonts.get(font), &text, width, Style { size, spacing: 0.0 });
        canvas.wrapper.lines.iter().map(|line| text[line.range.clone()].into()).collect()
    }

    /// Text wrapped to the width `w`, and aligned `:left`, `:center` or `:right`. Unless `shown` is negative, only that
    /// many characters are drawn, each in its final place. It gives the height of the whole text.
    fn draw_text_box(
        canvas: &mut Canvas, text: &[u8], x: f64, y: f64, w: f64, size: f64, c: Color,
        align: Coded<Alignments> = 0, shown: i64 = -1, font: i64 = 0,
    ) -> Result<f64, Stop> {
        let (style, along) = (Style { size, spacing: 0.0 }, align.0.clamp(0, 2) as f64 / 2.0);
        let mut pen = Pen { list: &mut canvas.draw_list, atlas: &mut canvas.atlas, top_left: [x, y], style, color: c.channels() };
        canvas.fonts.get(font).draw_box(&mut pen, &mut canvas.wrapper, text, [w, along], usize::try_from(shown).unwrap_or(usize::MAX))
    }

    /// Text in a loaded font, or the built-in one for 0, with `spacing` more pixels between letters.
    fn draw_text_ex(canvas: &mut Canvas, font: i64, text: &[u8], x: f64, y: f64, size: f64, spacing: f64, c: Color)
        -> Result<(), Stop>
    {
        canvas.draw_styled_text(font, text, [x, y], Style { size, spacing }, c.channels())
    }

    /// The width in pixels of the widest line that `draw_text_ex` would draw.
    #[role(Measured)]
    fn measure_text_ex(canvas: &mut Canvas, font: i64, text: &[u8], size: f64, spacing: f64) -> i64 {
        canvas.fonts.get(font).measure(text, Style { size, spacing }).round() as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn absurd_sizes_measure_as_ints() {
        let canvas = &mut Canvas::default();
        let widths = [f64::NAN, f64::INFINITY, -20.0, 0.0, 1e300].map(|size| measure_text(canvas, b"a", size));
        assert_eq!(widths, [0, 0, 0, 0, i64::MAX]);
    }
}
