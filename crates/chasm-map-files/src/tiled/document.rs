//! What a map was loaded from. Saving starts from it, and so keeps all that the model has no place for.

use std::path::PathBuf;
use std::sync::Arc;

use chasm_tilemap::Tileset;

use crate::tree::Value;

pub struct Document {
    /// Without cells.
    pub tree: Value,
    pub path: PathBuf,
    /// The project whose classes it uses.
    pub project: Option<PathBuf>,
    pub tilesets: Arc<[Tileset]>,
    pub id_offset: u32,
}
