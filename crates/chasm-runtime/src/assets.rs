//! The files that a game loads: textures, fonts, sounds and maps.

use std::cell::OnceCell;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

/// The most that one asset's file may hold.
pub const MAX_ASSET_BYTES: u64 = 512 << 20;

/// A shared handle on where assets come from. The default has no source and refuses every read.
#[derive(Clone, Default)]
pub struct Assets(Option<Rc<Shared>>);

type Source = dyn Fn(&Path) -> io::Result<Vec<u8>>;
type Lister = dyn Fn(&Path) -> Vec<String>;
type Observer = dyn Fn(&Path, Option<&[u8]>);
type Sink = dyn Fn(&Path, &[u8]) -> io::Result<()>;

struct Shared {
    root: PathBuf,
    source: Box<Source>,
    sink: Box<Sink>,
    lister: OnceCell<Box<Lister>>,
    observer: OnceCell<Box<Observer>>,
}

impl Assets {
    /// Assets on disk, with relative paths starting from `root`.
    pub fn in_folder(root: impl Into<PathBuf>) -> Assets {
        Assets::from_source(root, read_file).with_listing(list_files)
    }

    /// Assets that `source` gives for paths that [`Assets::locate`] has made.
    pub fn from_source(root: impl Into<PathBuf>, source: impl Fn(&Path) -> io::Result<Vec<u8>> + 'static) -> Assets {
        Assets::from_source_and_sink(root, source, crate::library::replace_file)
    }

    /// The same, with the maps that a script saves going to `sink` instead of the disk.
    pub fn from_source_and_sink(
        root: impl Into<PathBuf>,
        source: impl Fn(&Path) -> io::Result<Vec<u8>> + 'static,
        sink: impl Fn(&Path, &[u8]) -> io::Result<()> + 'static,
    ) -> Assets {
        let (source, sink) = (Box::new(source), Box::new(sink));
        Assets(Some(Rc::new(Shared {
            root: root.into(),
            source,
            sink,
            lister: OnceCell::new(),
            observer: OnceCell::new(),
        })))
    }

    /// Lets [`Assets::list`] ask `lister`. Without one, every folder seems empty.
    pub fn with_listing(self, lister: impl Fn(&Path) -> Vec<String> + 'static) -> Assets {
        self.0.as_ref().map(|shared| shared.lister.set(Box::new(lister)));
        self
    }

    /// Where a script's path leads. Two spellings of one path give the same result, so it can key a cache.
    pub fn locate(&self, path: &[u8]) -> PathBuf {
        let root = self.0.as_ref().map_or(Path::new(""), |shared| &shared.root);
        root.join(tidy_path(Path::new(&String::from_utf8_lossy(path).replace('\\', "/"))))
    }

    /// Reads a located path, or one that a located file refers to.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let shared = self.shared()?;
        self.report(path, None);
        (shared.source)(path).inspect(|contents| self.report(path, Some(contents)))
    }

    /// The names of the files in a located folder, in any order. Tiled's projects and worlds are found that way.
    pub fn list(&self, folder: &Path) -> Vec<String> {
        self.0.as_ref().and_then(|shared| shared.lister.get()).map_or(Vec::new(), |lister| lister(folder))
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

fn list_files(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()));
    files.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a file"));
    }
    if metadata.len() > MAX_ASSET_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MB", MAX_ASSET_BYTES >> 20)));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    std::fs::File::open(path)?.take(MAX_ASSET_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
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
