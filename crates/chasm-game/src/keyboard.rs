//! Which keys are down, and what has happened to them since the last frame.

use std::collections::VecDeque;

use crate::keys::{self, KEY_CODES};

/// How many presses of one frame `key_last` can give, as in raylib.
const MAX_QUEUED: usize = 16;

/// A host reports events between frames, by [key code](keys). Codes that are no key's are ignored.
pub struct Keyboard {
    states: [State; KEY_CODES],
    queue: VecDeque<i64>,
}

#[derive(Clone, Copy, Default)]
struct State {
    held: bool,
    pressed: bool,
    released: bool,
}

impl Default for Keyboard {
    fn default() -> Self {
        Keyboard { states: [State::default(); KEY_CODES], queue: VecDeque::new() }
    }
}

impl Keyboard {
    /// The system's repeats of a held key change nothing.
    pub fn press(&mut self, code: i64) {
        if let Some(state) = self.state(code).filter(|state| !state.held) {
            (state.held, state.pressed) = (true, true);
            if self.queue.len() < MAX_QUEUED {
                self.queue.reserve(MAX_QUEUED - self.queue.len());
                self.queue.push_back(code);
            }
        }
    }

    pub fn release(&mut self, code: i64) {
        if let Some(state) = self.state(code).filter(|state| state.held) {
            (state.held, state.released) = (false, true);
        }
    }

    /// For a window that loses the focus, and so will not hear of the releases.
    pub fn release_all(&mut self) {
        (0..KEY_CODES as i64).for_each(|code| self.release(code));
    }

    /// A tap that began and ended since the last frame counts as down for this one.
    pub(crate) fn is_down(&self, code: i64) -> bool {
        self.either_side(code, |state| state.held || state.pressed)
    }

    pub(crate) fn was_pressed(&self, code: i64) -> bool {
        self.either_side(code, |state| state.pressed)
    }

    pub(crate) fn was_released(&self, code: i64) -> bool {
        self.either_side(code, |state| state.released)
    }

    pub(crate) fn next_press(&mut self) -> Option<i64> {
        self.queue.pop_front()
    }

    pub(crate) fn end_frame(&mut self) {
        self.states.iter_mut().for_each(|state| (state.pressed, state.released) = (false, false));
        self.queue.clear();
    }

    fn state(&mut self, code: i64) -> Option<&mut State> {
        self.states.get_mut(usize::try_from(code).ok()?)
    }

    fn either_side(&self, code: i64, test: impl Fn(&State) -> bool) -> bool {
        keys::sides(code).into_iter().filter_map(|code| self.states.get(usize::try_from(code).ok()?)).any(test)
    }
}
