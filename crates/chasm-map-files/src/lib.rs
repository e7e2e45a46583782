//! Reads Tiled, LDtk, CSV and ASCII maps, and writes Tiled JSON. Knows nothing of scripts or drawing.

mod ascii;
mod color;
mod csv;
mod error;
mod files;
mod ids;
mod ldtk;
mod levels;
mod limits;
mod paths;
mod pictures;
mod terrain;
mod text;
mod tiled;
mod tree;
mod world;

use std::path::Path;

use chasm_tilemap::Tilemap;

pub use ascii::parse_ascii;
pub use color::{color_text, parse_color};
pub use error::Error;
use error::Outcome;
use files::Files;
pub use files::Source;
pub use paths::relative_path;

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// The level of an LDtk project or a Tiled world. Without one it is the first.
    pub level: Option<String>,
}

/// Reads a map of any format. CSV is known by its extension, and the others by what they hold.
pub fn load(path: &Path, options: &LoadOptions, source: &Source) -> Result<Tilemap, Error> {
    match (is_table(path), options.level.as_deref()) {
        (true, None) => load_csv(path, 16, source),
        (true, Some(_)) => Err(Error::new(path, NO_LEVELS.into())),
        (false, level) => {
            read_editors_map(path, level, &mut Files::new(source)).map_err(|cause| Error::new(path, cause))
        }
    }
}

/// Reads a CSV map, whose file does not say how large its tiles are.
pub fn load_csv(path: &Path, tile_size: i64, source: &Source) -> Result<Tilemap, Error> {
    if !is_table(path) {
        return Err(Error::new(path, "only a CSV map takes a tile size; a level is chosen by its name".into()));
    }
    Files::new(source).text(path).and_then(|text| csv::read(&text, tile_size)).map_err(|cause| Error::new(path, cause))
}

/// The names of the levels of an LDtk project or a Tiled world, as [`LoadOptions::level`] takes them.
pub fn levels(path: &Path, source: &Source) -> Result<Vec<String>, Error> {
    let mut files = Files::new(source);
    let names = files.tree(path).and_then(|document| match document {
        _ if ldtk::is_project(&document) => ldtk::level_names(&document),
        _ if world::is_world(&document) => world::level_names(&document, path, &files),
        _ => Err(NO_LEVELS.into()),
    });
    names.map_err(|cause| Error::new(path, cause))
}

/// A map as Tiled JSON, with its paths made to lead from `path`.
pub fn to_tiled_json(map: &Tilemap, path: &Path) -> Result<Vec<u8>, Error> {
    let tree = tiled::write(map, path).map_err(|cause| Error::new(path, cause))?;
    Ok(tree::write_json(&tree))
}

const NO_LEVELS: &str = "only an LDtk project or a Tiled world has levels";

fn is_table(path: &Path) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case("csv") || found.eq_ignore_ascii_case("tsv"))
}

fn read_editors_map(path: &Path, level: Option<&str>, files: &mut Files) -> Outcome<Tilemap> {
    let document = files.tree(path)?;
    if ldtk::is_project(&document) {
        ldtk::read(&document, path, level, files)
    } else if world::is_world(&document) {
        world::read(&document, path, level, files)
    } else if document.has("layerInstances") {
        Err("it is one level of an LDtk project: load the .ldtk file, with the level's name".into())
    } else if level.is_some() {
        Err(NO_LEVELS.into())
    } else {
        tiled::read(document, path, files)
    }
}
