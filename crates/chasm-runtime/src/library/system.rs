//! Printing, assertions, files and the process.

use std::convert::Infallible;
use std::fs;
use std::io::{self, BufRead, Write};
use std::path::Path;

use super::strings::without_line_break;
use crate::List;
use crate::heap::{Heap, Text};
use crate::stop::{quoted, shortened};
use crate::{Runtime, Shown, Stop};

crate::builtins! {
    pub static SYSTEM;

    /// Writes any value and a line break to standard output.
    fn print(runtime: &mut Runtime, value: Shown) -> Result<(), Stop> as "print" "log" {
        let output = &mut runtime.settings.output;
        output.write_all(value.0).and_then(|()| output.write_all(b"\n")).map_err(Stop::from_output_error)
    }

    /// Writes any value to standard error, without a line break.
    fn eprint(runtime: &mut Runtime, value: Shown) -> Result<(), Stop> {
        runtime.flush()?;
        io::stderr().write_all(value.0).map_err(Stop::from_output_error)
    }

    /// Faults unless the condition holds.
    fn assert(condition: bool) -> Result<(), Stop> {
        if condition { Ok(()) } else { Err(Stop::fault("assertion failed")) }
    }

    /// Faults with a message unless the condition holds.
    fn assert_with_message(condition: bool, message: &[u8]) -> Result<(), Stop> as "assert" {
        if condition { Ok(()) } else { Err(Stop::fault(format!("assertion failed: {}", shortened(message)))) }
    }

    /// Faults. It stands in for code that is not written yet, of any type.
    fn todo() -> Result<Infallible, Stop> {
        Err(Stop::fault("reached `todo()`: this part is not written yet"))
    }

    /// Ends the program with an exit code.
    fn exit(code: i64) -> Result<Infallible, Stop> {
        Err(Stop::exit(code as i32))
    }

    /// An environment variable, or "" if it is not set.
    fn getenv(runtime: &mut Runtime, name: &[u8]) -> Result<Text, Stop> {
        let heap = with_access(runtime, "environment variables")?;
        let value = str::from_utf8(name).ok().and_then(std::env::var_os).unwrap_or_default();
        heap.new_text(value.as_encoded_bytes())
    }

    /// The arguments that follow `--` on the command line.
    fn args(runtime: &mut Runtime) -> Result<List<Text>, Stop> {
        List::collect(&mut runtime.heap, runtime.settings.arguments.iter().map(String::as_bytes))
    }

    /// The next line of standard input, without its line break; "" at the end.
    fn read_line(runtime: &mut Runtime) -> Result<Text, Stop> {
        runtime.flush()?;
        let line = read_text(with_access(runtime, "standard input")?, io::stdin().lock(), Some(b'\n'), "standard input")?;
        let text = runtime.heap.new_text(without_line_break(line.bytes()));
        runtime.heap.discard(line);
        text
    }

    /// The bytes of a file, or "" if there is none. One that cannot be read is a fault.
    fn file_read(runtime: &mut Runtime, path: &[u8]) -> Result<Text, Stop> {
        let heap = with_access(runtime, "files")?;
        match fs::File::open(as_path(path)?) {
            Ok(file) => read_text(heap, io::BufReader::new(file), None, &quoted(path)),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => heap.new_text(b""),
            Err(error) => Err(cannot_read(&quoted(path), error)),
        }
    }

    /// Whether a file or folder exists.
    fn file_exists(runtime: &mut Runtime, path: &[u8]) -> Result<bool, Stop> {
        with_access(runtime, "files")?;
        Ok(as_path(path)?.exists())
    }

    /// Replaces a file whole, or faults and leaves it as it was.
    fn file_write(runtime: &mut Runtime, path: &[u8], contents: &[u8]) -> Result<(), Stop> {
        with_access(runtime, "files")?;
        runtime.flush()?;
        let outcome = replace_file(as_path(path)?, contents);
        outcome.map_err(|error| Stop::fault(format!("cannot write {}: {error}", quoted(path))))
    }
}

fn with_access<'a>(runtime: &'a mut Runtime, what: &str) -> Result<&'a mut Heap, Stop> {
    runtime.need_system_access(what).map(|()| &mut runtime.heap)
}

fn as_path(path: &[u8]) -> Result<&Path, Stop> {
    str::from_utf8(path).map(Path::new).map_err(|_| Stop::fault(format!("the path {} is not UTF-8", quoted(path))))
}

fn cannot_read(name: &str, error: io::Error) -> Stop {
    Stop::fault(format!("cannot read {name}: {}", error.kind()))
}

/// Reads into the heap a piece at a time, so that an endless source meets the memory limit.
fn read_text(heap: &mut Heap, mut source: impl BufRead, until: Option<u8>, name: &str) -> Result<Text, Stop> {
    let mut text = heap.text_with_capacity(0)?;
    loop {
        let available = source.fill_buf().map_err(|error| cannot_read(name, error))?;
        let end = until.and_then(|last| memchr::memchr(last, available));
        let length = end.map_or(available.len(), |end| end + 1);
        heap.append(&mut text, &available[..length])?;
        source.consume(length);
        if end.is_some() || length == 0 {
            return Ok(text);
        }
    }
}

/// Replaces a file whole or not at all, keeping its permissions and any symbolic link to it.
pub fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    // The system's own message would name the temporary file.
    write_beside_and_rename(path, contents).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::new(error.kind(), "its folder does not exist"),
        kind => kind.into(),
    })
}

fn write_beside_and_rename(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    match &existing {
        // A device or pipe cannot be replaced, only written to.
        Some(metadata) if !metadata.is_file() => return fs::write(path, contents),
        Some(metadata) if metadata.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        _ => {}
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(contents)?;
    file.as_file().sync_data()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
