//! Runs a Chasm game in a macroquad window: paints its draw list with OpenGL, reports keys and keeps the frame rate.
//! Knows nothing of how a script runs.

mod keys;
mod opening;
mod pacer;
mod painter;
#[cfg_attr(target_os = "linux", path = "system/x11.rs")]
#[cfg_attr(not(target_os = "linux"), path = "system/other.rs")]
mod system;
mod window;

use std::cell::RefCell;
use std::rc::Rc;

use chasm_game::{Failure, Options, Script, game_loop};

use crate::pacer::Pacer;
use crate::system::Display;
use crate::window::{Play, Window};

/// Runs a game until it quits or its window is closed. Call it on the main thread, once in a process.
pub fn run<S: Script + 'static>(mut script: S, options: Options) -> Result<(), Failure<S::Error>> {
    // The window opens only after `on_init` has chosen its size, but a missing display should show before that runs.
    let display = Rc::new(Display::connect().map_err(cannot_open)?);
    game_loop::start(&mut script, &options)?;

    let configuration = window::configuration(script.game());
    let is_over = game_loop::is_over(script.game(), &options);
    let play = Rc::new(RefCell::new(Play { script, options, pacer: Pacer::default(), outcome: Ok(()) }));
    if !is_over {
        let (play, display) = (play.clone(), display.clone());
        opening::run(configuration, async { Window::new(play, display).play().await }).map_err(cannot_open)?;
    }

    let Play { script, options, pacer, outcome } = &mut *play.borrow_mut();
    std::mem::replace(outcome, Ok(()))?;
    game_loop::finish(script, options, pacer.time())
}

fn cannot_open<E>(reason: String) -> Failure<E> {
    Failure::Host(format!("cannot open a window: {reason}. Use --headless to run the game without a display"))
}
