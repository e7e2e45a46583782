//! Keys by name. The codes are raylib's, and each names a place by what a US keyboard has there.

use chasm_runtime::{Coded, Codes};
use chasm_types::AtomSet;

/// Every real key's code is below this.
pub(crate) const KEY_CODES: usize = 349;

// Our own codes, for a modifier on either side.
const SHIFT: i64 = 400;
const CTRL: i64 = 401;
const ALT: i64 = 402;

pub(crate) struct KeyNames;

/// A key parameter.
pub(crate) type Key = Coded<KeyNames>;

impl Codes for KeyNames {
    const SET: &'static AtomSet = &AtomSet { noun: "key", members: NAMES };
}

/// The code of the key with this atom's name, in either case, or with this character on it.
pub fn code(name: &[u8]) -> Option<i64> {
    let is_meant = |(known, code): &&(&str, i64)| match name {
        [character @ b' '..=b'~'] => *code == i64::from(character.to_ascii_uppercase()),
        _ => known.as_bytes().eq_ignore_ascii_case(name),
    };
    NAMES.iter().find(is_meant).map(|key| key.1)
}

/// The name of the real key with this code.
pub(crate) fn name(code: i64) -> Option<&'static str> {
    atom(code).filter(|_| code < KEY_CODES as i64)
}

/// The same, with `:shift` and the like.
pub(crate) fn atom(code: i64) -> Option<&'static str> {
    NAMES.iter().find(|key| key.1 == code).map(|key| key.0)
}

/// The left and right keys that a code stands for. For most codes those are the same.
pub(crate) fn sides(code: i64) -> [i64; 2] {
    match code {
        SHIFT => [340, 344],
        CTRL => [341, 345],
        ALT => [342, 346],
        _ => [code; 2],
    }
}

#[rustfmt::skip]
const NAMES: &[(&str, i64)] = &[
    ("space", 32), ("apostrophe", 39), ("comma", 44), ("minus", 45), ("period", 46), ("slash", 47),
    ("zero", 48), ("one", 49), ("two", 50), ("three", 51), ("four", 52), ("five", 53), ("six", 54), ("seven", 55),
    ("eight", 56), ("nine", 57),
    ("semicolon", 59), ("equal", 61),
    ("a", 65), ("b", 66), ("c", 67), ("d", 68), ("e", 69), ("f", 70), ("g", 71), ("h", 72), ("i", 73), ("j", 74),
    ("k", 75), ("l", 76), ("m", 77), ("n", 78), ("o", 79), ("p", 80), ("q", 81), ("r", 82), ("s", 83), ("t", 84),
    ("u", 85), ("v", 86), ("w", 87), ("x", 88), ("y", 89), ("z", 90),
    ("left_bracket", 91), ("backslash", 92), ("right_bracket", 93), ("grave", 96),
    ("escape", 256), ("enter", 257), ("tab", 258), ("backspace", 259), ("insert", 260), ("delete", 261),
    ("right", 262), ("left", 263), ("down", 264), ("up", 265), ("page_up", 266), ("page_down", 267), ("home", 268),
    ("end", 269), ("caps_lock", 280), ("scroll_lock", 281), ("num_lock", 282), ("print_screen", 283),
    ("pause", 284),
    ("f1", 290), ("f2", 291), ("f3", 292), ("f4", 293), ("f5", 294), ("f6", 295), ("f7", 296), ("f8", 297),
    ("f9", 298), ("f10", 299), ("f11", 300), ("f12", 301),
    ("kp_0", 320), ("kp_1", 321), ("kp_2", 322), ("kp_3", 323), ("kp_4", 324), ("kp_5", 325), ("kp_6", 326),
    ("kp_7", 327), ("kp_8", 328), ("kp_9", 329), ("kp_decimal", 330), ("kp_divide", 331), ("kp_multiply", 332),
    ("kp_subtract", 333), ("kp_add", 334), ("kp_enter", 335), ("kp_equal", 336),
    ("left_shift", 340), ("left_ctrl", 341), ("left_control", 341), ("left_alt", 342), ("left_super", 343),
    ("right_shift", 344), ("right_ctrl", 345), ("right_control", 345), ("right_alt", 346), ("right_super", 347),
    ("kb_menu", 348),
    ("back", 4), ("menu", 5), ("volume_up", 24), ("volume_down", 25),
    ("shift", SHIFT), ("ctrl", CTRL), ("alt", ALT),
];
