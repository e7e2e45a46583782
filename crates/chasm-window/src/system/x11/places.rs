//! XKB names each place on a keyboard, whatever the layout and however the server numbers the keys.

use chasm_game::keys;

/// The places `AE01`, `AE02` and so on, with what a US keyboard has there.
const ROWS: [(&str, &[u8]); 4] =
    [("AE", b"1234567890-="), ("AD", b"qwertyuiop[]"), ("AC", b"asdfghjkl;'\\"), ("AB", b"zxcvbnm,./")];

#[rustfmt::skip]
const OTHERS: &[(&str, &str)] = &[
    ("TLDE", "grave"), ("BKSL", "backslash"), ("SPCE", "space"), ("ESC", "escape"), ("RTRN", "enter"), ("TAB", "tab"),
    ("BKSP", "backspace"), ("INS", "insert"), ("DELE", "delete"), ("RGHT", "right"), ("LEFT", "left"),
    ("DOWN", "down"), ("UP", "up"), ("PGUP", "page_up"), ("PGDN", "page_down"), ("HOME", "home"), ("END", "end"),
    ("CAPS", "caps_lock"), ("SCLK", "scroll_lock"), ("NMLK", "num_lock"), ("PRSC", "print_screen"), ("PAUS", "pause"),
    ("KPDL", "kp_decimal"), ("KPDV", "kp_divide"), ("KPMU", "kp_multiply"), ("KPSU", "kp_subtract"),
    ("KPAD", "kp_add"), ("KPEN", "kp_enter"), ("KPEQ", "kp_equal"),
    ("LFSH", "left_shift"), ("LCTL", "left_ctrl"), ("LALT", "left_alt"), ("LWIN", "left_super"),
    ("RTSH", "right_shift"), ("RCTL", "right_ctrl"), ("RALT", "right_alt"), ("RWIN", "right_super"),
    ("LVL3", "right_alt"), ("MENU", "kb_menu"), ("COMP", "kb_menu"),
];

/// The game's code for the key at a place.
pub fn code(place: &str) -> Option<i64> {
    if let Some((_, name)) = OTHERS.iter().find(|(known, _)| *known == place) {
        return keys::code(name.as_bytes());
    }
    let (row, number) = place.split_at_checked(2)?;
    let number: usize = number.parse().ok()?;
    match row {
        "FK" => keys::code(format!("f{number}").as_bytes()),
        "KP" => keys::code(format!("kp_{number}").as_bytes()),
        _ => keys::code(&[*ROWS.iter().find(|(known, _)| *known == row)?.1.get(number.checked_sub(1)?)?]),
    }
}

#[test]
fn places_get_raylibs_codes() {
    let places = ["AD02", "AC01", "AE01", "AE10", "AB10", "AD12", "TLDE", "FK12", "KP0", "KPEN", "UP", "RALT"];
    assert_eq!(places.map(code), [87, 65, 49, 48, 47, 93, 96, 301, 320, 335, 265, 346].map(Some));
    assert_eq!(["", "FK13", "AE13", "AB00", "LSGT", "I120"].map(code), [None; 6]);
    assert!(OTHERS.iter().all(|(place, _)| code(place).is_some()));
}
