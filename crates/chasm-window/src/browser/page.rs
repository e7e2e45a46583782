//! What the page does for a game. `chasm-web/js/screen.js` is the other side.

use chasm_game::{Devices, Event};
use chasm_platform::host::{Bytes, answer_text};

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// Gets WebGL2, and from then on asks for frames.
    pub safe fn open_screen() -> f64;
    pub safe fn page_width() -> f64;
    pub safe fn page_height() -> f64;
    pub safe fn pixel_ratio() -> f64;
    pub safe fn place_canvas(real_width: u32, real_height: u32, width: u32, height: u32, scale: f64);
    pub safe fn set_title(title: &Bytes);
    /// 0 is as many as the display shows, and the cursor is a number of raylib's or -1 for none.
    pub safe fn set_wishes(fps: u32, cursor: i32, is_fullscreen: bool, reads_text: bool);
    pub safe fn take_events();
    safe fn take_gamepad_events();
    safe fn take_clipboard() -> bool;
    safe fn set_clipboard(text: &Bytes);
}

/// The page words its events as an input file does, one a line.
pub fn answered_events(report: impl FnMut(Event<'static>)) {
    answer_text().lines().filter_map(|line| line.parse().ok()).for_each(report);
}

pub struct PageDevices;

impl Devices for PageDevices {
    fn clipboard(&mut self) -> Option<String> {
        take_clipboard().then(answer_text)
    }

    fn set_clipboard(&mut self, text: &str) {
        set_clipboard(&Bytes::of(text));
    }

    fn poll_gamepads(&mut self, report: &mut dyn FnMut(Event)) {
        take_gamepad_events();
        answered_events(report);
    }
}
