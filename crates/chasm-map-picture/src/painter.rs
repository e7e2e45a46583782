//! Paints a map's sprites on a picture, choosing for each pixel the texel that Tiled chooses.
//!
//! A game snaps sprites to the screen so that they have no seams. Tiled does not, and steps along each row in fixed
//! point, so its scaled and turned objects differ from a game's by a pixel here and there.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::OsStr;

use chasm_canvas::{Bounds, Canvas, Flips, Image, Size, Transform, rasteriser};
use chasm_runtime::Assets;
use chasm_tilemap::view::{Area, Painter, Point, Source, Sprite, WHITE, tinted};
use chasm_tilemap::{Mode, Rgba, Tilemap};

use crate::picture::{Picture, blend};

/// Qt's fixed point, and how many pixels it steps over before it works a position out afresh.
const ONE: f64 = 65536.0;
const STRETCH: usize = 2048;

/// The limit for all of a map's images together: 1 GB.
const MAX_TEXELS: usize = 1 << 28;

pub struct PicturePainter<'a> {
    pub picture: Picture,
    pub layer_tint: Rgba,
    pub mode: Mode,
    map: &'a Tilemap,
    assets: Assets,
    /// The point of the map at the picture's top left.
    corner: Point,
    to_picture: Transform,
    /// By path and transparent colour.
    textures: HashMap<(&'a OsStr, Option<[u8; 3]>), Image>,
    texels: usize,
}

impl<'a> PicturePainter<'a> {
    pub fn new(map: &'a Tilemap, assets: Assets, frame: Area) -> Result<PicturePainter<'a>, String> {
        let (picture, corner, to_picture) = (Picture::new(frame.size())?, frame.min, Transform::IDENTITY);
        Ok(PicturePainter {
            picture,
            layer_tint: WHITE,
            mode: Mode::Normal,
            map,
            assets,
            corner,
            to_picture,
            textures: HashMap::new(),
            texels: 0,
        })
    }
}

impl Painter for PicturePainter<'_> {
    type Error = String;

    fn set_space(&mut self, scale: f64, shift: Point) {
        self.to_picture = Transform::new([0, 1].map(|axis| shift[axis] - self.corner[axis]), [0.0; 2], 0.0, [scale; 2]);
    }

    fn paint(&mut self, sprite: &Sprite, around: Point, tint: Rgba) -> Result<(), String> {
        let plain;
        let (texels, stride, part) = match sprite.source {
            Source::Color { color: [red, green, blue, alpha], .. } => {
                plain = [tinted([red, green, blue, 255], [alpha; 4])];
                (&plain[..], 1, Area::new([0.0; 2], [1.0; 2]))
            }
            Source::Picture { image, part } => {
                let Some(image) = self.map.image(image) else { return Ok(()) };
                let texture = match self.textures.entry((image.path.as_os_str(), image.transparent)) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(load(&self.assets, image, &mut self.texels)?),
                };
                (&texture.pixels[..], texture.size.width as usize, part)
            }
        };
        let ([left, top], [width, height]) = (part.min.map(|edge| edge as usize), part.size());
        let [x_axis, y_axis, origin] = sprite.placement(around, [width, height]);
        let to_picture = Transform { x_axis, y_axis, origin }.then(&self.to_picture);
        let corners = Bounds::new(0.0, 0.0, width, height).corners().map(|corner| to_picture.apply(corner));
        // A cropped tile can start within a texel.
        let into_part = Transform { origin: part.min.map(f64::fract), ..Transform::IDENTITY };
        let to_texels = to_picture.inverse().then(&into_part);
        let step = to_texels.x_axis.map(|step| (step * ONE) as i64);
        let last = [0, 1].map(|axis| (part.max[axis].ceil() - part.min[axis].floor()) as i64 - 1);
        let (opacity, tint) = (f32::from(tint[3]) / 255.0, tinted([tint[0], tint[1], tint[2], 255], self.layer_tint));
        let mode = self.mode;
        self.picture.fill(corners, |[x, y], row| {
            for (number, pixels) in row.chunks_mut(STRETCH).enumerate() {
                let mut at =
                    to_texels.apply([x + (number * STRETCH) as f64, y]).map(|texel| (texel * ONE - 1.0) as i64);
                for pixel in pixels {
                    let [u, v] = [0, 1].map(|axis| (at[axis] >> 16).min(last[axis]).max(0) as usize);
                    let texel = texels.get((top + v) * stride + left + u).copied().unwrap_or_default();
                    let texel = if tint == WHITE { texel } else { tinted_as_in_tiled(texel, tint) };
                    if mode == Mode::Normal {
                        blend(pixel, texel, opacity)
                    } else {
                        combine(pixel, texel, opacity, mode)
                    }
                    at = [0, 1].map(|axis| at[axis].saturating_add(step[axis]));
                }
            }
        })
    }
}

/// Paints a premultiplied texel on a pixel that is not, in one of Qt's other composition modes.
fn combine(pixel: &mut Rgba, texel: Rgba, opacity: f32, mode: Mode) {
    let over = texel.map(|channel| f32::from(channel) / 255.0 * opacity);
    let alpha = f32::from(pixel[3]) / 255.0;
    let under = [pixel[0], pixel[1], pixel[2], 255].map(|channel| f32::from(channel) / 255.0 * alpha);
    let mixed: [f32; 4] = std::array::from_fn(|channel| match (mode, under[channel], over[channel]) {
        (Mode::Add, below, above) => (below + above).min(1.0),
        (Mode::Multiply, below, above) => below * above + above * (1.0 - alpha) + below * (1.0 - over[3]),
        (_, below, above) => below + above - below * above,
    });
    *pixel = [mixed[0] / mixed[3], mixed[1] / mixed[3], mixed[2] / mixed[3], mixed[3]]
        .map(|part| (part * 255.0).round() as u8);
}

/// Tiled tints a texel as if it lay on white, and then makes it as transparent as it was.
fn tinted_as_in_tiled(texel: Rgba, tint: Rgba) -> Rgba {
    let on_white = texel.map(|channel| channel.saturating_add(255 - texel[3]));
    [[tint[0], tint[1], tint[2], 255], [texel[3]; 4], [tint[3]; 4]].into_iter().fold(on_white, tinted)
}

/// The pixels that a game would draw for an image. `texels` counts those of all images.
fn load(assets: &Assets, image: &chasm_tilemap::Image, texels: &mut usize) -> Result<Image, String> {
    let size = Size { width: image.size[0], height: image.size[1] };
    *texels = texels.saturating_add(size.area());
    if *texels > MAX_TEXELS {
        return Err(format!(
            "with {} its images have more than the limit of {MAX_TEXELS} pixels",
            image.path.display()
        ));
    }
    let mut canvas = Canvas::offscreen(size, assets.clone())?;
    let handle = canvas.load_map_texture(&image.path, image.transparent, image.embedded.as_deref())?;
    let mut texture = Image::transparent(size);
    if let Some(picture) = canvas.picture(handle)
        && canvas.draw_list.tile(&picture, size.bounds(), size.bounds(), Flips::default(), WHITE).is_ok()
    {
        rasteriser::paint_onto(&mut texture, canvas.draw_list(), canvas.textures());
    }
    Ok(texture)
}
