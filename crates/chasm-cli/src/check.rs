//! `chasm check`: errors and warnings, for a person or as JSON.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use chasm::assist::{Fix, Lines};
use chasm::{Diagnostic, Report, SourceFile, Sources};
use chasm_platform::files::{is_same_file, real_path};
use chasm_project::FILE;
use chasm_syntax::Severity;
use clap::Args;
use serde::Serialize;

use crate::home::{Home, project_of};
use crate::programs::{files_of, has_file, importer, links};
use crate::search::scripts_in;
use crate::{Failed, color, fail, options, print, tell};

#[derive(Args)]
pub struct Check {
    /// Scripts, each checked as part of its program, or folders to search for them
    #[arg(default_value = ".")]
    files: Vec<PathBuf>,
    /// Write the errors and warnings to standard output as one JSON array
    #[arg(long)]
    json: bool,
}

/// One element of the JSON array.
#[derive(Serialize)]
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
#[derive(Serialize)]
struct Place {
    file: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct Label {
    message: String,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize)]
struct Replacement {
    text: String,
    #[serde(flatten)]
    place: Place,
}

/// What has been checked so far, by real path.
#[derive(Default)]
struct Progress {
    files: BTreeSet<PathBuf>,
    /// Two programs may import the same file.
    told: BTreeSet<(PathBuf, usize, String)>,
}

impl Check {
    pub fn run(&self) -> Result<(), Failed> {
        let (mut progress, mut all, mut outcome) = (Progress::default(), Vec::new(), Ok(()));
        for script in self.files.iter().flat_map(|path| scripts_at(path)) {
            let Ok(script) = script.map_err(|failed| outcome = Err(failed)) else { continue };
            let Some(checked) = progress.check(&script).transpose() else { continue };
            if !checked.as_ref().is_ok_and(|report| !report.has_errors()) {
                outcome = Err(Failed(1));
            }
            match (checked, self.json) {
                (Ok(report), true) => all.extend(problems(&report)),
                (Ok(report), false) => tell(&report.render(color())),
                (Err(message), true) => all.push(unreadable(&script, message)),
                (Err(message), false) => _ = fail(&message),
            }
        }
        if self.json {
            print(&format!("{}\n", serde_json::json!(all)));
        }
        outcome
    }
}

/// In a folder, its main file comes first.
fn scripts_at(path: &Path) -> Vec<Result<PathBuf, Failed>> {
    if !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let main = path.join(FILE).exists().then(|| Home::of(path).map(|home| home.file));
    let scripts: Vec<_> = main.into_iter().chain(scripts_in(path)).collect();
    if scripts.is_empty() { vec![Err(fail(&format!("{} has no .chasm files", path.display())))] } else { scripts }
}

impl Progress {
    /// What is new in the file's program, or nothing if the file has been checked. An error is a finished sentence.
    fn check(&mut self, file: &Path) -> Result<Option<Report>, String> {
        if self.files.contains(&real_path(file)) {
            return Ok(None);
        }
        let mut report = check_in_program(file)?;
        self.files.extend(files_of(&report).map(real_path));
        let paths: Vec<PathBuf> = report.sources().files().map(|file| real_path(file.path)).collect();
        let key =
            |one: &Diagnostic| (paths[one.span().file.0 as usize].clone(), one.span().range().start, one.title.clone());
        report.diagnostics.retain(|diagnostic| !self.told.contains(&key(diagnostic)));
        self.told.extend(report.diagnostics.iter().map(key));
        Ok(Some(report))
    }
}

/// As part of its project's main program if it is in that, or else alone, unless it leans on a script that imports it.
fn check_in_program(file: &Path) -> Result<Report, String> {
    let sources = Sources::from_file(file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    let project = project_of(file)?;
    let main = project.iter().map(|project| project.main()).find(|main| !is_same_file(main, file));
    let whole = main.and_then(|main| Sources::from_file(&main).ok()).map(|sources| chasm::check(sources, &options()));
    if let Some(whole) = whole.filter(|whole| has_file(whole, file)) {
        return Ok(whole);
    }
    let is_main = links(&sources).is_program || project.iter().any(|project| is_same_file(&project.main(), file));
    let alone = chasm::check(sources, &options());
    Ok(if is_main || !alone.has_errors() { alone } else { importer(file, project.as_ref()).unwrap_or(alone) })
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

fn unreadable(path: &Path, message: String) -> Problem {
    let file = path.display().to_string();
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
