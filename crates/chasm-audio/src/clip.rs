//! A piece of audio that can be played: a file's bytes, samples from a script, or a tone.

use std::sync::{Arc, Mutex};

use crate::container::Container;
use crate::containment::contain;
use crate::stream::Stream;
use crate::tone::Tone;

/// A left and a right sample.
pub type Frame = [f32; 2];
pub const SILENCE: Frame = [0.0; 2];

const MAX_RATE: u32 = 768_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Sound,
    Music,
}

pub struct Clip {
    /// Frames a second.
    pub rate: u32,
    /// At least one.
    pub frames: u64,
    source: Source,
}

enum Source {
    /// Each voice decodes for itself, a packet at a time.
    Streamed(Container),
    /// Decoded once for all voices, as the first play gets there. Only the mixer takes the lock.
    Kept(Container, Mutex<Stream>),
    Samples(Vec<f32>),
    Tone(Tone),
}

/// One voice's way into a clip.
pub struct Reader {
    pub clip: Arc<Clip>,
    stream: Stream,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Sound => "sound",
            Kind::Music => "music",
        }
    }

    /// Music is kept only if it is so short that starting a decoder on each loop would cost more.
    fn max_kept_frames(self) -> u64 {
        match self {
            Kind::Sound => 1 << 19,
            Kind::Music => 1 << 15,
        }
    }

    pub fn check_length(self, seconds: f64) -> Result<(), String> {
        match self {
            Kind::Sound if seconds > 20.0 * 60.0 => Err("it is longer than a sound's limit of 20 minutes".into()),
            Kind::Music if seconds > 6.0 * 3600.0 => Err("it is longer than the limit of 6 hours".into()),
            _ => Ok(()),
        }
    }
}

impl Clip {
    pub fn from_file(bytes: Vec<u8>, kind: Kind) -> Result<Clip, String> {
        let inspect = || Container::new(bytes).and_then(|container| Ok((container.measure(kind)?, container)));
        let ((rate, frames), container) = contain(inspect).ok_or("it is corrupt")??;
        let source = if frames <= kind.max_kept_frames() {
            Source::Kept(container, Mutex::new(Stream::keeping(frames as usize)))
        } else {
            Source::Streamed(container)
        };
        Ok(Clip { rate, frames, source })
    }

    pub fn from_samples(samples: impl ExactSizeIterator<Item = f64>, rate: i64) -> Result<Clip, String> {
        let (rate, frames) = (checked_rate(rate)?, samples.len() as u64);
        if frames == 0 {
            return Err("it has no samples".into());
        }
        Kind::Sound.check_length(frames as f64 / f64::from(rate))?;
        Ok(Clip { rate, frames, source: Source::Samples(samples.map(|sample| tame(sample as f32)).collect()) })
    }

    pub fn from_tone(tone: Tone) -> Clip {
        Clip { rate: Tone::RATE, frames: tone.frames(), source: Source::Tone(tone) }
    }

    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.rate)
    }

    /// The memory that it takes once it has been played.
    pub fn bytes(&self) -> usize {
        match &self.source {
            Source::Streamed(container) => container.bytes(),
            Source::Kept(container, _) => container.bytes() + self.frames as usize * size_of::<Frame>(),
            Source::Samples(samples) => size_of_val(samples.as_slice()),
            Source::Tone(_) => 0,
        }
    }
}

impl Reader {
    pub fn new(clip: Arc<Clip>) -> Reader {
        Reader { clip, stream: Stream::default() }
    }

    /// Fills `frames` from `first` on. They must not reach past the clip's end.
    pub fn read(&mut self, first: u64, frames: &mut [Frame]) {
        match &self.clip.source {
            Source::Streamed(container) => self.stream.read(container, first, frames),
            Source::Kept(container, stream) => match stream.lock() {
                Ok(mut stream) => stream.read(container, first, frames),
                Err(_) => frames.fill(SILENCE),
            },
            Source::Samples(samples) => {
                frames.iter_mut().zip(&samples[first as usize..]).for_each(|(frame, &sample)| *frame = [sample; 2]);
            }
            Source::Tone(tone) => {
                frames.iter_mut().zip(first..).for_each(|(frame, index)| *frame = [tone.sample(index); 2]);
            }
        }
    }
}

pub fn checked_rate(rate: i64) -> Result<u32, String> {
    let allowed = u32::try_from(rate).ok().filter(|rate| (1..=MAX_RATE).contains(rate));
    allowed.ok_or_else(|| format!("its sample rate is {rate}, and must be 1 to {MAX_RATE}"))
}

/// Float files and scripts can hold any number at all.
pub fn tame(sample: f32) -> f32 {
    if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) }
}
