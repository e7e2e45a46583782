//! Taking a game back in time, apart from its script. A host remembers a [`Moment`] now and then. To reach a frame, it
//! recalls an earlier moment and *repeats* the frames from there, which get all that they got before and touch nothing.
//!
//! The disk never goes back. The game finds what its files and saves held at the time, until it writes to them again.

mod player;
mod tape;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use chasm_canvas::{PixelStore, Size};
use chasm_runtime::library::Streams;
use tape::{Mode, Tape};

use crate::clock::Clock;
use crate::input::Input;
use crate::witness::Place;
use crate::{Devices, Event, Game, Stats, WindowState};

/// Follows one game.
pub struct Rewinder {
    tape: Rc<RefCell<Tape>>,
    pixels: PixelStore,
}

/// A game between two frames, without the events for the second.
pub struct Moment {
    canvas: chasm_canvas::Moment,
    audio: chasm_audio::Moment,
    window: WindowState,
    input: Input,
    clock: Clock,
    clipboard: String,
}

/// What is put aside while frames are repeated.
pub struct Repetition {
    devices: Option<Box<dyn Devices>>,
    stats: Option<Box<Stats>>,
    size: Size,
}

/// The input of one frame, to be played through other code.
#[derive(Clone)]
pub struct Take {
    length: f64,
    events: Vec<Event<'static>>,
}

impl Moment {
    /// How many frames had ended.
    pub fn frame(&self) -> u64 {
        self.clock.frames
    }

    /// Roughly, and without what [`Rewinder::bytes`] counts.
    pub fn bytes(&self) -> usize {
        size_of::<Moment>() + self.canvas.bytes() + self.audio.bytes() + self.clipboard.len()
    }
}

impl Rewinder {
    /// Begins with the game's next frame, and takes the place of any other.
    pub fn new(game: &mut Game) -> Rewinder {
        let tape = Rc::new(RefCell::new(Tape { frame: game.frames(), first: game.frames(), ..Tape::default() }));
        game.journal().borrow_mut().witness = Some(tape.clone());
        game.stream.witness = Some(tape.clone());
        game.stream.is_retaking = false;
        Rewinder { tape, pixels: PixelStore::default() }
    }

    /// The frame after the last that has run. It is later than the game's after a rewind.
    pub fn end(&self) -> u64 {
        self.tape.borrow().end()
    }

    pub fn bytes(&self) -> usize {
        let Tape { lengths, events, answers, writes, .. } = &*self.tape.borrow();
        self.pixels.bytes() + lengths.len() * size_of::<f64>() + events.bytes + answers.bytes + writes.bytes
    }

    /// Keeps these keys from the game. Gives those that have gone down since the last call, and those that are held.
    pub fn reserve_keys(&mut self, codes: &[i64]) -> [Vec<i64>; 2] {
        let player = &mut self.tape.borrow_mut().player;
        codes.clone_into(&mut player.reserved);
        [std::mem::take(&mut player.presses), player.held.clone()]
    }

    pub fn forget_before(&mut self, frame: u64) {
        let tape = &mut *self.tape.borrow_mut();
        let frames = tape.first..frame.clamp(tape.first, tape.end());
        tape.lengths.drain(..(frames.end - frames.start) as usize);
        tape.first = frames.end;
        tape.events.remove(frames.clone());
        tape.answers.remove(frames.clone());
        tape.writes.remove(frames);
    }

    /// Forgets the frames from the game's next one on, so that they can go another way.
    pub fn forget_future(&mut self) {
        let tape = &mut *self.tape.borrow_mut();
        tape.lengths.truncate((tape.frame - tape.first) as usize);
        tape.events.remove(tape.frame..u64::MAX);
        tape.answers.remove(tape.frame..u64::MAX);
        tape.writes.entries.retain(|entry| !entry.2.is_undone);
        tape.writes.bytes = tape.writes.entries.iter().map(|entry| entry.1).sum();
    }

    /// For before the first new frame. Delivers its events, lets go of the keys that were held in the past and are not
    /// now, and moves the pointer to where it is.
    pub fn rejoin_player(&mut self, game: &mut Game) {
        game.deliver_due_events();
        let state = self.tape.borrow().player.state();
        state.iter().for_each(|event| game.report(event));
    }

    /// For just before `on_tick`, in a frame that comes after all the others.
    pub fn begin_frame(&mut self, game: &mut Game) {
        let tape = &mut *self.tape.borrow_mut();
        (tape.mode, tape.earlier_input) = (Mode::Recording, None);
        tape.lengths.push_back(game.clock.elapsed);
        let mut pending = std::mem::take(&mut tape.pending);
        pending.drain(..).for_each(|event| tape.add_event(event));
        tape.pending = pending;
        game.streams = Some(Streams::default());
    }

    /// For just after `on_draw`.
    pub fn end_frame(&mut self, game: &mut Game) {
        let mut tape = self.tape.borrow_mut();
        for line in game.streams.take().into_iter().flat_map(|streams| streams.lines) {
            tape.add_answer(Place::StandardInput, Ok(&line));
        }
        (tape.mode, tape.frame) = (Mode::BetweenFrames, game.frames() + 1);
    }

    pub fn remember(&mut self, game: &mut Game) -> Moment {
        // The moment has the effects of these, and of any code that has overruled them since.
        for event in &mut self.tape.borrow_mut().pending {
            match event {
                Event::Resize(size) => *size = game.size(),
                Event::Fullscreen(is_on) => *is_on = game.window.is_fullscreen,
                Event::Clipboard(text) => *text = game.stream.clipboard.clone().into(),
                _ => {}
            }
        }
        Moment {
            canvas: game.canvas.remember(&mut self.pixels),
            audio: game.audio.remember(),
            window: game.window.clone(),
            input: self.tape.borrow().earlier_input.as_ref().unwrap_or(&game.input).clone(),
            clock: Clock::clone(&game.clock),
            clipboard: game.stream.clipboard.clone(),
        }
    }

    /// Goes to a moment, from which frames can be repeated until [`Rewinder::arrive`].
    pub fn recall(&mut self, game: &mut Game, moment: &Moment) -> Repetition {
        let repetition =
            Repetition { devices: game.stream.devices.take(), stats: game.stats.take(), size: game.size() };
        game.canvas.recall(&moment.canvas);
        game.audio.recall(&moment.audio);
        (game.window, game.input, game.clock) = (moment.window.clone(), moment.input.clone(), moment.clock.clone());
        (game.stream.clipboard, game.stream.clipboard_used) = (moment.clipboard.clone(), None);
        game.wanted_screenshots.clear();
        forget_readings(game);
        let mut tape = self.tape.borrow_mut();
        (tape.mode, tape.pending, tape.earlier_input) = (Mode::Repeating, Vec::new(), None);
        repetition
    }

    /// Begins the next frame as it began before, and gives its `dt`.
    pub fn begin_repeating(&mut self, game: &mut Game) -> f64 {
        let frame = game.frames();
        let Take { length, events } = self.take(frame);
        events.iter().for_each(|event| game.apply(event));
        let tape = &mut *self.tape.borrow_mut();
        (tape.frame, tape.next_answer) = (frame, tape.answers.start_of(frame));
        let lines = tape.answers.of(frame).filter(|answer| answer.place == Place::StandardInput);
        let lines = lines.filter_map(|answer| answer.outcome.as_deref().ok().map(Vec::from));
        game.streams = Some(Streams { is_repeating: true, lines: lines.collect() });
        game.begin_frame(length);
        game.clock.dt()
    }

    pub fn end_repeating(&mut self, game: &mut Game) {
        game.canvas.finish();
        game.wanted_screenshots.clear();
        game.end_frame();
        forget_readings(game);
    }

    /// Leaves the game paused, with its input file and what it finds in files and saves at its frame.
    pub fn arrive(&mut self, game: &mut Game, Repetition { devices, stats, size }: Repetition) {
        let frame = game.frames();
        (game.stream.devices, game.stats, game.stream.is_paused) = (devices, stats, true);
        (game.window.size_request, game.window.pointer_request) = (Some(game.size()).filter(|&own| own != size), None);
        game.audio.end_repeating();
        game.streams = None;
        let mut tape = self.tape.borrow_mut();
        (tape.mode, tape.frame) = (Mode::BetweenFrames, frame);
        let is_future = |(own, _, write): &(u64, usize, tape::Write)| (*own, write.is_in_frame) > (frame, false);
        let writes = tape.writes.entries.make_contiguous();
        let undone = writes.iter_mut().rev().filter(|entry| is_future(entry) && !entry.2.is_undone);
        undone.for_each(|entry| exchange(game, &mut entry.2));
        let redone = writes.iter_mut().filter(|entry| !is_future(entry) && entry.2.is_undone);
        redone.for_each(|entry| exchange(game, &mut entry.2));
        drop(tape);
        game.stream.file.go_to(frame);
    }

    /// That of a frame which is kept.
    pub fn take(&self, frame: u64) -> Take {
        let tape = self.tape.borrow();
        Take { length: tape.lengths[(frame - tape.first) as usize], events: tape.events.of(frame).cloned().collect() }
    }

    /// Gives the next frame this input in place of any other, and none to later ones until [`Rewinder::end_retakes`].
    pub fn retake(&mut self, game: &mut Game, take: &Take) {
        let mut tape = self.tape.borrow_mut();
        tape.pending.clear();
        tape.earlier_input.take().into_iter().for_each(|input| game.input = input);
        drop(tape);
        forget_readings(game);
        // Other code draws other pixels.
        take.events.iter().filter(|event| !matches!(event, Event::Pixel(_))).for_each(|event| game.apply(event));
        (game.clock.next_elapsed, game.stream.is_retaking) = (Some(take.length), true);
    }

    pub fn end_retakes(&mut self, game: &mut Game) {
        game.stream.is_retaking = false;
        game.stream.file.go_to(game.clock.frames);
    }
}

impl Game {
    /// Says that another program has written to an asset, so that the game finds that whatever has been undone.
    pub fn note_edited_asset(&mut self, path: &Path) {
        self.journal().borrow_mut().trust_disk(&self.canvas.assets.identity(path));
    }

    /// Ends a recording to a file, and says whether there was one. An error is a finished sentence.
    pub fn cut_recording_short(&mut self) -> Result<bool, String> {
        let is_recording = self.journal().borrow().recorder.is_some();
        self.stop_recording().map(|()| is_recording)
    }
}

/// Those that were given for a frame, and that it has not used.
fn forget_readings(game: &mut Game) {
    game.clock.next_elapsed = None;
    game.stream.clock_readings.clear();
    game.stream.pixel_readings.clear();
}

/// Undoes a write, or does it again, as far as the game can tell.
fn exchange(game: &mut Game, write: &mut tape::Write) {
    let other = write.other.take();
    write.is_undone ^= true;
    write.other = match &write.place {
        Place::File(file) => game.journal().borrow_mut().exchange(file, other),
        Place::Save(key) => {
            let (saves, file) = (game.saves_in_use(), other.as_deref().map(chasm_platform::text::decode));
            let old = saves.peek(key);
            saves.pretend(key, file.as_ref().map(|file| &*file.0).filter(|file| chasm_saves::check(file).is_ok()));
            old
        }
        Place::Folder(_) | Place::StandardInput => None,
    };
}
