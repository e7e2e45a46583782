//! One play as the mixer hears it: resampled, panned, and faded so that no change clicks.

use crate::clip::Reader;
use crate::frame::{Frame, OUTPUT_RATE, SILENCE};
use crate::plays::Play;

/// A gain moves by this much a frame, which is from full to nothing in 5 ms.
const GAIN_STEP: f32 = 1.0 / 240.0;
const CHUNK_FRAMES: usize = 128;

pub struct Voice {
    pub serial: u64,
    input: Input,
    /// Four frames of the clip in a row. The output is `fraction` of the way from the second to the third.
    window: [Frame; 4],
    fraction: f64,
    /// Frames of the clip for each frame of output.
    step: f64,
    gain: Frame,
    target_gain: Frame,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Playing,
    Paused,
    /// The game no longer lists it.
    Released,
}

/// A clip's frames one after another, round and round if it loops.
struct Input {
    reader: Reader,
    looping: bool,
    chunk: [Frame; CHUNK_FRAMES],
    unread: std::ops::Range<usize>,
    /// The clip's frame after the chunk.
    next: u64,
    frames_past_end: usize,
}

impl Voice {
    pub fn new(play: &Play) -> Voice {
        let first = (play.entry() * f64::from(play.clip.rate)).round() as u64;
        let input = Input {
            reader: Reader::new(play.clip.clone()),
            looping: false,
            chunk: [SILENCE; CHUNK_FRAMES],
            unread: 0..0,
            next: first,
            frames_past_end: 0,
        };
        let mut voice = Voice {
            serial: play.serial,
            input,
            window: [SILENCE; 4],
            // Makes the first output fill the window, so that nothing is decoded while the scene is locked.
            fraction: 3.0,
            step: 1.0,
            gain: SILENCE,
            target_gain: SILENCE,
            state: State::Playing,
        };
        voice.follow(play, false);
        if first == 0 {
            // A fade would blunt the sound's own attack.
            voice.gain = voice.target_gain;
        }
        voice
    }

    pub fn follow(&mut self, play: &Play, paused: bool) {
        let heard = play.heard();
        self.input.looping = play.settings.looping;
        self.step = heard.pitch * f64::from(play.clip.rate) / f64::from(OUTPUT_RATE);
        self.target_gain = [1.0 - heard.pan, 1.0 + heard.pan].map(|side| (side.min(1.0) * heard.volume) as f32);
        self.state = if paused { State::Paused } else { State::Playing };
    }

    pub fn release(&mut self) {
        self.state = State::Released;
    }

    /// A voice that has ended stays until it is released, or its play would look new and start again.
    pub fn is_gone(&self) -> bool {
        self.state == State::Released && self.is_quiet()
    }

    fn is_quiet(&self) -> bool {
        self.input.frames_past_end >= self.window.len() || (self.state != State::Playing && self.gain == SILENCE)
    }

    pub fn add_to(&mut self, output: &mut [Frame]) {
        let target = if self.state == State::Playing { self.target_gain } else { SILENCE };
        for frame in output {
            if self.is_quiet() {
                return;
            }
            while self.fraction >= 1.0 {
                self.window = [self.window[1], self.window[2], self.window[3], self.input.next_frame()];
                self.fraction -= 1.0;
            }
            for side in 0..2 {
                self.gain[side] = approach(self.gain[side], target[side]);
                frame[side] +=
                    interpolate(self.window.map(|frame| frame[side]), self.fraction as f32) * self.gain[side];
            }
            self.fraction += self.step;
        }
    }
}

impl Input {
    fn next_frame(&mut self) -> Frame {
        if self.unread.is_empty() {
            self.refill();
        }
        let index = self.unread.next();
        self.frames_past_end = if index.is_some() { 0 } else { self.frames_past_end + 1 };
        index.map_or(SILENCE, |index| self.chunk[index])
    }

    fn refill(&mut self) {
        let clip = &self.reader.clip;
        let mut end = if self.looping && self.next <= clip.looped.end { clip.looped.end } else { clip.frames };
        if self.looping && self.next >= end {
            (self.next, end) = (clip.looped.start, clip.looped.end);
        }
        let count = end.saturating_sub(self.next).min(CHUNK_FRAMES as u64) as usize;
        if count > 0 {
            self.reader.read(self.next, &mut self.chunk[..count]);
            self.unread = 0..count;
            self.next += count as u64;
        }
    }
}

/// One frame's move of a gain towards its target.
pub fn approach(gain: f32, target: f32) -> f32 {
    target.max(gain - GAIN_STEP).min(gain + GAIN_STEP)
}

/// The Catmull-Rom curve between the middle two samples.
fn interpolate([before, from, to, after]: [f32; 4], fraction: f32) -> f32 {
    let cubic = 3.0 * (from - to) + after - before;
    let square = 2.0 * before - 5.0 * from + 4.0 * to - after;
    from + 0.5 * fraction * (to - before + fraction * (square + fraction * cubic))
}
