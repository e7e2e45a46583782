//! A piece of audio that can be played: a file's bytes, samples from a script, or a tone.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use crate::container::{Container, Measures};
use crate::containment::contain;
use crate::frame::{Frame, OUTPUT_RATE, SILENCE, tame};
use crate::limits::{Kind, checked_rate};
use crate::stream::Stream;
use crate::tone::Tone;

/// Copies share their data.
#[derive(Clone)]
pub struct Clip {
    /// Frames a second.
    pub rate: u32,
    /// At least one.
    pub frames: u64,
    /// The frames that repeat while it loops: at least one.
    pub looped: Range<u64>,
    source: Source,
}

#[derive(Clone)]
enum Source {
    /// Each voice decodes for itself, a packet at a time.
    Streamed(Container),
    /// Decoded once for all voices, as the first play gets there. Only the mixer takes the lock.
    Kept(Container, Arc<Mutex<Stream>>),
    Samples(Arc<[f32]>),
    Tone(Tone),
}

/// One voice's way into a clip.
pub struct Reader {
    pub clip: Clip,
    stream: Stream,
    /// A streamed clip's loop, if it is too short to start a decoder for each turn.
    short_loop: Vec<Frame>,
}

impl Clip {
    pub fn from_file(bytes: Vec<u8>, kind: Kind) -> Result<Clip, String> {
        let inspect = || Container::new(bytes).and_then(|container| Ok((container.measure(kind)?, container)));
        let (Measures { rate, frames, looped }, container) = contain(inspect).ok_or("it is corrupt")??;
        let source = if frames <= kind.max_kept_frames() {
            Source::Kept(container, Arc::new(Mutex::new(Stream::keeping(frames as usize))))
        } else {
            Source::Streamed(container)
        };
        Ok(Clip { rate, frames, looped, source })
    }

    pub fn from_samples(samples: impl ExactSizeIterator<Item = f64>, rate: i64) -> Result<Clip, String> {
        let (rate, frames) = (checked_rate(rate)?, samples.len() as u64);
        if frames == 0 {
            return Err("it has no samples".into());
        }
        Kind::Sound.check_length(frames as f64 / f64::from(rate))?;
        let source = Source::Samples(samples.map(|sample| tame(sample as f32)).collect());
        Ok(Clip { rate, frames, looped: 0..frames, source })
    }

    pub fn from_tone(tone: Tone) -> Clip {
        Clip { rate: OUTPUT_RATE, frames: tone.frames, looped: 0..tone.frames, source: Source::Tone(tone) }
    }

    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.rate)
    }

    pub fn looped_seconds(&self) -> Range<f64> {
        self.looped.start as f64 / f64::from(self.rate)..self.looped.end as f64 / f64::from(self.rate)
    }

    /// The memory that it takes once it has been played.
    pub fn bytes(&self) -> usize {
        match &self.source {
            Source::Streamed(container) => container.bytes(),
            Source::Kept(container, _) => container.bytes() + self.frames as usize * size_of::<Frame>(),
            Source::Samples(samples) => size_of_val(&**samples),
            Source::Tone(_) => 0,
        }
    }
}

impl Reader {
    pub fn new(clip: Clip) -> Reader {
        Reader { clip, stream: Stream::default(), short_loop: Vec::new() }
    }

    /// Fills `frames` from `first` on. They must not reach past the clip's end.
    pub fn read(&mut self, first: u64, frames: &mut [Frame]) {
        let Range { start, end } = self.clip.looped;
        let is_in_short_loop =
            end - start <= Kind::Music.max_kept_frames() && start <= first && first + frames.len() as u64 <= end;
        match &self.clip.source {
            Source::Streamed(container) if is_in_short_loop => {
                if self.short_loop.is_empty() {
                    self.short_loop.resize((end - start) as usize, SILENCE);
                    self.stream.read(container, start, &mut self.short_loop);
                }
                frames.copy_from_slice(&self.short_loop[(first - start) as usize..][..frames.len()]);
            }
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
