//! Windows and macOS, where input comes through miniquad.

mod controls;
mod keys;
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(windows), path = "macos.rs")]
#[allow(unexpected_cfgs, reason = "objc's macros test a feature of their own")]
mod native_window;

use std::rc::Rc;

pub use controls::Controls;
pub use native_window::{NativeWindow, Refresh};

/// These systems always have one.
pub struct Display;

impl Display {
    pub fn connect() -> Result<Display, String> {
        Ok(Display)
    }
}

/// miniquad does not tell its layout.
pub struct Keyboard;

impl Keyboard {
    pub fn new(_: Rc<Display>) -> Keyboard {
        Keyboard
    }

    pub fn label(&mut self, _: i64) -> Option<String> {
        None
    }
}
