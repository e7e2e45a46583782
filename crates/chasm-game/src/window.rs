//! The window as a script sees it and wants it, whether or not there is one.

use std::rc::Rc;

use chasm_canvas::{Icon, Size, as_text};

use crate::clock::DEFAULT_FPS;

/// In characters. A window system may drop a client that sends it an enormous title.
const MAX_TITLE_LENGTH: usize = 256;

/// A host makes its window match the public fields after each frame.
#[derive(Clone)]
pub struct WindowState {
    /// Holds no control characters.
    pub title: String,
    /// It counts as the window opens.
    pub icon: Option<Rc<Icon>>,
    /// The frames a second to keep to, unless the script wants as many as it can get.
    pub target_fps: Option<u32>,
    pub is_fullscreen: bool,
    pub shows_cursor: bool,
    /// raylib's number for it, or any other for the default.
    pub cursor_shape: i64,
    /// Whether the script has asked `window_resized`, and so adapts to any size.
    pub heeds_resizing: bool,
    /// For the host to take: whether the script has asked what was typed.
    pub has_read_text: bool,
    /// For the host to take.
    pub size_request: Option<Size>,
    /// For the host to take: where the pointer should go, in the window's pixels.
    pub pointer_request: Option<[f64; 2]>,
    pub(crate) has_focus: bool,
    /// A new size waits for the next frame, because the last one's picture may still be wanted.
    pub(crate) next_size: Option<Size>,
    /// The size that the latest frame began with, and the one before it.
    pub(crate) recent_sizes: [Size; 2],
}

impl Default for WindowState {
    fn default() -> Self {
        WindowState {
            title: String::new(),
            icon: None,
            target_fps: Some(DEFAULT_FPS),
            is_fullscreen: false,
            shows_cursor: true,
            cursor_shape: 0,
            heeds_resizing: false,
            has_read_text: false,
            size_request: None,
            pointer_request: None,
            has_focus: true,
            next_size: None,
            recent_sizes: Default::default(),
        }
    }
}

impl WindowState {
    pub(crate) fn set_title(&mut self, title: &[u8]) {
        self.title.clear();
        self.title.extend(as_text(title).chars().filter(|character| !character.is_control()).take(MAX_TITLE_LENGTH));
    }
}
