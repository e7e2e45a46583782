//! The state that the game builtins and a host share.

use std::any::{Any, TypeId};

use chasm_audio::Audio;
use chasm_canvas::{Canvas, Size, characters};
use chasm_runtime::{Assets, Host, Stop};

use crate::Keyboard;
use crate::clock::{Clock, DEFAULT_FPS};

/// Creating one allocates nothing, because every script gets one whether it draws or not.
pub struct Game {
    pub keyboard: Keyboard,
    pub canvas: Canvas,
    pub audio: Audio,
    pub(crate) clock: Clock,
    pub(crate) target_fps: Option<u32>,
    pub(crate) quitting: bool,
    title: String,
    size_request: Option<Size>,
}

/// In characters. A window system may drop a client that sends it an enormous title.
const MAX_TITLE_LENGTH: usize = 256;

impl Host for Game {
    fn part(&mut self, wanted: TypeId) -> Option<&mut dyn Any> {
        match wanted {
            _ if wanted == TypeId::of::<Canvas>() => Some(&mut self.canvas),
            _ if wanted == TypeId::of::<Audio>() => Some(&mut self.audio),
            _ => None,
        }
    }
}

impl Default for Game {
    fn default() -> Self {
        Game {
            keyboard: Keyboard::default(),
            canvas: Canvas::default(),
            audio: Audio::default(),
            clock: Clock::default(),
            target_fps: Some(DEFAULT_FPS),
            quitting: false,
            title: String::new(),
            size_request: None,
        }
    }
}

impl Game {
    /// Says where textures, fonts, sounds and maps come from.
    pub fn set_assets(&mut self, assets: Assets) {
        self.audio.assets = assets.clone();
        self.canvas.assets = assets;
    }

    /// The seconds from the start of the first frame to the start of this one.
    pub fn time(&self) -> f64 {
        self.clock.time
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
        self.canvas.window_size()
    }

    /// The size that the script has asked for since the last call.
    pub fn take_size_request(&mut self) -> Option<Size> {
        self.size_request.take()
    }

    pub(crate) fn request_size(&mut self, width: i64, height: i64) -> Result<(), Stop> {
        let most = Size::MAX_SIDE;
        if ![width, height].iter().all(|side| (1..=most.into()).contains(side)) {
            return Err(Stop::fault(format!("a window cannot be {width} x {height}: each side is 1 to {most} pixels")));
        }
        let size = Size { width: width as u32, height: height as u32 };
        self.size_request = Some(size);
        self.canvas.resize(size);
        Ok(())
    }

    pub(crate) fn set_title(&mut self, title: &[u8]) {
        self.title.clear();
        self.title.extend(characters(title).filter(|character| !character.is_control()).take(MAX_TITLE_LENGTH));
    }

    pub(crate) fn begin_frame(&mut self, elapsed: f64, time: f64) {
        self.clock.begin_frame(elapsed, time);
        self.canvas.begin_frame();
    }

    pub(crate) fn end_frame(&mut self) {
        self.clock.frames += 1;
        self.keyboard.end_frame();
    }
}
