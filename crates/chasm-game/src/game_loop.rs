//! The game loop, in steps, because a window system wants to own the loop itself.
//!
//! A host calls [`start`], then [`frame`] until [`is_over`] or until its window closes, and then [`finish`].

use std::path::PathBuf;

use chasm_canvas::screenshot;

use crate::Game;
pub use crate::clock::FIXED_STEP;

/// A running program. Hooks that it lacks do nothing.
pub trait Script {
    type Error;

    fn game(&mut self) -> &mut Game;

    /// Runs the initialisers, the top-level statements and `on_init`.
    fn start(&mut self) -> Result<(), Self::Error>;

    /// Resets the frame attributes and runs `on_tick`.
    fn tick(&mut self, dt: f64) -> Result<(), Self::Error>;

    /// Runs `on_draw` and flushes the program's output.
    fn draw(&mut self) -> Result<(), Self::Error>;

    /// Runs `on_unload`.
    fn unload(&mut self) -> Result<(), Self::Error>;
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Stops after this many frames.
    pub frames: Option<u64>,
    /// Where to save the last frame as a PNG.
    pub screenshot: Option<PathBuf>,
    /// The window's title until the script sets one.
    pub title: String,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Failure<E> {
    Script(E),
    /// A finished sentence on what the host could not do.
    Host(String),
}

pub fn start<S: Script>(script: &mut S, options: &Options) -> Result<(), Failure<S::Error>> {
    script.game().set_title(options.title.as_bytes());
    script.start().map_err(Failure::Script)
}

pub fn is_over(game: &Game, options: &Options) -> bool {
    game.quitting || options.frames.is_some_and(|frames| game.clock.frames >= frames)
}

/// Fills the draw list. `elapsed` is the seconds since the previous frame began, and `time` since the first did.
pub fn frame<S: Script>(script: &mut S, elapsed: f64, time: f64) -> Result<(), Failure<S::Error>> {
    script.game().begin_frame(elapsed, time);
    let dt = script.game().clock.dt;
    script.tick(dt).and_then(|()| script.draw()).map_err(Failure::Script)?;
    script.game().end_frame();
    Ok(())
}

pub fn finish<S: Script>(script: &mut S, options: &Options, time: f64) -> Result<(), Failure<S::Error>> {
    // The picture comes first because `on_unload` may draw, but a bad path must not cost the player a saved game.
    let saved = options.screenshot.as_ref().map_or(Ok(()), |path| screenshot::save(&script.game().canvas, path));
    script.game().clock.time = time;
    script.unload().map_err(Failure::Script)?;
    saved.map_err(Failure::Host)
}
