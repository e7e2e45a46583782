//! The clipboard, the gamepads and the keys' labels, each opened when it is first used.
//!
//! The clipboard is arboard's because miniquad's, on X11, throws key events away while it waits for an answer.

use std::cell::{LazyCell, RefCell};
use std::rc::Rc;

use arboard::Clipboard;
use chasm_game::{Devices, Event};

use crate::gamepads::Gamepads;
use crate::system::Keyboard;

pub struct Desktop {
    clipboard: LazyCell<Option<Clipboard>>,
    gamepads: LazyCell<Option<Gamepads>>,
    keyboard: Rc<RefCell<Keyboard>>,
}

impl Desktop {
    pub fn new(keyboard: Rc<RefCell<Keyboard>>) -> Desktop {
        Desktop {
            clipboard: LazyCell::new(|| Clipboard::new().ok()),
            gamepads: LazyCell::new(Gamepads::open),
            keyboard,
        }
    }
}

impl Devices for Desktop {
    fn clipboard(&mut self) -> Option<String> {
        Some(self.clipboard.as_mut()?.get_text().unwrap_or_default())
    }

    fn set_clipboard(&mut self, text: &str) {
        self.clipboard.iter_mut().for_each(|clipboard| _ = clipboard.set_text(text));
    }

    fn key_label(&mut self, code: i64) -> Option<String> {
        self.keyboard.borrow_mut().label(code)
    }

    fn poll_gamepads(&mut self, report: &mut dyn FnMut(Event)) {
        self.gamepads.iter_mut().for_each(|gamepads| gamepads.poll(report));
    }
}
