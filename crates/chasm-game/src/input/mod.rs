//! What the keyboard, the mouse, fingers and the gamepads are doing, as a script sees it during one frame.

mod buttons;
mod gamepad;
mod key_labels;
mod keyboard;
mod mouse;
mod touch;

pub use gamepad::{
    GAMEPAD_AXES, GAMEPAD_BUTTONS, GAMEPADS, Gamepad, PAD_AXIS_NAMES, PAD_BUTTON_NAMES, PadAxis, PadButton,
    resting_axis,
};
pub use keyboard::Keyboard;
pub use mouse::{MOUSE_BUTTON_NAMES, Mouse, MouseButton};
pub use touch::{FINGERS, Touches};

#[derive(Clone, Default)]
pub struct Input {
    pub keyboard: Keyboard,
    pub mouse: Mouse,
    pub touches: Touches,
    pub gamepads: [Gamepad; GAMEPADS],
}

impl Input {
    pub fn end_frame(&mut self) {
        self.keyboard.end_frame();
        self.mouse.end_frame();
        self.touches.fingers.end_frame();
        self.gamepads.iter_mut().for_each(|gamepad| gamepad.buttons.end_frame());
    }
}
