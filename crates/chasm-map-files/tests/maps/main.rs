//! Small maps of our own, read from memory.

mod auto_layers;
mod broken;
mod classes;
mod ldtk;
mod saving;
mod text;
mod tiled;

use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use chasm_map_files::{LoadOptions, Source};
use chasm_tilemap::{CellRange, Content, Object, Tilemap};

/// Twenty tiles of 8 x 8, in four columns.
const TILESET: &str =
    r#"<tileset firstgid="1" name="t" tilewidth="8" tileheight="8"><image source="tiles.png"/></tileset>"#;

fn fixtures() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/map_files/maps"))
}

/// Loads the first file. `tiles.png` is there too, and so are the scripts' maps by their whole paths.
fn try_load<Bytes: AsRef<[u8]>>(files: &[(&str, Bytes)]) -> Result<Tilemap, String> {
    let read = |path: &Path| match files.iter().find(|(name, _)| Path::new(name) == path) {
        Some((_, bytes)) => Ok(bytes.as_ref().to_vec()),
        None if path == Path::new("tiles.png") => std::fs::read(fixtures().join("art/tiles.png")),
        None if path.is_absolute() => std::fs::read(path),
        None => Err(io::ErrorKind::NotFound.into()),
    };
    let list = |folder: &Path| {
        let inside = files.iter().map(|(name, _)| Path::new(name)).filter(|path| path.parent() == Some(folder));
        inside.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()).collect()
    };
    chasm_map_files::load(Path::new(files[0].0), &LoadOptions::default(), &Source::new(read, list))
        .map_err(|error| error.to_string())
}

fn load(name: &str, text: &str) -> Tilemap {
    try_load(&[(name, text)]).unwrap()
}

fn fixture(name: &str) -> Tilemap {
    let source = Source::new(|path| std::fs::read(path), |_| Vec::new());
    chasm_map_files::load(&fixtures().join(name), &LoadOptions::default(), &source).unwrap()
}

/// A map of 2 x 2 cells.
fn tmx(attributes: &str, body: &str) -> String {
    format!(r#"<map width="2" height="2" tilewidth="8" tileheight="8" {attributes}>{TILESET}{body}</map>"#)
}

fn csv_layer(attributes: &str, cells: &str) -> String {
    format!(r#"<layer name="a" {attributes}><data encoding="csv">{cells}</data></layer>"#)
}

fn base64(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Saves into another folder, and gives the text and what it loads as.
fn saved_with(map: &Tilemap, others: &[(&str, &str)]) -> (String, Tilemap) {
    let text = String::from_utf8(chasm_map_files::to_tiled_json(map, Path::new("out/b.tmj")).unwrap()).unwrap();
    let loaded = try_load(&[&[("out/b.tmj", &*text)], others].concat()).unwrap();
    (text, loaded)
}

fn objects(map: &Tilemap, layer: usize) -> &[Object] {
    let Content::Objects { objects, .. } = &map.layers[layer].content else { panic!("not an object layer") };
    objects
}
