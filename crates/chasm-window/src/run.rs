//! A game from its start to its end, on a desktop.

use std::cell::RefCell;
use std::rc::Rc;

use chasm_game::{Failure, Options, Script, game_loop};

use crate::desktop::Desktop;
use crate::system::{Display, Keyboard};
use crate::window::Play;
use crate::{opening, settings, window};

/// Runs a game until it quits or its window is closed, and gives the script back. Call it on the main thread, once in a
/// process.
pub fn run<S: Script + 'static>(mut script: S, options: Options) -> (S, Result<(), Failure<S::Error>>) {
    // The window opens only after `on_init` has chosen its size, but a missing display should show before that runs.
    let display = match Display::connect() {
        Ok(display) => Rc::new(display),
        Err(reason) => return (script, Err(cannot_open(reason))),
    };
    let keyboard = Rc::new(RefCell::new(Keyboard::new(display.clone())));
    script.game().attach(Desktop::new(keyboard.clone()));
    script.game().audio.open_device();
    let outcome = game_loop::start(&mut script, &options);

    let mut play = Play { script, options, outcome };
    if play.outcome.is_ok() && !game_loop::is_over(play.script.game(), &play.options) {
        let configuration = settings::configuration(play.script.game());
        let lent = Rc::new(RefCell::new(Some(play)));
        let opened = opening::run(configuration, window::play(lent.clone(), display.clone(), keyboard));
        play = lent.take().expect("the window only borrows it");
        play.outcome = opened.map_err(cannot_open).and(play.outcome);
    }

    let Play { mut script, options, outcome } = play;
    let outcome = game_loop::finish(&mut script, &options, outcome);
    (script, outcome)
}

fn cannot_open<E>(reason: String) -> Failure<E> {
    Failure::Host(format!("cannot open a window: {reason}. Use --headless to run the game without a display"))
}
