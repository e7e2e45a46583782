//! A string's bytes as Unicode. A byte that is not part of valid UTF-8 is a character by itself, one column wide.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// What a reader sees as characters: extended grapheme clusters.
pub fn characters(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.utf8_chunks()
        .flat_map(|chunk| chunk.valid().graphemes(true).map(str::as_bytes).chain(chunk.invalid().chunks(1)))
}

/// Each with its bytes. A stray byte is U+FFFD.
pub fn code_points(text: &[u8]) -> impl Iterator<Item = (char, &[u8])> {
    text.utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid();
        let points = valid.char_indices().map(|(start, point)| (point, &valid.as_bytes()[start..][..point.len_utf8()]));
        points.chain(chunk.invalid().chunks(1).map(|byte| (char::REPLACEMENT_CHARACTER, byte)))
    })
}

/// The columns that a terminal gives it.
pub fn width(text: &[u8]) -> usize {
    if text.iter().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.len();
    }
    text.utf8_chunks().map(|chunk| chunk.valid().width() + chunk.invalid().len()).sum()
}
