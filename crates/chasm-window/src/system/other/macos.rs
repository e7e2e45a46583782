//! What miniquad leaves undone on macOS. It can title a window, and choose whether to wait for the refresh, only as that
//! opens, and it cannot move the pointer.

use std::rc::Rc;

use chasm_canvas::Size;
use chasm_platform::clock::Instant;
use miniquad::native::apple::frameworks::{BOOL, NO, NSRect, ObjcId, msg_send, sel, sel_impl};
use miniquad::window;

use super::Display;

pub struct NativeWindow;

impl NativeWindow {
    pub fn find(_: Rc<Display>) -> Option<NativeWindow> {
        Some(NativeWindow)
    }

    pub fn set_title(&self, _: &str) {}

    /// miniquad sets the size of the frame, title bar and all.
    pub fn set_size(&self, size: Size) {
        // SAFETY: a window and a view each have a frame of this type, and this is the main thread.
        let [outer, inner]: [NSRect; 2] =
            [own_window(), window::apple_view()].map(|one| unsafe { msg_send![one, frame] });
        let (sides, title_bar) = (outer.size.width - inner.size.width, outer.size.height - inner.size.height);
        window::set_window_size(size.width + sides as u32, size.height + title_bar as u32);
    }

    pub fn set_fullscreen(&self, is_fullscreen: bool) {
        window::set_fullscreen(is_fullscreen);
    }

    pub fn move_pointer(&self, _: Option<[f32; 2]>, _: [f32; 2]) {}

    pub fn rest_before_input(&self, _: Instant) {}
}

/// Whether what miniquad takes for a loss of the focus is one. It reports each move of the window like that too.
pub fn is_focus_lost() -> bool {
    // SAFETY: a window has this property, and this is the main thread.
    let is_key: BOOL = unsafe { msg_send![own_window(), isKeyWindow] };
    is_key == NO
}

fn own_window() -> ObjcId {
    // SAFETY: miniquad's view lives as long as its window, and this is the main thread.
    unsafe { msg_send![window::apple_view(), window] }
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
