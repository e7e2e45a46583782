//! Gamepads, their buttons and their axes have raylib's numbers.

use chasm_runtime::{Coded, Codes};
use chasm_types::AtomSet;

use super::buttons::Buttons;

pub const GAMEPADS: usize = 4;
pub const GAMEPAD_BUTTONS: usize = 18;
pub const GAMEPAD_AXES: usize = 6;

pub struct ButtonNames;
pub struct AxisNames;

pub type PadButton = Coded<ButtonNames>;
pub type PadAxis = Coded<AxisNames>;

/// The face buttons go by their places, since makers put the same letters on different ones.
#[rustfmt::skip]
pub const PAD_BUTTON_NAMES: &[(&str, i64)] = &[
    ("dpad_up", 1), ("dpad_right", 2), ("dpad_down", 3), ("dpad_left", 4),
    ("north", 5), ("east", 6), ("south", 7), ("west", 8),
    ("left_bumper", 9), ("left_trigger", 10), ("right_bumper", 11), ("right_trigger", 12),
    ("select", 13), ("home", 14), ("start", 15), ("left_stick", 16), ("right_stick", 17),
];

pub const PAD_AXIS_NAMES: &[(&str, i64)] =
    &[("left_x", 0), ("left_y", 1), ("right_x", 2), ("right_y", 3), ("left_trigger", 4), ("right_trigger", 5)];

impl Codes for ButtonNames {
    const SET: &'static AtomSet = &AtomSet { noun: "pad_button", members: PAD_BUTTON_NAMES };
}

impl Codes for AxisNames {
    const SET: &'static AtomSet = &AtomSet { noun: "pad_axis", members: PAD_AXIS_NAMES };
}

/// Sticks rest in the middle, and triggers at one end.
pub fn resting_axis(axis: usize) -> f64 {
    if matches!(axis, 4 | 5) { -1.0 } else { 0.0 }
}

#[derive(Clone, Default)]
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
