//! What can go wrong, ready to show to a person.

use std::fmt::{Display, Formatter};
use std::path::Path;

use chasm_runtime::Reason;
use chasm_syntax::{Diagnostic, Severity};

use crate::{Color, Sources, render};

#[derive(Debug)]
pub enum Error {
    /// The source has errors.
    Compile(Report),
    Stopped(Stopped),
    /// The host asked for what cannot be done: a file that cannot be read, an unknown name, the wrong types.
    Refused(String),
}

/// The errors and warnings of a program, with the sources that they refer to.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) is_game: bool,
}

/// Why a program stopped early.
#[derive(Debug)]
pub struct Stopped {
    pub reason: Reason,
    /// For a fault: the message with its source line and call stack, plain and in colour.
    pub(crate) rendered: Box<[String; 2]>,
}

impl Error {
    /// Whole lines, or nothing for an exit or an interrupt.
    pub fn render(&self, color: Color) -> String {
        match self {
            Error::Compile(report) => report.render(color),
            Error::Stopped(stopped) => stopped.render(color).into(),
            Error::Refused(message) => format!("Error: {message}\n"),
        }
    }

    /// For a source file that cannot be read.
    pub fn unreadable(path: &Path, error: std::io::Error) -> Error {
        Error::Refused(format!("cannot read {}: {error}", path.display()))
    }
}

impl Report {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error)
    }

    /// Whether the program is a game, as far as can be told despite its errors.
    pub fn is_game(&self) -> bool {
        self.is_game
    }

    /// The messages as a person reads them; empty if there are none.
    pub fn render(&self, color: Color) -> String {
        render::diagnostics(&self.diagnostics, &self.sources, color)
    }

    /// The program's files, with all that they import.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }
}

impl Stopped {
    /// Whole lines for a fault, and else nothing.
    pub fn render(&self, color: Color) -> &str {
        &self.rendered[color as usize]
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut Formatter) -> std::fmt::Result {
        match self {
            Error::Compile(report) => report.fmt(formatter),
            Error::Stopped(stopped) => stopped.fmt(formatter),
            Error::Refused(message) => formatter.write_str(message),
        }
    }
}

impl Display for Report {
    fn fmt(&self, formatter: &mut Formatter) -> std::fmt::Result {
        formatter.write_str(self.render(Color::Never).trim_end())
    }
}

impl Display for Stopped {
    fn fmt(&self, formatter: &mut Formatter) -> std::fmt::Result {
        match self.reason {
            Reason::Fault(_) => formatter.write_str(self.render(Color::Never).trim_end()),
            Reason::Exit(code) => write!(formatter, "the script called `exit({code})`"),
            Reason::Interrupted => formatter.write_str("the script was interrupted"),
        }
    }
}

impl std::error::Error for Error {}
impl std::error::Error for Report {}
impl std::error::Error for Stopped {}

impl From<Report> for Error {
    fn from(report: Report) -> Error {
        Error::Compile(report)
    }
}

impl From<Stopped> for Error {
    fn from(stopped: Stopped) -> Error {
        Error::Stopped(stopped)
    }
}
