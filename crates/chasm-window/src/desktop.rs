//! The clipboard, the gamepads and the keys' labels, each opened when it is first used.

use std::cell::{LazyCell, RefCell};
use std::rc::Rc;

use chasm_game::{Devices, Event};

use crate::clipboard::Clipboard;
use crate::gamepads::Gamepads;
use crate::system::Keyboard;

pub struct Desktop {
    clipboard: LazyCell<Option<Clipboard>>,
    gamepads: LazyCell<Option<Gamepads>>,
    keyboard: Rc<RefCell<Keyboard>>,
}

impl Desktop {
    pub fn new(keyboard: Rc<RefCell<Keyboard>>) -> Desktop {
        Desktop { clipboard: LazyCell::new(Clipboard::open), gamepads: LazyCell::new(Gamepads::open), keyboard }
    }
}

impl Devices for Desktop {
    fn clipboard(&mut self) -> Option<String> {
        Some(self.clipboard.as_mut()?.text())
    }

    fn set_clipboard(&mut self, text: &str) {
        self.clipboard.iter_mut().for_each(|clipboard| clipboard.set_text(text));
    }

    fn key_label(&mut self, code: i64) -> Option<String> {
        self.keyboard.borrow_mut().label(code)
    }

    fn poll_gamepads(&mut self, report: &mut dyn FnMut(Event)) {
        self.gamepads.iter_mut().for_each(|gamepads| gamepads.poll(report));
    }
}
