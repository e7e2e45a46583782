//! The game loop in a browser, which calls for each frame and for each stretch of sound.

mod page;

use std::cell::RefCell;
use std::panic;

use chasm_canvas::Size;
use chasm_game::{Event, Failure, Flow, Game, Mixer, Options, Script, game_loop};
use chasm_platform::host::{Bytes, outcome};
use miniquad::{EventHandler, RenderingBackend};

use crate::layout::{Fit, Layout};
use crate::painter::Painter;

thread_local! {
    static CONTEXT: RefCell<Option<Box<dyn RenderingBackend>>> = const { RefCell::new(None) };
    static RUNNING: RefCell<Option<Box<dyn Running>>> = const { RefCell::new(None) };
}

type Outcome<S> = Result<(), Failure<<S as Script>::Error>>;

/// Starts a game and returns. `conclude` gets the script back when the game has ended.
pub fn start<S: Script + 'static>(mut script: S, options: Options, conclude: impl FnOnce(S, Outcome<S>) + 'static) {
    if let Err(error) = outcome(page::open_screen()) {
        return conclude(script, Err(Failure::Host(error.to_string())));
    }
    // miniquad keeps the size of the window for its GL calls, and has no other part here. It would take over panics.
    let report = panic::take_hook();
    miniquad::start(Default::default(), || Box::new(Unheeded));
    panic::set_hook(report);

    script.game().attach(page::PageDevices);
    let started = game_loop::start(&mut script, &options);
    let asked = script.game().size();
    let screen = Screen { painter: new_painter(), asked, title: None };
    let play = Box::new(Play { script, options, screen, mixer: None, samples: Vec::new(), conclude });
    match started {
        Ok(()) => RUNNING.set(Some(play)),
        Err(_) => play.end(started),
    }
}

/// `elapsed` is the seconds since the previous one.
#[unsafe(no_mangle)]
extern "C" fn chasm_frame(elapsed: f64) {
    RUNNING.set(RUNNING.take().and_then(|running| running.frame(elapsed)));
}

/// The next frames of sound, each a left and a right sample. They are there until the next call.
#[unsafe(no_mangle)]
extern "C" fn chasm_mix(frames: usize) -> *const [f32; 2] {
    RUNNING.with_borrow_mut(|running| running.as_mut().map_or(std::ptr::null(), |running| running.mix(frames).as_ptr()))
}

/// The browser has taken away all that was on the GPU.
#[unsafe(no_mangle)]
extern "C" fn chasm_renew_painter() {
    RUNNING.with_borrow_mut(|running| running.iter_mut().for_each(|running| running.screen().painter = new_painter()));
}

trait Running {
    /// Nothing once the game has ended.
    fn frame(self: Box<Self>, elapsed: f64) -> Option<Box<dyn Running>>;

    fn mix(&mut self, frames: usize) -> &[[f32; 2]];

    fn screen(&mut self) -> &mut Screen;
}

struct Play<S, Conclude> {
    script: S,
    options: Options,
    screen: Screen,
    /// A browser allows sound only after the player has done something.
    mixer: Option<Mixer>,
    samples: Vec<[f32; 2]>,
    conclude: Conclude,
}

impl<S: Script + 'static, Conclude: FnOnce(S, Outcome<S>) + 'static> Running for Play<S, Conclude> {
    fn frame(mut self: Box<Self>, elapsed: f64) -> Option<Box<dyn Running>> {
        match self.turn(elapsed) {
            Ok(Flow::Run | Flow::Pause) => return Some(self),
            outcome => self.end(outcome.map(drop)),
        }
        None
    }

    fn mix(&mut self, frames: usize) -> &[[f32; 2]] {
        let audio = &mut self.script.game().audio;
        let mixer = self.mixer.get_or_insert_with(|| {
            let mixer = audio.mixer();
            audio.flush();
            mixer
        });
        self.samples.resize(frames, [0.0; 2]);
        mixer.mix(&mut self.samples);
        &self.samples
    }

    fn screen(&mut self) -> &mut Screen {
        &mut self.screen
    }
}

impl<S: Script, Conclude: FnOnce(S, Outcome<S>)> Play<S, Conclude> {
    fn turn(&mut self, elapsed: f64) -> Result<Flow, Failure<S::Error>> {
        let game = self.script.game();
        let layout = self.screen.layout(game);
        if layout.window != game.size() {
            game.report(&Event::Resize(layout.window));
        }
        game.canvas.set_density(layout.density);
        page::take_events();
        page::answered_events(|event| game.report(&event));
        let flow = game_loop::between_frames(&mut self.script, &self.options)?;
        match flow {
            Flow::Run => game_loop::frame(&mut self.script, elapsed)?,
            Flow::Pause => {}
            Flow::Stop => return Ok(flow),
        }
        self.screen.show(self.script.game(), layout).map_err(Failure::Host)?;
        Ok(flow)
    }

    fn end(mut self, outcome: Outcome<S>) {
        let outcome = game_loop::finish(&mut self.script, &self.options, outcome);
        (self.conclude)(self.script, outcome);
    }
}

struct Screen {
    painter: Painter,
    /// The size that the script last gave its window.
    asked: Size,
    title: Option<String>,
}

impl Screen {
    fn layout(&mut self, game: &mut Game) -> Layout {
        self.asked = game.window.size_request.take().unwrap_or(self.asked);
        let fit = match game.window.heeds_resizing {
            _ if game.canvas.has_virtual_size() => Fit::Real,
            true => Fit::Cover(self.asked),
            false => Fit::Keep(self.asked),
        };
        Layout::new(fit, [page::page_width(), page::page_height()], page::pixel_ratio())
    }

    /// `layout` is the one that the frame began with.
    fn show(&mut self, game: &mut Game, layout: Layout) -> Result<(), String> {
        let wanted = &mut game.window;
        if self.title.as_ref() != Some(&wanted.title) {
            page::set_title(&Bytes::of(self.title.insert(wanted.title.clone())));
        }
        let cursor = if wanted.shows_cursor { i32::try_from(wanted.cursor_shape).unwrap_or(0).max(0) } else { -1 };
        let reads_text = std::mem::take(&mut wanted.has_read_text);
        page::set_wishes(wanted.target_fps.unwrap_or(0), cursor, wanted.is_fullscreen, reads_text);

        // The script may have resized its window since.
        let layout = Layout { window: game.canvas.window_size(), ..layout };
        let (real, Layout { window, scale, .. }) = (layout.real_size(), layout);
        page::place_canvas(real.width, real.height, window.width, window.height, scale);
        miniquad::native::wasm::resize(real.width.cast_signed(), real.height.cast_signed());
        self.painter.paint(&mut game.canvas, real)
    }
}

fn new_painter() -> Painter {
    CONTEXT.set(Some(miniquad::window::new_rendering_backend()));
    with_context(Painter::new)
}

pub(crate) fn with_context<Output>(paint: impl FnOnce(&mut dyn RenderingBackend) -> Output) -> Output {
    CONTEXT.with_borrow_mut(|context| paint(context.as_deref_mut().expect("a painter is made with its context")))
}

struct Unheeded;

impl EventHandler for Unheeded {
    fn update(&mut self) {}

    fn draw(&mut self) {}
}
