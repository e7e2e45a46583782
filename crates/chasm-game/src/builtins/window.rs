use std::io::{Cursor, Write};

use chasm_runtime::Stop;

use crate::Game;

chasm_runtime::builtins! {
    pub static WINDOW;

    /// The screen's width in pixels.
    fn screen_w(game: &mut Game) -> i64 as "screen_w" "screen_width" {
        game.canvas.size().width.into()
    }

    /// The screen's height in pixels.
    fn screen_h(game: &mut Game) -> i64 as "screen_h" "screen_height" {
        game.canvas.size().height.into()
    }

    /// Frames a second, averaged over the last few.
    fn fps(game: &mut Game) -> i64 {
        game.clock.fps()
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
        game.canvas.draw_text(&label.get_ref()[..label.position() as usize], x, y, 20.0, color.to_be_bytes())
    }

    /// The seconds since the previous frame, at most 0.1: what `on_tick` was given.
    #[role(FrameTime)]
    fn dt(game: &mut Game) -> f64 {
        game.clock.dt()
    }

    /// The seconds from the start of the first frame to the start of this one.
    fn time(game: &mut Game) -> f64 {
        game.time()
    }

    /// Sets the frames a second that the window keeps to, even above the display's rate. 0 means as many as the display
    /// shows.
    fn set_fps(game: &mut Game, fps: i64) {
        game.window.target_fps = (fps > 0).then(|| u32::try_from(fps).unwrap_or(u32::MAX));
    }

    /// Sets the window's title.
    fn set_title(game: &mut Game, title: &[u8]) {
        game.window.set_title(title);
    }

    /// Resizes the window. Each side is 1 to 8192 pixels.
    fn set_window_size(game: &mut Game, w: i64, h: i64) -> Result<(), Stop> {
        game.request_size(w, h)
    }

    /// Whether the window's size differs from when the previous frame began.
    fn window_resized(game: &mut Game) -> bool {
        game.window.heeds_resizing = true;
        let [latest, previous] = game.window.recent_sizes;
        latest != previous
    }

    /// Whether the window has the keyboard's focus.
    fn window_focused(game: &mut Game) -> bool {
        game.window.has_focus
    }

    /// Makes the window fill the display, or go back to its size. The new size shows in a later frame.
    fn toggle_fullscreen(game: &mut Game) {
        game.window.is_fullscreen ^= true;
    }

    /// Whether `toggle_fullscreen` has made the window fill the display.
    fn is_fullscreen(game: &mut Game) -> bool {
        game.window.is_fullscreen
    }

    /// The text on the clipboard, or "". A headless game has a clipboard of its own.
    fn get_clipboard(game: &mut Game) -> String {
        game.clipboard().to_owned()
    }

    /// Puts text on the clipboard.
    fn set_clipboard(game: &mut Game, text: &[u8]) {
        game.set_clipboard(&String::from_utf8_lossy(text));
    }

    /// Whether there is a file to load at `path`, which is relative to the main script as for `load_texture`.
    fn asset_exists(game: &mut Game, path: &[u8]) -> bool {
        let assets = &game.canvas.assets;
        assets.exists(&assets.locate(path))
    }

    /// Makes this frame the last. It runs to its end, and then `on_unload` does.
    fn quit(game: &mut Game) {
        game.quitting = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defaults() {
        let game = &mut Game::default();
        assert_eq!((screen_w(game), screen_h(game), fps(game), dt(game), time(game)), (800, 600, 60, 1.0 / 60.0, 0.0));
        assert_eq!(game.window.target_fps, Some(60));
    }

    #[test]
    fn draw_fps_is_text() {
        let pixels = |game: &mut Game| chasm_canvas::screenshot::screen(&mut game.canvas);
        let (counter, text) = (&mut Game::default(), &mut Game::default());
        draw_fps(counter, 5.0, 7.0).unwrap();
        text.canvas.draw_text(b"60 FPS", 5.0, 7.0, 20.0, [0x00, 0x9e, 0x2f, 0xff]).unwrap();
        assert!(pixels(counter) == pixels(text));
        counter.begin_frame(1.0 / 60.0);
        assert_eq!(allocation_counter::measure(|| draw_fps(counter, 5.0, 7.0).unwrap()).count_total, 0);
    }

    #[test]
    fn window_size_limits() {
        let game = &mut Game::default();
        set_window_size(game, 8192, 1).unwrap();
        for (w, h) in [(8193, 1), (1, 8193), (0, 1), (1, -1), (i64::MAX, i64::MIN), ((1 << 32) + 1, 1)] {
            assert!(set_window_size(game, w, h).is_err());
        }
        assert_eq!((screen_w(game), screen_h(game)), (8192, 1));
        assert_eq!(game.window.size_request, Some(game.size()));
    }

    #[test]
    fn frame_rate_can_be_unlimited() {
        let game = &mut Game::default();
        for (asked, target) in [(30, Some(30)), (0, None), (-1, None), (i64::MAX, Some(u32::MAX))] {
            set_fps(game, asked);
            assert_eq!(game.window.target_fps, target);
        }
    }

    #[test]
    fn slow_frames_cap_dt_but_show_in_fps_and_time() {
        let game = &mut Game::default();
        for _ in 0..=16 {
            game.begin_frame(0.25);
            game.end_frame();
        }
        assert_eq!((dt(game), fps(game), time(game)), (0.1, 4, 4.0));
    }

    #[test]
    fn titles_are_fit_for_a_window_system() {
        let game = &mut Game::default();
        set_title(game, b"a\0b\n\xff");
        assert_eq!(game.window.title, "ab\u{fffd}");
        set_title(game, &[b'x'; 1000]);
        assert_eq!(game.window.title.len(), 256);
    }

    #[test]
    fn quit_ends_the_loop() {
        let game = &mut Game::default();
        quit(game);
        assert!(crate::game_loop::is_over(game, &crate::Options::default()));
    }
}
