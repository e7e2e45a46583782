//! The game loop as macroquad's coroutine, and the keys that macroquad reports.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use chasm_canvas::Size;
use chasm_game::{Failure, Game, Options, Script, game_loop};
use macroquad::input::{self, KeyCode};
use macroquad::miniquad::conf::{Conf, Platform};
use macroquad::miniquad::{self, EventHandler, KeyMods, RenderingBackend};

use crate::keys;
use crate::pacer::Pacer;
use crate::painter::Painter;
use crate::system::{Display, NativeWindow};

/// How long a script goes on seeing the size that it asked for. A window manager answers late, or never.
const RESIZE_PATIENCE: Duration = Duration::from_millis(500);

/// What outlives the window. It is shared because macroquad never gives its coroutine back.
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
        Window { play, painter: with_context(Painter::new), native, title, resize_asked: None }
    }

    /// Ends when the game does. If the player closes the window first, it is simply never resumed.
    pub async fn play(mut self) {
        let subscriber = input::utils::register_input_subscriber();
        while !self.native.as_ref().is_some_and(NativeWindow::was_destroyed) {
            input::utils::repeat_all_miniquad_input(&mut Keys(self.play.borrow_mut().script.game()), subscriber);
            // Typed characters pile up otherwise.
            input::clear_input_queue();
            if self.run_frame(&mut self.play.clone().borrow_mut()) {
                return;
            }
            macroquad::window::next_frame().await;
        }
    }

    /// Says whether it was the last.
    fn run_frame(&mut self, Play { script, options, pacer, outcome }: &mut Play<S>) -> bool {
        if self.resize_asked.is_none_or(|asked| asked.elapsed() > RESIZE_PATIENCE) {
            script.game().canvas.resize(real_size());
        }
        let elapsed = pacer.wait(script.game().target_fps());
        *outcome = game_loop::frame(script, elapsed, pacer.time());
        self.obey(script.game());
        with_context(|context| self.painter.paint(context, &script.game().canvas, real_size()));
        outcome.is_err() || game_loop::is_over(script.game(), options)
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

fn with_context<Output>(paint: impl FnOnce(&mut dyn RenderingBackend) -> Output) -> Output {
    // SAFETY: this is the window's thread, and nothing else calls macroquad while the context is borrowed.
    paint(unsafe { macroquad::window::get_internal_gl() }.quad_context)
}

/// Takes the events in their order, so that a tap shorter than a frame is not lost.
struct Keys<'a>(&'a mut Game);

impl EventHandler for Keys<'_> {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, key: KeyCode, _: KeyMods, _repeat: bool) {
        keys::code(key).into_iter().for_each(|code| self.0.keyboard.press(code));
    }

    fn key_up_event(&mut self, key: KeyCode, _: KeyMods) {
        keys::code(key).into_iter().for_each(|code| self.0.keyboard.release(code));
    }

    /// miniquad's name for losing the focus.
    fn window_minimized_event(&mut self) {
        self.0.keyboard.release_all();
    }
}
