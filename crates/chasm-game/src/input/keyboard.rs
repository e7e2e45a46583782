use std::collections::VecDeque;

use super::buttons::{Button, Buttons};
use crate::keys::{self, KEY_CODES};

/// How many presses of one frame `key_last` can give, as in raylib.
const MAX_QUEUED: usize = 16;

#[derive(Default)]
pub struct Keyboard {
    pub keys: Buttons<KEY_CODES>,
    pub presses: VecDeque<i64>,
    pub text: String,
}

impl Keyboard {
    pub fn set(&mut self, code: i64, down: bool) {
        if self.keys.set(code as usize, down) && down && self.presses.len() < MAX_QUEUED {
            self.presses.reserve(MAX_QUEUED - self.presses.len());
            self.presses.push_back(code);
        }
    }

    /// Whether the key passes a test. For `:shift` and the like, whether the one on either side does.
    pub fn test(&self, code: i64, test: impl Fn(Button) -> bool) -> bool {
        keys::sides(code).into_iter().any(|code| test(self.keys.get(code)))
    }

    pub fn end_frame(&mut self) {
        self.keys.end_frame();
        self.presses.clear();
        self.text.clear();
    }
}
