//! Where saves are kept. No file is replaced unless it can be read, or a copy of it has been made.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use chasm_platform::files;
use chasm_runtime::MAX_ASSET_BYTES;
use chasm_runtime::snapshot::Snapshot;

use crate::Key;
use crate::format::{self, Unreadable};
use crate::names::fingerprint;

/// One game's saves. The default keeps them in memory. An error is a finished sentence.
#[derive(Default)]
pub struct Saves {
    place: Place,
    /// What is used in place of the files. `None` says that there is no such save.
    held: BTreeMap<Key, Option<Rc<str>>>,
    reads_each_once: bool,
    /// The fingerprint of each file that is known to be readable.
    sound: BTreeMap<Key, String>,
    reported: BTreeSet<String>,
}

#[derive(Default)]
enum Place {
    #[default]
    Memory,
    Folder(PathBuf),
    Nowhere,
}

/// A save that could be read.
pub struct Loaded {
    pub file: Rc<str>,
    pub snapshot: Snapshot,
}

impl Saves {
    /// The folder is made by the first save.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Saves {
        Saves { place: Place::Folder(folder.into()), ..Saves::default() }
    }

    /// In the user's data folder, under a name such as [`game_id`](crate::game_id) gives.
    pub fn of_game(id: &str) -> Saves {
        let place = crate::saves_folder(id).map_or(Place::Nowhere, Place::Folder);
        Saves { place, ..Saves::default() }
    }

    /// From now on, a name that has been loaded or saved is not looked up in the folder again.
    pub fn read_each_once(&mut self) {
        self.reads_each_once = true;
    }

    /// Makes a name load as this JSON, or as absent, without touching the folder.
    pub fn pretend(&mut self, key: &Key, file: Option<&str>) {
        self.held.insert(key.clone(), file.map(Rc::from));
    }

    /// What a name's file holds, whether or not that can be understood. Nothing is reported.
    pub fn peek(&self, key: &Key) -> Option<Vec<u8>> {
        match self.held.get(key) {
            Some(held) => held.as_deref().map(Vec::from),
            None => read_file(&self.path(key)?).ok()?,
        }
    }

    /// A tilemap's paths lead from `assets`. A file that cannot be understood is reported, and counts as absent.
    pub fn load(&mut self, key: &Key, assets: &Path) -> Result<Option<Loaded>, String> {
        if let Some(held) = self.held.get(key) {
            let Some(file) = held.clone() else { return Ok(None) };
            let snapshot = format::read(&file, assets).map_err(|cause| format!("cannot load `{key}`: {cause}"))?;
            return Ok(Some(Loaded { file, snapshot }));
        }
        let mut loaded = None;
        if let Some(path) = self.path(key) {
            let failed = |error| format!("cannot load {}: {error}", path.display());
            if let Some(bytes) = read_file(&path).map_err(failed)? {
                match understand(&bytes, assets) {
                    Ok(understood) => {
                        self.sound.insert(key.clone(), fingerprint(&bytes));
                        loaded = Some(understood);
                    }
                    // The release that wrote it should find it again, unless this one saves.
                    Err(newer @ Unreadable::Newer(_)) => {
                        self.report(format!("{}: {newer}, so the default is used", path.display()))
                    }
                    // If it cannot be moved, neither can it be replaced: `save` tries again first.
                    Err(damage) => {
                        if let Err(error) = self.set_aside(&path, &bytes, &damage) {
                            self.report(format!("{}: {damage}, and cannot be set aside: {error}", path.display()));
                        }
                    }
                }
            }
        }
        if self.reads_each_once {
            self.held.insert(key.clone(), loaded.as_ref().map(|loaded| loaded.file.clone()));
        }
        Ok(loaded)
    }

    /// Reports what of a save did not fit its type, and keeps a copy, since the next save will lack that.
    pub fn report_losses(&mut self, key: &Key, file: &str, losses: &[String]) -> Result<(), String> {
        let path = self.path(key);
        let name = path.as_ref().map_or(format!("the save `{key}`"), |path| path.display().to_string());
        losses.iter().for_each(|loss| self.report(format!("{name}: {loss}")));
        if let (Some(path), false) = (path, losses.is_empty()) {
            self.report(keep_copy(&path, file.as_bytes())?);
        }
        Ok(())
    }

    /// Keeps a copy of each file that has been loaded or saved, and gives a sentence on each.
    pub fn copy_used(&self) -> Result<Vec<String>, String> {
        let mut sentences = Vec::new();
        for path in self.sound.keys().filter_map(|key| self.path(key)) {
            let contents =
                read_file(&path).map_err(|error| format!("cannot keep a copy of {}: {error}", path.display()))?;
            sentences.extend(contents.map(|contents| keep_copy(&path, &contents)).transpose()?);
        }
        Ok(sentences)
    }

    /// Saves the snapshot's first value.
    pub fn save(&mut self, key: &Key, snapshot: &Snapshot, assets: &Path) -> Result<(), String> {
        let failed = |cause: &str| format!("cannot save `{key}`: {cause}");
        if let Place::Nowhere = self.place {
            return Err(failed("this user has no data folder. Set XDG_DATA_HOME to one"));
        }
        let file = format::write(snapshot, assets).map_err(|cause| failed(&cause))?;
        let path = self.path(key);
        if let Some(path) = &path {
            self.replace(key, path, file.as_bytes())
                .map_err(|error| format!("cannot save {}: {error}", path.display()))?;
        }
        if path.is_none() || self.reads_each_once || self.held.contains_key(key) {
            self.held.insert(key.clone(), Some(file.into()));
        }
        Ok(())
    }

    /// A file that cannot be understood is set aside instead.
    pub fn delete(&mut self, key: &Key) -> Result<(), String> {
        if let Some(path) = self.path(key) {
            let outcome = read_file(&path).and_then(|old| match old {
                Some(old) if self.can_drop(key, &path, &old)? => files::remove(&path),
                _ => Ok(()),
            });
            outcome.map_err(|error| format!("cannot delete {}: {error}", path.display()))?;
        }
        self.sound.remove(key);
        if self.reads_each_once || self.held.contains_key(key) {
            self.held.insert(key.clone(), None);
        }
        Ok(())
    }

    /// Whether the file is understood. If not, it has been set aside.
    fn can_drop(&mut self, key: &Key, path: &Path, old: &[u8]) -> io::Result<bool> {
        if self.sound.get(key) != Some(&fingerprint(old))
            && let Err(unreadable) = understand(old, Path::new(""))
        {
            return self.set_aside(path, old, &unreadable).map(|()| false);
        }
        Ok(true)
    }

    fn replace(&mut self, key: &Key, path: &Path, new: &[u8]) -> io::Result<()> {
        match read_file(path)? {
            Some(old) if old == new => return Ok(()),
            Some(old) => _ = self.can_drop(key, path, &old)?,
            None => path.parent().map_or(Ok(()), files::create_folder)?,
        }
        files::replace(path, new)?;
        self.sound.insert(key.clone(), fingerprint(new));
        Ok(())
    }

    fn set_aside(&mut self, path: &Path, bytes: &[u8], why: &Unreadable) -> io::Result<()> {
        let moved = aside(path, if let Unreadable::Newer(_) = why { "newer" } else { "corrupt" }, bytes);
        files::rename(path, &moved)?;
        self.report(format!("{}: {why}, so it is set aside as {}", path.display(), file_name(&moved)));
        Ok(())
    }

    fn path(&self, key: &Key) -> Option<PathBuf> {
        if let Place::Folder(folder) = &self.place { Some(folder.join(format!("{key}.json"))) } else { None }
    }

    /// Once, since a game may load in every frame.
    fn report(&mut self, sentence: String) {
        if !self.reported.contains(&sentence) {
            _ = writeln!(chasm_platform::process::stderr(), "chasm: {sentence}");
            self.reported.insert(sentence);
        }
    }
}

fn read_file(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match files::read(path, MAX_ASSET_BYTES) {
        Err(error) if files::is_absence(&error) => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn understand(bytes: &[u8], assets: &Path) -> Result<Loaded, Unreadable> {
    let (file, is_damaged) = chasm_platform::text::decode(bytes);
    if is_damaged {
        return Err(Unreadable::Damaged("it is not UTF-8".into()));
    }
    Ok(Loaded { snapshot: format::read(&file, assets)?, file: file.into() })
}

/// Gives a sentence that says so.
fn keep_copy(path: &Path, contents: &[u8]) -> Result<String, String> {
    let (copy, name) = (aside(path, "old", contents), path.display());
    if !files::exists(&copy) {
        files::replace(&copy, contents).map_err(|error| format!("cannot keep a copy of {name}: {error}"))?;
    }
    Ok(format!("{name}: a whole copy is kept as {}", file_name(&copy)))
}

/// Named after the contents, so that no copy replaces another and none is made twice.
fn aside(path: &Path, why: &str, contents: &[u8]) -> PathBuf {
    path.with_extension(format!("json.{why}-{}", fingerprint(contents)))
}

fn file_name(path: &Path) -> std::ffi::os_str::Display<'_> {
    path.file_name().unwrap_or_default().display()
}
