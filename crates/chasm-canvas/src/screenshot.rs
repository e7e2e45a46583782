//! Saves the latest frame as a PNG.

use std::path::Path;
use std::{fs, io};

use crate::{Canvas, rasteriser};

pub fn save(canvas: &Canvas, path: &Path) -> Result<(), String> {
    let written = encode(canvas).and_then(|bytes| fs::write(path, bytes));
    written.map_err(|error| format!("cannot write the screenshot to {}: {error}", path.display()))
}

fn encode(canvas: &Canvas) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, canvas.size().width, canvas.size().height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rasteriser::paint(canvas.draw_list(), canvas.textures()).as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
