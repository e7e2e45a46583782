//! Calls the builtins as a script would, mixes offline, and measures the samples.
//!
//! The files in `tests/audio` hold sines at half of full scale, encoded from 16-bit wavs:
//!
//! - `oggenc -q 2 -o "mono tone.ogg"`: 22,050 Hz, 2 s of 440 Hz.
//! - `lame -b 128 --add-id3v2 --tt Tone` to `stereo tone.mp3`: 44,100 Hz, 1 s of 440 Hz on the left and 880 on the right.
//! - `lame -t -V 0` to `headerless.mp3`: 44,100 Hz, 0.5 s of 440 Hz and 1.5 s of silence, with no length in the file.
//!
//! `loop.ogg` is 2 s at 8000 Hz, with `LOOPSTART=8000` and `LOOPLENGTH=8000`.

mod files;
mod loops;
mod playing;

use std::cell::RefCell;
use std::collections::HashMap;
use std::f64::consts::TAU;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use chasm_runtime::Assets;

use super::*;
use crate::Mixer;
use crate::frame::Frame;

/// A game with files in memory, and somebody listening.
struct Rig {
    audio: Audio,
    mixer: Mixer,
    files: Rc<RefCell<HashMap<PathBuf, Vec<u8>>>>,
}

struct Heard(Vec<Frame>);

impl Rig {
    fn new() -> Rig {
        let files = Rc::<RefCell<HashMap<PathBuf, Vec<u8>>>>::default();
        let shared = files.clone();
        let read = move |path: &Path| shared.borrow().get(path).cloned().ok_or(ErrorKind::NotFound.into());
        let mut audio = Audio::default();
        audio.assets = Assets::from_source("", read);
        Rig { mixer: audio.mixer(), audio, files }
    }

    fn write(&self, name: &str, bytes: Vec<u8>) {
        self.files.borrow_mut().insert(name.into(), bytes);
    }

    fn sound(&mut self, bytes: Vec<u8>) -> i64 {
        self.write("a sound", bytes);
        load_sound(&mut self.audio, b"a sound").unwrap().0
    }

    fn music(&mut self, bytes: Vec<u8>) -> i64 {
        self.write("some music", bytes);
        load_music(&mut self.audio, b"some music").unwrap().0
    }

    /// Runs the game at 100 frames a second.
    fn listen(&mut self, seconds: f64) -> Heard {
        let mut frames = vec![[0.0; 2]; (seconds * f64::from(Mixer::RATE)).round() as usize];
        for block in frames.chunks_mut(Mixer::RATE as usize / 100) {
            self.audio.advance(0.01);
            self.mixer.mix(block);
        }
        Heard(frames)
    }

    /// What is heard once the last change has faded in.
    fn settled(&mut self) -> Heard {
        self.listen(0.02);
        self.listen(0.1)
    }
}

impl Heard {
    fn peak(&self) -> f32 {
        assert!(self.0.as_flattened().iter().all(|sample| sample.is_finite()));
        self.0.as_flattened().iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }

    /// The amplitude of one frequency on the left and on the right.
    fn levels(&self, frequency: f64) -> [f64; 2] {
        [0, 1].map(|side| {
            let angle = |index: usize| TAU * frequency * index as f64 / f64::from(Mixer::RATE);
            let along = |wave: fn(f64) -> f64| -> f64 {
                self.0.iter().enumerate().map(|(index, frame)| f64::from(frame[side]) * wave(angle(index))).sum()
            };
            2.0 * along(f64::sin).hypot(along(f64::cos)) / self.0.len() as f64
        })
    }

    #[track_caller]
    fn has(&self, frequency: f64, expected: [f64; 2]) -> &Heard {
        let levels = self.levels(frequency);
        assert!((0..2).all(|side| (levels[side] - expected[side]).abs() < 0.035), "{frequency} Hz is at {levels:?}");
        self
    }

    /// The most that a sample on the left differs from the last. A click makes it large.
    fn largest_step(&self) -> f32 {
        self.0.windows(2).map(|pair| (pair[1][0] - pair[0][0]).abs()).fold(0.0, f32::max)
    }
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-6, "{found} is not {expected}");
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/audio").join(name)).unwrap()
}

fn sine(rate: u32, frequency: f64, seconds: f64) -> impl Iterator<Item = f64> {
    let rate = f64::from(rate);
    (0..(rate * seconds) as u32).map(move |index| 0.5 * (TAU * frequency * f64::from(index) / rate).sin())
}

fn wav_of(encoding: u16, channels: u16, rate: u32, bits: u16, data: &[u8]) -> Vec<u8> {
    let (size, block) = (data.len() as u32, channels * bits / 8);
    let pair = |low: u16, high: u16| u32::from(low) | u32::from(high) << 16;
    let format = [16, pair(encoding, channels), rate, rate.wrapping_mul(block.into()), pair(block, bits)];
    let format = format.map(u32::to_le_bytes).concat();
    [b"RIFF", &(size + 36).to_le_bytes()[..], b"WAVEfmt ", &format, b"data", &size.to_le_bytes(), data].concat()
}

fn chunk(name: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [name, &(content.len() as u32).to_le_bytes(), content].concat()
}

/// A 16-bit mono file.
fn wav(rate: u32, samples: impl Iterator<Item = f64>) -> Vec<u8> {
    let data: Vec<u8> = samples.flat_map(|sample| ((sample * 32768.0) as i16).to_le_bytes()).collect();
    wav_of(1, 1, rate, 16, &data)
}

fn tone_wav(frequency: f64, seconds: f64) -> Vec<u8> {
    wav(44_100, sine(44_100, frequency, seconds))
}

/// A second of 400 Hz, then one of 1000 Hz.
fn two_notes() -> Vec<u8> {
    wav(44_100, sine(44_100, 400.0, 1.0).chain(sine(44_100, 1000.0, 1.0)))
}
