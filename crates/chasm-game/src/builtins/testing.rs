//! What lets a test play the game.

use chasm_canvas::{Size, screenshot};
use chasm_runtime::Stop;

use crate::clock::FIXED_STEP;
use crate::game::Test;
use crate::keys::{self, Key};
use crate::{Event, Game};

impl Game {
    /// Hands the frames and the input of a game that has started over to the script, for it to run a test.
    pub fn begin_test(&mut self) {
        self.test = Some(Test::default());
    }
}

chasm_runtime::builtins! {
    pub static TESTING;

    /// The start of `run_frames`.
    #[role(PlanFrames)]
    fn plan_frames(game: &mut Game, count: i64) -> Result<(), Stop> as "_plan_frames" {
        let test = test(game, "run_frames")?;
        if count < 0 {
            return Err(Stop::fault(format!("cannot run {count} frames")));
        }
        test.frames_left = count;
        Ok(())
    }

    /// The condition of the loop in `run_frames`: ends a frame, and begins the next if there is one.
    #[role(NextFrame)]
    fn next_frame(game: &mut Game) -> Result<bool, Stop> as "_next_frame" {
        let Some(Test { frames_left }) = game.test else { return Ok(false) };
        if game.is_in_frame {
            game.canvas.finish();
            game.end_frame();
            game.write_screenshots().map_err(Stop::fault)?;
        }
        let is_in_frame = frames_left > 0 && !game.quitting;
        if is_in_frame {
            game.begin_frame(FIXED_STEP);
        }
        game.test = Some(Test { frames_left: frames_left - i64::from(is_in_frame) });
        Ok(is_in_frame)
    }

    /// Puts a key down, and holds it until `release_key`.
    fn hold_key(game: &mut Game, key: Key) -> Result<(), Stop> {
        move_key(game, "hold_key", key, &[true])
    }

    /// Lets go of a key.
    fn release_key(game: &mut Game, key: Key) -> Result<(), Stop> {
        move_key(game, "release_key", key, &[false])
    }

    /// Taps a key, so that the next frame finds it down, pressed and released.
    fn tap_key(game: &mut Game, key: Key) -> Result<(), Stop> {
        move_key(game, "tap_key", key, &[true, false])
    }

    /// Makes any event of an input file happen before the next frame, such as `"mouse 120 80"`, `"mouse_down left"` or
    /// `"text hello"`.
    fn send_event(game: &mut Game, event: &[u8]) -> Result<(), Stop> {
        test(game, "send_event")?;
        game.inject_line(&String::from_utf8_lossy(event)).map_err(Stop::fault)
    }

    /// Whether the game has called `quit`.
    fn has_quit(game: &mut Game) -> Result<bool, Stop> {
        test(game, "has_quit")?;
        Ok(game.quitting)
    }

    /// The colour that the last frame left at a pixel of the screen. Each call paints the frame.
    fn screen_color(game: &mut Game, x: f64, y: f64) -> Result<i64, Stop> {
        test(game, "screen_color")?;
        let Size { width, height } = game.canvas.size();
        if !(0.0..width.into()).contains(&x) || !(0.0..height.into()).contains(&y) {
            return Err(Stop::fault(format!("{x}, {y} is outside the screen, which is {width} x {height}")));
        }
        let pixels = screenshot::screen(&mut game.canvas).pixels;
        Ok(u32::from_be_bytes(pixels[y as usize * width as usize + x as usize]).into())
    }
}

fn test<'a>(game: &'a mut Game, function: &str) -> Result<&'a mut Test, Stop> {
    match &mut game.test {
        Some(test) if !game.is_in_frame => Ok(test),
        Some(_) => Err(Stop::fault(format!("`{function}` is for the test to call, not for `on_tick` or `on_draw`"))),
        None => Err(Stop::fault(format!("`{function}` works only in a `test_` function that `chasm test` runs"))),
    }
}

fn move_key(game: &mut Game, function: &str, key: Key, moves: &[bool]) -> Result<(), Stop> {
    test(game, function)?;
    let code = keys::sides(key.0)[0];
    moves.iter().try_for_each(|&down| game.inject(&Event::Key { code, down })).map_err(Stop::fault)
}
