//! Errors: a file, then each place within it from the outside in, then the cause.

use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Error {
    path: PathBuf,
    cause: String,
}

impl Error {
    pub(crate) fn new(path: &Path, cause: String) -> Error {
        Error { path: path.to_owned(), cause }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.path.display(), self.cause)
    }
}

impl std::error::Error for Error {}

/// The error is the places so far, and the cause.
pub type Outcome<T> = Result<T, String>;

pub trait Within {
    /// Says where an error happened.
    fn within(self, place: impl FnOnce() -> String) -> Self;
}

impl<T> Within for Outcome<T> {
    fn within(self, place: impl FnOnce() -> String) -> Self {
        self.map_err(|cause| format!("{}: {cause}", place()))
    }
}

/// A piece of a file, cut short enough for a message.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
