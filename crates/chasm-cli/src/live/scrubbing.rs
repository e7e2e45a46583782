//! The keys that move a game through its past from its own window.

use chasm::{Error, Stopped};
use chasm_game::{Script, keys};

use super::living::Living;
use super::stage::Stage;

/// The first is always kept from the game, and the others once that has been pressed.
const KEYS: [&str; 4] = ["f7", "f8", "f5", "f6"];
/// How many frames a key moves by at each turn of the window, once it has been held for this many turns.
const SPEEDS: [(u32, u64); 3] = [(150, 8), (60, 3), (15, 1)];

pub struct Scrubbing {
    codes: [i64; 4],
    pub is_on: bool,
    held_for: u32,
}

impl Scrubbing {
    pub fn new() -> Scrubbing {
        let codes = KEYS.map(|name| keys::code(name.as_bytes()).expect("it is a key's name"));
        Scrubbing { codes, is_on: false, held_for: 0 }
    }
}

impl<Code: Living> Stage<Code> {
    /// For once in each turn of the window.
    pub fn scrub(&mut self) -> Result<(), Stopped> {
        let (codes, was_on) = (self.scrubbing.codes, self.scrubbing.is_on);
        let [presses, held] = self.travel.timeline.rewinder.reserve_keys(&codes[..if was_on { 4 } else { 1 }]);
        if self.awaits_start || (presses.is_empty() && held.is_empty()) {
            return Ok(());
        }
        if let Err(error) = self.obey_keys(&presses, &held) {
            self.scrubbing.held_for = 0;
            self.surroundings.survive(error)?;
        }
        self.show_troubles();
        Ok(())
    }

    fn obey_keys(&mut self, presses: &[i64], held: &[i64]) -> Result<(), Error> {
        let ([back, forward, play, repeat], frame) = (self.scrubbing.codes, self.game().frames());
        self.scrubbing.held_for = if presses.is_empty() { self.scrubbing.held_for + 1 } else { 0 };
        let speed = SPEEDS.iter().find(|speed| self.scrubbing.held_for >= speed.0).map_or(0, |speed| speed.1);
        let frames =
            |key| presses.iter().filter(|&&one| one == key).count() as u64 + speed * u64::from(held.contains(&key));
        if frames(back) != frames(forward) {
            self.scrubbing.is_on = true;
            self.go_to((frame + frames(forward)).saturating_sub(frames(back)))?;
        }
        if presses.contains(&repeat) && self.frames_back() > 0 {
            self.begin_replay(true)?;
            (self.is_paused, self.troubles.fault) = (false, None);
        }
        if presses.contains(&play) {
            self.end_replay();
            (self.scrubbing.is_on, self.is_paused, self.troubles.fault) = (false, false, None);
        }
        Ok(())
    }

    /// What is shown over the game meanwhile.
    pub fn scrubbing_help(&mut self) -> Option<String> {
        self.scrubbing.is_on.then(|| match (self.travel.is_looping(), self.game().frames(), self.frames_back()) {
            (true, frame, _) => format!("Frame {frame}, looping. F7 back, F5 play on\n"),
            (false, frame, back) => format!("Frame {frame}, {back} back. F7 back, F8 forward, F6 loop, F5 play on\n"),
        })
    }
}
