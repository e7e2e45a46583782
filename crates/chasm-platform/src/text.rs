//! Bytes as text. A browser has the tables for every encoding, so its player does without those 150 kB.

use std::borrow::Cow;

pub use encoding_rs::{Encoding, UTF_8};

/// In the encoding that a byte-order mark gives, or else UTF-8. Also says whether any bytes had to be replaced.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_damaged) = decode_as(bytes, UTF_8);
    (text, is_damaged)
}

/// The same with another encoding for a file without a mark, and which it was in.
pub fn decode_as<'a>(bytes: &'a [u8], usual: &'static Encoding) -> (Cow<'a, str>, &'static Encoding, bool) {
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((usual, 0));
    let (text, is_damaged) = decode_exactly(&bytes[mark_length..], encoding);
    (text, encoding, is_damaged)
}

#[cfg(not(target_family = "wasm"))]
fn decode_exactly<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> (Cow<'a, str>, bool) {
    encoding.decode_without_bom_handling(bytes)
}

#[cfg(target_family = "wasm")]
fn decode_exactly<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> (Cow<'a, str>, bool) {
    use crate::host::{Bytes, answer_text};

    #[link(wasm_import_module = "system")]
    unsafe extern "C" {
        /// Says whether any bytes had to be replaced.
        safe fn decode_text(encoding: &Bytes, bytes: &Bytes) -> bool;
    }

    if let Some(Ok(text)) = (encoding == UTF_8).then(|| str::from_utf8(bytes)) {
        return (text.into(), false);
    }
    let is_damaged = decode_text(&Bytes::of(encoding.name()), &Bytes::of(bytes));
    (answer_text().into(), is_damaged)
}
