use crate::Game;
use crate::keys::{self, Key};

chasm_runtime::builtins! {
    pub static KEYS;

    /// Whether a key is held. Keys go by their place, so `:w` is above `:s` in any layout. A tap between two frames
    /// counts for one frame.
    fn key_down(game: &mut Game, key: Key) -> bool {
        game.input.keyboard.test(key.0, |key| key.is_down())
    }

    /// The opposite of `key_down`.
    fn key_up(game: &mut Game, key: Key) -> bool {
        !key_down(game, key)
    }

    /// Whether a key went down since the previous frame.
    fn key_pressed(game: &mut Game, key: Key) -> bool {
        game.input.keyboard.test(key.0, |key| key.pressed)
    }

    /// Whether a key came up since the previous frame.
    fn key_released(game: &mut Game, key: Key) -> bool {
        game.input.keyboard.test(key.0, |key| key.released)
    }

    /// Whether a key went down since the previous frame, or the system repeated it because it is held.
    fn key_repeated(game: &mut Game, key: Key) -> bool {
        game.input.keyboard.test(key.0, |key| key.repeated)
    }

    /// The characters typed since the previous frame, in the player's layout and with accents composed.
    /// Enter and backspace type none.
    fn text_typed(game: &mut Game) -> String {
        game.window.has_read_text = true;
        game.input.keyboard.text.clone()
    }

    /// The code of a key that went down since the previous frame. Each call gives the next one, and 0 after the last.
    fn key_last(game: &mut Game) -> i64 {
        game.input.keyboard.presses.pop_front().unwrap_or(0)
    }

    /// A key's label in the player's layout, such as "W", "Z" for `:w` in France, or "Left Shift". Without a window the
    /// layout is the US one. A code that is no key's gives "".
    fn key_name(game: &mut Game, key: Key) -> String {
        game.key_label(key.0)
    }

    /// The code for a key atom. `:shift`, `:ctrl` and `:alt` give the left key's.
    fn key_code(key: Key) -> i64 {
        keys::sides(key.0)[0]
    }

    /// The code for a key's name or its character on a US keyboard, in either case, or 0 if there is no such key.
    fn key_code_by_name(name: &[u8]) -> i64 as "key_code" {
        keys::code(name).map_or(0, |code| keys::sides(code)[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_raylibs() {
        let names =
            ["a", "A", "0", "zero", " ", "Space", "escape", "up", "f1", "shift", "right_ctrl", "[", "!", "", "?!"];
        let codes = [65, 65, 48, 48, 32, 32, 256, 265, 290, 340, 345, 91, 0, 0, 0];
        assert_eq!(names.map(|name| key_code_by_name(name.as_bytes())), codes);
    }
}
