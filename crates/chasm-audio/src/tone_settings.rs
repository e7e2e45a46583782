//! The settings of those tones that a script has changed or unloaded.
//!
//! A game may adjust a fresh tone in every frame, and nothing says when it has dropped a handle. So a full table forgets
//! half of its entries, starting with those that look thrown away.

use std::collections::BTreeMap;

use crate::track::Settings;

pub const MAX_ADJUSTED_TONES: usize = 65_536;

#[derive(Clone, Default)]
pub struct ToneSettings {
    entries: BTreeMap<i64, Entry>,
    /// Counts from 0, which is before the game's first.
    pub frame: u64,
}

#[derive(Clone)]
struct Entry {
    /// Nothing once it is unloaded.
    settings: Option<Settings>,
    adjusted_in: u64,
    played_in: Option<u64>,
}

impl ToneSettings {
    /// Nothing for an unloaded tone.
    pub fn get(&self, id: i64) -> Option<Settings> {
        self.entries.get(&id).map_or(Some(Settings::default()), |entry| entry.settings)
    }

    pub fn set(&mut self, id: i64, settings: Option<Settings>, is_playing: impl Fn(i64) -> bool) {
        if settings == Some(Settings::default()) {
            self.entries.remove(&id);
            return;
        }
        if self.entries.len() == MAX_ADJUSTED_TONES && !self.entries.contains_key(&id) {
            let mut ranks: Vec<_> =
                self.entries.iter().map(|(&id, entry)| (is_playing(id), entry.worth(), id)).collect();
            for (.., id) in ranks.select_nth_unstable(MAX_ADJUSTED_TONES / 2).0 {
                self.entries.remove(id);
            }
        }
        let played_in = is_playing(id).then_some(self.frame);
        self.entries.insert(id, Entry { settings, adjusted_in: self.frame, played_in });
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn note_play(&mut self, id: i64) {
        self.entries.entry(id).and_modify(|entry| entry.played_in = Some(self.frame));
    }
}

impl Entry {
    /// Whether the script seems to hold on to the tone, and when it last used it.
    fn worth(&self) -> (bool, u64) {
        let is_one_off = self.played_in == Some(self.adjusted_in) && self.adjusted_in > 0;
        (self.settings.is_some() && !is_one_off, self.played_in.unwrap_or(self.adjusted_in))
    }
}
