//! The program that a file's tests run in.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use chasm::{Backend, Exposure, Options, Program, Sources};
use chasm_syntax::tree::Item;

use super::discovery::{identity, with_imports, with_tree};
use crate::search::{MAIN, is_script};
use crate::{Failed, options, read, reported};

pub struct Suite {
    pub program: Rc<Program>,
    /// Where the paths of assets start.
    pub folder: PathBuf,
}

impl Suite {
    /// A file that does not compile alone may be leaning on the names of a program that imports it.
    pub fn compile(file: &Path, backend: Backend) -> Result<Suite, Failed> {
        let options = Options { backend, exposure: Exposure::Everything, ..options() };
        let compiled = chasm::compile(read(file)?, &options)
            .or_else(|alone| importer(file).map_or(Err(alone), |sources| chasm::compile(sources, &options)));
        let program = Rc::new(reported(compiled)?);
        let folder = main_script(&program).unwrap_or(file).with_file_name("");
        Ok(Suite { program, folder })
    }
}

/// A script that imports this file: a main.chasm in any folder above it, or else one that is beside it or one folder up.
fn importer(file: &Path) -> Option<Sources> {
    let file = identity(file);
    let folders = || file.ancestors().skip(1);
    let mut near: Vec<PathBuf> =
        folders().take(2).flat_map(Path::read_dir).flatten().flatten().map(|entry| entry.path()).collect();
    near.sort();
    let candidates = folders().map(|folder| folder.join(MAIN)).chain(near).filter(|path| is_script(path));
    let here = identity(Path::new("."));
    let mut programs = candidates.filter_map(|path| Sources::from_file(path.strip_prefix(&here).unwrap_or(&path)).ok());
    programs.find(|sources| with_imports(sources.clone()).skip(1).any(|imported| identity(&imported) == file))
}

/// The file that a player would run, since a test file elsewhere may have imported it.
fn main_script(program: &Program) -> Option<&Path> {
    let files = || program.report.sources().paths().filter(|path| path.is_file());
    let is_on_draw = |item: &Item| matches!(item, Item::Function(function) if function.name.text == "on_draw");
    let draws = |path: &&Path| {
        Sources::from_file(path).is_ok_and(|sources| with_tree(&sources, |tree| tree.items.iter().any(is_on_draw)))
    };
    files().find(|path| path.ends_with(MAIN)).or_else(|| files().find(draws)).or_else(|| files().next())
}
