//! Writing a file whole.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::Path;

use super::links::{is_standard_output, is_stream, open_stream, real_path};
use super::reworded;
use crate::process;

/// Gives a path these contents, as a shell's `>` would, but in one step where that comes to the same. A stream is added
/// to, and a file with several names changes under them all.
pub fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    if !is_stream(path) && fs::metadata(path).is_ok_and(|old| old.is_file() && has_other_names(&old)) {
        return open_existing(path).and_then(|old| overwrite(old, contents)).map_err(reworded);
    }
    replace(path, contents)
}

/// Replaces a file whole or not at all, keeping its owner, its permissions and any symbolic link to it. One that may be
/// written but not replaced is overwritten.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let outcome = match fs::metadata(path) {
        Ok(_) if process::is_diverted() && is_standard_output(path) => process::stdout().write_all(contents),
        Ok(_) if is_stream(path) => open_stream(path).and_then(|mut stream| stream.write_all(contents)),
        Ok(metadata) => {
            open_existing(path).and_then(|old| match write_beside_and_rename(path, contents, Some(&metadata)) {
                Err(error) if only_forbids_replacing(&error) => overwrite(old, contents),
                outcome => outcome,
            })
        }
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        Err(_) if path.as_os_str().is_empty() => Err(io::Error::new(ErrorKind::InvalidInput, "the path is empty")),
        Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => Err(ErrorKind::IsADirectory.into()),
        Err(_) => write_beside_and_rename(path, contents, None),
    };
    outcome.map_err(|error| explained(error, path))
}

/// For writing a piece at a time: an empty file, or a stream that is added to.
pub fn create(path: &Path) -> io::Result<File> {
    if is_stream(path) { open_stream(path) } else { File::create(path) }.map_err(|error| explained(error, path))
}

fn explained(error: io::Error, path: &Path) -> io::Error {
    match error.kind() == ErrorKind::NotFound && real_path(path).parent().is_some_and(|folder| !folder.exists()) {
        true => io::Error::new(ErrorKind::NotFound, "its folder does not exist"),
        false => reworded(error),
    }
}

/// Renaming asks only the folder's permission, so this asks the file's.
fn open_existing(path: &Path) -> io::Result<File> {
    let file = File::options().write(true).open(path)?;
    if file.metadata()?.permissions().readonly() { Err(ErrorKind::PermissionDenied.into()) } else { Ok(file) }
}

/// The folder takes no new file, the owner cannot be given to one, or the file is mounted by itself.
fn only_forbids_replacing(error: &io::Error) -> bool {
    use ErrorKind::{NotFound, PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy | NotFound)
}

fn write_beside_and_rename(path: &Path, contents: &[u8], old: Option<&Metadata>) -> io::Result<()> {
    let path = real_path(path);
    let folder = path.parent().unwrap_or(&path);
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if old.is_some() { 0o600 } else { 0o666 });
    let mut new = tempfile::Builder::new().make_in(folder, |path| options.write(true).create_new(true).open(path))?;
    let file = new.as_file_mut();
    if let Some(old) = old {
        take_owner(file, old)?;
        file.set_permissions(old.permissions())?;
    }
    file.write_all(contents)?;
    file.sync_all()?;
    new.persist(&path).map_err(|failure| failure.error)?;
    // Until the folder is on the disk, a power cut could undo the renaming. Not every system lets one be opened.
    File::open(folder).map_or(Ok(()), |folder| sync(&folder))
}

/// What makes the file longer is written first, so that a full disk leaves it as it was.
fn overwrite(mut file: File, contents: &[u8]) -> io::Result<()> {
    let length = file.metadata()?.len();
    // A file of the kernel's has no length, and takes its contents in one piece.
    if length == 0 {
        return file.write_all(contents).and_then(|()| sync(&file));
    }
    let (head, tail) = contents.split_at(length.min(contents.len() as u64) as usize);
    file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(tail)).inspect_err(|_| _ = file.set_len(length))?;
    file.rewind().and_then(|()| file.write_all(head))?;
    file.set_len(contents.len() as u64).and_then(|()| sync(&file))
}

fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
        outcome => outcome,
    }
}

#[cfg(unix)]
fn has_other_names(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(unix)]
fn take_owner(file: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let owner = |file: &Metadata| (file.uid(), file.gid());
    if owner(&file.metadata()?) == owner(old) { Ok(()) } else { fchown(file, Some(old.uid()), Some(old.gid())) }
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}

#[cfg(not(unix))]
fn take_owner(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
}
