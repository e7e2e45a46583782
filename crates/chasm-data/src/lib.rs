//! Designers' data files, as values that a [`Reader`] gives one at a time. Knows nothing of a program's types or heap:
//! the runtime asks for what its type needs next, so no tree stands between a large file and the value.

mod json;
pub mod names;
mod sheet;
pub mod text;
mod toml;

use std::path::Path;

pub use json::Json;
pub use sheet::Sheet;

pub use crate::toml::{Toml, TomlDocument};

/// Of lists and objects. Reading and writing recurse once for each.
pub const MAX_DEPTH: usize = 200;

#[derive(Clone, Copy)]
pub enum Format {
    Json,
    Toml,
    /// With the separator that its name suggests.
    Sheet(u8),
}

impl Format {
    pub fn of(path: &Path) -> Option<Format> {
        match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "json" => Some(Format::Json),
            "toml" => Some(Format::Toml),
            "csv" => Some(Format::Sheet(b',')),
            "tsv" => Some(Format::Sheet(b'\t')),
            _ => None,
        }
    }
}

/// The contents of a list or an object follow it.
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(&'a str),
    List,
    Object,
}

/// What a value should be. A sheet's cell is only text until that is known.
#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    Int,
    Float,
    Bool,
    Other,
}

#[derive(Debug)]
pub struct Problem {
    /// Into the text.
    pub offset: usize,
    pub cause: String,
}

pub type Outcome<Value> = Result<Value, Box<Problem>>;

impl Problem {
    #[cold]
    pub fn new(offset: usize, cause: impl Into<String>) -> Box<Problem> {
        Box::new(Problem { offset, cause: cause.into() })
    }
}

pub trait Reader {
    /// Passes over the next value if it is null or an empty cell, and says so.
    fn take_null(&mut self) -> Outcome<bool>;

    fn value(&mut self, hint: Hint) -> Outcome<Value<'_>>;

    /// Passes over the next value, with its contents.
    fn skip(&mut self) -> Outcome<()>;

    /// Whether the list has another value. If not, it has ended.
    fn has_element(&mut self, is_first: bool) -> Outcome<bool>;

    /// The name of the object's next value. Without one, it has ended.
    fn key(&mut self, is_first: bool) -> Outcome<Option<&str>>;

    /// Where the latest value or key is in the text.
    fn offset(&self) -> usize;

    /// The latest value as the file has it, if that was not a list or an object.
    fn written(&self) -> &str;

    /// Follows the outermost value.
    fn finish(&mut self) -> Outcome<()> {
        Ok(())
    }
}
