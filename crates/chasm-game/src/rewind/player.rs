//! What the person at the window is really doing, whatever time the game is at.

use std::collections::BTreeMap;

use super::tape::kept;
use crate::Event;

#[derive(Default)]
pub struct Player {
    /// The latest event of each key, button, stick and the like.
    latest: BTreeMap<(u8, i64, usize), Event<'static>>,
    /// The keys that the game is not told of.
    pub reserved: Vec<i64>,
    /// Those of them that have gone down, for the host to take, and those that are held.
    pub presses: Vec<i64>,
    pub held: Vec<i64>,
}

impl Player {
    pub fn intercepts(&mut self, event: &Event) -> bool {
        match *event {
            Event::Key { code, down } if self.reserved.contains(&code) || self.held.contains(&code) => {
                self.presses.extend((down && !self.held.contains(&code)).then_some(code));
                self.held.retain(|&other| other != code);
                self.held.extend(down.then_some(code));
                return true;
            }
            // The window will not hear of the releases.
            Event::Focus(false) => {
                self.held.clear();
                for event in self.latest.values_mut() {
                    if let Event::Key { down, .. } | Event::MouseButton { down, .. } = event {
                        *down = false;
                    }
                }
            }
            _ => {}
        }
        self.latest.extend(control(event).zip(kept(event)));
        false
    }

    /// What brings a game from the past up to date. As after a pause, that has no presses.
    pub fn state(&self) -> Vec<Event<'static>> {
        self.latest.values().filter(|event| !event.is_action()).cloned().collect()
    }
}

fn control(event: &Event) -> Option<(u8, i64, usize)> {
    Some(match *event {
        Event::Focus(_) => (0, 0, 0),
        Event::Key { code, .. } => (1, code, 0),
        Event::Mouse(_) => (2, 0, 0),
        Event::MouseButton { button, .. } => (3, 0, button),
        Event::Touch(finger, _) => (4, 0, finger),
        Event::GamepadButton { pad, button, .. } => (5, pad as i64, button),
        Event::GamepadAxis { pad, axis, .. } => (6, pad as i64, axis),
        Event::Gamepad { pad, .. } => (7, pad as i64, 0),
        _ => return None,
    })
}
