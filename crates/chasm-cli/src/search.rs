//! Looking through a project's folders.

use std::path::{Path, PathBuf};

use chasm_player::file_names::has_extension;
use walkdir::{DirEntry, WalkDir};

use crate::{Failed, fail};

/// The scripts in and below a folder, in order. Links to folders are not followed. What cannot be read is reported.
pub fn scripts_in(folder: &Path) -> impl Iterator<Item = Result<PathBuf, Failed>> {
    search(folder).map(|script| script.map_err(|error| fail(&explain(&error))))
}

/// The same, passing over what cannot be read.
pub fn readable_scripts_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    search(folder).flatten()
}

fn search(folder: &Path) -> impl Iterator<Item = walkdir::Result<PathBuf>> + use<> {
    let entries = WalkDir::new(Path::new(".").join(folder)).sort_by_file_name().into_iter();
    let paths = entries.filter_entry(|entry| !is_hidden(entry)).map(|entry| entry.map(DirEntry::into_path));
    let scripts = paths.filter(|path| path.as_deref().map_or(true, is_script));
    scripts.map(|path| path.map(|path| path.strip_prefix(".").unwrap_or(&path).into()))
}

pub fn is_script(path: &Path) -> bool {
    has_extension(path, &["chasm"]) && path.is_file()
}

/// The folder that a search starts from is never hidden, whatever it is called.
pub fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
}

pub fn explain(error: &walkdir::Error) -> String {
    match error.path().zip(error.io_error()) {
        Some((path, cause)) => format!("cannot read {}: {cause}", path.display()),
        None => error.to_string(),
    }
}
