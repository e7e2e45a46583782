//! The game loop as macroquad's coroutine.

use std::cell::RefCell;
use std::rc::Rc;

use chasm_game::{Failure, Flow, Game, Options, Script, game_loop};
use chasm_platform::clock::Instant;
use macroquad::miniquad::RenderingBackend;

use crate::pacer::Pacer;
use crate::painter::Painter;
use crate::settings::{Settings, real_size};
use crate::stops;
use crate::system::{Controls, Display, Keyboard, NativeWindow};

/// How often a paused game is painted and asked whether it goes on.
const PAUSED_FPS: u32 = 60;

/// What outlives the window.
pub struct Play<S: Script> {
    pub script: S,
    pub options: Options,
    pub outcome: Result<(), Failure<S::Error>>,
}

/// Ends when the game does. The play is lent in a cell because macroquad never gives its coroutine back.
pub async fn play<S: Script + 'static>(
    lent: Rc<RefCell<Option<Play<S>>>>,
    display: Rc<Display>,
    keyboard: Rc<RefCell<Keyboard>>,
) {
    let Some(native) = NativeWindow::find(display) else {
        lent.borrow_mut().iter_mut().for_each(|play| play.outcome = Err(Failure::Host("the window has gone".into())));
        return;
    };
    let Some(mut window) = lent.borrow_mut().as_mut().map(|play| Window::new(play.script.game(), native, keyboard))
    else {
        return;
    };
    stops::run(move || {
        lent.borrow_mut().as_mut().is_some_and(|Play { script, options, outcome }| {
            let flow = window.turn(script, options);
            let goes_on = matches!(flow, Ok(Flow::Run | Flow::Pause));
            *outcome = flow.map(drop);
            if !goes_on {
                script.game().canvas.leave_gpu();
            }
            goes_on
        })
    })
    .await
}

struct Window {
    painter: Painter,
    pacer: Pacer,
    controls: Controls,
    settings: Settings,
    is_paused: bool,
}

impl Window {
    fn new(game: &Game, native: NativeWindow, keyboard: Rc<RefCell<Keyboard>>) -> Window {
        Window {
            controls: Controls::subscribe(&native, keyboard),
            settings: Settings::new(game, native),
            painter: with_context(Painter::new),
            pacer: Pacer::default(),
            is_paused: false,
        }
    }

    fn turn<S: Script>(&mut self, script: &mut S, options: &Options) -> Result<Flow, Failure<S::Error>> {
        let game = script.game();
        self.settings.poll(game);
        let elapsed = match game_loop::is_over(game, options) {
            true => 0.0,
            false => self.pacer.wait(self.fps(game)),
        };
        // After the wait, so that what the player did during it reaches this frame.
        self.controls.poll(game);
        let flow = game_loop::between_frames(script, options)?;
        match flow {
            Flow::Run => game_loop::frame(script, elapsed)?,
            Flow::Pause => {}
            Flow::Stop => return Ok(flow),
        }
        self.is_paused = flow == Flow::Pause;

        let game = script.game();
        self.settings.obey(game, &mut self.controls.pointer);
        let began = Instant::now();
        self.painter.paint(&mut game.canvas, real_size()).map_err(Failure::Host)?;
        // The time that a debugger has taken is not the game's.
        if stops::end_turn(self.painter.latest) {
            self.pacer = Pacer::default();
        }
        if let Some(stats) = game.stats.as_mut().filter(|_| !self.is_paused) {
            stats.add_painting(began.elapsed());
        }
        self.pacer.end_of_wait(self.fps(game)).into_iter().for_each(|end| self.settings.native.rest_before_input(end));
        Ok(flow)
    }

    fn fps(&self, game: &Game) -> Option<u32> {
        if self.is_paused { Some(PAUSED_FPS) } else { game.window.target_fps }
    }
}

pub(crate) fn with_context<Output>(paint: impl FnOnce(&mut dyn RenderingBackend) -> Output) -> Output {
    // SAFETY: this is the window's thread, and nothing else calls macroquad while the context is borrowed.
    paint(unsafe { macroquad::window::get_internal_gl() }.quad_context)
}
