//! The game loop, in steps, because a window system wants to own the loop itself.
//!
//! A host calls [`start`], then does what [`between_frames`] says until that or an error stops it, and then calls
//! [`finish`].

use std::path::PathBuf;

use chasm_platform::clock::Instant;
use chasm_platform::files;

use crate::Game;
pub use crate::clock::FIXED_STEP;
pub use crate::events::Recording;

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

    /// Is asked before each frame, and about 60 times a second during a pause. This is the place to
    /// [inject](Game::inject) events, or to move the game to another program.
    fn between_frames(&mut self) -> Result<Flow, Self::Error> {
        Ok(Flow::Run)
    }

    /// Lines to follow those of [`Stats`](crate::Stats), without line breaks.
    fn stats_lines(&mut self) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Runs the next frame.
    Run,
    /// Time and sound stand still, and a window goes on showing the draw list. Injected events and an input file's
    /// wait. The player's presses are dropped, but releases and positions count.
    Pause,
    /// Ends the game as closing its window does.
    Stop,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Stops after this many frames.
    pub frames: Option<u64>,
    /// Where to save the last frame as a PNG.
    pub screenshot: Option<PathBuf>,
    /// The window's title until the script sets one.
    pub title: String,
    pub recording: Option<Recording>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Failure<E> {
    Script(E),
    /// A finished sentence on what the host could not do.
    Host(String),
}

pub fn start<S: Script>(script: &mut S, options: &Options) -> Result<(), Failure<S::Error>> {
    let game = script.game();
    if let Some(recording) = &options.recording {
        game.start_recording(recording).map_err(Failure::Host)?;
    }
    if options.screenshot.as_deref().is_some_and(files::exists) {
        game.note_files_read();
    }
    game.window.set_title(options.title.as_bytes());
    game.deliver_due_events();
    game.adopt_size();
    script.start().map_err(Failure::Script)?;

    let game = script.game();
    game.window.recent_sizes = [game.size(); 2];
    game.stream.has_started = true;
    game.commit_recording();
    game.deliver_due_events();
    Ok(())
}

pub fn is_over(game: &Game, options: &Options) -> bool {
    game.quitting || options.frames.is_some_and(|frames| game.clock.frames >= frames)
}

/// Delivers the next frame's events, and says whether to run it.
pub fn between_frames<S: Script>(script: &mut S, options: &Options) -> Result<Flow, Failure<S::Error>> {
    script.game().deliver_due_events();
    if is_over(script.game(), options) {
        return Ok(Flow::Stop);
    }
    let flow = script.between_frames().map_err(Failure::Script)?;
    let game = script.game();
    let is_paused = flow == Flow::Pause;
    if std::mem::replace(&mut game.stream.is_paused, is_paused) != is_paused {
        game.audio.set_paused(is_paused);
    }
    Ok(if game.quitting { Flow::Stop } else { flow })
}

/// Fills the draw list. `elapsed` is the seconds since the previous frame began.
pub fn frame<S: Script>(script: &mut S, elapsed: f64) -> Result<(), Failure<S::Error>> {
    let game = script.game();
    game.begin_frame(elapsed);
    let (dt, is_timed) = (game.clock.dt(), game.stats.is_some());
    let now = || is_timed.then(Instant::now);

    let began = now();
    let outcome = script.tick(dt);
    let ticked = now();
    let outcome = outcome.and_then(|()| script.draw());

    let game = script.game();
    game.canvas.finish();
    if let (Some(stats), Some(began), Some(ticked)) = (&mut game.stats, began, ticked) {
        stats.add_frame(ticked - began, ticked.elapsed(), game.canvas.draw_list());
    }
    // A frame that faults is recorded too, so that the replay shows the fault.
    let written = game.write_screenshots();
    game.end_frame();
    outcome.map_err(Failure::Script).and(written.map_err(Failure::Host))
}

/// Takes the outcome of everything since [`start`], that included. After a failure, no more of the script runs.
pub fn finish<S: Script>(
    script: &mut S,
    options: &Options,
    outcome: Result<(), Failure<S::Error>>,
) -> Result<(), Failure<S::Error>> {
    let outcome = outcome.and_then(|()| unload(script, options));
    let game = script.game();
    game.audio.close();
    outcome.and(game.stop_recording().map_err(Failure::Host))
}

/// The game's table, if it was measured and had frames, and then the script's own lines.
pub fn stats_report(script: &mut impl Script) -> String {
    let table = script.game().stats.as_ref().map_or_else(Vec::new, |stats| stats.table());
    table.into_iter().chain(script.stats_lines()).map(|line| line + "\n").collect()
}

fn unload<S: Script>(script: &mut S, options: &Options) -> Result<(), Failure<S::Error>> {
    // The picture comes first because `on_unload` may draw, but a bad path must not cost the player a saved game.
    let saved = options.screenshot.as_ref().map_or(Ok(()), |path| script.game().save_screenshot(path));
    script.game().clock.advance();
    script.unload().map_err(Failure::Script)?;
    saved.map_err(Failure::Host)
}
