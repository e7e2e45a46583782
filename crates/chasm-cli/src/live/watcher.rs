//! Noticing that files have been saved.
//!
//! Folders are watched rather than files, because many editors save by putting a new file in the old one's place.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind, EventKindMask, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

use super::inbox::{Request, Sender};

/// Only Linux says when a writer has finished.
const KNOWS_CLOSING: bool = cfg!(target_os = "linux");
/// How long to wait after a finished save, for the other files that are saved with it.
const AFTER_FINISHED: Duration = Duration::from_millis(3);
/// How long to wait for the rest of a save that has begun.
const AFTER_UNFINISHED: Duration = Duration::from_millis(if KNOWS_CLOSING { 250 } else { 25 });

pub struct Watcher {
    system: notify::RecommendedWatcher,
    followed: Arc<Mutex<Followed>>,
    folders: BTreeSet<PathBuf>,
}

#[derive(Default)]
struct Followed {
    /// As the program names them.
    files: BTreeMap<PathBuf, Role>,
    /// For each path that the system may report, the files that it affects.
    places: HashMap<PathBuf, BTreeSet<PathBuf>>,
    /// How long a script may go on after its source has been saved.
    patience: Duration,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Source,
    /// With the digest of what the program last read or wrote there.
    Asset(Option<u64>),
}

/// The files of one batch of saves that the program has not seen as they are now.
#[derive(Default)]
pub struct Changes {
    pub has_source: bool,
    pub assets: Vec<PathBuf>,
}

impl Watcher {
    pub fn new(sender: Sender) -> notify::Result<Watcher> {
        let (events, received) = mpsc::channel();
        let kinds = notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let system = notify::RecommendedWatcher::new(events, kinds)?;
        let followed = Arc::<Mutex<Followed>>::default();
        let shared = followed.clone();
        std::thread::Builder::new().name("watcher".into()).spawn(move || gather(&received, &shared, &sender))?;
        Ok(Watcher { system, followed, folders: BTreeSet::new() })
    }

    pub fn set_patience(&self, patience: Duration) {
        self.followed.lock().patience = patience;
    }

    pub fn follow_source(&mut self, path: &Path) -> notify::Result<()> {
        self.follow(path, Role::Source)
    }

    pub fn follow_asset(&mut self, path: &Path, contents: Option<&[u8]>) -> notify::Result<()> {
        self.follow(path, Role::Asset(contents.map(digest)))
    }

    /// Takes a [`Request::Changed`]. What the program has written itself is no change.
    pub fn changes(&mut self, paths: Vec<PathBuf>) -> Changes {
        // A folder may have been replaced, or have come to be.
        self.folders.clear();
        let files: Vec<PathBuf> = self.followed.lock().files.keys().cloned().collect();
        files.iter().for_each(|file| _ = self.watch(file));

        let mut changes = Changes::default();
        for path in paths {
            let role = self.followed.lock().files[&path];
            changes.has_source |= role == Role::Source;
            if role != Role::Source && self.note_contents(&path) != role {
                changes.assets.push(path);
            }
        }
        changes
    }

    /// Takes every asset as it is now to be the program's own doing.
    pub fn accept_assets(&self) {
        let files = self.followed.lock().files.clone();
        files.iter().filter(|file| *file.1 != Role::Source).for_each(|(path, _)| _ = self.note_contents(path));
    }

    fn note_contents(&self, asset: &Path) -> Role {
        let role = Role::Asset(chasm::Assets::in_folder("").read(asset).ok().as_deref().map(digest));
        self.followed.lock().files.insert(asset.to_owned(), role);
        role
    }

    fn follow(&mut self, path: &Path, role: Role) -> notify::Result<()> {
        let is_new = self.followed.lock().files.insert(path.to_owned(), role).is_none();
        if is_new { self.watch(path) } else { Ok(()) }
    }

    fn watch(&mut self, file: &Path) -> notify::Result<()> {
        for place in places(file) {
            self.followed.lock().places.entry(place.clone()).or_default().insert(file.to_owned());
            if let Some(folder) = place.parent().filter(|&folder| self.folders.insert(folder.to_owned())) {
                self.system.watch(folder, RecursiveMode::NonRecursive)?;
            }
        }
        Ok(())
    }
}

fn digest(contents: &[u8]) -> u64 {
    ahash::RandomState::with_seeds(0, 0, 0, 0).hash_one(contents)
}

/// The file's name, or that of the first missing folder on the way to it; and where a link leads.
fn places(file: &Path) -> impl Iterator<Item = PathBuf> {
    let absolute = std::path::absolute(file).unwrap_or_default();
    let named = absolute.ancestors().find_map(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)));
    named.into_iter().chain(file.canonicalize().ok().filter(|target| target.is_file()))
}

/// Turns the system's events into one request for each batch of saves.
fn gather(events: &mpsc::Receiver<notify::Result<Event>>, followed: &Mutex<Followed>, sender: &Sender) {
    let mut settling: BTreeMap<PathBuf, Instant> = BTreeMap::new();
    loop {
        let wait = settling.values().max().map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()));
        match events.recv_timeout(wait) {
            Ok(Ok(event)) => {
                let Some(pause) = pause_after(event.kind) else { continue };
                let followed = followed.lock();
                let files = event.paths.iter().filter_map(|place| followed.places.get(place)).flatten();
                settling.extend(files.map(|file| (file.clone(), Instant::now() + pause)));
            }
            Ok(Err(_)) => {}
            Err(mpsc::RecvTimeoutError::Timeout) => {
                let paths: Vec<PathBuf> = std::mem::take(&mut settling).into_keys().collect();
                let followed = followed.lock();
                let patience =
                    paths.iter().any(|path| followed.files[path] == Role::Source).then_some(followed.patience);
                drop(followed);
                match patience {
                    Some(patience) => sender.insist(Request::Changed(paths), patience),
                    None => sender.send(Request::Changed(paths)),
                }
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => return,
        }
    }
}

/// Nothing for an event that leaves the contents alone, or repeats another.
fn pause_after(kind: EventKind) -> Option<Duration> {
    match kind {
        EventKind::Access(AccessKind::Close(AccessMode::Write))
        | EventKind::Modify(ModifyKind::Name(RenameMode::To)) => Some(AFTER_FINISHED),
        EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_) | ModifyKind::Name(RenameMode::Both)) => None,
        _ => Some(AFTER_UNFINISHED),
    }
}
