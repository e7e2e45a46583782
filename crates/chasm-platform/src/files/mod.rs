//! Reading files, and writing them so that nothing is lost.

#[cfg(not(target_family = "wasm"))]
mod links;
#[cfg_attr(target_family = "wasm", path = "../web/files.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "disk.rs")]
mod system;
#[cfg(not(target_family = "wasm"))]
mod writing;

use std::io::{self, Read};
use std::path::Path;

pub use system::*;

/// All of an ordinary file, which holds at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    let size = size(path)?.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, "it is not a file"))?;
    if size > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {} MB", limit >> 20)));
    }
    let mut bytes = Vec::with_capacity(size as usize);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn exists(path: &Path) -> bool {
    size(path).is_ok()
}

pub fn is_file(path: &Path) -> bool {
    matches!(size(path), Ok(Some(_)))
}

/// Whether an error says only that there is no such file.
pub fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// The same error, worded to end a sentence: in lower case, and without the system's number for it.
pub fn reworded(error: io::Error) -> io::Error {
    let Some(number) = error.raw_os_error() else { return error };
    io::Error::new(error.kind(), error.to_string().trim_end_matches(&format!(" (os error {number})")).to_lowercase())
}
