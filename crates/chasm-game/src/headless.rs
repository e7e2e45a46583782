//! The host for a machine without a display.

use std::time::Duration;

use crate::clock::FIXED_STEP;
use crate::{Failure, Flow, Options, Script, game_loop};

/// Runs a game with a fixed time step, as fast as it goes. Nothing is painted but the screenshot.
pub fn run_headless<S: Script>(script: &mut S, options: &Options) -> Result<(), Failure<S::Error>> {
    let outcome = play(script, options);
    game_loop::finish(script, options, outcome)
}

fn play<S: Script>(script: &mut S, options: &Options) -> Result<(), Failure<S::Error>> {
    game_loop::start(script, options)?;
    loop {
        match game_loop::between_frames(script, options)? {
            Flow::Run => game_loop::frame(script, FIXED_STEP)?,
            Flow::Pause => chasm_platform::clock::sleep(Duration::from_secs_f64(FIXED_STEP)),
            Flow::Stop => return Ok(()),
        }
    }
}
