//! From files to a program, with its messages told.

use std::path::Path;

use chasm::{Backend, Exposure, Optimisation, Options, Program, Report, Sources};

use crate::{Failed, color, fail, tell};

/// What every program is compiled with.
pub fn options() -> Options {
    let mut options = Options { exposure: Exposure::Hooks, ..Options::default() };
    options.builtins.extend(chasm_game::builtins());
    options
}

pub fn read(file: &Path) -> Result<Sources, Failed> {
    Sources::from_file(file).map_err(|error| fail(&format!("cannot read {}: {error}", file.display())))
}

pub fn compile(file: &Path, optimisation: Optimisation, backend: Backend) -> Result<Program, Failed> {
    reported(chasm::compile(read(file)?, &Options { optimisation, backend, ..options() }))
}

/// Shows the errors, or the warnings.
pub fn reported(compiled: Result<Program, Report>) -> Result<Program, Failed> {
    tell(&compiled.as_ref().map_or_else(|report| report, |program| &program.report).render(color()));
    compiled.map_err(|_| Failed(1))
}
