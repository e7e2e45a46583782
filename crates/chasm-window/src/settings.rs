//! Keeps the real window and the one that the script sees alike: size, title, full screen, cursor and refresh.

use std::time::Duration;

use chasm_canvas::{Icon, Size};
use chasm_game::{Event, Game};
use chasm_platform::clock::Instant;
use macroquad::input;
use macroquad::miniquad::conf::{self, Conf, Platform};
use macroquad::miniquad::{CursorIcon, window};

use crate::pacer::waits_for_refresh;
use crate::system::{NativeWindow, Refresh};

/// How long a script goes on seeing the size that it asked for. A window manager answers late, or never.
const RESIZE_PATIENCE: Duration = Duration::from_millis(500);

/// What miniquad gives for a minimised window on Windows.
const MINIMISED: Size = Size { width: 1, height: 1 };

/// In the order of raylib's numbers.
const CURSORS: [CursorIcon; 11] = {
    use CursorIcon::*;
    [Default, Default, Text, Crosshair, Pointer, EWResize, NSResize, NWSEResize, NESWResize, Move, NotAllowed]
};

pub struct Settings {
    pub native: NativeWindow,
    refresh: Refresh,
    waits_for_refresh: bool,
    title: String,
    is_fullscreen: bool,
    shows_cursor: bool,
    cursor: CursorIcon,
    resize_asked: Option<Instant>,
}

pub fn configuration(game: &mut Game) -> Conf {
    let size = game.window.size_request.take().unwrap_or(game.size());
    Conf {
        window_title: game.window.title.clone(),
        window_width: size.width as i32,
        window_height: size.height as i32,
        sample_count: 0,
        icon: game.window.icon.as_deref().and_then(window_icon),
        platform: Platform {
            linux_wm_class: "chasm",
            swap_interval: Some(waits_for_refresh(game.window.target_fps, None).into()),
            ..Platform::default()
        },
        ..Conf::default()
    }
}

fn window_icon(icon: &Icon) -> Option<conf::Icon> {
    let [small, medium, big] = [16, 32, 64].map(|side| icon.pixels(side).into_flattened());
    Some(conf::Icon { small: small.try_into().ok()?, medium: medium.try_into().ok()?, big: big.try_into().ok()? })
}

impl Settings {
    /// For a window that has just opened with the game's [`configuration`].
    pub fn new(game: &Game, native: NativeWindow) -> Settings {
        input::prevent_quit();
        Settings {
            refresh: Refresh::of(&native),
            waits_for_refresh: waits_for_refresh(game.window.target_fps, None),
            native,
            title: game.window.title.clone(),
            is_fullscreen: false,
            shows_cursor: true,
            cursor: CursorIcon::Default,
            resize_asked: None,
        }
    }

    /// Tells the game what has been done to the window.
    pub fn poll(&mut self, game: &mut Game) {
        let size = real_size();
        if size == game.size() {
            self.resize_asked = None;
        } else if size != MINIMISED && self.resize_asked.is_none_or(|asked| asked.elapsed() > RESIZE_PATIENCE) {
            let [width, height] = [size.width, size.height].map(|side| side.clamp(1, Size::MAX_SIDE));
            game.report(&Event::Resize(Size { width, height }));
        }
        if input::is_quit_requested() {
            game.report(&Event::Quit);
        }
    }

    /// Does what the script has asked for. `pointer` is where the game knows the pointer to be.
    pub fn obey(&mut self, game: &mut Game, pointer: &mut Option<[f32; 2]>) {
        let wanted = &mut game.window;
        if let Some(size) = wanted.size_request.take() {
            self.native.set_size(size);
            self.resize_asked = Some(Instant::now());
        }
        if self.title != wanted.title {
            self.title.clone_from(&wanted.title);
            self.native.set_title(&self.title);
        }
        if update(&mut self.is_fullscreen, wanted.is_fullscreen) {
            self.native.set_fullscreen(self.is_fullscreen);
        }
        if update(&mut self.waits_for_refresh, waits_for_refresh(wanted.target_fps, self.refresh.rate)) {
            self.refresh.set_awaited(self.waits_for_refresh);
        }
        if update(&mut self.shows_cursor, wanted.shows_cursor) {
            window::show_mouse(self.shows_cursor);
        }
        let cursor = usize::try_from(wanted.cursor_shape).ok().and_then(|shape| CURSORS.get(shape));
        if update(&mut self.cursor, *cursor.unwrap_or(&CursorIcon::Default)) {
            window::set_mouse_cursor(self.cursor);
        }
        if let Some(target) = wanted.pointer_request.take() {
            let target = target.map(|value| value.round() as f32);
            self.native.move_pointer(pointer.replace(target), target);
        }
    }
}

pub fn real_size() -> Size {
    let (width, height) = window::screen_size();
    Size { width: width as u32, height: height as u32 }
}

/// Says whether that changed it.
fn update<Value: Copy + PartialEq>(value: &mut Value, new: Value) -> bool {
    std::mem::replace(value, new) != new
}
