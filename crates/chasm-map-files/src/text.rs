//! A file's bytes as text.

use chasm_platform::text::{Encoding, UTF_8};

use crate::error::{Outcome, quoted};

/// In the encoding that a byte-order mark or an XML declaration gives, or else UTF-8.
pub fn decode(bytes: &[u8]) -> Outcome<String> {
    chasm_data::text::decode_as(bytes, declared_encoding(bytes)?).map(String::from)
}

/// Whichever way they end.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

fn declared_encoding(bytes: &[u8]) -> Outcome<&'static Encoding> {
    let start = bytes.trim_ascii_start();
    let declaration = start.split_inclusive(|&byte| byte == b'>').next().filter(|tag| tag.starts_with(b"<?xml"));
    let declaration = String::from_utf8_lossy(declaration.unwrap_or_default());
    let label = declaration.split_once("encoding").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    let Some(label) = label else { return Ok(UTF_8) };
    // A file that says UTF-16 in single bytes is not.
    let known = Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding);
    known.ok_or_else(|| format!("its encoding {} cannot be read: save it as UTF-8", quoted(label)))
}
