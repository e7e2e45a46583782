use std::collections::VecDeque;

use super::buttons::{Button, Buttons};
use super::key_labels::KeyLabels;
use crate::keys::{self, KEY_CODES};

/// Room for this many presses in a frame is made at the first, so that a warm frame does not allocate.
const USUAL_PRESSES: usize = 16;

#[derive(Clone, Default)]
pub struct Keyboard {
    pub keys: Buttons<KEY_CODES>,
    pub presses: VecDeque<i64>,
    pub text: String,
    pub labels: KeyLabels,
}

impl Keyboard {
    pub fn set(&mut self, code: i64, down: bool) {
        if self.keys.set(code as usize, down) && down {
            self.presses.reserve(USUAL_PRESSES.saturating_sub(self.presses.len()));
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
        self.labels.end_frame();
    }
}
