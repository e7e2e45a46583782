//! Pictures' sizes, and pictures inside a map's own file. The tree holds each of those as a `data:` URL, in place of a path.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};
use chasm_tilemap::Image;

use crate::error::Outcome;

pub fn measure(picture: &[u8]) -> Outcome<[u32; 2]> {
    let size = imagesize::blob_size(picture).map_err(|_| "it is not a picture that can be read")?;
    Ok([size.width as u32, size.height as u32])
}

pub fn is_embedded(written: &str) -> bool {
    written.starts_with("data:")
}

/// A picture's contents say what format it has, so the URL does not.
pub fn url(base64: &str) -> String {
    format!("data:;base64,{}", base64.split_ascii_whitespace().collect::<String>())
}

pub fn url_of(bytes: &[u8]) -> String {
    url(&STANDARD.encode(bytes))
}

pub fn read_embedded(holder: &Path, url: &str) -> Outcome<Image> {
    let bytes = decode_base64(url.split_once(";base64,").ok_or("it is not in base64")?.1)?;
    // Textures are shared by path, so a changed picture needs a new one.
    let mut name = holder.as_os_str().to_owned();
    name.push(format!("#{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(&bytes)));
    Ok(Image { path: name.into(), size: measure(&bytes)?, embedded: Some(bytes.into()), ..Image::default() })
}

pub fn decode_base64(text: &str) -> Outcome<Vec<u8>> {
    let bytes = STANDARD_PAD_INDIFFERENT.decode(text.split_ascii_whitespace().collect::<String>());
    bytes.map_err(|error| format!("the base64 data is corrupt: {error}"))
}
