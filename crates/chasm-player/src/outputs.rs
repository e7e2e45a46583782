//! Keeps an output flag from destroying a file that the run needs, or one of the wrong kind.

use std::io::Read;
use std::path::{Path, PathBuf};

use chasm_game::InputFile;
use chasm_platform::files::{File, is_file, is_same_file, is_stream, real_path};

use crate::file_names::{has_extension, is_named_like_a_part};
use crate::flags::RunFlags;

const PNG_SIGNATURE: &[u8] = b"\x89PNG";

/// The files of a run that are known before it starts, with what each is to it. The game spares those that it reads.
#[derive(Default)]
pub struct Inputs(Vec<(PathBuf, &'static str)>);

impl Inputs {
    pub fn add(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>, refusal: &'static str) {
        self.0.extend(paths.into_iter().map(|path| (path.as_ref().into(), refusal)));
    }

    /// An error is a finished sentence.
    pub fn check_flags(mut self, flags: &RunFlags) -> Result<(), String> {
        self.add(&flags.input, "that is the file of `--input`");
        if let Some(path) = &flags.record {
            self.check_recording(path).map_err(|cause| format!("cannot record to {}: {cause}", path.display()))?;
        }
        self.add(&flags.record, "that is the file of `--record`");
        flags.screenshot.as_deref().map_or(Ok(()), |path| self.check_screenshot(path))
    }

    pub fn check_screenshot(&self, path: &Path) -> Result<(), String> {
        self.check_picture(path).map_err(|cause| format!("cannot write the screenshot to {}: {cause}", path.display()))
    }

    /// An error is only the cause.
    pub fn check(&self, output: &Path) -> Result<(), &'static str> {
        let input = self.0.iter().find(|(input, _)| is_same_file(input, output));
        // Both ends of a run can be one terminal.
        input.filter(|_| is_file(output) || !is_stream(output)).map_or(Ok(()), |input| Err(input.1))
    }

    pub fn check_picture(&self, output: &Path) -> Result<(), &'static str> {
        self.check(output)?;
        match start_of(output) {
            _ if has_extension(&real_path(output), &["png"]) => Ok(()),
            Some(start) if !start.starts_with(PNG_SIGNATURE) => Err("that file exists, and is not a PNG picture"),
            _ => check_name(output),
        }
    }

    /// A recording begins before the game has shown which files it reads, so it can replace only another recording.
    fn check_recording(&self, output: &Path) -> Result<(), &'static str> {
        self.check(output)?;
        match start_of(output) {
            Some(start) if !InputFile::starts_recording(&start) => Err("that file exists, and is not a recording"),
            _ => check_name(output),
        }
    }
}

fn check_name(output: &Path) -> Result<(), &'static str> {
    match is_named_like_a_part(&real_path(output)) {
        true => Err("that is the name of a script or an asset"),
        false => Ok(()),
    }
}

/// The first bytes of a file that would be replaced, if there is one and it has any.
fn start_of(path: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    let read = |path| File::open(path)?.take(256).read_to_end(&mut start);
    let is_empty = Some(path).filter(|path| is_file(path) && !is_stream(path)).map(read)?.is_ok_and(|count| count == 0);
    (!is_empty).then_some(start)
}
