//! miniquad's clipboard, because arboard has none for the web.

use macroquad::miniquad::window::{clipboard_get, clipboard_set};

pub struct Clipboard;

impl Clipboard {
    pub fn open() -> Option<Clipboard> {
        Some(Clipboard)
    }

    pub fn text(&mut self) -> String {
        clipboard_get().unwrap_or_default()
    }

    pub fn set_text(&mut self, text: &str) {
        clipboard_set(text);
    }
}
