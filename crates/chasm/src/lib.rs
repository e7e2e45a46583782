//! Compile and run Chasm programs from Rust. Knows nothing of terminals or windows.
//!
//! ```
//! let sources = chasm::Sources::from_text("hello.chasm", "print(6 * 7)");
//! let compiled = chasm::compile(sources, &chasm::Options::default());
//! let mut instance = chasm::Instance::new(compiled.expect("no errors"), chasm::Settings::default()).unwrap();
//! instance.start().unwrap();
//! ```

mod backend;
mod instance;
mod render;
mod sources;

use std::sync::Arc;

pub use backend::Backend;
use chasm_check::Module;
use chasm_check::typed::{self, Hooks};
pub use chasm_ir::Optimisation;
pub use chasm_runtime::{Assets, Builtin, DEFAULT_MAX_MEMORY, Output, Reason, Settings};
pub use chasm_syntax::Diagnostic;
use chasm_syntax::Severity;
use chasm_syntax::tree::Lifetime;
pub use instance::{Instance, Stopped};
pub use render::Color;
pub use sources::Sources;

/// The compiler recurses as deep as code nests. This is enough for the parser's limits, and is only touched as needed.
const COMPILER_STACK_BYTES: usize = if cfg!(debug_assertions) { 512 << 20 } else { 96 << 20 };

pub struct Options {
    /// The core builtins, and any that the host adds after them.
    pub builtins: Vec<&'static Builtin>,
    pub optimisation: Optimisation,
    pub backend: Backend,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            builtins: chasm_runtime::library::core().collect(),
            optimisation: Optimisation::Full,
            backend: Backend::Auto,
        }
    }
}

/// The errors and warnings of a program, with the sources that they refer to.
#[derive(Debug)]
pub struct Report {
    sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

/// A program without errors, ready to run.
pub struct Program {
    /// Only warnings.
    pub report: Report,
    ir: Arc<chasm_ir::Program>,
    code: chasm_vm::Code,
    /// In order, each with its attribute's lifetime.
    initialisers: Vec<(typed::FunctionId, Lifetime)>,
    atom_sets: Vec<&'static chasm_types::AtomSet>,
    hooks: Hooks,
}

/// Finds a program's errors and warnings without compiling it.
pub fn check(sources: Sources, options: &Options) -> Report {
    stacker::grow(COMPILER_STACK_BYTES, || analyse(sources, options).0)
}

pub fn compile(sources: Sources, options: &Options) -> Result<Program, Report> {
    stacker::grow(COMPILER_STACK_BYTES, || {
        let (report, checked) = analyse(sources, options);
        if report.has_errors() {
            return Err(report);
        }
        let ir = Arc::new(chasm_ir::compile(&checked, &signatures(options), options.optimisation));
        let code = backend::compile(&ir, &checked, options);
        let initialisers =
            checked.attributes.iter().map(|attribute| (attribute.initialiser, attribute.lifetime)).collect();
        Ok(Program { report, ir, code, initialisers, atom_sets: checked.atom_sets, hooks: checked.hooks })
    })
}

fn signatures(options: &Options) -> Vec<&'static chasm_types::Signature> {
    options.builtins.iter().map(|builtin| &builtin.signature).collect()
}

fn analyse(mut sources: Sources, options: &Options) -> (Report, typed::Program) {
    let (files, mut diagnostics) = sources.parse_all();
    let modules = files.iter().zip(sources.files()).map(|((parsed, imports), file)| Module {
        name: file.stem(),
        parsed,
        imports: imports.clone(),
        is_standard: file.is_standard(),
    });
    let (checked, found) = chasm_check::check(&modules.collect::<Vec<_>>(), &signatures(options));
    diagnostics.extend(found);
    diagnostics.sort_by_key(Diagnostic::span);
    (Report { sources, diagnostics }, checked)
}

impl Report {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error)
    }

    /// The messages as a person reads them; empty if there are none.
    pub fn render(&self, color: Color) -> String {
        render::diagnostics(&self.diagnostics, &self.sources, color)
    }
}

impl Program {
    /// A game defines `on_draw` and no `main`.
    pub fn is_game(&self) -> bool {
        self.hooks.is_game()
    }

    /// Whether it has a `main` or top-level statements.
    pub fn has_script(&self) -> bool {
        self.hooks.start.is_some()
    }

    /// A function that says, from any thread, whether the program has machine code by now.
    pub fn watch_machine_code(&self) -> impl Fn() -> bool + Send + use<> {
        let cell = Arc::downgrade(&self.code.native);
        move || cell.upgrade().is_some_and(|cell| cell.get().is_some())
    }

    pub fn disassemble(&self) -> String {
        self.code.disassemble()
    }

    pub fn show_ir(&self) -> String {
        self.ir
            .functions
            .iter()
            .filter(|function| !function.blocks.is_empty())
            .map(|function| format!("{function}\n"))
            .collect()
    }
}
