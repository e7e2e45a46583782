//! The host for a machine without a display.

use crate::clock::{DEFAULT_FPS, FIXED_STEP};
use crate::{Failure, Game, Options, Script, game_loop};

/// Runs a game with a fixed time step, as fast as it goes. Nothing is painted but the screenshot.
pub fn run_headless<S: Script>(script: &mut S, options: &Options) -> Result<(), Failure<S::Error>> {
    game_loop::start(script, options)?;
    loop {
        let time = time(script.game());
        if game_loop::is_over(script.game(), options) {
            return game_loop::finish(script, options, time);
        }
        game_loop::frame(script, FIXED_STEP, time)?;
    }
}

/// A sum of steps would drift.
fn time(game: &Game) -> f64 {
    game.clock.frames as f64 / f64::from(DEFAULT_FPS)
}
