//! Writes a recording a whole frame at a time, so that it is complete however the process ends.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use chasm_platform::files::{self, File};

use super::{Event, FORMAT_VERSION, MAX_FILE_BYTES, Moment};

#[derive(Clone, Debug)]
pub struct Recording {
    pub path: PathBuf,
    /// What the program's random numbers start from.
    pub seed: i64,
    /// What `args()` gives the program.
    pub arguments: Vec<String>,
}

pub struct Recorder {
    path: PathBuf,
    /// Or why the recording has stopped. The game goes on, since the player may have more to lose.
    file: io::Result<File>,
    written: usize,
    pending: Vec<u8>,
}

impl Recorder {
    pub fn create(Recording { path, seed, arguments }: &Recording) -> Result<Recorder, String> {
        let mut pending = Vec::with_capacity(4096);
        pending.extend(format!("recording {FORMAT_VERSION}\nseed {seed}\n").bytes());
        pending
            .extend(arguments.iter().flat_map(|text| format!("argument {}\n", serde_json::json!(text)).into_bytes()));
        let mut recorder = Recorder { path: path.to_owned(), file: files::create(path), written: 0, pending };
        recorder.commit();
        recorder.outcome().map(|()| recorder)
    }

    pub fn add(&mut self, moment: Moment, event: &Event) {
        if self.file.is_ok()
            && let Err(error) = self.add_line(moment, event)
        {
            self.file = Err(error);
        }
    }

    fn add_line(&mut self, moment: Moment, event: &Event) -> io::Result<()> {
        match moment {
            Some(frame) => write!(self.pending, "{frame} ")?,
            None => write!(self.pending, "start ")?,
        }
        event.write(&mut self.pending)?;
        self.pending.push(b'\n');
        if self.written + self.pending.len() > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("a recording is at most {} MB", MAX_FILE_BYTES >> 20)));
        }
        Ok(())
    }

    pub fn commit(&mut self) {
        let Ok(file) = &mut self.file else { return };
        if let Err(error) = file.write_all(&self.pending) {
            // Half a line would make the whole file unreadable.
            if !files::is_stream(&self.path) {
                _ = file.set_len(self.written as u64);
            }
            self.file = Err(error);
        }
        self.written += self.pending.len();
        self.pending.clear();
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn outcome(&self) -> Result<(), String> {
        self.file.as_ref().map(drop).map_err(|error| format!("cannot record to {}: {error}", self.path.display()))
    }
}
