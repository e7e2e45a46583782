//! Gamepads, their buttons and their axes have raylib's numbers.

use super::buttons::Buttons;

pub const GAMEPADS: usize = 4;
pub const GAMEPAD_BUTTONS: usize = 18;
pub const GAMEPAD_AXES: usize = 6;

/// Sticks rest in the middle, and triggers at one end.
pub fn resting_axis(axis: usize) -> f64 {
    if matches!(axis, 4 | 5) { -1.0 } else { 0.0 }
}

#[derive(Default)]
pub struct Gamepad {
    pub is_connected: bool,
    pub buttons: Buttons<GAMEPAD_BUTTONS>,
    /// Nothing for an axis that has not moved.
    pub axes: [Option<f64>; GAMEPAD_AXES],
}

impl Gamepad {
    /// Anything that a gamepad does shows that it is there.
    pub fn connected(&mut self) -> &mut Gamepad {
        self.is_connected = true;
        self
    }

    pub fn disconnect(&mut self) {
        self.is_connected = false;
        self.buttons.release_all();
        self.axes = Default::default();
    }
}
