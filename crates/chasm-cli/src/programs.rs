//! Which program a file is part of. A program's files share one namespace, so one may use what its importer defines.

use std::path::{Path, PathBuf};

use chasm::assist::Links;
use chasm::{Report, Sources};
use chasm_platform::files::{is_same_file, real_path};
use chasm_project::{MAIN, Project};

use crate::home::from_here;
use crate::options;
use crate::search::{is_script, readable_scripts_in};

/// The check of a program that has this file in it, the likeliest first: its project's main file, a main.chasm in any
/// folder above it, a script beside it or one folder up, or any other of its project.
pub fn importer(file: &Path, project: Option<&Project>) -> Option<Report> {
    let real = real_path(file);
    let folders = || real.ancestors().skip(1);
    let mut near: Vec<PathBuf> =
        folders().take(2).flat_map(Path::read_dir).flatten().flatten().map(|entry| entry.path()).collect();
    near.sort();
    let here = real_path(Path::new("."));
    let found = folders().map(|folder| folder.join(MAIN)).chain(near);
    let found = found.map(|path| if path.starts_with(&here) || file.is_relative() { from_here(&path) } else { path });
    let others = project.into_iter().flat_map(|project| readable_scripts_in(&project.folder));
    let candidates = project.map(Project::main).into_iter().chain(found).chain(others);
    let candidates = candidates.filter(|path| is_script(path) && !is_same_file(path, file));
    // One that is not a program may itself lean on its importer.
    let mut fragment = None;
    for sources in candidates.filter_map(|path| Sources::from_file(&path).ok()) {
        let links = links(&sources);
        let report = Some(sources).filter(|_| !links.imports.is_empty()).map(|one| chasm::check(one, &options()));
        match report.filter(|report| has_file(report, file)) {
            Some(report) if links.is_program || !report.has_errors() => return Some(report),
            Some(report) if fragment.as_ref().is_none_or(|other| has_file(&report, main_of(other))) => {
                fragment = Some(report)
            }
            _ => {}
        }
    }
    fragment
}

/// What the first file imports and defines.
pub fn links(sources: &Sources) -> Links {
    chasm::on_compiler_stack(|| Links::of(sources.texts().next().unwrap_or_default()))
}

pub fn has_file(report: &Report, file: &Path) -> bool {
    files_of(report).any(|own| is_same_file(own, file))
}

/// The main one first, and without the standard modules.
pub fn files_of(report: &Report) -> impl Iterator<Item = &Path> {
    report.sources().files().filter(|file| !file.is_standard).map(|file| file.path)
}

pub fn main_of(report: &Report) -> &Path {
    files_of(report).next().expect("a program has a main file")
}
