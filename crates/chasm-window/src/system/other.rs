//! Windows and macOS always have a display, and miniquad can title their windows only as they open.

use std::rc::Rc;

pub struct Display;

impl Display {
    pub fn connect() -> Result<Display, String> {
        Ok(Display)
    }
}

pub enum NativeWindow {}

impl NativeWindow {
    pub fn find(_: Rc<Display>) -> Option<NativeWindow> {
        None
    }

    pub fn set_title(&self, _: &str) {
        match *self {}
    }

    pub fn was_destroyed(&self) -> bool {
        match *self {}
    }
}
