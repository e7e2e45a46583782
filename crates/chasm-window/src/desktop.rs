//! The clipboard and the gamepads, each opened when it is first used.
//!
//! The clipboard is arboard's because miniquad's, on X11, throws key events away while it waits for an answer.

use std::cell::LazyCell;

use arboard::Clipboard;
use chasm_game::{Devices, Event};

use crate::gamepads::Gamepads;

pub struct Desktop {
    clipboard: LazyCell<Option<Clipboard>>,
    gamepads: LazyCell<Option<Gamepads>>,
}

impl Default for Desktop {
    fn default() -> Self {
        Desktop { clipboard: LazyCell::new(|| Clipboard::new().ok()), gamepads: LazyCell::new(Gamepads::open) }
    }
}

impl Devices for Desktop {
    fn clipboard(&mut self) -> Option<String> {
        Some(self.clipboard.as_mut()?.get_text().unwrap_or_default())
    }

    fn set_clipboard(&mut self, text: &str) {
        self.clipboard.iter_mut().for_each(|clipboard| _ = clipboard.set_text(text));
    }

    fn poll_gamepads(&mut self, report: &mut dyn FnMut(Event)) {
        self.gamepads.iter_mut().for_each(|gamepads| gamepads.poll(report));
    }
}
