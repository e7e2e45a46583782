//! The program that a file's tests run in.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use chasm::{Backend, Exposure, Options, Program, Sources};
use chasm_project::MAIN;
use chasm_syntax::tree::Item;

use super::discovery::with_tree;
use crate::home::Home;
use crate::programs::{has_file, importer, main_of};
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
        let project = Home::of(file)?.project;
        let importer = || Sources::from_file(main_of(&importer(file, project.as_ref())?)).ok();
        let compiled = chasm::compile(read(file)?, &options)
            .or_else(|alone| importer().map_or(Err(alone), |sources| chasm::compile(sources, &options)));
        let program = Rc::new(reported(compiled)?);
        let own =
            main_script(&program).filter(|_| project.iter().all(|project| !has_file(&program.report, &project.main())));
        let main = own.map(PathBuf::from).or(project.map(|project| project.main()));
        let folder = main.as_deref().unwrap_or(file).with_file_name("");
        Ok(Suite { program, folder })
    }
}

/// The file that a player would run, since a test file elsewhere may have imported it.
fn main_script(program: &Program) -> Option<&Path> {
    let files = || program.report.sources().paths().filter(|path| path.is_file());
    let is_on_draw = |item: &Item| matches!(item, Item::Function(function) if function.name.text == "on_draw");
    let draws = |path: &&Path| {
        Sources::from_file(path).is_ok_and(|sources| with_tree(&sources, |tree| tree.items.iter().any(is_on_draw)))
    };
    files().find(|path| path.ends_with(MAIN)).or_else(|| files().find(draws))
}
