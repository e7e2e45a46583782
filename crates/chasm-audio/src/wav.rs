//! Reads what symphonia leaves out of a wav, and repairs what it would refuse.

use std::ops::Range;

use crate::headers::{CUT_SHORT, UNKNOWN, is_cut_short};
use crate::limits::checked_rate;

const MAX_CHANNELS: u16 = 8;
const MICROSOFT_ADPCM: u16 = 0x02;
const IMA_ADPCM: u16 = 0x11;

/// What a file says besides its format and its samples.
#[derive(Clone, Default)]
pub struct Extras {
    /// The true length, if the last block is padded.
    pub frames: Option<u64>,
    pub looped: Option<Range<u64>>,
}

/// Leaves only the format and the samples, with true sizes. Sound generators and recorders write wrong sizes and odd
/// tags, which players put up with and symphonia does not.
pub fn tidy(bytes: &mut Vec<u8>) -> Result<Extras, String> {
    /// A program that writes to a pipe cannot go back to fill in the size, and puts at least this.
    const UNKNOWN_SIZE: usize = 0x7fff_0000;

    if bytes.get(8..12) != Some(b"WAVE") {
        return Err(UNKNOWN.into());
    }
    let format = chunk(bytes, b"fmt ").and_then(|range| bytes.get(range)).filter(|format| format.len() >= 16);
    let (Some(format), Some(data)) = (format, chunk(bytes, b"data")) else {
        return Err("it is corrupt (its format or its samples are missing)".into());
    };
    checked_rate(u32::from_le_bytes([format[4], format[5], format[6], format[7]]).into())?;
    let channels = u16::from_le_bytes([format[2], format[3]]);
    if !(1..=MAX_CHANNELS).contains(&channels) {
        return Err(format!("it has {channels} channels, and must have 1 to {MAX_CHANNELS}"));
    }
    let size = data.len().min(bytes.len() - data.start);
    if data.len() < UNKNOWN_SIZE && is_cut_short(size as u64, data.len() as u64) {
        return Err(CUT_SHORT.into());
    }
    let (frames, padded) = adpcm_length(format, size, word(bytes, b"fact", 0)).unzip();
    let (extras, padded) = (Extras { frames, looped: sampler_loop(bytes) }, padded.unwrap_or(size));
    let format = &format[..format.len() & !1];
    let [total, format_size, data_size] =
        [20 + format.len() + padded, format.len(), padded].map(|size| (size as u32).to_le_bytes());
    let header = [b"RIFF", &total[..], b"WAVEfmt ", &format_size, format, b"data", &data_size].concat();
    bytes.truncate(data.start + size);
    bytes.resize(data.start + padded, 0);
    bytes.splice(..data.start, header);
    Ok(extras)
}

/// Where a chunk's content starts, and where its header says that it ends.
fn chunk(bytes: &[u8], name: &[u8; 4]) -> Option<Range<usize>> {
    let mut start = 12;
    loop {
        let (found, rest) = bytes.get(start..)?.split_first_chunk()?;
        let size = u32::from_le_bytes(*rest.first_chunk()?) as usize;
        let end = (start + 8).saturating_add(size);
        if found == name {
            return Some(start + 8..end);
        }
        start = end.saturating_add(size % 2);
    }
}

/// The little-endian number at that place in a chunk.
fn word(bytes: &[u8], name: &[u8; 4], offset: usize) -> Option<u64> {
    let content = &bytes[chunk(bytes, name).map(|range| range.start..range.end.min(bytes.len()))?];
    Some(u32::from_le_bytes(*content.get(offset..)?.first_chunk()?).into())
}

/// The first loop in the `smpl` chunk, whose end is the last frame to be played.
fn sampler_loop(bytes: &[u8]) -> Option<Range<u64>> {
    let [count, first, last] = [28, 44, 48].map(|offset| word(bytes, b"smpl", offset));
    (count? > 0 && last? > first?).then_some(first?..last? + 1)
}

/// ADPCM comes in blocks. An encoder either leaves the last one short, or pads it and puts the length in `fact`.
/// Gives the length in frames, and the size of the data in whole blocks, which are all that symphonia reads.
fn adpcm_length(format: &[u8], size: usize, fact: Option<u64>) -> Option<(u64, usize)> {
    let [encoding, channels, block] = [0, 2, 12].map(|at| u16::from_le_bytes([format[at], format[at + 1]]));
    let (channels, block) = (usize::from(channels), usize::from(block));
    // What a block starts with, for each channel.
    let (header_bytes, header_frames) = match encoding {
        MICROSOFT_ADPCM => (7, 2),
        IMA_ADPCM => (4, 1),
        _ => return None,
    };
    let frames_in =
        |size: usize| Some((header_frames + size.checked_sub(header_bytes * channels)? * 2 / channels) as u64);
    let block_frames = frames_in(block)?;
    let frames = (size / block) as u64 * block_frames + frames_in(size % block).unwrap_or(0);
    // Some programs write nonsense there.
    let stated = fact.filter(|&stated| stated > 0 && stated <= frames && frames - stated <= block_frames);
    Some((stated.unwrap_or(frames), size.next_multiple_of(block)))
}
