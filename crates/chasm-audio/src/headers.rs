//! Checks and repairs that a file gets before a decoder sees it.

use std::ops::Range;

use crate::clip::checked_rate;

pub const UNKNOWN: &str = "it is not a wav, ogg or mp3 file";
pub const CUT_SHORT: &str = "it is cut short";

const MAX_CHANNELS: u16 = 8;

/// Editors often leave a header's count a little too high.
pub fn is_cut_short(found: u64, declared: u64) -> bool {
    found < declared - declared / 10
}

/// The size of the ID3 tags and padding at the start. A cover picture in one can look like mp3 frames.
pub fn leading_tags(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    while let Some([b'I', b'D', b'3', _, _, flags, size @ ..]) = rest.first_chunk::<10>() {
        let size = size.iter().fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f));
        let footer = if flags & 0x10 == 0 { 0 } else { 10 };
        rest = rest.get(10 + size + footer..).unwrap_or_default();
        rest = &rest[rest.iter().take_while(|&&byte| byte == 0).count()..];
    }
    bytes.len() - rest.len()
}

pub fn ends_inside_a_page(mut ogg: &[u8]) -> bool {
    let after_page = |page: &'_ [u8]| {
        let segments = page.get(27..27 + usize::from(*page.get(26)?))?;
        Some(27 + segments.len() + segments.iter().map(|&size| usize::from(size)).sum::<usize>())
    };
    while ogg.starts_with(b"OggS") {
        match after_page(ogg).and_then(|end| ogg.get(end..)) {
            Some(rest) => ogg = rest,
            None => return true,
        }
    }
    false
}

/// Leaves only the format and the samples, with true sizes. Sound generators and recorders write wrong sizes and odd
/// tags, which players put up with and symphonia does not.
pub fn tidy_wav(bytes: &mut Vec<u8>) -> Result<(), String> {
    /// A program that writes to a pipe cannot go back to fill in the size, and puts at least this.
    const UNKNOWN_SIZE: usize = 0x7fff_0000;

    if bytes.get(8..12) != Some(b"WAVE") {
        return Err(UNKNOWN.into());
    }
    let format = wav_chunk(bytes, b"fmt ").and_then(|range| bytes.get(range)).filter(|format| format.len() >= 16);
    let (Some(format), Some(data)) = (format, wav_chunk(bytes, b"data")) else {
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
    let format = &format[..format.len() & !1];
    let word = |size: usize| (size as u32).to_le_bytes();
    let total = word(20 + format.len() + size);
    let header = [b"RIFF", &total[..], b"WAVEfmt ", &word(format.len()), format, b"data", &word(size)].concat();
    bytes.truncate(data.start + size);
    bytes.splice(..data.start, header);
    Ok(())
}

/// Where a chunk's content starts, and where its header says that it ends.
fn wav_chunk(bytes: &[u8], name: &[u8; 4]) -> Option<Range<usize>> {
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
