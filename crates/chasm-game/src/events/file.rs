use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use chasm_platform::files::File;

use super::line::Line;
use super::{Event, MAX_FILE_BYTES, Moment};

/// The events of an input file or a recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputFile {
    pub seed: Option<i64>,
    /// What `args()` gives, unless the command line has some.
    pub arguments: Vec<String>,
    /// How many frames it lasts, if it is a recording.
    pub(super) frames: Option<u64>,
    events: Arc<Vec<(Moment, Event<'static>)>>,
    /// How many have been delivered.
    taken: usize,
}

impl InputFile {
    /// An error is a finished sentence that names the file.
    pub fn read(path: &Path) -> Result<InputFile, String> {
        let (name, mut bytes) = (path.display(), Vec::new());
        let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
        if read.map_err(|error| format!("cannot read {name}: {error}"))? > MAX_FILE_BYTES {
            return Err(format!("cannot read {name}: an input file is at most {} MB", MAX_FILE_BYTES >> 20));
        }
        InputFile::parse(&bytes).map_err(|(line, cause)| format!("{name}:{line}: {cause}"))
    }

    /// An error is a line's number and what is wrong with it.
    pub fn parse(bytes: &[u8]) -> Result<InputFile, (usize, String)> {
        let (text, is_damaged) = chasm_platform::text::decode(bytes);
        let (mut seed, mut is_recording, mut events) = (None, false, Vec::new());
        let mut arguments = Vec::new();
        for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
            match line.parse().map_err(|cause| (number, cause))? {
                Line::Blank => {}
                Line::Recording => is_recording = true,
                Line::Seed(_) if seed.is_some() => return Err((number, "the file already has a seed".into())),
                Line::Seed(value) => seed = Some(value),
                Line::Argument(text) => arguments.push(text),
                Line::Event(_, Event::Text(text) | Event::Clipboard(text) | Event::Saved(_, Some(text)))
                    if is_damaged && text.contains(char::REPLACEMENT_CHARACTER) =>
                {
                    return Err((number, "the text is not UTF-8: save the file in that encoding".into()));
                }
                Line::Event(moment, event) => events.push((moment, event)),
            }
        }
        events.sort_by_key(|(moment, _)| *moment);
        // A frame's `dt` is written last, so a frame that has one is whole.
        let last_frame = events.iter().rfind(|(_, event)| matches!(event, Event::Elapsed(_))).and_then(|last| last.0);
        let frames = is_recording.then(|| last_frame.map_or(0, |frame| frame.saturating_add(1)));
        Ok(InputFile { seed, arguments, frames, events: events.into(), taken: 0 })
    }

    /// Whether these are the first bytes of a recording.
    pub fn starts_recording(bytes: &[u8]) -> bool {
        let text = chasm_platform::text::decode(bytes).0;
        matches!(text.split(['\r', '\n']).next().map(str::parse), Some(Ok(Line::Recording)))
    }

    pub fn is_recording(&self) -> bool {
        self.frames.is_some()
    }

    /// Whether it stands in for the player's saves.
    pub fn has_saves(&self) -> bool {
        self.events.iter().any(|(_, event)| matches!(event, Event::Saved(..)))
    }

    pub(super) fn take_due(&mut self, now: Moment) -> Option<Event<'static>> {
        let (_, event) = self.events.get(self.taken).filter(|(moment, _)| *moment <= now)?;
        self.taken += 1;
        Some(event.clone())
    }

    /// Makes this frame's events the next.
    pub(crate) fn go_to(&mut self, frame: u64) {
        self.taken = self.events.partition_point(|(moment, _)| *moment < Some(frame));
    }
}
