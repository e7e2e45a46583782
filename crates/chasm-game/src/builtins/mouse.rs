use chasm_runtime::{List, Runtime, Stop};

use crate::input::{FINGERS, MouseButton};
use crate::{Event, Game};

chasm_runtime::records! {
    /// A finger on the screen.
    pub struct Touch {
        /// From 0 to 9. It stays the same until the finger is lifted.
        id: i64,
        /// With `y`: where it is on the screen. The camera does not change it.
        x: f64,
        y: f64,
        /// Whether it landed since the previous frame.
        pressed: bool,
    }
}

chasm_runtime::builtins! {
    pub static MOUSE;

    /// The mouse's x on the screen. The camera does not change it.
    fn mouse_x(game: &mut Game) -> f64 {
        position(game, 0)
    }

    /// The mouse's y on the screen. The camera does not change it.
    fn mouse_y(game: &mut Game) -> f64 {
        position(game, 1)
    }

    /// How far the mouse has moved to the right since the previous frame.
    fn mouse_dx(game: &mut Game) -> f64 {
        movement(game, 0)
    }

    /// How far the mouse has moved down since the previous frame.
    fn mouse_dy(game: &mut Game) -> f64 {
        movement(game, 1)
    }

    /// How many notches the wheel has turned since the previous frame. Away from the player is positive.
    fn mouse_wheel(game: &mut Game) -> f64 {
        game.input.mouse.wheel
    }

    /// Whether a mouse button is held: 0 or `:left`, 1 or `:right`, 2 or `:middle`. A click between two frames counts
    /// for one frame.
    fn mouse_down(game: &mut Game, button: MouseButton) -> bool {
        game.input.mouse.buttons.get(button.0).is_down()
    }

    /// Whether a mouse button went down since the previous frame.
    fn mouse_pressed(game: &mut Game, button: MouseButton) -> bool {
        game.input.mouse.buttons.get(button.0).pressed
    }

    /// Whether a mouse button came up since the previous frame.
    fn mouse_released(game: &mut Game, button: MouseButton) -> bool {
        game.input.mouse.buttons.get(button.0).released
    }

    /// The fingers on the screen, in the order of their ids. A tap between two frames counts for one frame.
    fn touches(runtime: &mut Runtime) -> Result<List<Touch>, Stop> {
        let game: &mut Game = runtime.host().ok_or_else(|| Stop::fault("the host has not set input up"))?;
        let found: [Option<Touch>; FINGERS] = std::array::from_fn(|finger| {
            let (id, touches) = (finger as i64, &game.input.touches);
            let (state, [x, y]) = (touches.fingers.get(id), game.canvas.window_to_screen(touches.positions[finger]));
            state.is_down().then_some(Touch { id, x, y, pressed: state.pressed })
        });
        List::collect(&mut runtime.heap, found.into_iter().flatten())
    }

    /// Hides the cursor while it is over the window.
    fn hide_cursor(game: &mut Game) {
        game.window.shows_cursor = false;
    }

    /// Undoes `hide_cursor`.
    fn show_cursor(game: &mut Game) {
        game.window.shows_cursor = true;
    }

    /// Sets the cursor's shape: 0 default, 1 arrow, 2 text, 3 crosshair, 4 hand, 5 to 9 resizing (east-west,
    /// north-south, northwest-southeast, northeast-southwest, all ways), 10 not allowed.
    fn mouse_cursor(game: &mut Game, shape: i64) {
        game.window.cursor_shape = shape;
    }

    /// Moves the mouse to a point of the screen. That does not count as movement for `mouse_dx` and `mouse_dy`.
    fn set_mouse_pos(game: &mut Game, x: f64, y: f64) {
        let target = game.canvas.screen_to_window([x, y]).map(|value| value.clamp(-Event::MAX_DISTANCE, Event::MAX_DISTANCE));
        if !target.iter().any(|value| value.is_nan()) {
            let mouse = &mut game.input.mouse;
            mouse.previous = [0, 1].map(|axis| target[axis] - (mouse.position[axis] - mouse.previous[axis]));
            mouse.position = target;
            game.window.pointer_request = Some(target);
        }
    }
}

fn position(game: &Game, axis: usize) -> f64 {
    game.canvas.window_to_screen(game.input.mouse.position)[axis]
}

fn movement(game: &Game, axis: usize) -> f64 {
    position(game, axis) - game.canvas.window_to_screen(game.input.mouse.previous)[axis]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_is_told_about_the_cursor() {
        let game = &mut Game::default();
        hide_cursor(game);
        mouse_cursor(game, 4);
        set_mouse_pos(game, 3.0, f64::INFINITY);
        set_mouse_pos(game, f64::NAN, 1.0);
        let window = &game.window;
        assert_eq!((window.shows_cursor, window.cursor_shape, window.pointer_request), (false, 4, Some([3.0, 1e6])));
        show_cursor(game);
        assert!(game.window.shows_cursor);
    }
}
