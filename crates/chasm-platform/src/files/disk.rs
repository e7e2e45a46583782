//! The files of a desktop.

use std::fs;
pub use std::fs::{File, create_dir_all as create_folder, remove_file as remove, rename};
use std::io;
use std::path::{Path, PathBuf};

pub use super::links::{is_same_file, is_standard_output, is_stream, real_path};
pub use super::writing::{create, replace, write};

/// In bytes. Nothing for what is there but is not an ordinary file.
pub(super) fn size(path: &Path) -> io::Result<Option<u64>> {
    fs::metadata(path).map(|metadata| metadata.is_file().then_some(metadata.len()))
}

pub fn is_folder(path: &Path) -> bool {
    path.is_dir()
}

/// Where programs keep this user's data, if the user has such a place.
pub fn user_data_folder() -> Option<PathBuf> {
    user_folder("XDG_DATA_HOME", "APPDATA", "Library/Application Support", ".local/share")
}

/// The same for what they can make again.
pub fn user_cache_folder() -> Option<PathBuf> {
    user_folder("XDG_CACHE_HOME", "LOCALAPPDATA", "Library/Caches", ".cache")
}

/// The first two name variables, and the others folders in the user's home.
fn user_folder(anywhere: &str, on_windows: &str, on_macos: &str, elsewhere: &str) -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let in_home = |path| std::env::home_dir().filter(|home| home.is_absolute()).map(|home| home.join(path));
    variable(anywhere).or_else(|| match std::env::consts::OS {
        "windows" => variable(on_windows),
        "macos" => in_home(on_macos),
        _ => in_home(elsewhere),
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
