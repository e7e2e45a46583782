use crate::{Keyboard, keys};

/// Down, pressed and released, for a frame that then ends.
fn frame(keyboard: &mut Keyboard, name: &str) -> [bool; 3] {
    let code = keys::code(name.as_bytes()).unwrap();
    let state = [keyboard.is_down(code), keyboard.was_pressed(code), keyboard.was_released(code)];
    keyboard.end_frame();
    state
}

#[test]
fn a_held_key_is_pressed_once() {
    let keyboard = &mut Keyboard::default();
    keyboard.press(65);
    assert_eq!(frame(keyboard, "a"), [true, true, false]);
    keyboard.press(65);
    assert_eq!(frame(keyboard, "a"), [true, false, false]);
    keyboard.release_all();
    assert_eq!(frame(keyboard, "a"), [false, false, true]);
    keyboard.release(65);
    assert_eq!(frame(keyboard, "a"), [false; 3]);
}

#[test]
fn a_tap_between_frames_lasts_one() {
    let keyboard = &mut Keyboard::default();
    keyboard.press(32);
    keyboard.release(32);
    assert_eq!([frame(keyboard, "space"), frame(keyboard, "space")], [[true; 3], [false; 3]]);
}

#[test]
fn modifiers_mean_either_side() {
    for modifier in ["shift", "ctrl", "alt"] {
        for (side, other) in [("left", "right"), ("right", "left")] {
            let keyboard = &mut Keyboard::default();
            keyboard.press(keys::code(format!("{side}_{modifier}").as_bytes()).unwrap());
            assert_eq!(frame(keyboard, modifier), [true, true, false]);
            assert_eq!(frame(keyboard, &format!("{other}_{modifier}")), [false; 3]);
        }
    }
}

#[test]
fn other_codes_are_never_down() {
    let keyboard = &mut Keyboard::default();
    for code in [-1, 349, i64::MIN, i64::MAX] {
        keyboard.press(code);
        assert!(!keyboard.is_down(code));
    }
}
