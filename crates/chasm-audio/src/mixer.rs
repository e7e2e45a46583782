//! Adds the voices together. This is what runs on the audio thread.

use std::sync::{Arc, Mutex};

use crate::frame::{OUTPUT_RATE, SILENCE};
use crate::plays::{MAX_PLAYS, Play};
use crate::voice::{Voice, approach};

/// How much of its lost gain the limiter wins back each frame: most of it within a tenth of a second.
const LIMITER_RECOVERY: f32 = 1.0 / 2400.0;

/// Turns what an [`Audio`](crate::Audio) is playing into samples.
pub struct Mixer {
    scene: Arc<Mutex<Scene>>,
    voices: Vec<Voice>,
    master_volume: f32,
    /// Follows `master_volume` without a click, once there has been any output.
    master_gain: Option<f32>,
    limiter_gain: f32,
}

/// All that the game wants heard. It replaces the last one, so nothing queues up if nobody is listening.
#[derive(Default)]
pub struct Scene {
    plays: Vec<Play>,
    master_volume: f32,
    paused: bool,
    is_new: bool,
}

impl Scene {
    pub fn post(&mut self, plays: &[Play], master_volume: f32, paused: bool) {
        self.plays.clear();
        self.plays.reserve_exact(MAX_PLAYS);
        self.plays.extend_from_slice(plays);
        (self.master_volume, self.paused, self.is_new) = (master_volume, paused, true);
    }
}

impl Mixer {
    /// Frames a second.
    pub const RATE: u32 = OUTPUT_RATE;

    pub(crate) fn new(scene: Arc<Mutex<Scene>>) -> Mixer {
        // As many voices can be fading out as are starting.
        let voices = Vec::with_capacity(2 * MAX_PLAYS);
        Mixer { scene, voices, master_volume: 1.0, master_gain: None, limiter_gain: 1.0 }
    }

    /// Writes the next frames, each a left and a right sample from -1 to 1. It never waits for the game.
    pub fn mix(&mut self, output: &mut [[f32; 2]]) {
        self.follow_scene();
        output.fill(SILENCE);
        self.voices.retain_mut(|voice| {
            voice.add_to(output);
            !voice.is_gone()
        });
        let master_gain = self.master_gain.get_or_insert(self.master_volume);
        for frame in output {
            let peak = frame[0].abs().max(frame[1].abs());
            self.limiter_gain = (self.limiter_gain + (1.0 - self.limiter_gain) * LIMITER_RECOVERY).min(1.0 / peak);
            *master_gain = approach(*master_gain, self.master_volume);
            *frame = frame.map(|sample| sample * self.limiter_gain * *master_gain);
        }
    }

    fn follow_scene(&mut self) {
        // If the game is posting a scene just now, the next call will find it.
        let Ok(mut scene) = self.scene.try_lock() else { return };
        if !std::mem::take(&mut scene.is_new) {
            return;
        }
        self.master_volume = scene.master_volume;
        self.voices.iter_mut().for_each(Voice::release);
        for play in &scene.plays {
            let paused = play.paused || scene.paused;
            match self.voices.iter_mut().find(|voice| voice.serial == play.serial) {
                Some(voice) => voice.follow(play, paused),
                None if paused => {}
                None => self.voices.push(Voice::new(play)),
            }
        }
    }
}
