//! Checks that a file gets before a decoder sees it.

pub const UNKNOWN: &str = "it is not a wav, ogg or mp3 file";
pub const CUT_SHORT: &str = "it is cut short";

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
