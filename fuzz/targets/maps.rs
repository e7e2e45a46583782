//! Any bytes are refused or read as a map of each format, and a map that was read can be saved.

#![no_main]

use std::path::Path;

use chasm_map_files::{LoadOptions, Source};

/// The input stands in this folder, so that it finds the tilesets, templates and levels there.
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/map_files/maps");
const PICTURE: &[u8] = include_bytes!("../../tests/map_files/maps/art/tiles.png");
/// Saving a larger map finds nothing more, and slows the search.
const MOST_SAVED_CELLS: u32 = 10_000;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = Path::new(FOLDER).canonicalize().unwrap();
    let read = |path: &Path| match path.extension().and_then(|extension| extension.to_str()) {
        _ if path.file_stem() == Some("input".as_ref()) => Ok(bytes.to_vec()),
        Some("png") => Ok(PICTURE.to_vec()),
        _ if path.starts_with(&folder) => std::fs::read(path),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    };
    let source = Source::new(read, |_| Vec::new());
    for name in ["input.tmx", "input.csv"] {
        if let Ok(map) = chasm_map_files::load(&folder.join(name), &LoadOptions::default(), &source) {
            map.picture_frame();
            if map.width * map.height <= MOST_SAVED_CELLS {
                _ = chasm_map_files::to_tiled_json(&map, &folder.join("saved.tmj"));
            }
        }
    }
    _ = chasm_map_files::levels(&folder.join("input.ldtk"), &source);
    if let Some((legend, text)) = String::from_utf8_lossy(bytes).split_once('\n') {
        _ = chasm_map_files::parse_ascii(text, legend, 16);
    }
});
