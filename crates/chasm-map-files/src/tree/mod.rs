//! One tree for XML and JSON.

mod build;
mod json;
mod tiled_xml;
mod value;

pub(crate) use build::node;
pub use json::{parse_json, write_json};
pub use tiled_xml::{FILE_MEMBERS, parse_xml};
pub use value::{Field, FromValue, Value};
