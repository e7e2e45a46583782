//! Printing, assertions, files and the process.

use std::convert::Infallible;
use std::io::{self, BufRead, Write};
use std::path::Path;

use chasm_platform::{files, process};

use super::strings::without_line_break;
use crate::List;
use crate::heap::{Heap, Text};
use crate::stop::{quoted, shortened};
use crate::{Assets, Host, Runtime, Shown, Stop};

/// What a host can have as a [part](Host::part), to stand in for the disk where a script reads and writes ordinary files.
pub struct WorkingFiles(pub Assets);

impl Host for WorkingFiles {}

/// What a host that can run frames a second time has as a part, so that those leave the standard streams alone.
#[derive(Default)]
pub struct Streams {
    pub is_repeating: bool,
    /// What standard input has given, for the host to take; while repeating, what it is to give.
    pub lines: std::collections::VecDeque<Vec<u8>>,
}

impl Host for Streams {}

fn is_repeating(runtime: &mut Runtime) -> bool {
    runtime.host::<Streams>().is_some_and(|streams| streams.is_repeating)
}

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
        if is_repeating(runtime) { Ok(()) } else { process::stderr().write_all(value.0).map_err(Stop::from_output_error) }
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
        let value = str::from_utf8(name).ok().and_then(process::variable).unwrap_or_default();
        heap.new_text(value.as_encoded_bytes())
    }

    /// The arguments that follow the script's name on the command line.
    fn args(runtime: &mut Runtime) -> Result<List<Text>, Stop> {
        List::collect(&mut runtime.heap, runtime.settings.arguments.iter().map(String::as_bytes))
    }

    /// The next line of standard input, without its line break; "" at the end.
    fn read_line(runtime: &mut Runtime) -> Result<Text, Stop> {
        next_line(runtime)?.map_or_else(|| runtime.heap.new_text(b""), Ok)
    }

    /// The next line of standard input, without its line break; `nil` at the end.
    fn next_line(runtime: &mut Runtime) -> Result<Option<Text>, Stop> {
        runtime.flush()?;
        if let Some(streams) = runtime.host::<Streams>().filter(|streams| streams.is_repeating) {
            return streams.lines.pop_front().map(|line| runtime.heap.new_text(without_line_break(&line))).transpose();
        }
        let line = read_text(with_access(runtime, "standard input")?, process::stdin(), Some(b'\n'))?;
        let line = line.map_err(|error| cannot_read("standard input", error))?;
        let text = (!line.bytes().is_empty()).then(|| runtime.heap.new_text(without_line_break(line.bytes())));
        if let Some(streams) = runtime.host::<Streams>().filter(|_| text.is_some()) {
            streams.lines.push_back(line.bytes().into());
        }
        runtime.heap.discard(line);
        text.transpose()
    }

    /// The bytes of a file, or "" if there is none. One that cannot be read is a fault.
    fn file_read(runtime: &mut Runtime, path: &[u8]) -> Result<Text, Stop> {
        let place = locate(runtime, path)?;
        read_file(&mut runtime.heap, place)?.or_else(|error| match files::is_absence(&error) {
            true => runtime.heap.new_text(b""),
            false => Err(cannot_read(&quoted(path), error)),
        })
    }

    /// The bytes of a file, or `nil` if there is none or it cannot be read.
    fn file_try_read(runtime: &mut Runtime, path: &[u8]) -> Result<Option<Text>, Stop> {
        let Ok(place) = locate(runtime, path) else { return Ok(None) };
        Ok(read_file(&mut runtime.heap, place)?.ok())
    }

    /// Whether a file or folder exists.
    fn file_exists(runtime: &mut Runtime, path: &[u8]) -> Result<bool, Stop> {
        let (path, stand_in) = locate(runtime, path)?;
        Ok(stand_in.map_or_else(|| files::exists(path), |stand_in| stand_in.exists(path)))
    }

    /// Replaces a file whole, or faults and leaves it as it was. Links are followed. A device, a pipe or a stream such as
    /// `/dev/stdout` is added to, and so is the file that standard output or error has been redirected to.
    fn file_write(runtime: &mut Runtime, path: &[u8], contents: &[u8]) -> Result<(), Stop> {
        let name = quoted(path);
        let (path, stand_in) = locate(runtime, path)?;
        runtime.flush()?;
        if stand_in.is_none() && is_repeating(runtime) {
            return Ok(());
        }
        let outcome = stand_in.map_or_else(|| files::write(path, contents), |stand_in| stand_in.write(path, contents));
        outcome.map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe if files::is_standard_output(path) => Stop::from_output_error(error),
            _ => Stop::fault(format!("cannot write {name}: {error}")),
        })
    }
}

/// A script's path, and what the host has in place of the disk there.
fn locate<'a>(runtime: &mut Runtime, path: &'a [u8]) -> Result<(&'a Path, Option<Assets>), Stop> {
    runtime.need_system_access("files")?;
    let path = as_path(path)?;
    let stand_in = runtime.host::<WorkingFiles>();
    Ok((
        path,
        stand_in.filter(|_| !files::is_folder(path) && !files::is_stream(path)).map(|stand_in| stand_in.0.clone()),
    ))
}

fn with_access<'a>(runtime: &'a mut Runtime, what: &str) -> Result<&'a mut Heap, Stop> {
    runtime.need_system_access(what).map(|()| &mut runtime.heap)
}

fn as_path(path: &[u8]) -> Result<&Path, Stop> {
    str::from_utf8(path).map(Path::new).map_err(|_| Stop::fault(format!("the path {} is not UTF-8", quoted(path))))
}

fn cannot_read(name: &str, error: io::Error) -> Stop {
    Stop::fault(format!("cannot read {name}: {}", files::reworded(error)))
}

fn read_file(heap: &mut Heap, (path, stand_in): (&Path, Option<Assets>)) -> Result<io::Result<Text>, Stop> {
    let outcome = match stand_in {
        Some(stand_in) => stand_in.read(path).map(|bytes| heap.new_text(&bytes).map(Ok)),
        None => files::File::open(path).map(|file| read_text(heap, io::BufReader::new(file), None)),
    };
    outcome.unwrap_or_else(|error| Ok(Err(error)))
}

/// Reads into the heap a piece at a time, so that an endless source meets the memory limit.
fn read_text(heap: &mut Heap, mut source: impl BufRead, until: Option<u8>) -> Result<io::Result<Text>, Stop> {
    let mut text = heap.text_with_capacity(0)?;
    loop {
        let available = match source.fill_buf() {
            Ok(available) => available,
            Err(error) => {
                heap.discard(text);
                return Ok(Err(error));
            }
        };
        let end = until.and_then(|last| memchr::memchr(last, available));
        let length = end.map_or(available.len(), |end| end + 1);
        heap.append(&mut text, &available[..length])?;
        source.consume(length);
        if end.is_some() || length == 0 {
            return Ok(Ok(text));
        }
    }
}
