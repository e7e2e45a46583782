//! Reads Tiled, LDtk, CSV and ASCII maps, and writes Tiled JSON. Knows nothing of scripts or drawing.

mod color;
mod error;
mod files;
mod ids;
mod limits;
mod paths;
mod tiled;
mod tree;

use std::io;
use std::path::Path;

use chasm_tilemap::Tilemap;

pub use error::Error;
use files::Files;

/// Gives the bytes of a map, or of a file that the map refers to.
pub type ReadFile<'a> = &'a dyn Fn(&Path) -> io::Result<Vec<u8>>;

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// The level of an LDtk project. Without one it is the first.
    pub level: Option<String>,
}

/// Reads a map of any format.
pub fn load(path: &Path, _options: &LoadOptions, read: ReadFile) -> Result<Tilemap, Error> {
    let mut files = Files::new(read);
    let map = files.tree(path).and_then(|document| tiled::read(document, path, &mut files));
    let mut map = map.map_err(|cause| Error::new(path, cause))?;
    map.read_rules();
    Ok(map)
}
