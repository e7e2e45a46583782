//! Writes a recording a whole frame at a time, so that it is complete however the process ends. One that is wanted only
//! after a fault stays in memory.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use chasm_platform::files::{self, File};

use super::{Event, FORMAT_VERSION, MAX_FILE_BYTES, Moment};

/// About half an hour of play at 60 frames a second.
const MAX_MEMORY_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct Recording {
    pub path: PathBuf,
    /// What the program's random numbers start from.
    pub seed: i64,
    /// What `args()` gives the program.
    pub arguments: Vec<String>,
}

pub struct Recorder {
    /// Nothing for one in memory.
    file: Option<(PathBuf, File)>,
    /// Why the recording has stopped. The game goes on, since the player may have more to lose.
    error: Option<io::Error>,
    written: usize,
    pending: Vec<u8>,
}

impl Recorder {
    pub fn create(Recording { path, seed, arguments }: &Recording) -> Result<Recorder, String> {
        let file = files::create(path).map_err(|error| cannot_record(path, &error))?;
        let mut recorder = Recorder { file: Some((path.clone(), file)), ..Recorder::new(*seed, arguments, 4096) };
        recorder.commit();
        recorder.outcome().map(|()| recorder)
    }

    /// It has all its room from the start, so that no frame allocates for it.
    pub fn in_memory(seed: i64, arguments: &[String]) -> Recorder {
        Recorder::new(seed, arguments, MAX_MEMORY_BYTES + 4096)
    }

    fn new(seed: i64, arguments: &[String], room: usize) -> Recorder {
        let mut pending = Vec::with_capacity(room);
        pending.extend(format!("recording {FORMAT_VERSION}\nseed {seed}\n").bytes());
        pending
            .extend(arguments.iter().flat_map(|text| format!("argument {}\n", serde_json::json!(text)).into_bytes()));
        Recorder { file: None, error: None, written: 0, pending }
    }

    pub fn add(&mut self, moment: Moment, event: &Event) {
        if self.error.is_none()
            && let Err(error) = self.add_line(moment, event)
        {
            (self.error, self.pending) = (Some(error), Vec::new());
        }
    }

    fn add_line(&mut self, moment: Moment, event: &Event) -> io::Result<()> {
        match moment {
            Some(frame) => write!(self.pending, "{frame} ")?,
            None => write!(self.pending, "start ")?,
        }
        event.write(&mut self.pending)?;
        self.pending.push(b'\n');
        let limit = if self.file.is_some() { MAX_FILE_BYTES } else { MAX_MEMORY_BYTES };
        if self.written + self.pending.len() > limit {
            return Err(io::Error::other(format!("a recording is at most {} MB", limit >> 20)));
        }
        Ok(())
    }

    pub fn commit(&mut self) {
        let (Some((path, file)), None) = (&mut self.file, &self.error) else { return };
        if let Err(error) = file.write_all(&self.pending) {
            // Half a line would make the whole file unreadable.
            if !files::is_stream(path) {
                _ = file.set_len(self.written as u64);
            }
            self.error = Some(error);
        }
        self.written += self.pending.len();
        self.pending.clear();
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|(path, _)| path.as_path())
    }

    pub fn outcome(&self) -> Result<(), String> {
        self.path().zip(self.error.as_ref()).map_or(Ok(()), |(path, error)| Err(cannot_record(path, error)))
    }

    /// All of one that is in memory, unless it grew too long.
    pub fn into_bytes(self) -> Option<Vec<u8>> {
        (self.file.is_none() && self.error.is_none()).then_some(self.pending)
    }
}

fn cannot_record(path: &Path, error: &io::Error) -> String {
    format!("cannot record to {}: {error}", path.display())
}
