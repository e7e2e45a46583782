use chasm_runtime::Stop;
use chasm_runtime::library::color::Color;

use crate::Canvas;

chasm_runtime::builtins! {
    pub static TEXT;

    /// Text in the built-in font, with its top left at `x`, `y`. Each line is `size` pixels high.
    fn draw_text(canvas: &mut Canvas, text: &[u8], x: f64, y: f64, size: f64, c: Color) -> Result<(), Stop> {
        canvas.draw_text(text, x, y, size, c.channels())
    }

    /// The width in pixels of the text's widest line.
    fn measure_text(canvas: &mut Canvas, text: &[u8], size: f64) -> i64 {
        canvas.measure_text(text, size) as i64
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
