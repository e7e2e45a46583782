//! `chasm fmt`: formats files, folders and standard input.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use chasm::Sources;
use chasm_platform::files;
use chasm_syntax::MAX_SOURCE_BYTES;
use clap::Args;

use crate::search::scripts_in;
use crate::{Failed, color, fail, options, print, tell};

#[derive(Args)]
pub struct Fmt {
    /// Files, folders to search for .chasm files, or `-` to format standard input [default: the current folder]
    paths: Vec<PathBuf>,
    /// Change nothing; name the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

impl Fmt {
    /// One file's failure does not stop the others.
    pub fn run(&self) -> Result<(), Failed> {
        if self.paths.is_empty() {
            return self.folder(Path::new("."));
        }
        let outcomes = self.paths.iter().map(|path| match path {
            _ if path.as_os_str() == "-" => self.standard_input(),
            _ if path.is_dir() => self.folder(path),
            _ => self.file(path),
        });
        outcomes.fold(Ok(()), Result::and)
    }

    fn folder(&self, folder: &Path) -> Result<(), Failed> {
        scripts_in(folder).map(|script| self.file(&script?)).fold(Ok(()), Result::and)
    }

    fn file(&self, path: &Path) -> Result<(), Failed> {
        let name = path.display().to_string();
        let (source, formatted) = self.format(&name, File::open(path))?;
        if formatted == source {
            return Ok(());
        }
        files::write(path, formatted.as_bytes()).map_err(|error| fail(&format!("cannot write {name}: {error}")))
    }

    fn standard_input(&self) -> Result<(), Failed> {
        let (_, formatted) = self.format("<stdin>", Ok(io::stdin()))?;
        if self.check {
            return Ok(());
        }
        // An editor replaces its text with the output, so losing part of it must not look like success.
        let mut output = io::stdout();
        let written = output.write_all(formatted.as_bytes()).and_then(|()| output.flush());
        written.map_err(|error| fail(&format!("cannot write the output: {error}")))
    }

    /// The text before and after. Under `--check`, it fails if they differ.
    fn format(&self, name: &str, input: io::Result<impl Read>) -> Result<(String, String), Failed> {
        let source = input.and_then(read_text).map_err(|error| fail(&format!("cannot read {name}: {error}")))?;
        let formatted = chasm_format::format(&source).map_err(|errors| {
            // Only the formatter's errors are shown: the others would not have stopped it.
            let mut report = chasm::check(Sources::from_text(name, &source), &options());
            report.diagnostics = errors;
            tell(&report.render(color()));
            Failed(1)
        })?;
        if self.check && formatted != source {
            print(&format!("{name}\n"));
            return Err(Failed(1));
        }
        Ok((source, formatted))
    }
}

/// The text as it was saved, with its byte-order mark and line ends.
fn read_text(input: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if input.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_SOURCE_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MB", MAX_SOURCE_BYTES >> 20)));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8 text; save the file as UTF-8"))
}
