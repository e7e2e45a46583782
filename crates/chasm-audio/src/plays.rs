//! What is playing and how far it has got, by the game's clock.

use std::ops::Range;

use crate::clip::Clip;
use crate::track::{Accent, Settings, Track};

pub const MAX_PLAYS: usize = 64;
const MAX_COPIES: usize = 8;

/// The device runs behind the game's clock, so a play that is over stays listed this many seconds for it to finish.
const LINGER: f64 = 1.0;
/// A device that is slow to open joins a play at most this many seconds behind.
const MAX_LAG: f64 = 0.25;
/// Sixty sixtieths of a second add up to a second only within rounding.
const ROUNDING: f64 = 1e-9;

/// Oldest first.
#[derive(Clone, Default)]
pub struct Plays {
    list: Vec<Play>,
    last_serial: u64,
}

#[derive(Clone)]
pub struct Play {
    /// Tells the mixer which voice this is. A new one makes it start afresh.
    pub serial: u64,
    pub clip: Clip,
    pub settings: Settings,
    pub accent: Accent,
    pub paused: bool,
    track: i64,
    is_music: bool,
    /// In seconds of the clip.
    position: f64,
    /// The seconds of the clip that have gone by under this serial.
    played: f64,
    /// Whether it has gone back to the start of its loop under this serial.
    has_looped: bool,
    /// The seconds since it reached its end.
    over_for: Option<f64>,
}

impl Play {
    /// The handle's volume, pitch and pan together with this play's own.
    pub fn heard(&self) -> Accent {
        let (shared, own) = (self.settings.accent, self.accent);
        shared
            .with_volume(shared.volume * own.volume)
            .with_pitch(shared.pitch * own.pitch)
            .with_pan(shared.pan + own.pan)
    }

    /// Where a voice should begin, in seconds.
    pub fn entry(&self) -> f64 {
        // Music would stay that far behind the game for good, which only hearing its start is worth.
        let lag = if self.is_music && self.played > MAX_LAG { 0.0 } else { self.played.min(MAX_LAG) };
        if self.has_looped { self.within_loop(self.position - lag) } else { (self.position - lag).max(0.0) }
    }

    /// The place in the loop that is a whole number of turns from `position`.
    fn within_loop(&self, position: f64) -> f64 {
        let Range { start, end } = self.clip.looped_seconds();
        start + ((position - start + ROUNDING).rem_euclid(end - start) - ROUNDING).max(0.0)
    }

    fn is_live(&self, id: i64) -> bool {
        self.track == id && self.over_for.is_none()
    }

    fn advance(&mut self, seconds: f64) {
        // No clip is this long, and the sums stay finite.
        let step = (seconds * self.heard().pitch).min(1e9);
        let looped = self.clip.looped_seconds();
        // From past its loop, a play goes on to the clip's end first.
        let end = if self.settings.looping && self.position <= looped.end { looped.end } else { self.clip.seconds() };
        self.position += step;
        self.played += step;
        match &mut self.over_for {
            Some(over_for) => *over_for += seconds,
            None if self.position + ROUNDING < end => {}
            None if self.settings.looping => {
                (self.position, self.has_looped) = (self.within_loop(looped.start + (self.position - end)), true);
            }
            None => self.over_for = Some(0.0),
        }
    }
}

impl Plays {
    pub fn all(&self) -> &[Play] {
        &self.list
    }

    pub fn advance(&mut self, seconds: f64) {
        self.list.iter_mut().filter(|play| !play.paused).for_each(|play| play.advance(seconds));
        self.list.retain(|play| play.over_for.is_none_or(|over_for| over_for < LINGER));
    }

    /// Adds a play to those of the handle.
    pub fn start(&mut self, id: i64, track: &Track, accent: Accent) {
        // Copies in step with each other would only be one sound, louder.
        let is_twin = |play: &Play| play.track == id && play.played == 0.0 && play.accent.pitch == accent.pitch;
        if let Some(twin) = self.list.iter_mut().find(|play| is_twin(play) && !play.paused) {
            if accent.volume > twin.accent.volume {
                twin.accent = accent;
            }
            return;
        }
        if let Some(index) = self.place_to_free(id) {
            self.list.remove(index);
        }
        self.list.reserve_exact(MAX_PLAYS - self.list.len());
        self.last_serial += 1;
        self.list.push(Play {
            serial: self.last_serial,
            clip: track.clip.clone(),
            settings: track.settings,
            accent,
            paused: false,
            track: id,
            is_music: track.is_music,
            position: track.settings.cue,
            played: 0.0,
            has_looped: false,
            over_for: None,
        });
    }

    /// At a limit, the play that will be missed least.
    fn place_to_free(&self, id: i64) -> Option<usize> {
        let too_many_copies = self.list.iter().filter(|play| play.track == id).count() == MAX_COPIES;
        let candidates = self.list.iter().enumerate();
        let candidates = candidates
            .filter(|(_, play)| if too_many_copies { play.track == id } else { self.list.len() == MAX_PLAYS });
        let least = candidates.min_by_key(|(_, play)| (play.over_for.is_none(), play.is_music, play.settings.looping));
        least.map(|(index, _)| index)
    }

    pub fn stop(&mut self, id: i64) {
        self.list.retain(|play| play.track != id);
    }

    /// With new serials, so that the mixer starts each where it is.
    pub fn take_on(&mut self, other: &Plays) {
        self.list.clone_from(&other.list);
        for play in &mut self.list {
            self.last_serial += 1;
            play.serial = self.last_serial;
        }
    }

    pub fn clear(&mut self) {
        self.list.clear();
    }

    pub fn is_playing(&self, id: i64) -> bool {
        self.list.iter().any(|play| play.is_live(id) && !play.paused)
    }

    /// How far the handle's newest play has got, unless it is stopped.
    pub fn position(&self, id: i64) -> Option<f64> {
        self.list.iter().rfind(|play| play.is_live(id)).map(|play| play.position)
    }

    pub fn set_paused(&mut self, id: i64, paused: bool) {
        self.live(id).for_each(|play| play.paused = paused);
    }

    pub fn apply(&mut self, id: i64, settings: Settings) {
        self.live(id).for_each(|play| play.settings = settings);
    }

    pub fn seek(&mut self, id: i64, seconds: f64) {
        self.restart(id, |play| play.position = seconds);
    }

    pub fn replace_clip(&mut self, id: i64, clip: &Clip) {
        self.restart(id, |play| {
            play.clip = clip.clone();
            if play.settings.looping && play.position >= clip.seconds() {
                play.position = play.within_loop(play.position);
            }
        });
    }

    fn restart(&mut self, id: i64, change: impl Fn(&mut Play)) {
        for play in self.list.iter_mut().filter(|play| play.is_live(id)) {
            change(play);
            self.last_serial += 1;
            (play.serial, play.played, play.has_looped) = (self.last_serial, 0.0, false);
        }
    }

    fn live(&mut self, id: i64) -> impl Iterator<Item = &mut Play> {
        self.list.iter_mut().filter(move |play| play.is_live(id))
    }
}
