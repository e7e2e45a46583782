//! What is playing and how far it has got, by the game's clock.

use std::sync::Arc;

use crate::clip::Clip;
use crate::library::Track;

pub const MAX_PLAYS: usize = 64;
const MAX_COPIES: usize = 8;
pub const MAX_VOLUME: f64 = 2.0;
pub const MAX_PITCH: f64 = 16.0;

/// The device runs behind the game's clock, so a play that is over stays listed this many seconds for it to finish.
const LINGER: f64 = 1.0;
/// A device that is slow to open joins a play at most this many seconds behind.
const MAX_LAG: f64 = 0.25;
/// Sixty sixtieths of a second add up to a second only within rounding.
const ROUNDING: f64 = 1e-9;

/// Oldest first.
#[derive(Default)]
pub struct Plays {
    list: Vec<Play>,
    last_serial: u64,
}

#[derive(Clone)]
pub struct Play {
    /// Tells the mixer which voice this is. A new one makes it start afresh.
    pub serial: u64,
    pub clip: Arc<Clip>,
    pub settings: Settings,
    pub accent: Accent,
    pub paused: bool,
    track: i64,
    is_music: bool,
    /// In seconds of the clip.
    position: f64,
    /// The seconds of the clip that have gone by under this serial.
    played: f64,
    /// The seconds since it reached its end.
    over_for: Option<f64>,
}

/// What a handle's plays have in common.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub accent: Accent,
    pub looping: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Accent {
    pub volume: f64,
    pub pitch: f64,
    pub pan: f64,
}

impl Default for Accent {
    fn default() -> Self {
        Accent { volume: 1.0, pitch: 1.0, pan: 0.0 }
    }
}

/// Each brings a value into range, and ignores one that means nothing.
impl Accent {
    pub fn with_volume(self, volume: f64) -> Accent {
        if volume.is_nan() { self } else { Accent { volume: volume.clamp(0.0, MAX_VOLUME), ..self } }
    }

    pub fn with_pitch(self, pitch: f64) -> Accent {
        if pitch > 0.0 { Accent { pitch: pitch.clamp(1.0 / MAX_PITCH, MAX_PITCH), ..self } } else { self }
    }

    pub fn with_pan(self, pan: f64) -> Accent {
        if pan.is_nan() { self } else { Accent { pan: pan.clamp(-1.0, 1.0), ..self } }
    }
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
        let entry = self.position - self.played.min(MAX_LAG);
        if self.settings.looping { entry.rem_euclid(self.clip.seconds()) } else { entry.max(0.0) }
    }

    fn is_live(&self, id: i64) -> bool {
        self.track == id && self.over_for.is_none()
    }

    fn advance(&mut self, seconds: f64) {
        // No clip is this long, and the sums stay finite.
        let step = (seconds * self.heard().pitch).min(1e9);
        self.position += step;
        self.played += step;
        let length = self.clip.seconds();
        match &mut self.over_for {
            Some(over_for) => *over_for += seconds,
            None if self.position + ROUNDING < length => {}
            None if self.settings.looping => self.position = ((self.position + ROUNDING) % length - ROUNDING).max(0.0),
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
    pub fn start(&mut self, id: i64, track: &mut Track, accent: Accent) {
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
            is_music: track.is_music(),
            position: std::mem::take(&mut track.cue),
            played: 0.0,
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

    pub fn replace_clip(&mut self, id: i64, clip: &Arc<Clip>) {
        self.restart(id, |play| {
            play.clip = clip.clone();
            if play.settings.looping {
                play.position %= clip.seconds();
            }
        });
    }

    fn restart(&mut self, id: i64, change: impl Fn(&mut Play)) {
        for play in self.list.iter_mut().filter(|play| play.is_live(id)) {
            change(play);
            self.last_serial += 1;
            (play.serial, play.played) = (self.last_serial, 0.0);
        }
    }

    fn live(&mut self, id: i64) -> impl Iterator<Item = &mut Play> {
        self.list.iter_mut().filter(move |play| play.is_live(id))
    }
}
