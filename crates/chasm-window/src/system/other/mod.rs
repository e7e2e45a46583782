//! Windows and macOS, where miniquad does all that is done.

mod controls;
mod keys;
mod native_window;

pub use controls::Controls;
pub use native_window::{Display, Keyboard, NativeWindow, Refresh};
