use chasm_runtime::{Coded, Codes};
use chasm_types::AtomSet;

use super::buttons::Buttons;

/// In the order of their numbers.
pub const MOUSE_BUTTON_NAMES: &[(&str, i64)] = &[("left", 0), ("right", 1), ("middle", 2)];

pub struct MouseButtonNames;

/// A mouse button parameter.
pub type MouseButton = Coded<MouseButtonNames>;

impl Codes for MouseButtonNames {
    const SET: &'static AtomSet = &AtomSet { noun: "mouse button", members: MOUSE_BUTTON_NAMES };
}

#[derive(Clone, Default)]
pub struct Mouse {
    pub buttons: Buttons<{ MOUSE_BUTTON_NAMES.len() }>,
    /// In the window's pixels.
    pub position: [f64; 2],
    /// Where it was in the previous frame.
    pub previous: [f64; 2],
    pub wheel: f64,
}

impl Mouse {
    pub fn end_frame(&mut self) {
        self.buttons.end_frame();
        self.previous = self.position;
        self.wheel = 0.0;
    }
}
