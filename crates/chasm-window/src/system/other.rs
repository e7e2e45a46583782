//! Windows and macOS always have a display. miniquad can title their windows only as they open, and cannot move the
//! pointer.

use std::rc::Rc;

pub struct Display;

impl Display {
    pub fn connect() -> Result<Display, String> {
        Ok(Display)
    }
}

pub struct NativeWindow;

impl NativeWindow {
    pub fn find(_: Rc<Display>) -> NativeWindow {
        NativeWindow
    }

    pub fn set_title(&self, _: &str) {}

    pub fn set_fullscreen(&self, is_fullscreen: bool) {
        macroquad::miniquad::window::set_fullscreen(is_fullscreen);
    }

    pub fn move_pointer(&self, _: Option<[f32; 2]>, _: [f32; 2]) {}

    pub fn was_destroyed(&self) -> bool {
        false
    }
}
