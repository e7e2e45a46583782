//! Starts macroquad, which reports a window that it cannot open by panicking.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use chasm_platform::console;
use macroquad::window::Conf;

thread_local! {
    /// While this is set, a panic is such a report and not a bug.
    static OPENING: Cell<bool> = const { Cell::new(false) };
}

/// Returns when the window has closed, or with the reason why it did not open.
pub fn run(configuration: Conf, play: impl Future<Output = ()> + 'static) -> Result<(), String> {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |information| match OPENING.get() {
        true => console::end_if_panics_abort(|| format!("cannot open a window: {}", refusal(information.payload()))),
        false => report(information),
    }));

    OPENING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        macroquad::Window::from_config(configuration, async {
            OPENING.set(false);
            play.await;
        });
    }));
    let was_opening = OPENING.replace(false);
    outcome.map_err(|payload| match was_opening {
        true => refusal(&*payload),
        false => panic::resume_unwind(payload),
    })
}

fn refusal(payload: &dyn Any) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let reason = text.or(payload.downcast_ref().copied()).unwrap_or("no reason given");
    format!("the display or its OpenGL driver refused ({reason})")
}
