use std::io::{Cursor, Write};

use chasm_runtime::Stop;
use chasm_runtime::library::color::Color;

use crate::Game;

chasm_runtime::builtins! {
    pub static TEXT;

    /// Text in the built-in font, with its top left at `x`, `y`. Each line is `size` pixels high.
    fn draw_text(game: &mut Game, text: &[u8], x: f64, y: f64, size: f64, c: Color) -> Result<(), Stop> {
        game.draw_text(text, x, y, size, c.channels())
    }

    /// The width in pixels of the text's widest line.
    fn measure_text(game: &mut Game, text: &[u8], size: f64) -> i64 {
        game.measure_text(text, size) as i64
    }

    /// The frame rate as text: green, then orange below 30 and red below 15.
    fn draw_fps(game: &mut Game, x: f64, y: f64) -> Result<(), Stop> {
        let fps = game.clock.fps();
        let color: u32 = match fps {
            ..15 => 0xe62937ff,
            15..30 => 0xffa100ff,
            30.. => 0x009e2fff,
        };
        let mut label = Cursor::new([0; 24]);
        write!(label, "{fps} FPS").expect("an int has at most 20 characters");
        game.draw_text(&label.get_ref()[..label.position() as usize], x, y, 20.0, color.to_be_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::pixels;

    #[test]
    fn draw_fps_is_text() {
        let (counter, text) = (&mut Game::default(), &mut Game::default());
        draw_fps(counter, 5.0, 7.0).unwrap();
        text.draw_text(b"60 FPS", 5.0, 7.0, 20.0, [0x00, 0x9e, 0x2f, 0xff]).unwrap();
        assert!(pixels(counter) == pixels(text));
        counter.begin_frame(1.0 / 60.0, 0.0);
        assert_eq!(allocation_counter::measure(|| draw_fps(counter, 5.0, 7.0).unwrap()).count_total, 0);
    }

    #[test]
    fn absurd_sizes_measure_as_ints() {
        let game = &mut Game::default();
        let widths = [f64::NAN, f64::INFINITY, -20.0, 0.0, 1e300].map(|size| measure_text(game, b"a", size));
        assert_eq!(widths, [0, 0, 0, 0, i64::MAX]);
    }
}
