//! A file's bytes as text, and its lines.

use std::borrow::Cow;

use chasm_platform::text::{Encoding, UTF_8};

/// In the encoding that a byte-order mark gives, or else UTF-8.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    decode_as(bytes, UTF_8)
}

/// In the encoding that a byte-order mark gives, or else this one.
pub fn decode_as<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> Result<Cow<'a, str>, String> {
    let (text, encoding, is_malformed) = chasm_platform::text::decode_as(bytes, encoding);
    if text.chars().take(2).any(|letter| letter == '\0') {
        return Err("it is not text, or is in UTF-32 or in UTF-16 without a byte-order mark: save it as UTF-8".into());
    }
    if is_malformed {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(format!("line {line} is not valid {}: save the file as UTF-8", encoding.name()));
    }
    Ok(text)
}

/// With every line ending in LF.
pub fn with_lf(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

/// Counted from 1, whichever way lines end.
pub fn line_at(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let ends_line = |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
    (0..offset.min(bytes.len())).filter(ends_line).count() + 1
}
