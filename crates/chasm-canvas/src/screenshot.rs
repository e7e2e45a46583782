//! The latest frame as a window shows it.

use std::path::Path;

use crate::{Bounds, Canvas, Image, rasteriser};

pub fn save(canvas: &Canvas, path: &Path) -> Result<(), String> {
    let written = picture(canvas).write_png(path, png::ColorType::Rgb, |[red, green, blue, _]| [red, green, blue]);
    written.map_err(|error| format!("cannot write the screenshot to {}: {error}", path.display()))
}

pub fn picture(canvas: &Canvas) -> Image {
    let mut image = rasteriser::paint_screen(canvas.draw_list(), canvas.textures());
    if image.size != canvas.window_size() {
        image = letterboxed(&image, canvas);
    }
    rasteriser::paint_onto(&mut image, canvas.overlay(), canvas.textures());
    image
}

/// Only shrinking blends the screen's pixels.
fn letterboxed(screen: &Image, canvas: &Canvas) -> Image {
    let size = canvas.window_size();
    let Bounds { left, top, right, bottom } = canvas.viewport(size);
    let (columns, is_shrunk) = (left as usize..right as usize, right - left < screen.size.width.into());
    let limits = [0.5, 0.5, f64::from(screen.size.width) - 0.5, f64::from(screen.size.height) - 0.5];
    let mut pixels = vec![[0, 0, 0, 255]; size.area()];
    for y in top as usize..bottom as usize {
        for x in columns.clone() {
            let [u, v] = canvas.window_to_screen([x as f64 + 0.5, y as f64 + 0.5]);
            pixels[y * size.width as usize + x] = match is_shrunk {
                true => rasteriser::bilinear(screen, [u, v], limits),
                false => screen.pixels[v as usize * screen.size.width as usize + u as usize],
            };
        }
    }
    Image { size, pixels }
}
