//! The files that a game loads: textures, fonts, sounds, maps and data.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use chasm_platform::files;

use crate::fingerprint::Fingerprint;

/// The most that one asset's file may hold.
pub const MAX_ASSET_BYTES: u64 = 512 << 20;

/// A shared handle on where assets come from. The default has no source and refuses every read.
#[derive(Clone, Default)]
pub struct Assets(Option<Rc<Shared>>);

type Source = dyn Fn(&Path) -> io::Result<Vec<u8>>;
type Lister = dyn Fn(&Path) -> io::Result<Vec<String>>;
type Observer = dyn Fn(&Path, Option<&[u8]>);
type Sink = dyn Fn(&Path, &[u8]) -> io::Result<()>;

struct Shared {
    root: PathBuf,
    is_on_disk: bool,
    source: Box<Source>,
    sink: Box<Sink>,
    lister: OnceCell<Box<Lister>>,
    observer: OnceCell<Box<Observer>>,
}

impl Assets {
    /// Assets on disk, with relative paths starting from `root`.
    pub fn in_folder(root: impl Into<PathBuf>) -> Assets {
        Assets::new(root.into(), true, |path| files::read(path, MAX_ASSET_BYTES), files::write)
            .with_listing(files::entries)
    }

    /// Assets that `source` gives for paths that [`Assets::locate`] has made.
    pub fn from_source(root: impl Into<PathBuf>, source: impl Fn(&Path) -> io::Result<Vec<u8>> + 'static) -> Assets {
        Assets::from_source_and_sink(root, source, files::write)
    }

    /// The same, with the maps that a script saves going to `sink` instead of the disk.
    pub fn from_source_and_sink(
        root: impl Into<PathBuf>,
        source: impl Fn(&Path) -> io::Result<Vec<u8>> + 'static,
        sink: impl Fn(&Path, &[u8]) -> io::Result<()> + 'static,
    ) -> Assets {
        Assets::new(root.into(), false, source, sink)
    }

    /// Assets in the same places as these, which go through `source` and `sink`. Each is given these to pass a call on to.
    /// They have no listing yet.
    pub fn through(
        &self,
        source: impl Fn(&Assets, &Path) -> io::Result<Vec<u8>> + 'static,
        sink: impl Fn(&Assets, &Path, &[u8]) -> io::Result<()> + 'static,
    ) -> Assets {
        let Some(shared) = &self.0 else { return Assets::default() };
        let (reading, writing) = (self.clone(), self.clone());
        let (source, sink) =
            (move |path: &Path| source(&reading, path), move |path: &Path, bytes: &[u8]| sink(&writing, path, bytes));
        Assets::new(shared.root.clone(), shared.is_on_disk, source, sink)
    }

    fn new(
        root: PathBuf,
        is_on_disk: bool,
        source: impl Fn(&Path) -> io::Result<Vec<u8>> + 'static,
        sink: impl Fn(&Path, &[u8]) -> io::Result<()> + 'static,
    ) -> Assets {
        let (source, sink) = (Box::new(source), Box::new(sink));
        Assets(Some(Rc::new(Shared {
            root,
            is_on_disk,
            source,
            sink,
            lister: OnceCell::new(),
            observer: OnceCell::new(),
        })))
    }

    /// Has `lister` give the names in a located folder, with a `/` after those of folders. Without one, there are no folders.
    pub fn with_listing(self, lister: impl Fn(&Path) -> io::Result<Vec<String>> + 'static) -> Assets {
        self.0.as_ref().map(|shared| shared.lister.set(Box::new(lister)));
        self
    }

    /// What is the same for all located paths that lead to one file: on disk, its real path.
    pub fn identity(&self, path: &Path) -> PathBuf {
        if self.0.as_ref().is_some_and(|shared| shared.is_on_disk) { files::real_path(path) } else { tidy_path(path) }
    }

    /// Where a script's path leads. Two spellings of one path give the same result, so it can key a cache.
    pub fn locate(&self, path: &[u8]) -> PathBuf {
        self.root().join(tidy_path(Path::new(&String::from_utf8_lossy(path).replace('\\', "/"))))
    }

    /// Stands for a `kind` of thing at a located path, on any system and wherever the game's folder is.
    pub fn fingerprint(&self, kind: &str, path: &Path) -> Fingerprint {
        let names = path.strip_prefix(self.root()).unwrap_or(path).iter();
        names.fold(Fingerprint::of(kind), |fingerprint, name| fingerprint.and([name.as_encoded_bytes()]))
    }

    fn root(&self) -> &Path {
        self.0.as_ref().map_or(Path::new(""), |shared| &shared.root)
    }

    /// Reads a located path, or one that a located file refers to.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let shared = self.shared()?;
        self.report(path, None);
        (shared.source)(path).inspect(|contents| self.report(path, Some(contents)))
    }

    /// The names in a located folder, sorted. That of a folder ends in `/`.
    pub fn entries(&self, folder: &Path) -> io::Result<Vec<String>> {
        let lister = self.shared()?.lister.get().ok_or_else(|| io::Error::other("the host lists no folders"))?;
        Ok(BTreeSet::from_iter(lister(folder)?).into_iter().collect())
    }

    /// The names of the files in a located folder, if there is one. Tiled's projects and worlds are found that way.
    pub fn list(&self, folder: &Path) -> Vec<String> {
        self.entries(folder).into_iter().flatten().filter(|name| !name.ends_with('/')).collect()
    }

    /// Whether a script sees this entry among a folder's assets. Editors and systems leave the others there.
    pub fn is_listed(entry: &str) -> bool {
        !entry.starts_with('.') && !entry.starts_with("~$") && !entry.ends_with(['/', '~'])
    }

    /// What the observer is told that a folder holds.
    pub fn listing(entries: &[String]) -> Vec<u8> {
        entries.iter().filter(|entry| Assets::is_listed(entry)).flat_map(|entry| entry.bytes().chain([b'/'])).collect()
    }

    /// [`Assets::entries`], for a script, whose results follow from them.
    pub fn observed_entries(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.report(folder, None);
        self.entries(folder).inspect(|entries| self.report(folder, Some(&Assets::listing(entries))))
    }

    /// Whether a located path leads to a file. One that cannot be read counts, so that loading it says why.
    pub fn exists(&self, path: &Path) -> bool {
        use io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
        let is_absent =
            |error: io::Error| matches!(error.kind(), NotFound | NotADirectory | InvalidInput | InvalidFilename);
        self.0.is_some() && !self.read(path).is_err_and(is_absent)
    }

    /// Replaces the file at a located path.
    pub fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        self.report(path, Some(contents));
        (self.shared()?.sink)(path, contents)
    }

    fn shared(&self) -> io::Result<&Shared> {
        let refusal = || io::Error::new(io::ErrorKind::PermissionDenied, "the host gives no access to assets");
        self.0.as_deref().ok_or_else(refusal)
    }

    /// For hot reload: tells `observer` of each path that is about to be read, and of what is read or written there.
    /// Only the first observer counts.
    pub fn observe(&self, observer: impl Fn(&Path, Option<&[u8]>) + 'static) {
        self.0.as_ref().map(|shared| shared.observer.set(Box::new(observer)));
    }

    /// Tells the observer.
    fn report(&self, path: &Path, contents: Option<&[u8]>) {
        self.0.iter().filter_map(|shared| shared.observer.get()).for_each(|observer| observer(path, contents));
    }
}

/// Without `.`, and without each `..` that follows a folder's name.
pub fn tidy_path(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => _ = tidied.pop(),
            _ => tidied.push(component),
        }
    }
    tidied
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_path_agree() {
        let assets = Assets::in_folder("game");
        for spelling in ["art/a b.png", "./art//a b.png", "art\\a b.png", "maps/../art/a b.png"] {
            assert_eq!(assets.locate(spelling.as_bytes()), Path::new("game/art/a b.png"));
        }
        assert_eq!(assets.locate(b"../../a.png"), Path::new("game/../../a.png"));
    }

    #[test]
    fn a_fingerprint_does_not_depend_on_the_folder() {
        let fingerprints = |root: &str| {
            let assets = Assets::in_folder(root);
            ["a/b.png", "ab.png", "../game/a/b.png", "/a/b.png"]
                .map(|path| assets.fingerprint("texture", &assets.locate(path.as_bytes())))
        };
        let expected = fingerprints("");
        assert_eq!([".", "game", "../x/./game/", "/home/game"].map(fingerprints), [expected; 4]);
        assert_eq!(BTreeSet::from(expected).len(), 4);
    }

    #[test]
    fn only_files_exist() {
        let assets = Assets::in_folder(env!("CARGO_MANIFEST_DIR"));
        let exists = |path: &str| assets.exists(&assets.locate(path.as_bytes()));
        assert!(exists("Cargo.toml") && !Assets::default().exists(Path::new("Cargo.toml")));
        assert_eq!(["", "src", "absent", "a\0b", &"long".repeat(999)].map(exists), [false; 5]);
    }

    #[test]
    fn the_default_refuses() {
        assert_eq!(
            Assets::default().read(Path::new("Cargo.toml")).unwrap_err().kind(),
            io::ErrorKind::PermissionDenied
        );
    }
}
