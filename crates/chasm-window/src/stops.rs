//! Keeps the window alive while a debugger holds the script in the middle of a frame.
//!
//! The system's events are only read between macroquad's frames. So the game's turns then run on a stack of their own,
//! which can be left for one of those and come back to.

use std::cell::Cell;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};
use macroquad::input::is_quit_requested;

use crate::painter::Picture;
use crate::settings::real_size;
use crate::window::with_context;

/// Twice a main thread's.
const STACK_BYTES: usize = 16 << 20;

/// It says whether the turn is over, and is told whether the window is still wanted.
type Turns = Yielder<bool, bool>;

thread_local! {
    static ARE_ALLOWED: Cell<bool> = const { Cell::new(false) };
    static TURNS: Cell<*const Turns> = const { Cell::new(std::ptr::null()) };
    static PICTURE: Cell<Option<Picture>> = const { Cell::new(None) };
    static HAS_STOPPED: Cell<bool> = const { Cell::new(false) };
}

/// For a window that has yet to open.
pub fn allow_stops() {
    ARE_ALLOWED.set(true);
}

/// Called within the script, it lets the window answer the system and show the last whole frame again. It gives false
/// if the player has asked to close the window.
pub fn attend() -> bool {
    // SAFETY: it is set only while the turns run, and they are what has called the script.
    let Some(turns) = (unsafe { TURNS.get().as_ref() }) else { return true };
    HAS_STOPPED.set(true);
    turns.suspend(false)
}

/// Notes what a turn has painted, and says whether it stopped on the way.
pub(crate) fn end_turn(picture: Option<Picture>) -> bool {
    PICTURE.set(picture);
    HAS_STOPPED.take()
}

/// Does a turn in each of macroquad's frames, for as long as they say to go on.
pub(crate) async fn run(mut turn: impl FnMut() -> bool + 'static) {
    let Some(stack) = ARE_ALLOWED.get().then(|| DefaultStack::new(STACK_BYTES).ok()).flatten() else {
        while turn() {
            macroquad::window::next_frame().await;
        }
        return;
    };
    let mut turns = Coroutine::with_stack(stack, move |turns: &Turns, _| {
        TURNS.set(turns);
        while turn() {
            turns.suspend(true);
        }
        TURNS.set(std::ptr::null());
    });
    while let Some(is_over) = turns.resume(!is_quit_requested()).as_yield() {
        if let Some(picture) = PICTURE.get().filter(|_| !is_over) {
            with_context(|context| picture.show(context, real_size()));
        }
        macroquad::window::next_frame().await;
    }
}
