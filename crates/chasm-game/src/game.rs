//! The state that the game builtins and a host share.

use chasm_runtime::{Host, Stop};

use crate::clock::{Clock, DEFAULT_FPS};
use crate::text::{Font, characters};
use crate::texture::Textures;
use crate::{DrawList, Keyboard, Rgba, Texture};

/// Creating one allocates nothing, because every script gets one whether it draws or not.
pub struct Game {
    pub keyboard: Keyboard,
    pub(crate) draw_list: DrawList,
    pub(crate) textures: Textures,
    pub(crate) clock: Clock,
    pub(crate) target_fps: Option<u32>,
    pub(crate) quitting: bool,
    font: Option<Font>,
    title: String,
    size_request: Option<Size>,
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

/// In characters. A window system may drop a client that sends it an enormous title.
const MAX_TITLE_LENGTH: usize = 256;

impl Host for Game {}

impl Default for Game {
    fn default() -> Self {
        Game {
            keyboard: Keyboard::default(),
            draw_list: DrawList::default(),
            textures: Textures::default(),
            clock: Clock::default(),
            target_fps: Some(DEFAULT_FPS),
            quitting: false,
            font: None,
            title: String::new(),
            size_request: None,
        }
    }
}

impl Game {
    /// What the latest frame drew.
    pub fn draw_list(&self) -> &DrawList {
        &self.draw_list
    }

    /// Every texture, at the index that its id holds.
    pub fn textures(&self) -> &[Texture] {
        &self.textures.0
    }

    /// Holds no control characters.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The frames a second that a window should keep to, unless the script wants as many as it can get.
    pub fn target_fps(&self) -> Option<u32> {
        self.target_fps
    }

    pub fn size(&self) -> Size {
        self.draw_list.screen
    }

    /// The size that the script has asked for since the last call.
    pub fn take_size_request(&mut self) -> Option<Size> {
        self.size_request.take()
    }

    /// Tells the script how big its window really is.
    pub fn resize(&mut self, size: Size) {
        let [width, height] = [size.width, size.height].map(|side| side.clamp(1, Size::MAX_SIDE));
        self.draw_list.screen = Size { width, height };
    }

    pub(crate) fn request_size(&mut self, width: i64, height: i64) -> Result<(), Stop> {
        let most = Size::MAX_SIDE;
        if ![width, height].iter().all(|side| (1..=most.into()).contains(side)) {
            return Err(Stop::fault(format!("a window cannot be {width} x {height}: each side is 1 to {most} pixels")));
        }
        let size = Size { width: width as u32, height: height as u32 };
        self.size_request = Some(size);
        self.resize(size);
        Ok(())
    }

    pub(crate) fn set_title(&mut self, title: &[u8]) {
        self.title.clear();
        self.title.extend(characters(title).filter(|character| !character.is_control()).take(MAX_TITLE_LENGTH));
    }

    pub(crate) fn draw_text(&mut self, text: &[u8], x: f64, y: f64, size: f64, color: Rgba) -> Result<(), Stop> {
        self.font.get_or_insert_default().draw(&mut self.draw_list, &mut self.textures, text, [x, y], size, color)
    }

    pub(crate) fn measure_text(&mut self, text: &[u8], size: f64) -> f64 {
        self.font.get_or_insert_default().measure(text, size)
    }

    pub(crate) fn begin_frame(&mut self, elapsed: f64, time: f64) {
        self.clock.begin_frame(elapsed, time);
        self.draw_list.clear([0, 0, 0, 255]);
        if let Some(font) = &mut self.font {
            font.atlas.make_room(&mut self.textures);
        }
    }

    pub(crate) fn end_frame(&mut self) {
        self.clock.frames += 1;
        self.keyboard.end_frame();
    }
}
