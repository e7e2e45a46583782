//! What a game shows the player for a key.

use std::collections::BTreeMap;

use crate::keys;

/// The labels that differ from a US keyboard's.
#[derive(Clone, Default)]
pub struct KeyLabels {
    own: BTreeMap<i64, String>,
    /// A bit for each key whose label the script has asked for in this frame.
    asked: u128,
}

impl KeyLabels {
    /// Empty for a code that is no key's.
    pub fn get(&self, code: i64) -> String {
        self.own.get(&code).cloned().unwrap_or_else(|| usual_label(code))
    }

    pub fn set(&mut self, code: i64, label: &str) {
        self.own.insert(code, label.to_owned());
    }

    /// Whether the layout has a say in this key's label, and has not had it in this frame.
    pub fn take_question(&mut self, code: i64) -> bool {
        let bit = character(code).map_or(0, |_| 1 << code);
        let is_new = self.asked & bit != bit;
        self.asked |= bit;
        is_new
    }

    pub fn end_frame(&mut self) {
        self.asked = 0;
    }
}

/// What the key shows on a US keyboard, if it is one that layouts differ in.
fn character(code: i64) -> Option<char> {
    keys::name(code).and(u8::try_from(code).ok().filter(u8::is_ascii_graphic)).map(char::from)
}

fn usual_label(code: i64) -> String {
    let word = |word: &str| match word {
        "kp" => Some("Keypad".to_owned()),
        "kb" => None,
        _ => Some(word[..1].to_ascii_uppercase() + &word[1..]),
    };
    let words = keys::atom(code).into_iter().flat_map(|name| name.split('_')).filter_map(word);
    character(code).map_or_else(|| words.collect::<Vec<_>>().join(" "), String::from)
}
