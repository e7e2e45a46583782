//! Saves the latest frame as a PNG.

use std::path::Path;
use std::{fs, io};

use crate::{Game, rasteriser};

pub fn save(game: &Game, path: &Path) -> Result<(), String> {
    let written = encode(game).and_then(|bytes| fs::write(path, bytes));
    written.map_err(|error| format!("cannot write the screenshot to {}: {error}", path.display()))
}

fn encode(game: &Game) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, game.size().width, game.size().height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rasteriser::paint(game.draw_list(), game.textures()).as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
