//! The unit of sound that decoders give and the mixer adds up.

/// A left and a right sample.
pub type Frame = [f32; 2];
pub const SILENCE: Frame = [0.0; 2];

/// Frames a second.
pub const OUTPUT_RATE: u32 = 48_000;

/// Float files and scripts can hold any number at all.
pub fn tame(sample: f32) -> f32 {
    if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) }
}
