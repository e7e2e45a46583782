use chasm_runtime::library::color::Color;
use chasm_runtime::{Counted, Stop};

use crate::Canvas;
use crate::text::Style;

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
        canvas.fonts.load(&canvas.assets, canvas.assets.locate(path)).map(Counted).map_err(Stop::fault)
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
