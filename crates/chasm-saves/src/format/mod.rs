//! A snapshot of one value as JSON: `{"chasm_save": 1, "value": ..., "shared": [...]}`.
//!
//! What JSON has no word for is an object with one key, a tag. No field's name can be taken for one. A container that
//! is held twice, or lies too deep, is an entry of `shared` instead, which is how cycles and long chains are written.

mod read;
mod write;

use std::fmt;
use std::path::Path;

pub use read::read;
pub use write::write;

/// The latest version, which adds `nil`, instances and functions. A value without those is written as version 1.
const VERSION: u64 = 2;

/// Of a save's file. While it is read, the worst file takes thirty times its size.
const MAX_BYTES: usize = 64 << 20;

mod tag {
    pub const ATOM: &str = "$atom";
    pub const BUILDER: &str = "$strbuild";
    pub const BYTES: &str = "$bytes";
    pub const CLOSURE: &str = "$closure";
    pub const FIXED: &str = "$fixed";
    pub const FLOAT: &str = "$float";
    pub const FUNCTION: &str = "$function";
    pub const MAP: &str = "$map";
    pub const OBJECT: &str = "$object";
    pub const SHARED: &str = "$shared";
    pub const TILEMAP: &str = "$tilemap";
    pub const VARIABLE: &str = "$variable";
    pub const VARIANT: &str = "$variant";
    pub const WAITING: &str = "$waiting";
}

/// Why a file gives no value.
pub enum Unreadable {
    Newer(u64),
    Damaged(String),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Unreadable::Newer(version) => {
                write!(formatter, "it is a save of version {version}, which needs a newer release of Chasm")
            }
            Unreadable::Damaged(cause) => write!(formatter, "it is damaged ({cause})"),
        }
    }
}

/// An error says why this is not a save that can be read.
pub fn check(file: &str) -> Result<(), String> {
    read(file, Path::new("")).map(drop).map_err(|unreadable| unreadable.to_string())
}
