//! Reading files, and writing them so that nothing is lost.

mod links;
mod writing;

use std::fs;
pub use std::fs::{File, create_dir_all as create_folder, remove_file as remove, rename};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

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

pub fn exists(path: &Path) -> bool {
    path.exists()
}

pub fn is_folder(path: &Path) -> bool {
    path.is_dir()
}

/// Where programs keep this user's data, if the user has such a place.
pub fn user_data_folder() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let in_home = |path| std::env::home_dir().filter(|home| home.is_absolute()).map(|home| home.join(path));
    variable("XDG_DATA_HOME").or_else(|| match std::env::consts::OS {
        "windows" => variable("APPDATA"),
        "macos" => in_home("Library/Application Support"),
        _ => in_home(".local/share"),
    })
}

/// The names in a folder, in any order. That of a folder, or of a link to one, ends in `/`.
pub fn entries(folder: &Path) -> io::Result<Vec<String>> {
    let name = |entry: fs::DirEntry| {
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir());
        Some(entry.file_name().into_string().ok()? + if is_folder { "/" } else { "" })
    };
    fs::read_dir(Path::new(".").join(folder))?.filter_map(|entry| entry.map(name).transpose()).collect()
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
