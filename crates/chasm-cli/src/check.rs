//! `chasm check`: errors and warnings, for a person or as JSON.

use std::path::{Path, PathBuf};

use chasm::assist::{Fix, Lines};
use chasm::{Diagnostic, Report, SourceFile, Sources};
use chasm_syntax::Severity;
use clap::Args;
use serde::Serialize;

use crate::{Failed, color, options, print, read, tell};

#[derive(Args)]
pub struct Check {
    /// The main file of each program
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Write the errors and warnings to standard output as one JSON array
    #[arg(long)]
    json: bool,
}

/// One element of the JSON array.
#[derive(Serialize, PartialEq)]
struct Problem {
    severity: &'static str,
    code: Option<String>,
    message: String,
    #[serde(flatten)]
    place: Place,
    help: Option<String>,
    labels: Vec<Label>,
    fix: Vec<Replacement>,
}

/// Lines and columns count from 1, and columns in characters. The end is just after the last character.
#[derive(Serialize, PartialEq)]
struct Place {
    file: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize, PartialEq)]
struct Label {
    message: String,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize, PartialEq)]
struct Replacement {
    text: String,
    #[serde(flatten)]
    place: Place,
}

impl Check {
    pub fn run(&self) -> Result<(), Failed> {
        if !self.json {
            return self.files.iter().map(|file| show(file)).fold(Ok(()), Result::and);
        }
        let mut all: Vec<Problem> = Vec::new();
        for file in &self.files {
            let mut found = match Sources::from_file(file) {
                Ok(sources) => problems(&chasm::check(sources, &options())),
                Err(error) => vec![unreadable(file, &error)],
            };
            // Two programs may import the same file.
            found.retain(|problem| !all.contains(problem));
            all.extend(found);
        }
        print(&format!("{}\n", serde_json::json!(all)));
        if all.iter().any(|problem| problem.severity == "error") { Err(Failed(1)) } else { Ok(()) }
    }
}

fn show(file: &Path) -> Result<(), Failed> {
    let report = chasm::check(read(file)?, &options());
    tell(&report.render(color()));
    if report.has_errors() { Err(Failed(1)) } else { Ok(()) }
}

fn problems(report: &Report) -> Vec<Problem> {
    let files: Vec<(SourceFile, Lines)> = report.sources().files().map(|file| (file, Lines::new(file.text))).collect();
    let problem = |diagnostic: &Diagnostic| {
        let home = &files[diagnostic.span().file.0 as usize];
        let labels = diagnostic.labels.iter().map(|label| Label {
            message: label.message.clone(),
            place: Place::new(&files[label.span.file.0 as usize], label.span.range()),
        });
        let edits = Fix::of(diagnostic, home.0.text).into_iter().flat_map(|fix| fix.edits);
        Problem {
            severity: if diagnostic.severity() == Severity::Error { "error" } else { "warning" },
            code: Some(diagnostic.code_text()),
            message: diagnostic.title.clone(),
            place: Place::new(home, diagnostic.span().range()),
            help: diagnostic.help.clone(),
            labels: labels.collect(),
            fix: edits.map(|edit| Replacement { text: edit.text, place: Place::new(home, edit.range) }).collect(),
        }
    };
    report.diagnostics.iter().map(problem).collect()
}

fn unreadable(path: &Path, error: &std::io::Error) -> Problem {
    let file = path.display().to_string();
    let message = format!("cannot read {file}: {error}");
    let place = Place { file, line: 1, column: 1, end_line: 1, end_column: 1 };
    Problem { severity: "error", code: None, message, place, help: None, labels: Vec::new(), fix: Vec::new() }
}

impl Place {
    fn new((file, lines): &(SourceFile, Lines), bytes: std::ops::Range<usize>) -> Place {
        let [(line, column), (end_line, end_column)] = [bytes.start, bytes.end].map(|offset| {
            let (line, before) = lines.locate(file.text, offset);
            (line + 1, before.chars().count() + 1)
        });
        Place { file: file.path.display().to_string(), line, column, end_line, end_column }
    }
}
