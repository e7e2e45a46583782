//! Reading files, and writing them so that nothing is lost.

mod links;
mod writing;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

pub use links::{is_same_file, is_standard_output, is_stream, real_path};
pub use writing::{create, replace, write};

/// All of an ordinary file, which holds at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a file"));
    }
    if metadata.len() > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {} MB", limit >> 20)));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The names in a folder, but for other folders. None if it cannot be read.
pub fn list(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()));
    files.filter_map(|entry| entry.file_name().into_string().ok()).collect()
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
