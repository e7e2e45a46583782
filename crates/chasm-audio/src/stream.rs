//! Decodes a file a packet at a time, as its frames are asked for.

use crate::container::{Container, Packets};
use crate::containment::contain;
use crate::frame::{Frame, SILENCE, tame};

/// A packet builds on those before it, so after a jump decoding begins this many frames early.
const LEAD_IN: u64 = 16_384;

#[derive(Default)]
pub struct Stream {
    has_started: bool,
    /// Gone once there is nothing more that it can give.
    packets: Option<Packets>,
    /// The clip's frames from `first` on.
    decoded: Vec<Frame>,
    first: u64,
    /// The clip's length, if all of it is to stay in `decoded`.
    kept_frames: Option<usize>,
    interleaved: Vec<f32>,
}

impl Stream {
    pub fn keeping(frames: usize) -> Stream {
        Stream { kept_frames: Some(frames), ..Stream::default() }
    }

    /// Fills `frames` from `first` on. What cannot be decoded is silent.
    pub fn read(&mut self, container: &Container, first: u64, frames: &mut [Frame]) {
        if contain(|| self.decode(container, first, frames)).is_none() {
            self.packets = None;
            frames.fill(SILENCE);
        }
    }

    fn decode(&mut self, container: &Container, mut first: u64, mut frames: &mut [Frame]) {
        if first < self.first || !self.has_started {
            self.has_started = true;
            self.packets = container.packets().ok();
            self.first = 0;
            self.decoded.clear();
            self.decoded.reserve_exact(self.kept_frames.unwrap_or(0));
        }
        while !frames.is_empty() {
            while first >= self.end() {
                if self.next_packet(first).is_none() {
                    return frames.fill(SILENCE);
                }
            }
            let ready = &self.decoded[(first - self.first) as usize..];
            let count = ready.len().min(frames.len());
            frames[..count].copy_from_slice(&ready[..count]);
            frames = &mut frames[count..];
            first += count as u64;
        }
        if self.kept_frames == Some(self.decoded.len()) {
            self.packets = None;
            self.interleaved = Vec::new();
        }
    }

    fn end(&self) -> u64 {
        self.first + self.decoded.len() as u64
    }

    /// Moves on by exactly the packet's length, whatever it decodes to, so that positions match the measured length.
    fn next_packet(&mut self, wanted: u64) -> Option<()> {
        let start = self.end();
        let packets = self.packets.as_mut()?;
        let packet = packets.next().ok()??;
        let end = (start + packet.dur.get()).min(self.kept_frames.map_or(u64::MAX, |all| all as u64));
        if self.kept_frames.is_none() {
            self.decoded.clear();
            if end + LEAD_IN < wanted {
                self.first = end;
                return Some(());
            }
            self.first = start;
        }
        if let Ok(buffer) = packets.decoder.decode(&packet) {
            buffer.copy_to_vec_interleaved(&mut self.interleaved);
            self.decoded.extend(self.interleaved.chunks_exact(buffer.num_planes().max(1)).map(stereo));
        }
        self.decoded.resize((end - self.first) as usize, SILENCE);
        Some(())
    }
}

fn stereo(channels: &[f32]) -> Frame {
    match *channels {
        [left, right] => [tame(left), tame(right)],
        _ => [tame(channels.iter().sum::<f32>() / channels.len() as f32); 2],
    }
}
