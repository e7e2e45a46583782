//! What a path leads to.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

/// Linux gives up on a chain of links after as many.
const MOST_LINKS: usize = 40;

/// The path from the root, with every link followed. The file need not exist.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| hops(path).last().unwrap_or_else(|| path.into()))
}

/// Whether two paths lead to one file, or would once it was made.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path| identity(&fs::metadata(path).ok()?);
    identity(a).is_some_and(|a| Some(a) == identity(b)) || real_path(a) == real_path(b)
}

/// Whether it is a device, a pipe, or a file that the process was given to add to. None of these can be replaced.
pub fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_dir() && (!found.is_file() || descriptor(path).is_some()))
}

pub fn is_standard_output(path: &Path) -> bool {
    descriptor(path) == Some(Descriptor::Own(1))
}

/// Opens a stream so that what is written follows what it holds.
pub(super) fn open_stream(path: &Path) -> io::Result<File> {
    match descriptor(path) {
        Some(Descriptor::Own(number)) => duplicate(number),
        _ => File::options().append(true).open(path),
    }
}

#[derive(PartialEq)]
enum Descriptor {
    Own(i32),
    /// Another process's.
    Foreign,
}

/// The open stream that a path names, as `/dev/stderr` does, or that has been redirected to it.
fn descriptor(path: &Path) -> Option<Descriptor> {
    let target = identity(&fs::metadata(path).ok()?)?;
    let named = hops(path).find_map(|hop| {
        let (folder, number) = (hop.parent()?, hop.file_name()?.to_str()?.parse().ok()?);
        if folder == Path::new("/dev/fd") || folder == real_path(Path::new("/proc/self/fd")) {
            return Some(Descriptor::Own(number));
        }
        (folder.starts_with("/proc") && folder.ends_with("fd")).then_some(Descriptor::Foreign)
    });
    let leads_there = |&number: &i32| {
        duplicate(number).and_then(|stream| stream.metadata()).is_ok_and(|found| identity(&found) == Some(target))
    };
    named.or_else(|| [1, 2].into_iter().find(leads_there).map(Descriptor::Own))
}

/// The path and each link's target in turn, all with their real folders.
fn hops(path: &Path) -> impl Iterator<Item = PathBuf> {
    let in_real_folder = |path: PathBuf| {
        let real = path.parent().and_then(|folder| Some(folder.canonicalize().ok()?.join(path.file_name()?)));
        real.unwrap_or(path)
    };
    let next = move |link: &PathBuf| Some(in_real_folder(link.parent()?.join(link.read_link().ok()?)));
    std::iter::successors(std::path::absolute(path).ok().map(in_real_folder), next).take(MOST_LINKS)
}

#[cfg(unix)]
fn identity(metadata: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino()))
}

/// Opening the path again would give a position of its own, and the two writers would overwrite each other.
#[cfg(unix)]
fn duplicate(number: i32) -> io::Result<File> {
    // SAFETY: it is a standard stream, or has just been found among the open ones. It is only copied.
    Ok(unsafe { std::os::fd::BorrowedFd::borrow_raw(number) }.try_clone_to_owned()?.into())
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> Option<(u64, u64)> {
    None
}

#[cfg(not(unix))]
fn duplicate(_: i32) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
