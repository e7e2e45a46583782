use crate::Game;
use crate::input::resting_axis;

chasm_runtime::builtins! {
    pub static GAMEPADS;

    /// Whether gamepad 0, 1, 2 or 3 is plugged in.
    fn gamepad_available(game: &mut Game, pad: i64) -> bool {
        game.gamepad(pad).is_some_and(|gamepad| gamepad.is_connected)
    }

    /// Whether a gamepad's button is held. 1 to 4 are the D-pad and 5 to 8 the face buttons, each clockwise from the
    /// top; 9 and 10 the left bumper and trigger, 11 and 12 the right; 13 select, 14 home, 15 start; 16 and 17 the sticks.
    fn gamepad_button_down(game: &mut Game, pad: i64, button: i64) -> bool {
        game.gamepad(pad).is_some_and(|gamepad| gamepad.buttons.get(button).is_down())
    }

    /// Whether a gamepad's button went down since the previous frame.
    fn gamepad_button_pressed(game: &mut Game, pad: i64, button: i64) -> bool {
        game.gamepad(pad).is_some_and(|gamepad| gamepad.buttons.get(button).pressed)
    }

    /// Whether a gamepad's button came up since the previous frame.
    fn gamepad_button_released(game: &mut Game, pad: i64, button: i64) -> bool {
        game.gamepad(pad).is_some_and(|gamepad| gamepad.buttons.get(button).released)
    }

    /// An axis, from -1 to 1. 0 and 1 are the left stick, rightwards and downwards, and 2 and 3 the right stick. 4 and 5
    /// are the left and right triggers, which rest at -1.
    fn gamepad_axis(game: &mut Game, pad: i64, axis: i64) -> f64 {
        let axis = usize::try_from(axis).unwrap_or(usize::MAX);
        game.gamepad(pad).and_then(|gamepad| *gamepad.axes.get(axis)?).unwrap_or(resting_axis(axis))
    }
}
