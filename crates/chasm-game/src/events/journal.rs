//! Stands between a game and its files, so that a replay finds them as the recorded run did, and changes none.
//!
//! A recording notes the fingerprint of each file that the game looks at. It keeps a file's contents only if the game
//! then overwrites it, since a replay could find those nowhere else. All of that is recorded as of the start.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use chasm_platform::files;
use chasm_runtime::Assets;
use chasm_saves::fingerprint;

use super::recorder::Recorder;
use super::{Event, Found};
use crate::witness::{Place, Witness};

/// Where a path starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// In the working directory, as for `file_read`.
    File,
    /// Beside the main script.
    Asset,
}

/// A folder's entries are recorded as the contents of a file of this name in it, each ending in a zero byte.
const LISTING: &str = "*";

impl Origin {
    /// What a recording calls a located path, wherever the game's folder is.
    fn name(self, assets: &Assets, path: &Path) -> String {
        match self {
            Origin::File => path.to_string_lossy().into(),
            Origin::Asset => chasm_map_files::relative_path(&assets.locate(b""), path),
        }
    }
}

#[derive(Default)]
pub struct Journal {
    pub recorder: Option<Recorder>,
    pub witness: Option<Rc<dyn Witness>>,
    /// Whether what the game writes stays in memory.
    pub is_replay: bool,
    /// By [`Assets::identity`].
    files: BTreeMap<PathBuf, Entry>,
    /// For each origin, the assets that it stands in front of.
    behind: BTreeMap<Origin, Assets>,
    writes: u64,
    /// The cause for each write that is to fail.
    failures: BTreeMap<u64, String>,
}

#[derive(Default)]
struct Entry {
    /// What is read in place of the disk. `None` inside says that there is no such file.
    stand_in: Option<Option<Vec<u8>>>,
    /// What the disk should have, until that has been checked.
    fingerprint: Option<String>,
    /// What the game has called it while reading what it had not written itself.
    names: BTreeSet<(Origin, String)>,
    is_written: bool,
}

impl Journal {
    pub fn interpose(journal: &Rc<RefCell<Journal>>, origin: Origin, assets: &Assets) -> Assets {
        let ([reading, writing, listing], listed) = ([(); 3].map(|()| journal.clone()), assets.clone());
        journal.borrow_mut().behind.insert(origin, assets.clone());
        let assets = assets.through(
            move |assets, path| reading.borrow_mut().read(origin, assets, path),
            move |assets, path, contents| writing.borrow_mut().write(origin, assets, path, contents),
        );
        assets.with_listing(move |folder| listing.borrow().with_stand_ins(&listed, folder, listed.entries(folder)))
    }

    pub fn expect(&mut self, file: PathBuf, found: &Found) {
        let entry = self.files.entry(file).or_default();
        match found {
            Found::Contents(contents) => entry.stand_in = Some(contents.as_deref().map(Vec::from)),
            Found::Fingerprint(fingerprint) => entry.fingerprint = Some(fingerprint.to_string()),
        }
    }

    pub fn fail_write(&mut self, number: u64, cause: &str) {
        self.failures.insert(number, cause.into());
    }

    pub fn has_read(&self, path: &Path) -> bool {
        let mut read = self.files.iter().filter(|(file, entry)| file.has_root() && !entry.names.is_empty());
        files::exists(path) && read.any(|(file, _)| files::is_same_file(file, path))
    }

    /// Has the game find these contents in a file until it writes there, and gives what it would have found.
    pub fn exchange(&mut self, file: &Path, contents: Option<Vec<u8>>) -> Option<Vec<u8>> {
        let old = self.files.entry(file.into()).or_default().stand_in.replace(contents);
        old.unwrap_or_else(|| Assets::in_folder("").read(file).ok())
    }

    /// For a file that another program has written.
    pub fn trust_disk(&mut self, file: &Path) {
        self.files.get_mut(file).into_iter().for_each(|entry| entry.stand_in = None);
    }

    fn read(&mut self, origin: Origin, assets: &Assets, path: &Path) -> io::Result<Vec<u8>> {
        let Some(witness) = self.witness.clone() else { return self.read_and_record(origin, assets, path) };
        witness.read(Place::File(path.into()), &mut || self.read_and_record(origin, assets, path))
    }

    fn read_and_record(&mut self, origin: Origin, assets: &Assets, path: &Path) -> io::Result<Vec<u8>> {
        let entry = self.files.entry(assets.identity(path)).or_default();
        let outcome = entry.read(assets, path);
        if let Some(expected) = entry.fingerprint.take().filter(|_| entry.stand_in.is_none())
            && !outcome.as_ref().is_ok_and(|bytes| fingerprint(bytes) == expected)
        {
            warn(path, "has changed since it was recorded");
        }
        let name = origin.name(assets, path);
        if !entry.is_written
            && entry.names.insert((origin, name.clone()))
            && let Some(recorder) = &mut self.recorder
        {
            let found = match &outcome {
                Ok(bytes) if entry.stand_in.is_some() => Found::Contents(Some(bytes.into())),
                Ok(bytes) => Found::Fingerprint(fingerprint(bytes).into()),
                Err(error) if files::is_absence(error) => Found::Contents(None),
                Err(_) => return outcome,
            };
            recorder.add(None, &Event::File(origin, name.into(), found));
        }
        outcome
    }

    /// What a script finds in a folder. The first look is recorded, and a replay starts from that.
    pub fn entries(&mut self, origin: Origin, folder: &Path) -> io::Result<Vec<String>> {
        let Some(witness) = self.witness.clone() else { return self.list_and_record(origin, folder) };
        witness.list(folder, &mut || self.list_and_record(origin, folder))
    }

    fn list_and_record(&mut self, origin: Origin, folder: &Path) -> io::Result<Vec<String>> {
        let assets = self.behind.get(&origin).cloned().unwrap_or_default();
        let path = folder.join(LISTING);
        let entry = self.files.entry(assets.identity(&path)).or_default();
        let outcome = match &entry.stand_in {
            Some(Some(names)) => Ok(String::from_utf8_lossy(names).split_terminator('\0').map(String::from).collect()),
            Some(None) => Err(io::Error::new(ErrorKind::NotFound, "there is no such folder")),
            None => assets.observed_entries(folder),
        };
        let name = origin.name(&assets, &path);
        if let Some(recorder) = self.recorder.as_mut().filter(|_| entry.names.insert((origin, name.clone()))) {
            let names =
                outcome.as_ref().ok().map(|names| names.iter().flat_map(|name| name.bytes().chain([0])).collect());
            recorder.add(None, &Event::File(origin, name.into(), Found::Contents(names)));
        }
        self.with_stand_ins(&assets, folder, outcome)
    }

    fn with_stand_ins(
        &self,
        assets: &Assets,
        folder: &Path,
        names: io::Result<Vec<String>>,
    ) -> io::Result<Vec<String>> {
        let mut names = BTreeSet::from_iter(names?);
        let folder = assets.identity(&Path::new(".").join(folder));
        for (file, entry) in self.files.iter().filter(|(file, _)| file.parent() == Some(&folder)) {
            let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
            match entry.stand_in {
                _ if name == LISTING => {}
                Some(Some(_)) => _ = names.insert(name),
                Some(None) => _ = names.remove(&name),
                None => {}
            }
        }
        Ok(names.into_iter().collect())
    }

    fn write(&mut self, origin: Origin, assets: &Assets, path: &Path, contents: &[u8]) -> io::Result<()> {
        if let Some(witness) = &self.witness {
            let file = assets.identity(path);
            let old = || self.files.get(&file).map_or_else(|| assets.read(path), |entry| entry.read(assets, path)).ok();
            if !witness.may_write(Place::File(file.clone()), &old) {
                return Ok(());
            }
        }
        self.writes += 1;
        let outcome = match self.failures.remove(&self.writes) {
            Some(cause) => Err(io::Error::other(cause)),
            None => self.keep_and_write(origin, assets, path, contents),
        };
        if let (Err(error), Some(recorder)) = (&outcome, &mut self.recorder) {
            recorder.add(None, &Event::FailedWrite(self.writes, error.to_string().into()));
        }
        outcome
    }

    fn keep_and_write(&mut self, origin: Origin, assets: &Assets, path: &Path, contents: &[u8]) -> io::Result<()> {
        let file = assets.identity(path);
        let recording = self.recorder.as_ref().and_then(Recorder::path);
        if recording.is_some_and(|recording| file.has_root() && files::is_same_file(recording, &file)) {
            return Err(io::Error::other("the run is being recorded to that file"));
        }
        let entry = self.files.entry(file).or_default();
        if let Some(recorder) = &mut self.recorder
            && !entry.is_written
        {
            match entry.read(assets, path) {
                Ok(old) if entry.stand_in.is_none() => entry.names.iter().for_each(|(origin, name)| {
                    recorder.add(None, &Event::File(*origin, name.into(), Found::Contents(Some((&old).into()))));
                }),
                // A listing of its folder would show it.
                Err(error) if files::is_absence(&error) && entry.names.is_empty() => {
                    recorder.add(None, &Event::File(origin, origin.name(assets, path).into(), Found::Contents(None)));
                }
                _ => {}
            }
            // The process may not live to the end of the frame.
            recorder.commit();
        }
        if !self.is_replay {
            assets.write(path, contents)?;
        } else if entry.stand_in.is_none() && !entry.names.is_empty() {
            warn(path, "was read and then written, and the recording lacks what it held before");
        }
        (entry.stand_in, entry.fingerprint, entry.is_written) =
            (self.is_replay.then(|| Some(contents.into())), None, true);
        Ok(())
    }
}

impl Entry {
    fn read(&self, assets: &Assets, path: &Path) -> io::Result<Vec<u8>> {
        match &self.stand_in {
            Some(contents) => {
                contents.clone().ok_or_else(|| io::Error::new(ErrorKind::NotFound, "there is no such file"))
            }
            None => assets.read(path),
        }
    }
}

fn warn(path: &Path, problem: &str) {
    _ = writeln!(chasm_platform::process::stderr(), "chasm: {} {problem}, so the replay may differ", path.display());
}
