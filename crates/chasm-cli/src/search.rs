//! Looking through a project's folders.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::{Failed, fail};

/// The main file of a project.
pub const MAIN: &str = "main.chasm";

/// The scripts in and below a folder, in order. Links to folders are not followed. What cannot be read is reported.
pub fn scripts_in(folder: &Path) -> impl Iterator<Item = Result<PathBuf, Failed>> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| !is_hidden(entry));
    entries.filter_map(|entry| match entry {
        Ok(entry) if is_script(entry.path()) => Some(Ok(entry.path().strip_prefix(".").unwrap_or(entry.path()).into())),
        Ok(_) => None,
        Err(error) => Some(Err(fail(&explain(&error)))),
    })
}

pub fn is_script(path: &Path) -> bool {
    has_extension(path, &["chasm"]) && path.is_file()
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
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
