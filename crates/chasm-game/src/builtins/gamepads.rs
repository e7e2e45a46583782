use crate::Game;
use crate::input::{PadAxis, PadButton, resting_axis};

chasm_runtime::builtins! {
    pub static GAMEPADS;

    /// Whether gamepad 0, 1, 2 or 3 is plugged in.
    fn gamepad_available(game: &mut Game, pad: i64) -> bool {
        game.gamepad(pad).is_some_and(|gamepad| gamepad.is_connected)
    }

    /// Whether a gamepad's button is held. The face buttons are `:north`, `:east`, `:south` and `:west`.
    fn gamepad_button_down(game: &mut Game, pad: i64, button: PadButton) -> bool {
        game.gamepad(pad).is_some_and(|gamepad| gamepad.buttons.get(button.0).is_down())
    }

    /// Whether a gamepad's button went down since the previous frame.
    fn gamepad_button_pressed(game: &mut Game, pad: i64, button: PadButton) -> bool {
        game.gamepad(pad).is_some_and(|gamepad| gamepad.buttons.get(button.0).pressed)
    }

    /// Whether a gamepad's button came up since the previous frame.
    fn gamepad_button_released(game: &mut Game, pad: i64, button: PadButton) -> bool {
        game.gamepad(pad).is_some_and(|gamepad| gamepad.buttons.get(button.0).released)
    }

    /// An axis, from -1 to 1. The sticks count rightwards and downwards, and the triggers rest at -1.
    fn gamepad_axis(game: &mut Game, pad: i64, axis: PadAxis) -> f64 {
        let axis = usize::try_from(axis.0).unwrap_or(usize::MAX);
        game.gamepad(pad).and_then(|gamepad| *gamepad.axes.get(axis)?).unwrap_or(resting_axis(axis))
    }
}
