//! Simple synthesised sounds. A sample depends only on its index, so a tone takes no memory.

use std::f64::consts::TAU;

use chasm_runtime::Codes;
use chasm_runtime::chasm_types::AtomSet;

use crate::clip::Kind;

/// Leaves room for two tones at once.
const LEVEL: f64 = 0.5;
/// The length of the fade at each end, without which a tone clicks.
const EDGE_SECONDS: f64 = 0.005;
const MAX_FREQUENCY: f64 = 20_000.0;

#[derive(Clone, Copy)]
pub enum Wave {
    Sine,
    Square,
    Triangle,
    Saw,
    Noise,
}

impl Codes for Wave {
    const SET: &'static AtomSet =
        &AtomSet { noun: "wave", members: &[("sine", 0), ("square", 1), ("triangle", 2), ("saw", 3), ("noise", 4)] };
}

pub struct Tone {
    wave: Wave,
    from: f64,
    to: f64,
    seconds: f64,
}

impl Tone {
    pub const RATE: u32 = crate::Mixer::RATE;

    /// Slides from one frequency to the other.
    pub fn new(wave: i64, from: f64, to: f64, seconds: f64) -> Result<Tone, String> {
        let waves = [Wave::Sine, Wave::Square, Wave::Triangle, Wave::Saw, Wave::Noise];
        let Some(&wave) = usize::try_from(wave).ok().and_then(|index| waves.get(index)) else {
            return Err(format!("{wave} is not a wave; use :sine, :square, :triangle, :saw or :noise"));
        };
        if let Some(wrong) = [from, to].into_iter().find(|frequency| !(0.0..=MAX_FREQUENCY).contains(frequency)) {
            return Err(format!("its frequency is {wrong:?}, and must be 0 to {MAX_FREQUENCY} Hz"));
        }
        if seconds.is_nan() || seconds <= 0.0 {
            return Err(format!("its length is {seconds:?} seconds, and must be more than 0"));
        }
        Kind::Sound.check_length(seconds)?;
        Ok(Tone { wave, from, to, seconds })
    }

    pub fn frames(&self) -> u64 {
        (self.seconds * f64::from(Tone::RATE)).round().max(1.0) as u64
    }

    pub fn sample(&self, index: u64) -> f32 {
        let time = index as f64 / f64::from(Tone::RATE);
        let cycles = time * (self.from + (self.to - self.from) * (time / self.seconds) / 2.0);
        let phase = cycles.fract();
        let height = match self.wave {
            Wave::Sine => (phase * TAU).sin(),
            Wave::Square => (0.5 - phase).signum(),
            Wave::Triangle => 1.0 - 4.0 * ((phase + 0.25).fract() - 0.5).abs(),
            Wave::Saw => 2.0 * (phase + 0.5).fract() - 1.0,
            // A new level four times a cycle crosses zero as often as the other waves do.
            Wave::Noise => 2.0 * fastrand::Rng::with_seed((cycles * 4.0) as u64).fork().f64() - 1.0,
        };
        let fade = (time.min(self.seconds - time) / EDGE_SECONDS).min(1.0);
        (height * fade * LEVEL) as f32
    }
}
