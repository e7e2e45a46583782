use crate::Game;
use crate::keys::{self, Key};

chasm_runtime::builtins! {
    pub static KEYS;

    /// Whether a key is held. A tap between two frames counts for one frame.
    fn key_down(game: &mut Game, key: Key) -> bool {
        game.keyboard.is_down(key.0)
    }

    /// The opposite of `key_down`.
    fn key_up(game: &mut Game, key: Key) -> bool {
        !key_down(game, key)
    }

    /// Whether a key went down since the previous frame.
    fn key_pressed(game: &mut Game, key: Key) -> bool {
        game.keyboard.was_pressed(key.0)
    }

    /// Whether a key came up since the previous frame.
    fn key_released(game: &mut Game, key: Key) -> bool {
        game.keyboard.was_released(key.0)
    }

    /// The code of a key that went down since the previous frame. Each call gives the next one, and 0 after the last.
    fn key_last(game: &mut Game) -> i64 {
        game.keyboard.next_press().unwrap_or(0)
    }

    /// The code for a key atom. `:shift`, `:ctrl` and `:alt` give the left key's.
    fn key_code(key: Key) -> i64 {
        keys::sides(key.0)[0]
    }

    /// The code for a key's name or character, in either case, or 0 if there is no such key.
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

    #[test]
    fn key_last_gives_each_press_of_the_frame_once() {
        let game = &mut Game::default();
        [66, 65, 65].into_iter().for_each(|code| game.keyboard.press(code));
        assert_eq!([key_last(game), key_last(game), key_last(game)], [66, 65, 0]);
        game.keyboard.press(67);
        game.end_frame();
        assert_eq!(key_last(game), 0);
    }
}
