//! The state that the drawing builtins and a host share.

use chasm_runtime::{Assets, Host, Stop};

use crate::text::Font;
use crate::texture::Textures;
use crate::{DrawList, Rgba, Texture};

/// Creating one allocates nothing, because every script gets one whether it draws or not.
#[derive(Default)]
pub struct Canvas {
    pub assets: Assets,
    pub draw_list: DrawList,
    pub(crate) textures: Textures,
    font: Option<Font>,
}

/// A screen's size in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub const MAX_SIDE: u32 = 8192;
}

impl Default for Size {
    fn default() -> Self {
        Size { width: 800, height: 600 }
    }
}

impl Host for Canvas {}

impl Canvas {
    /// What the latest frame drew.
    pub fn draw_list(&self) -> &DrawList {
        &self.draw_list
    }

    /// Every texture, at the index that its id holds.
    pub fn textures(&self) -> &[Texture] {
        &self.textures.0
    }

    /// The size of the screen that a script draws on.
    pub fn size(&self) -> Size {
        self.draw_list.screen
    }

    pub fn window_size(&self) -> Size {
        self.draw_list.screen
    }

    /// Says how big the window is.
    pub fn resize(&mut self, size: Size) {
        let [width, height] = [size.width, size.height].map(|side| side.clamp(1, Size::MAX_SIDE));
        self.draw_list.screen = Size { width, height };
    }

    /// Where a pixel of the window lies on the script's screen.
    pub fn window_to_screen(&self, point: [f64; 2]) -> [f64; 2] {
        point
    }

    pub fn screen_to_window(&self, point: [f64; 2]) -> [f64; 2] {
        point
    }

    pub fn draw_text(&mut self, text: &[u8], x: f64, y: f64, size: f64, color: Rgba) -> Result<(), Stop> {
        self.font.get_or_insert_default().draw(&mut self.draw_list, &mut self.textures, text, [x, y], size, color)
    }

    pub fn measure_text(&mut self, text: &[u8], size: f64) -> f64 {
        self.font.get_or_insert_default().measure(text, size)
    }

    pub fn begin_frame(&mut self) {
        self.draw_list.clear([0, 0, 0, 255]);
        if let Some(font) = &mut self.font {
            font.atlas.make_room(&mut self.textures);
        }
    }
}
