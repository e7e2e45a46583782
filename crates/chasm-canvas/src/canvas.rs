//! The state that the drawing builtins and a host share.

use std::path::Path;

use chasm_runtime::{Assets, Host, Stop};

use crate::atlas::Atlas;
use crate::image::BLACK;
use crate::meshes::Triangulator;
use crate::passes::Passes;
use crate::shading::Shaders;
use crate::text::{Fonts, Pen, Style, Wrapper};
use crate::textures::Textures;
use crate::{Bounds, DrawList, Page, Point, Rgba, Size, clip};

/// The limit for a canvas without a window: 1 GB.
const MAX_OFFSCREEN_PIXELS: usize = 1 << 28;

/// Creating one allocates nothing, because every script gets one whether it draws or not.
#[derive(Default)]
pub struct Canvas {
    pub assets: Assets,
    /// What is being drawn on: the screen, or the canvas that was begun last.
    pub draw_list: DrawList,
    pub(crate) overlay: DrawList,
    pub(crate) atlas: Atlas,
    pub(crate) textures: Textures,
    pub(crate) fonts: Fonts,
    pub(crate) wrapper: Wrapper,
    pub(crate) passes: Passes,
    pub(crate) shaders: Shaders,
    pub(crate) triangulator: Option<Box<Triangulator>>,
    /// In a script's pixels.
    pub(crate) window: Size,
    pub(crate) virtual_screen: Option<VirtualScreen>,
}

#[derive(Clone, Copy)]
pub struct VirtualScreen {
    pub size: Size,
    /// Whether it is enlarged as far as the window allows, rather than by a whole number.
    pub fills: bool,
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
        canvas.draw_list.resize(size, 1.0);
        Ok(canvas)
    }

    /// What is being drawn on. Once the frame is [finished](Canvas::finish), that is the screen.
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

    /// How many a GPU needs for the latest frame's screen.
    pub fn draw_calls(&self) -> usize {
        self.draw_list.batches().count() + self.overlay.batches().count()
    }

    /// The size of the screen that a script draws on.
    pub fn size(&self) -> Size {
        self.virtual_screen.map_or(self.window, |screen| screen.size)
    }

    /// In a script's pixels.
    pub fn window_size(&self) -> Size {
        self.window
    }

    pub fn has_virtual_size(&self) -> bool {
        self.virtual_screen.is_some()
    }

    /// Says how big the window is, in a script's pixels.
    pub fn resize(&mut self, size: Size) {
        let [width, height] = [size.width, size.height].map(|side| side.clamp(1, Size::MAX_SIDE));
        self.window = Size { width, height };
        self.set_density(self.overlay.density());
    }

    /// Says how many real pixels the window has across each of a script's.
    pub fn set_density(&mut self, density: f64) {
        let most = f64::from(Size::MAX_SIDE) / f64::from(self.window.width.max(self.window.height));
        self.overlay.resize(self.window, density.min(most).max(1.0));
        self.set_virtual_screen(self.virtual_screen);
    }

    pub(crate) fn set_virtual_screen(&mut self, screen: Option<VirtualScreen>) {
        self.virtual_screen = screen;
        let (size, density) = (self.size(), if screen.is_some() { 1.0 } else { self.overlay.density() });
        self.passes.open.first_mut().map_or(&mut self.draw_list, |open| &mut open.1).resize(size, density);
    }

    /// The real pixels of a window that show the screen. A virtual screen is centred, and is shrunk if it has to be.
    pub fn viewport(&self, window: Size) -> Bounds {
        let Some(VirtualScreen { size, fills }) = self.virtual_screen else { return self.overlay.screen().bounds() };
        let (screen, window) = (size.bounds(), window.bounds());
        let fit = (window.right / screen.right).min(window.bottom / screen.bottom);
        let scale = if fit >= 1.0 && !fills { fit.floor() } else { fit };
        let [width, height] = [screen.right, screen.bottom].map(|side| (side * scale).round().max(1.0));
        Bounds::new(((window.right - width) / 2.0).floor(), ((window.bottom - height) / 2.0).floor(), width, height)
    }

    /// Where a point of the window lies on the script's screen.
    pub fn window_to_screen(&self, point: Point) -> Point {
        map_point(point, self.shown(), self.size().bounds())
    }

    pub fn screen_to_window(&self, point: Point) -> Point {
        map_point(point, self.size().bounds(), self.shown())
    }

    /// The viewport, in a script's pixels.
    fn shown(&self) -> Bounds {
        let viewport = || self.viewport(self.overlay.screen()).scaled(self.overlay.density().recip());
        if self.has_virtual_size() { viewport() } else { self.window.bounds() }
    }

    /// Draws in the default font.
    pub fn draw_text(&mut self, text: &[u8], x: f64, y: f64, size: f64, color: Rgba) -> Result<(), Stop> {
        self.draw_styled_text(0, text, [x, y], Style { size, spacing: 0.0 }, color)
    }

    pub(crate) fn draw_styled_text(
        &mut self,
        font: i64,
        text: &[u8],
        top_left: Point,
        style: Style,
        color: Rgba,
    ) -> Result<(), Stop> {
        self.fonts
            .get(font)
            .draw(&mut Pen { list: &mut self.draw_list, atlas: &mut self.atlas, top_left, style, color }, text)
    }

    pub fn measure_text(&mut self, text: &[u8], size: f64) -> f64 {
        self.fonts.get(0).measure(text, Style { size, spacing: 0.0 })
    }

    /// Rereads the textures or the font at a located path, and says whether there are any. Handles stay as they are,
    /// and after a failure so do the pictures.
    pub fn reload(&mut self, path: &Path) -> Result<bool, String> {
        Ok(self.reload_textures(path)? | self.fonts.reload(&self.assets, path, &mut self.atlas)?)
    }

    /// A frame starts black, without an overlay, and with the defaults for all that a script sets.
    pub fn begin_frame(&mut self) {
        self.end_canvases();
        self.draw_list.reset(Some(BLACK));
        self.overlay.reset(None);
        self.textures.frame += 1;
        self.fonts.make_room(&mut self.atlas);
        self.passes.drop_unseen(self.atlas.pages.len());
        if self.passes.are_waiting() && self.atlas.is_about_to_free() {
            self.paint_passes();
        }
        self.atlas.begin_frame();
    }

    /// Ends each canvas that has been begun, and puts the screen's quads in painting order.
    pub fn finish(&mut self) {
        self.end_canvases();
        self.draw_list.sort();
    }

    fn end_canvases(&mut self) {
        while !self.passes.open.is_empty() {
            // It fails only when the atlas is full, and there is no script to tell.
            _ = self.end_canvas();
        }
    }
}

fn map_point([x, y]: Point, from: Bounds, to: Bounds) -> Point {
    if from == to {
        return [x, y];
    }
    [(x - from.left) * to.width() / from.width() + to.left, (y - from.top) * to.height() / from.height() + to.top]
}
