//! The latest frame as a window shows it.

use std::path::Path;

use crate::image::BLACK;
use crate::{Bounds, Canvas, Image, Size, rasteriser};

pub fn save(canvas: &mut Canvas, path: &Path) -> Result<(), String> {
    let written = png(canvas).and_then(|bytes| chasm_platform::files::write(path, &bytes));
    written.map_err(|error| cannot_write(path, &error))
}

pub fn cannot_write(path: &Path, cause: &dyn std::fmt::Display) -> String {
    format!("cannot write the screenshot to {}: {cause}", path.display())
}

pub fn png(canvas: &mut Canvas) -> std::io::Result<Vec<u8>> {
    picture(canvas).png(png::ColorType::Rgb, |[red, green, blue, _]| [red, green, blue])
}

pub fn picture(canvas: &mut Canvas) -> Image {
    let mut image = screen(canvas);
    if image.size != canvas.overlay().screen() {
        image = letterboxed(&image, canvas);
    }
    rasteriser::paint_onto(&mut image, canvas.overlay(), canvas.textures());
    image
}

/// The screen that the script draws on.
pub fn screen(canvas: &mut Canvas) -> Image {
    canvas.finish();
    canvas.fetch_all();
    let list = canvas.draw_list();
    let mut image =
        Image { size: list.screen(), pixels: vec![list.background().unwrap_or(BLACK); list.screen().area()] };
    rasteriser::paint_onto(&mut image, list, canvas.textures());
    image.pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
    image
}

/// The size to which a screen's pixels are repeated before they are blended down to the viewport. That keeps them
/// sharp and even at any scale.
pub fn enlarged_size(screen: Size, viewport: Bounds) -> Size {
    screen.scaled((viewport.width() / f64::from(screen.width)).ceil().max(1.0))
}

fn letterboxed(screen: &Image, canvas: &Canvas) -> Image {
    let size = canvas.overlay().screen();
    let viewport @ Bounds { left, top, right, bottom } = canvas.viewport(size);
    let (own, enlarged) = (screen.size.bounds(), enlarged_size(screen.size, viewport).bounds());
    let (repeats, limits) = (enlarged.right / own.right, [0.5, 0.5, own.right - 0.5, own.bottom - 0.5]);
    // The point of the screen that blends as the enlarged picture does: within a pixel, all its repeats are alike.
    let source = |offset: f64, scale: f64| {
        let at = (offset + 0.5) * scale;
        let edge = (at / repeats).round();
        edge + (at - edge * repeats).clamp(-0.5, 0.5)
    };
    let mut pixels = vec![BLACK; size.area()];
    for y in top as usize..bottom as usize {
        let v = source(y as f64 - top, enlarged.bottom / viewport.height());
        for x in left as usize..right as usize {
            let u = source(x as f64 - left, enlarged.right / viewport.width());
            pixels[y * size.width as usize + x] = rasteriser::bilinear(screen, [u, v], limits);
        }
    }
    Image { size, pixels }
}
