//! Simple synthesised sounds. A sample depends only on its index, and the handle spells the whole tone, so a tone takes
//! no memory and a game can make any number.

use std::f64::consts::TAU;

use chasm_runtime::Codes;
use chasm_runtime::chasm_types::AtomSet;

use crate::frame::OUTPUT_RATE;
use crate::limits::Kind;

/// Leaves room for two tones at once.
const LEVEL: f64 = 0.5;
/// The length of the fade at each end, without which a tone clicks.
const EDGE_SECONDS: f64 = 0.005;
const MAX_FREQUENCY: f64 = 20_000.0;

// From the top, a handle holds the wave counted from 1, the length in frames, and the pitch. Saves hold handles, so
// this layout stays.
const LENGTH_BITS: u32 = 26;
/// Two frequencies of half as many bits or, after [`STEADY`], one that is more exact.
const PITCH_BITS: u32 = 34;
const SLIDE_BITS: u32 = PITCH_BITS / 2;
const STEADY_BITS: u32 = PITCH_BITS - EXPONENT_BITS;
const EXPONENT_BITS: u32 = 4;
/// No frequency has this exponent.
const STEADY: u64 = (1 << EXPONENT_BITS) - 1;

#[derive(Clone, Copy)]
pub enum Wave {
    Sine,
    Square,
    Triangle,
    Saw,
    Noise,
}

const WAVES: [Wave; 5] = [Wave::Sine, Wave::Square, Wave::Triangle, Wave::Saw, Wave::Noise];

impl Codes for Wave {
    const SET: &'static AtomSet =
        &AtomSet { noun: "wave", members: &[("sine", 0), ("square", 1), ("triangle", 2), ("saw", 3), ("noise", 4)] };
}

#[derive(Clone, Copy)]
pub struct Tone {
    wave: Wave,
    from: f64,
    to: f64,
    pub frames: u64,
}

impl Tone {
    /// The handle of a tone that slides from one frequency to the other.
    pub fn handle(wave: i64, from: f64, to: f64, seconds: f64) -> Result<i64, String> {
        if !(0..WAVES.len() as i64).contains(&wave) {
            return Err(format!("{wave} is not a wave; use :sine, :square, :triangle, :saw or :noise"));
        }
        if let Some(wrong) = [from, to].into_iter().find(|frequency| !(0.0..=MAX_FREQUENCY).contains(frequency)) {
            return Err(format!("its frequency is {wrong:?}, and must be 0 to {MAX_FREQUENCY} Hz"));
        }
        if seconds.is_nan() || seconds <= 0.0 {
            return Err(format!("its length is {seconds:?} seconds, and must be more than 0"));
        }
        Kind::Sound.check_length(seconds)?;
        let frames = (seconds * f64::from(OUTPUT_RATE)).round().max(1.0) as i64;
        let pitch = match from == to {
            true => STEADY << STEADY_BITS | pack(from, STEADY_BITS),
            false => pack(from, SLIDE_BITS) << SLIDE_BITS | pack(to, SLIDE_BITS),
        };
        Ok(((wave + 1) << LENGTH_BITS | frames) << PITCH_BITS | pitch as i64)
    }

    /// Nothing for a number that is not a tone's handle.
    pub fn of(handle: i64) -> Option<Tone> {
        let field = |shift: u32, bits: u32| handle as u64 >> shift & ((1 << bits) - 1);
        let wave = *WAVES.get(usize::try_from((handle >> (PITCH_BITS + LENGTH_BITS)) - 1).ok()?)?;
        let [from, to] = match field(STEADY_BITS, EXPONENT_BITS) {
            STEADY => [unpack(field(0, STEADY_BITS), STEADY_BITS); 2],
            _ => [SLIDE_BITS, 0].map(|shift| unpack(field(shift, SLIDE_BITS), SLIDE_BITS)),
        };
        Some(Tone { wave, from, to, frames: field(PITCH_BITS, LENGTH_BITS) }).filter(|tone| tone.frames > 0)
    }

    pub fn sample(&self, index: u64) -> f32 {
        let [time, seconds] = [index, self.frames].map(|frames| frames as f64 / f64::from(OUTPUT_RATE));
        let cycles = time * (self.from + (self.to - self.from) * (time / seconds) / 2.0);
        let phase = cycles.fract();
        let height = match self.wave {
            Wave::Sine => pxfm::f_sin(phase * TAU),
            Wave::Square => (0.5 - phase).signum(),
            Wave::Triangle => 1.0 - 4.0 * ((phase + 0.25).fract() - 0.5).abs(),
            Wave::Saw => 2.0 * (phase + 0.5).fract() - 1.0,
            // A new level four times a cycle crosses zero as often as the other waves do.
            Wave::Noise => 2.0 * fastrand::Rng::with_seed((cycles * 4.0) as u64).fork().f64() - 1.0,
        };
        let fade = (time.min(seconds - time) / EDGE_SECONDS).min(1.0);
        (height * fade * LEVEL) as f32
    }
}

/// A frequency as a small float: the leading bits of `frequency + 1`, whose exponent is from 0 to 14.
fn pack(frequency: f64, bits: u32) -> u64 {
    let dropped = dropped_bits(bits);
    ((frequency + 1.0).to_bits() - 1f64.to_bits() + (1 << (dropped - 1))) >> dropped
}

fn unpack(packed: u64, bits: u32) -> f64 {
    f64::from_bits(1f64.to_bits() + (packed << dropped_bits(bits))) - 1.0
}

fn dropped_bits(kept: u32) -> u32 {
    EXPONENT_BITS + f64::MANTISSA_DIGITS - 1 - kept
}

#[test]
fn a_handle_spells_its_tone() {
    let tone = |from, to, seconds| Tone::of(Tone::handle(4, from, to, seconds).unwrap()).unwrap();
    let longest = tone(0.0, 16_000.0, 1200.0);
    assert_eq!((longest.wave as i64, longest.from, longest.to, longest.frames), (4, 0.0, 16_000.0, 57_600_000));
    let mut random = fastrand::Rng::with_seed(1);
    for frequency in std::iter::repeat_with(|| MAX_FREQUENCY.powf(random.f64())).take(1000).chain([MAX_FREQUENCY]) {
        let error = |found: f64| (found - frequency).abs() / (frequency + 1.0);
        assert!(error(tone(frequency, frequency, 1.0).to) < 1e-8 && error(tone(frequency, 0.0, 1.0).from) < 1e-4);
    }
}
