//! Noticing that files have been saved.
//!
//! Folders are watched rather than files, because many editors save by putting a new file in the old one's place.
//! So is each folder on the way to a file, because any of them may be swapped for another.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use chasm::Assets;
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
    /// The assets that the program has not read since they changed.
    unread: BTreeSet<PathBuf>,
}

#[derive(Default)]
struct Followed {
    /// As the program names them.
    files: BTreeMap<PathBuf, Role>,
    /// For each path that the system may report, the files that it affects.
    places: HashMap<PathBuf, BTreeSet<PathBuf>>,
    /// The same for the folders on the way, of which only coming and going matter.
    ways: HashMap<PathBuf, BTreeSet<PathBuf>>,
    /// The same for the folders that the program lists, in which only coming and going matter.
    listed: HashMap<PathBuf, BTreeSet<PathBuf>>,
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
        Ok(Watcher { system, followed, folders: BTreeSet::new(), unread: BTreeSet::new() })
    }

    pub fn set_patience(&self, patience: Duration) {
        self.followed.lock().patience = patience;
    }

    pub fn follow_source(&mut self, path: &Path) -> notify::Result<()> {
        self.follow(path, Role::Source)
    }

    pub fn follow_asset(&mut self, path: &Path, contents: Option<&[u8]>) -> notify::Result<()> {
        self.unread.remove(path);
        self.follow(path, Role::Asset(contents.map(digest)))
    }

    pub fn is_unread(&self, asset: &Path) -> bool {
        self.unread.contains(asset)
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
                self.unread.insert(path.clone());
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
        let disk = Assets::in_folder("");
        let contents = disk.read(asset).or_else(|_| disk.entries(asset).map(|entries| Assets::listing(&entries)));
        let role = Role::Asset(contents.ok().as_deref().map(digest));
        self.followed.lock().files.insert(asset.to_owned(), role);
        role
    }

    fn follow(&mut self, path: &Path, role: Role) -> notify::Result<()> {
        let is_new = self.followed.lock().files.insert(path.to_owned(), role).is_none();
        if is_new { self.watch(path) } else { Ok(()) }
    }

    fn watch(&mut self, file: &Path) -> notify::Result<()> {
        if let Some(folder) = Path::new(".").join(file).canonicalize().ok().filter(|target| target.is_dir()) {
            self.followed.lock().listed.entry(folder.clone()).or_default().insert(file.to_owned());
            if self.folders.insert(folder.clone()) {
                self.system.watch(&folder, RecursiveMode::NonRecursive)?;
            }
        }
        let target = file.canonicalize().ok().filter(|target| target.is_file());
        for route in std::path::absolute(file).into_iter().chain(target) {
            for (depth, place) in places(&route).enumerate() {
                let mut followed = self.followed.lock();
                let files = if depth == 0 { &mut followed.places } else { &mut followed.ways };
                files.entry(place.clone()).or_default().insert(file.to_owned());
                drop(followed);
                if let Some(folder) = place.parent().filter(|&folder| self.folders.insert(folder.to_owned())) {
                    // A folder further up may well be someone else's.
                    let outcome = self.system.watch(folder, RecursiveMode::NonRecursive);
                    outcome.or_else(|error| if depth == 0 { Err(error) } else { Ok(()) })?;
                }
            }
        }
        Ok(())
    }
}

impl Followed {
    /// The files that an event may have changed. When the system has lost events, that is all of them.
    fn affected_by(&self, event: &Event) -> Vec<PathBuf> {
        if event.need_rescan() {
            return self.files.keys().cloned().collect();
        }
        let is_move =
            matches!(event.kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        let files = event.paths.iter().flat_map(|path| {
            let listed = path.parent().and_then(|folder| self.listed.get(folder));
            [self.places.get(path), self.ways.get(path).filter(|_| is_move), listed.filter(|_| is_move)]
        });
        files.flatten().flatten().cloned().collect()
    }
}

fn digest(contents: &[u8]) -> u64 {
    ahash::RandomState::with_seeds(0, 0, 0, 0).hash_one(contents)
}

/// As the system reports them: the file's name, or that of the first missing folder on the way to it, and then the folders
/// that hold that.
fn places(absolute: &Path) -> impl Iterator<Item = PathBuf> {
    absolute.ancestors().filter_map(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
}

/// Turns the system's events into one request for each batch of saves.
fn gather(events: &mpsc::Receiver<notify::Result<Event>>, followed: &Mutex<Followed>, sender: &Sender) {
    let mut settling: BTreeMap<PathBuf, Instant> = BTreeMap::new();
    loop {
        let wait = settling.values().max().map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()));
        match events.recv_timeout(wait) {
            Ok(Ok(event)) => {
                let Some(pause) = pause_after(event.kind) else { continue };
                let files = followed.lock().affected_by(&event);
                settling.extend(files.into_iter().map(|file| (file, Instant::now() + pause)));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_lost_events_any_file_may_have_changed() {
        let files = [("a.chasm".into(), Role::Source), ("b.png".into(), Role::Asset(None))].into();
        let (followed, event) = (Followed { files, ..Followed::default() }, Event::new(EventKind::Other));
        assert!(pause_after(event.kind).is_some() && followed.affected_by(&event).is_empty());
        assert_eq!(
            followed.affected_by(&event.set_flag(notify::event::Flag::Rescan)),
            ["a.chasm", "b.png"].map(PathBuf::from)
        );
    }
}
