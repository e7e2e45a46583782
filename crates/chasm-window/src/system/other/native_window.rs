//! These systems always have a display. miniquad can title their windows, and choose whether to wait for the refresh,
//! only as they open. It cannot move the pointer or tell the keyboard's layout.

use std::rc::Rc;

pub struct Display;

impl Display {
    pub fn connect() -> Result<Display, String> {
        Ok(Display)
    }
}

pub struct Keyboard;

impl Keyboard {
    pub fn new(_: Rc<Display>) -> Keyboard {
        Keyboard
    }

    pub fn label(&mut self, _: i64) -> Option<String> {
        None
    }
}

pub struct NativeWindow;

impl NativeWindow {
    pub fn find(_: Rc<Display>) -> Option<NativeWindow> {
        Some(NativeWindow)
    }

    pub fn set_title(&self, _: &str) {}

    pub fn set_fullscreen(&self, is_fullscreen: bool) {
        macroquad::miniquad::window::set_fullscreen(is_fullscreen);
    }

    pub fn move_pointer(&self, _: Option<[f32; 2]>, _: [f32; 2]) {}
}

pub struct Refresh {
    pub rate: Option<f64>,
}

impl Refresh {
    pub fn of(_: &NativeWindow) -> Refresh {
        Refresh { rate: None }
    }

    pub fn set_awaited(&self, _: bool) {}
}
