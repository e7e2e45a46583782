//! Answers miniquad's events with the steps of the game loop.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use chasm_game::{Failure, Game, Options, Script, Size, game_loop};
use miniquad::conf::{Conf, Platform};
use miniquad::{EventHandler, KeyCode, KeyMods};

use crate::keys;
use crate::pacer::Pacer;
use crate::painter::Painter;
use crate::system::{Display, NativeWindow};

/// How long a script goes on seeing the size that it asked for. A window manager answers late, or never.
const RESIZE_PATIENCE: Duration = Duration::from_millis(500);

/// What outlives the window. It is shared because miniquad never gives its event handler back.
pub struct Play<S: Script> {
    pub script: S,
    pub options: Options,
    pub pacer: Pacer,
    pub outcome: Result<(), Failure<S::Error>>,
}

pub struct Window<S: Script> {
    play: Rc<RefCell<Play<S>>>,
    painter: Painter,
    native: Option<NativeWindow>,
    title: String,
    resize_asked: Option<Instant>,
    /// miniquad may ask for another frame after it was told to stop.
    closing: bool,
}

pub fn configuration(game: &Game) -> Conf {
    Conf {
        window_title: game.title().to_owned(),
        window_width: game.size().width as i32,
        window_height: game.size().height as i32,
        sample_count: 0,
        icon: None,
        platform: Platform { linux_wm_class: "chasm", ..Platform::default() },
        ..Conf::default()
    }
}

impl<S: Script> Window<S> {
    pub fn new(play: Rc<RefCell<Play<S>>>, display: Rc<Display>) -> Self {
        let title = {
            let script = &mut play.borrow_mut().script;
            // The window has just opened with that size.
            script.game().take_size_request();
            script.game().title().to_owned()
        };
        let native = NativeWindow::find(display);
        Window { play, painter: Painter::new(), native, title, resize_asked: None, closing: false }
    }

    fn close(&mut self) {
        self.closing = true;
        miniquad::window::order_quit();
    }

    fn run_frame(&mut self, Play { script, options, pacer, outcome }: &mut Play<S>) {
        if self.resize_asked.is_none_or(|asked| asked.elapsed() > RESIZE_PATIENCE) {
            script.game().resize(real_size());
        }
        let elapsed = pacer.wait(script.game().target_fps());
        *outcome = game_loop::frame(script, elapsed, pacer.time());
        if outcome.is_err() || game_loop::is_over(script.game(), options) {
            self.close();
        }
        self.obey(script.game());
    }

    fn obey(&mut self, game: &mut Game) {
        if let Some(size) = game.take_size_request() {
            miniquad::window::set_window_size(size.width, size.height);
            self.resize_asked = Some(Instant::now());
        }
        if let Some(native) = &self.native
            && self.title != game.title()
        {
            game.title().clone_into(&mut self.title);
            native.set_title(&self.title);
        }
    }
}

fn real_size() -> Size {
    let (width, height) = miniquad::window::screen_size();
    Size { width: width as u32, height: height as u32 }
}

impl<S: Script> EventHandler for Window<S> {
    fn update(&mut self) {
        if self.native.as_ref().is_some_and(NativeWindow::was_destroyed) {
            self.close();
        }
        if !self.closing {
            self.run_frame(&mut self.play.clone().borrow_mut());
        }
    }

    fn draw(&mut self) {
        self.painter.paint(self.play.borrow_mut().script.game(), real_size());
    }

    fn key_down_event(&mut self, key: KeyCode, _: KeyMods, _repeat: bool) {
        if let Some(code) = keys::code(key) {
            self.play.borrow_mut().script.game().keyboard.press(code);
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _: KeyMods) {
        if let Some(code) = keys::code(key) {
            self.play.borrow_mut().script.game().keyboard.release(code);
        }
    }

    /// miniquad's name for losing the focus.
    fn window_minimized_event(&mut self) {
        self.play.borrow_mut().script.game().keyboard.release_all();
    }

    fn quit_requested_event(&mut self) {
        self.closing = true;
    }
}
