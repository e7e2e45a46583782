//! What the codes of one evdev device mean.

use chasm_game::Event;
use evdev::{AbsoluteAxisCode as Axis, EventSummary, InputEvent, KeyCode as Key};

use super::*;

/// A stick at rest is never quite in the middle.
const DEAD_ZONE: f64 = 0.1;

/// Sony's and Nintendo's. Their drivers name the face buttons by position. Others go by an Xbox pad's letters, and the
/// kernel's X and Y are its north and west.
const VENDORS_BY_POSITION: [u16; 2] = [0x054c, 0x057e];

/// Plain USB gamepads number their buttons from `BTN_TRIGGER`, mostly in this order.
const NUMBERED_BUTTONS: [usize; 12] = [
    NORTH,
    EAST,
    SOUTH,
    WEST,
    LEFT_BUMPER,
    RIGHT_BUMPER,
    LEFT_TRIGGER,
    RIGHT_TRIGGER,
    SELECT,
    START,
    LEFT_STICK,
    RIGHT_STICK,
];

pub struct Layout {
    pub vendor: u16,
    /// Each with its least and greatest value.
    pub axes: Vec<(Axis, [i32; 2])>,
}

impl Layout {
    pub fn translate(&self, pad: usize, event: InputEvent, report: &mut dyn FnMut(Event)) {
        match event.destructure() {
            EventSummary::Key(_, key, value @ 0..=1) => self.translate_key(pad, key, value == 1, report),
            EventSummary::AbsoluteAxis(_, axis, value) => self.translate_axis(pad, axis, value, report),
            _ => {}
        }
    }

    fn translate_key(&self, pad: usize, key: Key, down: bool, report: &mut dyn FnMut(Event)) {
        let Some(button) = self.button(key) else { return };
        let (axis, code) = match button {
            LEFT_TRIGGER => (LEFT_TRIGGER_AXIS, self.trigger_codes()[0]),
            RIGHT_TRIGGER => (RIGHT_TRIGGER_AXIS, self.trigger_codes()[1]),
            _ => return report(Event::GamepadButton { pad, button, down }),
        };
        if self.range(code).is_none() {
            report_trigger(pad, axis, button, if down { 1.0 } else { -1.0 }, report);
        }
    }

    fn translate_axis(&self, pad: usize, code: Axis, raw: i32, report: &mut dyn FnMut(Event)) {
        let Some([least, most]) = self.range(code).map(|range| range.map(f64::from)) else { return };
        let value = ((f64::from(raw) - least) / (most - least) * 2.0 - 1.0).clamp(-1.0, 1.0);
        let stick = |axis| Event::GamepadAxis { pad, axis, value: if value.abs() < DEAD_ZONE { 0.0 } else { value } };
        let hat = |negative, positive| {
            [(negative, value < -0.5), (positive, value > 0.5)].map(|(button, down)| Event::GamepadButton {
                pad,
                button,
                down,
            })
        };
        let [left_trigger, right_trigger] = self.trigger_codes();
        match code {
            _ if code == left_trigger => report_trigger(pad, LEFT_TRIGGER_AXIS, LEFT_TRIGGER, value, report),
            _ if code == right_trigger => report_trigger(pad, RIGHT_TRIGGER_AXIS, RIGHT_TRIGGER, value, report),
            Axis::ABS_X => report(stick(LEFT_X)),
            Axis::ABS_Y => report(stick(LEFT_Y)),
            Axis::ABS_RX | Axis::ABS_Z => report(stick(RIGHT_X)),
            Axis::ABS_RY | Axis::ABS_RZ => report(stick(RIGHT_Y)),
            Axis::ABS_HAT0X => hat(DPAD_LEFT, DPAD_RIGHT).into_iter().for_each(report),
            Axis::ABS_HAT0Y => hat(DPAD_UP, DPAD_DOWN).into_iter().for_each(report),
            _ => {}
        }
    }

    fn range(&self, code: Axis) -> Option<[i32; 2]> {
        self.axes.iter().find(|(axis, [least, most])| *axis == code && least < most).map(|axis| axis.1)
    }

    /// A device without `ABS_RX` uses the Z axes for its right stick.
    fn trigger_codes(&self) -> [Axis; 2] {
        match self.range(Axis::ABS_RX) {
            Some(_) => [Axis::ABS_Z, Axis::ABS_RZ],
            None => [Axis::ABS_BRAKE, Axis::ABS_GAS],
        }
    }

    fn button(&self, key: Key) -> Option<usize> {
        let [north, west] = if VENDORS_BY_POSITION.contains(&self.vendor) { [NORTH, WEST] } else { [WEST, NORTH] };
        Some(match key {
            Key::BTN_DPAD_UP | Key::BTN_TRIGGER_HAPPY3 => DPAD_UP,
            Key::BTN_DPAD_RIGHT | Key::BTN_TRIGGER_HAPPY2 => DPAD_RIGHT,
            Key::BTN_DPAD_DOWN | Key::BTN_TRIGGER_HAPPY4 => DPAD_DOWN,
            Key::BTN_DPAD_LEFT | Key::BTN_TRIGGER_HAPPY1 => DPAD_LEFT,
            Key::BTN_NORTH => north,
            Key::BTN_EAST => EAST,
            Key::BTN_SOUTH => SOUTH,
            Key::BTN_WEST => west,
            Key::BTN_TL => LEFT_BUMPER,
            Key::BTN_TL2 => LEFT_TRIGGER,
            Key::BTN_TR => RIGHT_BUMPER,
            Key::BTN_TR2 => RIGHT_TRIGGER,
            Key::BTN_SELECT => SELECT,
            Key::BTN_MODE => HOME,
            Key::BTN_START => START,
            Key::BTN_THUMBL => LEFT_STICK,
            Key::BTN_THUMBR => RIGHT_STICK,
            _ => *NUMBERED_BUTTONS.get(usize::from(key.0.checked_sub(Key::BTN_TRIGGER.0)?))?,
        })
    }
}

/// A trigger is both an axis and a button, whichever the device has.
fn report_trigger(pad: usize, axis: usize, button: usize, value: f64, report: &mut dyn FnMut(Event)) {
    report(Event::GamepadAxis { pad, axis, value });
    report(Event::GamepadButton { pad, button, down: value > 0.0 });
}

#[cfg(test)]
mod tests {
    use evdev::EventType;

    use super::*;

    fn layout(vendor: u16, axes: &[Axis]) -> Layout {
        let hats = [Axis::ABS_HAT0X, Axis::ABS_HAT0Y].map(|hat| (hat, [-1, 1]));
        Layout { vendor, axes: axes.iter().map(|&axis| (axis, [0, 200])).chain(hats).collect() }
    }

    fn xbox() -> Layout {
        layout(0x045e, &[Axis::ABS_X, Axis::ABS_Y, Axis::ABS_RX, Axis::ABS_RY, Axis::ABS_Z, Axis::ABS_RZ])
    }

    fn key(key: Key, value: i32) -> InputEvent {
        InputEvent::new(EventType::KEY.0, key.0, value)
    }

    fn axis(axis: Axis, value: i32) -> InputEvent {
        InputEvent::new(EventType::ABSOLUTE.0, axis.0, value)
    }

    /// Each expectation is events as an input file has them, less `gamepad_`.
    #[track_caller]
    fn check(layout: &Layout, cases: &[(InputEvent, &[&str])]) {
        for (event, expected) in cases {
            let mut expected = expected.iter().map(|line| format!("gamepad_{line}").parse::<Event>().unwrap());
            layout.translate(2, *event, &mut |reported| assert_eq!(Some(reported), expected.next(), "{event:?}"));
            assert_eq!(expected.next(), None, "{event:?}");
        }
    }

    #[test]
    fn an_xbox_pad() {
        check(
            &xbox(),
            &[
                (key(Key::BTN_SOUTH, 1), &["down 2 7"]),
                (key(Key::BTN_SOUTH, 2), &[]),
                (key(Key::BTN_EAST, 0), &["up 2 6"]),
                (key(Key::BTN_NORTH, 1), &["down 2 8"]),
                (key(Key::BTN_WEST, 1), &["down 2 5"]),
                (key(Key::BTN_TL, 1), &["down 2 9"]),
                (key(Key::BTN_START, 1), &["down 2 15"]),
                (key(Key::BTN_THUMBR, 1), &["down 2 17"]),
                (key(Key::KEY_A, 1), &[]),
                (axis(Axis::ABS_X, 0), &["axis 2 0 -1"]),
                (axis(Axis::ABS_Y, 150), &["axis 2 1 0.5"]),
                (axis(Axis::ABS_RX, 105), &["axis 2 2 0"]),
                (axis(Axis::ABS_RY, 999), &["axis 2 3 1"]),
                (axis(Axis::ABS_Z, 0), &["axis 2 4 -1", "up 2 10"]),
                (axis(Axis::ABS_RZ, 200), &["axis 2 5 1", "down 2 12"]),
                (axis(Axis::ABS_HAT0X, -1), &["down 2 4", "up 2 2"]),
                (axis(Axis::ABS_HAT0Y, 1), &["up 2 1", "down 2 3"]),
                (axis(Axis::ABS_HAT0Y, 0), &["up 2 1", "up 2 3"]),
            ],
        );
    }

    #[test]
    fn a_playstation_pad_names_buttons_by_position_and_has_two_codes_for_a_trigger() {
        check(
            &Layout { vendor: 0x054c, ..xbox() },
            &[
                (key(Key::BTN_NORTH, 1), &["down 2 5"]),
                (key(Key::BTN_WEST, 1), &["down 2 8"]),
                (key(Key::BTN_DPAD_LEFT, 1), &["down 2 4"]),
                (key(Key::BTN_TL2, 1), &[]),
            ],
        );
    }

    #[test]
    fn a_plain_usb_pad_has_numbered_buttons_and_no_analogue_triggers() {
        check(
            &layout(0x0079, &[Axis::ABS_X, Axis::ABS_Y, Axis::ABS_Z, Axis::ABS_RZ]),
            &[
                (key(Key::BTN_THUMB2, 1), &["down 2 7"]),
                (key(Key::BTN_BASE, 1), &["axis 2 4 1", "down 2 10"]),
                (key(Key::BTN_BASE2, 0), &["axis 2 5 -1", "up 2 12"]),
                (axis(Axis::ABS_Z, 200), &["axis 2 2 1"]),
                (axis(Axis::ABS_RZ, 50), &["axis 2 3 -0.5"]),
                (axis(Axis::ABS_GAS, 1), &[]),
            ],
        );
    }
}
