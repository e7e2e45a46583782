//! Gamepads through gilrs, which knows their layouts and applies a dead zone.

use chasm_game::{Event, GAMEPADS};
use gilrs::{Axis, Button, EventType, GamepadId, Gilrs};

use super::*;

pub struct Gamepads {
    gilrs: Gilrs,
    pads: [Option<GamepadId>; GAMEPADS],
}

impl Gamepads {
    pub fn open() -> Option<Gamepads> {
        Some(Gamepads { gilrs: Gilrs::new().ok()?, pads: [None; GAMEPADS] })
    }

    pub fn poll(&mut self, report: &mut dyn FnMut(Event)) {
        while let Some(gilrs::Event { id, event, .. }) = self.gilrs.next_event() {
            let Some(pad) = self.pads.iter().position(|pad| *pad == Some(id)) else { continue };
            if event == EventType::Disconnected {
                self.pads[pad] = None;
            }
            translate(pad, event).into_iter().for_each(&mut *report);
        }
        for (id, _) in self.gilrs.gamepads() {
            if !self.pads.contains(&Some(id))
                && let Some(pad) = self.pads.iter().position(Option::is_none)
            {
                self.pads[pad] = Some(id);
                report(Event::Gamepad { pad, connected: true });
            }
        }
    }
}

/// gilrs has its sticks' y upwards, and its triggers from 0 to 1.
fn translate(pad: usize, event: EventType) -> Option<Event<'static>> {
    let axis = |axis, value: f32| Event::GamepadAxis { pad, axis, value: value.clamp(-1.0, 1.0).into() };
    Some(match event {
        EventType::Disconnected => Event::Gamepad { pad, connected: false },
        EventType::ButtonPressed(button, _) => Event::GamepadButton { pad, button: number(button)?, down: true },
        EventType::ButtonReleased(button, _) => Event::GamepadButton { pad, button: number(button)?, down: false },
        EventType::ButtonChanged(Button::LeftTrigger2, value, _) => axis(LEFT_TRIGGER_AXIS, value * 2.0 - 1.0),
        EventType::ButtonChanged(Button::RightTrigger2, value, _) => axis(RIGHT_TRIGGER_AXIS, value * 2.0 - 1.0),
        EventType::AxisChanged(Axis::LeftStickX, value, _) => axis(LEFT_X, value),
        EventType::AxisChanged(Axis::LeftStickY, value, _) => axis(LEFT_Y, 0.0 - value),
        EventType::AxisChanged(Axis::RightStickX, value, _) => axis(RIGHT_X, value),
        EventType::AxisChanged(Axis::RightStickY, value, _) => axis(RIGHT_Y, 0.0 - value),
        _ => return None,
    })
}

fn number(button: Button) -> Option<usize> {
    Some(match button {
        Button::DPadUp => DPAD_UP,
        Button::DPadRight => DPAD_RIGHT,
        Button::DPadDown => DPAD_DOWN,
        Button::DPadLeft => DPAD_LEFT,
        Button::North => NORTH,
        Button::East => EAST,
        Button::South => SOUTH,
        Button::West => WEST,
        Button::LeftTrigger => LEFT_BUMPER,
        Button::LeftTrigger2 => LEFT_TRIGGER,
        Button::RightTrigger => RIGHT_BUMPER,
        Button::RightTrigger2 => RIGHT_TRIGGER,
        Button::Select => SELECT,
        Button::Mode => HOME,
        Button::Start => START,
        Button::LeftThumb => LEFT_STICK,
        Button::RightThumb => RIGHT_STICK,
        Button::C | Button::Z | Button::Unknown => return None,
    })
}
