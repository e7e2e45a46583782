//! The state that the drawing builtins and a host share.

use std::path::Path;

use chasm_runtime::{Assets, Host, Stop};

use crate::atlas::Atlas;
use crate::fonts::Fonts;
use crate::text::Style;
use crate::textures::Textures;
use crate::{Bounds, DrawList, Page, Point, Rgba, Size, clip};

/// The limit for a canvas without a window: 1 GB.
const MAX_OFFSCREEN_PIXELS: usize = 1 << 28;

/// Creating one allocates nothing, because every script gets one whether it draws or not.
#[derive(Default)]
pub struct Canvas {
    pub assets: Assets,
    pub draw_list: DrawList,
    pub(crate) overlay: DrawList,
    pub(crate) atlas: Atlas,
    pub(crate) textures: Textures,
    pub(crate) fonts: Fonts,
    virtual_size: Option<Size>,
}

impl Host for Canvas {
    fn memory(&self) -> usize {
        let quads = size_of_val(self.draw_list.quads()) + size_of_val(self.overlay.quads());
        self.atlas.pixels() * size_of::<Rgba>() + self.fonts.bytes() + quads
    }
}

impl Canvas {
    /// One for [`rasteriser::paint_onto`](crate::rasteriser::paint_onto), which may be larger than any window.
    pub fn offscreen(size: Size, assets: Assets) -> Result<Canvas, String> {
        let (Size { width, height }, most) = (size, clip::NEAR);
        if !(1..=MAX_OFFSCREEN_PIXELS).contains(&size.area()) || f64::from(width.max(height)) > most {
            return Err(format!(
                "a picture cannot be {width} x {height} pixels: a side must be 1 to {most}, and the area at most that \
                 of 16384 x 16384"
            ));
        }
        let mut canvas = Canvas { assets, ..Canvas::default() };
        canvas.draw_list.resize(size);
        Ok(canvas)
    }

    /// What the latest frame drew on the screen.
    pub fn draw_list(&self) -> &DrawList {
        &self.draw_list
    }

    /// What goes over the whole window afterwards. Its background is not painted.
    pub fn overlay(&self) -> &DrawList {
        &self.overlay
    }

    /// The pages that hold every texture and glyph.
    pub fn textures(&self) -> &[Page] {
        &self.atlas.pages
    }

    /// How many a GPU needs for the latest frame.
    pub fn draw_calls(&self) -> usize {
        self.draw_list.batches().count() + self.overlay.batches().count()
    }

    /// The size of the screen that a script draws on.
    pub fn size(&self) -> Size {
        self.draw_list.screen()
    }

    pub fn window_size(&self) -> Size {
        self.overlay.screen()
    }

    pub fn has_virtual_size(&self) -> bool {
        self.virtual_size.is_some()
    }

    /// Says how big the window is.
    pub fn resize(&mut self, size: Size) {
        let [width, height] = [size.width, size.height].map(|side| side.clamp(1, Size::MAX_SIDE));
        self.overlay.resize(Size { width, height });
        self.set_virtual_size(self.virtual_size);
    }

    pub(crate) fn set_virtual_size(&mut self, size: Option<Size>) {
        self.virtual_size = size;
        self.draw_list.resize(size.unwrap_or(self.window_size()));
    }

    /// The pixels of a window that show the screen. A virtual screen is centred, and enlarged by a whole number so
    /// that its pixels are all alike, or shrunk to fit.
    pub fn viewport(&self, window: Size) -> Bounds {
        let (screen, window) = (self.size().bounds(), window.bounds());
        if self.virtual_size.is_none() {
            return screen;
        }
        let fit = (window.right / screen.right).min(window.bottom / screen.bottom);
        let scale = if fit >= 1.0 { fit.floor() } else { fit };
        let [width, height] = [screen.right, screen.bottom].map(|side| (side * scale).round().max(1.0));
        Bounds::new(((window.right - width) / 2.0).floor(), ((window.bottom - height) / 2.0).floor(), width, height)
    }

    /// Where a point of the window lies on the script's screen.
    pub fn window_to_screen(&self, point: Point) -> Point {
        map_point(point, self.viewport(self.window_size()), self.size().bounds())
    }

    pub fn screen_to_window(&self, point: Point) -> Point {
        map_point(point, self.size().bounds(), self.viewport(self.window_size()))
    }

    /// Draws in the default font.
    pub fn draw_text(&mut self, text: &[u8], x: f64, y: f64, size: f64, color: Rgba) -> Result<(), Stop> {
        self.draw_styled_text(0, text, [x, y], Style { size, spacing: 0.0 }, color)
    }

    pub(crate) fn draw_styled_text(
        &mut self,
        font: i64,
        text: &[u8],
        at: Point,
        style: Style,
        color: Rgba,
    ) -> Result<(), Stop> {
        self.fonts.get(font).draw(&mut self.draw_list, &mut self.atlas, text, at, style, color)
    }

    pub fn measure_text(&mut self, text: &[u8], size: f64) -> f64 {
        self.fonts.get(0).measure(text, Style { size, spacing: 0.0 })
    }

    /// Rereads the textures or the font at a located path, and says whether there are any. Handles stay as they are,
    /// and after a failure so do the pictures.
    pub fn reload(&mut self, path: &Path) -> Result<bool, String> {
        Ok(self.reload_textures(path)? | self.fonts.reload(&self.assets, path, &mut self.atlas)?)
    }

    /// A frame starts black, without a camera, a clip rectangle or an overlay.
    pub fn begin_frame(&mut self) {
        self.draw_list.reset();
        self.overlay.reset();
        self.textures.frame += 1;
        self.fonts.make_room(&mut self.atlas);
        self.atlas.begin_frame();
    }
}

fn map_point([x, y]: Point, from: Bounds, to: Bounds) -> Point {
    if from == to {
        return [x, y];
    }
    [(x - from.left) * to.width() / from.width() + to.left, (y - from.top) * to.height() / from.height() + to.top]
}
