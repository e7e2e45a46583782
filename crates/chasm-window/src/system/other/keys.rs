//! Translates macroquad's keys to the game's. On these systems they go by place already.

use chasm_game::keys;
use macroquad::input::KeyCode::{self, *};

pub fn code(key: KeyCode) -> Option<i64> {
    // Both sides number these runs of keys consecutively.
    for (first, last, name) in [(Space, GraveAccent, "space"), (F1, F12, "f1"), (Kp0, Kp9, "kp_0")] {
        if (first as i64..=last as i64).contains(&(key as i64)) {
            return Some(keys::code(name.as_bytes())? + key as i64 - first as i64);
        }
    }
    let name = match key {
        Escape => "escape",
        Enter => "enter",
        Tab => "tab",
        Backspace => "backspace",
        Insert => "insert",
        Delete => "delete",
        Right => "right",
        Left => "left",
        Down => "down",
        Up => "up",
        PageUp => "page_up",
        PageDown => "page_down",
        Home => "home",
        End => "end",
        CapsLock => "caps_lock",
        ScrollLock => "scroll_lock",
        NumLock => "num_lock",
        PrintScreen => "print_screen",
        Pause => "pause",
        KpDecimal => "kp_decimal",
        KpDivide => "kp_divide",
        KpMultiply => "kp_multiply",
        KpSubtract => "kp_subtract",
        KpAdd => "kp_add",
        KpEnter => "kp_enter",
        KpEqual => "kp_equal",
        LeftShift => "left_shift",
        LeftControl => "left_control",
        LeftAlt => "left_alt",
        LeftSuper => "left_super",
        RightShift => "right_shift",
        RightControl => "right_control",
        RightAlt => "right_alt",
        RightSuper => "right_super",
        Menu => "kb_menu",
        Back => "back",
        _ => return None,
    };
    keys::code(name.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_get_raylibs_codes() {
        let keys = [Space, Key9, Z, GraveAccent, F12, Kp9, Escape, Up, RightAlt, Menu];
        assert_eq!(keys.map(code), [32, 57, 90, 96, 301, 329, 256, 265, 346, 348].map(Some));
        assert_eq!([F13, World1, Unknown].map(code), [None; 3]);
    }
}
