//! All that has come into a game from outside, frame by frame, and what its writes have replaced.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use chasm_saves::{Key, Loaded, Saves};

use super::player::Player;
use crate::input::Input;
use crate::witness::{Place, Witness};
use crate::{Event, Game};

/// How far back an answer with the same contents is looked for, so that a file which each frame reads is kept once.
const RECENT_ANSWERS: usize = 16;

#[derive(Default)]
pub struct Tape {
    pub mode: Mode,
    /// The frame that is running, or else the next.
    pub frame: u64,
    /// The first frame that is kept, and the length of each from there on.
    pub first: u64,
    pub lengths: VecDeque<f64>,
    pub events: Log<Event<'static>>,
    pub answers: Log<Answer>,
    pub writes: Log<Write>,
    /// The next answer of a frame that is repeated.
    pub next_answer: usize,
    /// The events for a frame that has not begun, and the input as it was before them.
    pub pending: Vec<Event<'static>>,
    pub earlier_input: Option<Input>,
    pub player: Player,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    BetweenFrames,
    Recording,
    Repeating,
}

pub struct Answer {
    pub place: Place,
    pub outcome: Result<Rc<[u8]>, (ErrorKind, String)>,
}

pub struct Write {
    pub place: Place,
    /// What was there before it; or while it is undone, after it.
    pub other: Option<Vec<u8>>,
    /// One from before the frame, such as a console's, belongs to the state that the frame starts from.
    pub is_in_frame: bool,
    pub is_undone: bool,
}

/// Entries in order, each with its frame and the bytes that it was counted as.
pub struct Log<Entry> {
    pub entries: VecDeque<(u64, usize, Entry)>,
    pub bytes: usize,
}

impl<Entry> Default for Log<Entry> {
    fn default() -> Self {
        Log { entries: VecDeque::new(), bytes: 0 }
    }
}

impl<Entry> Log<Entry> {
    pub fn add(&mut self, frame: u64, more_bytes: usize, entry: Entry) {
        let bytes = size_of::<(u64, usize, Entry)>() + more_bytes;
        self.entries.insert(self.start_of(frame + 1), (frame, bytes, entry));
        self.bytes += bytes;
    }

    pub fn start_of(&self, frame: u64) -> usize {
        self.entries.partition_point(|entry| entry.0 < frame)
    }

    pub fn of(&self, frame: u64) -> impl Iterator<Item = &Entry> {
        self.entries.range(self.start_of(frame)..self.start_of(frame + 1)).map(|entry| &entry.2)
    }

    pub fn remove(&mut self, frames: Range<u64>) {
        let range = self.start_of(frames.start)..self.start_of(frames.end);
        self.bytes -= self.entries.drain(range).map(|entry| entry.1).sum::<usize>();
    }
}

impl Tape {
    /// The frame after the last that is kept.
    pub fn end(&self) -> u64 {
        self.first + self.lengths.len() as u64
    }

    pub fn add_event(&mut self, event: Event<'static>) {
        let bytes = if let Event::Text(text) | Event::Clipboard(text) = &event { text.len() } else { 0 };
        self.events.add(self.frame, bytes, event);
    }

    pub fn add_answer(&mut self, place: Place, outcome: Result<&[u8], &io::Error>) {
        let mut recent = self.answers.entries.iter().rev().take(RECENT_ANSWERS);
        let same = recent.find_map(|entry| entry.2.outcome.as_ref().ok().filter(|old| outcome.ok() == Some(old)));
        let bytes = outcome.ok().filter(|_| same.is_none()).map_or(0, <[u8]>::len);
        let outcome = outcome.map(|contents| same.cloned().unwrap_or_else(|| contents.into()));
        let outcome = outcome.map_err(|error| (error.kind(), error.to_string()));
        self.answers.add(self.frame, bytes, Answer { place, outcome });
    }

    /// What the frame that is being repeated was told.
    fn recall(&mut self, place: &Place) -> Option<io::Result<Vec<u8>>> {
        let of_frame = self.answers.entries.range(self.next_answer..).take_while(|entry| entry.0 == self.frame);
        let (skipped, (.., answer)) = of_frame.enumerate().find(|(_, entry)| entry.2.place == *place)?;
        self.next_answer += skipped + 1;
        Some(answer.outcome.as_deref().map(Vec::from).map_err(|(kind, cause)| io::Error::new(*kind, cause.clone())))
    }
}

impl Witness for RefCell<Tape> {
    fn intercepts(&self, event: &Event) -> bool {
        self.borrow_mut().player.intercepts(event)
    }

    fn note(&self, game: &Game, event: &Event) {
        let (mut tape, is_reading) = (self.borrow_mut(), matches!(event, Event::Clock(_) | Event::Pixel(_)));
        match (tape.mode, kept(event)) {
            (Mode::Recording, Some(event)) => tape.add_event(event),
            (Mode::BetweenFrames, Some(event)) if !is_reading => {
                tape.earlier_input.get_or_insert_with(|| game.input.clone());
                // A pause may be long.
                tape.pending.pop_if(|last| matches!((&*last, &event), (Event::Mouse(_), Event::Mouse(_))));
                tape.pending.push(event);
            }
            _ => {}
        }
    }

    fn read(&self, place: Place, real: &mut dyn FnMut() -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
        let mode = self.borrow().mode;
        let recalled = (mode == Mode::Repeating).then(|| self.borrow_mut().recall(&place)).flatten();
        let outcome = recalled.unwrap_or_else(real);
        if mode == Mode::Recording {
            self.borrow_mut().add_answer(place, outcome.as_deref());
        }
        outcome
    }

    fn list(&self, folder: &Path, real: &mut dyn FnMut() -> io::Result<Vec<String>>) -> io::Result<Vec<String>> {
        let mut joined = || Ok(real()?.iter().flat_map(|name| name.bytes().chain([0])).collect());
        let names = self.read(Place::Folder(folder.into()), &mut joined)?;
        Ok(String::from_utf8_lossy(&names).split_terminator('\0').map(String::from).collect())
    }

    fn load(&self, saves: &mut Saves, key: &Key, assets: &Path) -> Result<Option<Loaded>, String> {
        let mut loaded = None;
        let file = self.read(Place::Save(key.clone()), &mut || {
            let found = loaded.insert(saves.load(key, assets)).as_ref().ok().and_then(Option::as_ref);
            found.map(|found| found.file.as_bytes().into()).ok_or(ErrorKind::NotFound.into())
        });
        loaded.unwrap_or_else(|| {
            let mut as_it_was = Saves::default();
            as_it_was.pretend(key, file.as_deref().ok().and_then(|bytes| str::from_utf8(bytes).ok()));
            as_it_was.load(key, assets)
        })
    }

    fn may_write(&self, place: Place, old: &dyn Fn() -> Option<Vec<u8>>) -> bool {
        let tape = &mut *self.borrow_mut();
        let is_in_frame = tape.mode == Mode::Recording;
        // Nothing goes back to between two writes of one frame, or to before the first frame.
        let is_same = |write: &Write| write.place == place && write.is_in_frame == is_in_frame && !write.is_undone;
        if tape.mode != Mode::Repeating && !tape.lengths.is_empty() && !tape.writes.of(tape.frame).any(is_same) {
            let write = Write { place, other: old(), is_in_frame, is_undone: false };
            tape.writes.add(tape.frame, write.other.as_ref().map_or(0, Vec::len), write);
        }
        tape.mode != Mode::Repeating
    }
}

/// Nothing for an event whose effect the tape has in another form.
pub fn kept(event: &Event) -> Option<Event<'static>> {
    Some(match *event {
        Event::Text(ref text) => Event::Text(text.to_string().into()),
        Event::KeyLabel(code, ref label) => Event::KeyLabel(code, label.to_string().into()),
        Event::Clipboard(ref text) => Event::Clipboard(text.to_string().into()),
        Event::Key { code, down } => Event::Key { code, down },
        Event::Mouse(position) => Event::Mouse(position),
        Event::MouseButton { button, down } => Event::MouseButton { button, down },
        Event::Wheel(notches) => Event::Wheel(notches),
        Event::Touch(finger, position) => Event::Touch(finger, position),
        Event::Gamepad { pad, connected } => Event::Gamepad { pad, connected },
        Event::GamepadButton { pad, button, down } => Event::GamepadButton { pad, button, down },
        Event::GamepadAxis { pad, axis, value } => Event::GamepadAxis { pad, axis, value },
        Event::Resize(size) => Event::Resize(size),
        Event::Focus(has_focus) => Event::Focus(has_focus),
        Event::Fullscreen(is_on) => Event::Fullscreen(is_on),
        Event::Clock(seconds) => Event::Clock(seconds),
        Event::Pixel(color) => Event::Pixel(color),
        Event::Elapsed(_) | Event::Saved(..) | Event::File(..) | Event::FailedWrite(..) | Event::Quit => return None,
    })
}
