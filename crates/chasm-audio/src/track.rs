//! What a handle stands for: a clip, and how the script wants it played.

use crate::clip::Clip;

const MAX_VOLUME: f64 = 2.0;
const MAX_PITCH: f64 = 16.0;

#[derive(Clone)]
pub struct Track {
    pub clip: Clip,
    pub settings: Settings,
    pub is_music: bool,
}

/// What a handle's plays have in common.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Settings {
    pub accent: Accent,
    pub looping: bool,
    /// Where the next play starts, in seconds.
    pub cue: f64,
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
