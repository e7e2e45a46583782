//! What miniquad leaves out on X11: telling whether a window could open, input that is fresh and goes by the keys'
//! places, retitling the window, leaving full screen, moving the pointer, and outliving the window. The libraries are
//! loaded at run time, so scripts and headless games work on a machine without them.

mod controls;
mod display;
mod keyboard;
mod native_window;
mod places;
mod refresh;
mod typing;

pub use controls::Controls;
pub use display::Display;
pub use keyboard::Keyboard;
pub use native_window::NativeWindow;
pub use refresh::Refresh;
