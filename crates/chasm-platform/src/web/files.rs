//! The files that JavaScript offers: a page's storage, or the disk under node.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::host::{Bytes, answer_text, outcome};
use crate::process;

#[link(wasm_import_module = "system")]
unsafe extern "C" {
    safe fn file_size(path: &Bytes) -> f64;
    fn file_read(path: &Bytes, offset: f64, to: *mut u8, length: usize) -> f64;
    /// Whole or not at all.
    safe fn file_replace(path: &Bytes, contents: &Bytes) -> f64;
    safe fn file_append(path: &Bytes, contents: &Bytes) -> f64;
    safe fn file_remove(path: &Bytes) -> f64;
    safe fn file_rename(from: &Bytes, to: &Bytes) -> f64;
    safe fn file_real_path(path: &Bytes) -> f64;
    safe fn folder_create(path: &Bytes) -> f64;
    /// Each name in the answer ends in a zero byte.
    safe fn folder_entries(path: &Bytes) -> f64;
}

fn named(path: &Path) -> Bytes<'_> {
    Bytes::of(path.as_os_str().as_encoded_bytes())
}

/// Reads from anywhere, and writes at the end.
pub struct File {
    path: PathBuf,
    position: u64,
}

impl File {
    pub fn open(path: impl AsRef<Path>) -> io::Result<File> {
        outcome(file_size(&named(path.as_ref()))).map(|_| File { path: path.as_ref().into(), position: 0 })
    }

    /// It can only become shorter.
    pub fn set_len(&self, length: u64) -> io::Result<()> {
        let mut kept = Vec::new();
        File::open(&self.path)?.take(length).read_to_end(&mut kept)?;
        replace(&self.path, &kept)
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: it writes no more than the length.
        let status = unsafe { file_read(&named(&self.path), self.position as f64, buffer.as_mut_ptr(), buffer.len()) };
        outcome(status).inspect(|count| self.position += count).map(|count| count as usize)
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(distance) => self.position.checked_add_signed(distance),
            SeekFrom::End(distance) => outcome(file_size(&named(&self.path)))?.checked_add_signed(distance),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match stream(&self.path) {
            Some(mut stream) => stream.write(bytes),
            None => outcome(file_append(&named(&self.path), &Bytes::of(bytes))).map(|_| bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// In bytes. Nothing for what is there but is not an ordinary file.
pub(super) fn size(path: &Path) -> io::Result<Option<u64>> {
    match outcome(file_size(&named(path))) {
        Err(error) if error.kind() == ErrorKind::IsADirectory => Ok(None),
        size => size.map(Some),
    }
}

pub fn is_folder(path: &Path) -> bool {
    matches!(size(path), Ok(None))
}

/// Replaces a file whole or not at all.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    match stream(path) {
        Some(mut stream) => stream.write_all(contents),
        None => outcome(file_replace(&named(path), &Bytes::of(contents))).map(drop),
    }
}

pub use replace as write;

/// For writing a piece at a time: an empty file, or a stream that is added to.
pub fn create(path: &Path) -> io::Result<File> {
    replace(path, &[]).map(|()| File { path: path.into(), position: 0 })
}

pub fn remove(path: impl AsRef<Path>) -> io::Result<()> {
    outcome(file_remove(&named(path.as_ref()))).map(drop)
}

pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    outcome(file_rename(&named(from.as_ref()), &named(to.as_ref()))).map(drop)
}

pub fn create_folder(path: impl AsRef<Path>) -> io::Result<()> {
    outcome(folder_create(&named(path.as_ref()))).map(drop)
}

/// The names in a folder, in any order. That of a folder ends in `/`.
pub fn entries(folder: &Path) -> io::Result<Vec<String>> {
    outcome(folder_entries(&named(&Path::new(".").join(folder))))?;
    Ok(answer_text().split_terminator('\0').map(String::from).collect())
}

/// The path from the root, with every link followed. The file need not exist.
pub fn real_path(path: &Path) -> PathBuf {
    outcome(file_real_path(&named(path))).map_or_else(|_| path.into(), |_| answer_text().into())
}

/// Whether two paths lead to one file, or would once it was made.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    real_path(a) == real_path(b)
}

pub fn is_stream(path: &Path) -> bool {
    stream(path).is_some()
}

pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("/dev/stdout")
}

fn stream(path: &Path) -> Option<process::Stream> {
    is_standard_output(path).then(process::stdout).or_else(|| (path == Path::new("/dev/stderr")).then(process::stderr))
}

/// Where programs keep this user's data, if the user has such a place.
pub fn user_data_folder() -> Option<PathBuf> {
    process::variable("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.has_root())
}
