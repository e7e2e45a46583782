//! The latest frame as a window shows it.

use std::path::Path;

use crate::{Canvas, Image, rasteriser};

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

fn letterboxed(screen: &Image, canvas: &Canvas) -> Image {
    let size = canvas.window_size();
    let viewport = canvas.viewport(size);
    let [left, top, width, height] =
        [viewport.left, viewport.top, viewport.width(), viewport.height()].map(|n| n as usize);
    let nearest = |index: usize, count: usize, side: u32| (2 * index + 1) * side as usize / (2 * count);
    let mut pixels = vec![[0, 0, 0, 255]; size.area()];
    for (y, row) in pixels.chunks_mut(size.width as usize).skip(top).take(height).enumerate() {
        let source = &screen.pixels[nearest(y, height, screen.size.height) * screen.size.width as usize..];
        for (x, pixel) in row[left..][..width].iter_mut().enumerate() {
            *pixel = source[nearest(x, width, screen.size.width)];
        }
    }
    Image { size, pixels }
}
