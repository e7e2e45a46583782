//! Which files have tests, and what they are called.

use std::collections::HashSet;
use std::path::PathBuf;

use chasm::Sources;
use chasm_platform::files::real_path;
use chasm_syntax::tree::{Function, Item};
use chasm_syntax::{FileId, Parsed};

use crate::search::scripts_in;
use crate::{Failed, options, read, tell};

const PREFIX: &str = "test_";

pub struct TestFile {
    pub path: PathBuf,
    pub tests: Vec<Test>,
    /// It does not parse, so it may have more tests than were found.
    pub is_broken: bool,
}

pub struct Test {
    pub name: String,
    pub gives_bool: bool,
}

/// Each file once, with a failure if any could not be read. A file that is named brings along those that it imports.
pub fn discover(paths: &[PathBuf]) -> (Vec<TestFile>, Result<(), Failed>) {
    let scripts = paths.iter().flat_map(|path| match path.is_dir() {
        true => scripts_in(path).collect(),
        false => read(path).map_or_else(|failed| vec![Err(failed)], |sources| with_imports(sources).map(Ok).collect()),
    });
    let (mut files, mut outcome, mut seen) = (Vec::new(), Ok(()), HashSet::new());
    for script in scripts {
        let script = script.map(|path| Some(path).filter(|path| seen.insert(real_path(path))));
        let is_named = |path: &PathBuf| paths.contains(path);
        match script.and_then(|path| path.map(|path| examine(is_named(&path), path)).transpose()) {
            Ok(file) => files.extend(file),
            Err(failed) => outcome = Err(failed),
        }
    }
    (files, outcome)
}

/// The files of a program, the main one first.
fn with_imports(sources: Sources) -> impl Iterator<Item = PathBuf> {
    let report = chasm::check(sources, &options());
    report.sources().paths().filter(|path| path.is_file()).map(chasm_runtime::tidy_path).collect::<Vec<_>>().into_iter()
}

/// Looks at the syntax tree of the main file.
pub fn with_tree<Found>(sources: &Sources, look: impl FnOnce(&Parsed) -> Found) -> Found {
    chasm::on_compiler_stack(|| look(&chasm_syntax::parse(sources.texts().next().unwrap_or_default(), FileId(0))))
}

fn examine(is_named: bool, path: PathBuf) -> Result<TestFile, Failed> {
    let sources = read(&path)?;
    let (tests, has_errors) = with_tree(&sources, |parsed| {
        let functions =
            parsed.items.iter().filter_map(|item| if let Item::Function(one) = item { Some(one) } else { None });
        let (tests, others): (Vec<_>, Vec<_>) = (functions.filter(|function| function.name.text.starts_with(PREFIX)))
            .partition(|function| function.parameters.is_empty() && function.type_parameters.is_empty());
        // An overload of a test is its helper.
        for other in others.iter().filter(|other| tests.iter().all(|test| test.name.text != other.name.text)) {
            let (path, name) = (path.display(), &other.name.text);
            let kind = if other.parameters.is_empty() { "type " } else { "" };
            tell(&format!("chasm: {path}: `{name}` is not run as a test, since it has {kind}parameters\n"));
        }
        (tests.into_iter().map(as_test).collect(), !parsed.diagnostics.is_empty())
    });
    let is_broken = has_errors && (is_named || sources.texts().any(|text| text.contains(PREFIX)));
    Ok(TestFile { path, tests, is_broken })
}

fn as_test(function: &Function) -> Test {
    let gives_bool = function.result.as_ref().is_some_and(|ty| ty.as_word() == Some("bool"));
    Test { name: function.name.text.to_string(), gives_bool }
}
