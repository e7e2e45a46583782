//! Names, types and lifetimes: syntax trees to one typed program. Knows nothing of files or of execution.

mod analysis;
mod arguments;
mod assignments;
mod atoms;
mod builtin_calls;
mod calls;
mod closures;
mod conditions;
mod conversions;
mod declarations;
mod expressions;
mod externs;
mod generics;
mod hooks;
pub mod index;
mod inference;
mod intrinsics;
mod lifetimes;
mod loading;
mod loops;
mod matching;
mod members;
mod methods;
mod mismatches;
mod names;
mod notes;
mod offers;
mod operators;
mod overloads;
mod past;
mod restored;
mod scope;
mod shaders;
mod spare_instances;
mod spelling;
mod statements;
mod tags;
pub mod tasks;
mod type_definitions;
mod type_names;
pub mod typed;
mod units;
mod unknown_names;
mod values;
mod variables;
mod warnings;

use ahash::{AHashMap, AHashSet};
use chasm_syntax::{Diagnostic, Parsed, Severity, Span};
use chasm_types::{AtomSet, BuiltinId, ExternSignature, Signature, Types};
pub use hooks::NAMES as HOOKS;
pub use intrinsics::NAMES as INTRINSICS;
pub use methods::container_method_names;
use names::Names;
pub use past::{Past, Redeclaration, StoredClosure};
use smol_str::SmolStr;

/// How many values all of a program's expressions may give. Compiling takes about 200 bytes for each.
pub const MAX_PROGRAM_VALUES: usize = 8_000_000;

/// One file of a program.
pub struct Module<'a> {
    /// The file's name without folder and extension, as `name.function()` uses it.
    pub name: &'a str,
    /// Its path from the main file's folder.
    pub path: &'a str,
    pub text: &'a str,
    pub parsed: &'a Parsed,
    /// For each of its imports in order, the module that it names, if that was found.
    pub imports: &'a [Option<usize>],
    pub is_standard: bool,
    /// The standard module that has the arrays' methods, and needs no import.
    pub is_prelude: bool,
    /// The main file, or what a session has been given.
    pub is_root: bool,
    /// With a [`Past`], the modules before the latest generation have already run.
    pub generation: u32,
}

/// What a program is checked against.
pub struct Environment<'a> {
    pub builtins: &'a [&'static Signature],
    pub externs: &'a [&'a ExternSignature],
    pub exposure: Exposure,
    pub past: Option<Past<'a>>,
    /// The types of the version that it is to replace in a reload.
    pub earlier: Option<&'a Types>,
    /// Whether it may be a past itself, though it has none.
    pub is_continued: bool,
}

/// How much of a program a host may reach. The less, the more the optimiser knows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    /// It only runs.
    Hooks,
    /// It can take over the persistent attributes of an earlier version.
    Reload,
    /// Any attribute can be written or kept across a reload, and any function called.
    #[default]
    Everything,
}

/// Checks a program whose main file is the first module. It can be run only if none of the diagnostics, nor any of
/// the parser's, is an error.
pub fn check(modules: &[Module], environment: &Environment) -> (typed::Program, Vec<Diagnostic>) {
    let first = check_once(modules, environment);
    let is_mismatched = first.1.iter().any(|diagnostic| diagnostic.code == chasm_syntax::Code::TypeMismatch);
    let past = environment.past.filter(|past| past.redeclares == Redeclaration::Mismatched && is_mismatched);
    let past = past.map(|past| Past { redeclares: Redeclaration::Always, ..past });
    let second = past.map(|_| check_once(modules, &Environment { past, ..*environment }));
    second.filter(|second| second.1.iter().all(|one| one.severity() == Severity::Warning)).unwrap_or(first)
}

fn check_once(modules: &[Module], environment: &Environment) -> (typed::Program, Vec<Diagnostic>) {
    let (mut checker, program) = run(modules, environment, None);
    let mut diagnostics = std::mem::take(&mut checker.diagnostics);
    diagnostics.retain_mut(|diagnostic| {
        // What the past has inherited from a file that is gone has no place.
        let first = diagnostic.span();
        diagnostic.labels.retain(|label| label.span == first || label.span != Span::default());
        let module = first.file.0 as usize;
        let is_idle =
            diagnostic.severity() == Severity::Warning && (checker.has_run(module) || modules[module].is_standard);
        !checker.is_damaged(first) && !is_idle
    });
    diagnostics.sort_by_key(Diagnostic::span);
    diagnostics.dedup_by(|a, b| a.span() == b.span() && a.code == b.code);
    (program, diagnostics)
}

/// Finds what each name means, in a program with errors too. It trusts the parser's repairs, which `check` doubts.
pub fn index(modules: &[Module], environment: &Environment) -> index::Index {
    let (checker, program) = run(modules, environment, Some(Box::default()));
    checker.finish_index(program)
}

fn run<'a>(
    modules: &'a [Module],
    environment: &'a Environment,
    index: Option<Box<index::Index>>,
) -> (Checker<'a>, typed::Program) {
    let &Environment { builtins, externs, exposure, ref past, earlier, is_continued } = environment;
    let mut checker =
        Checker { modules, builtins, externs, is_continuing: past.is_some(), index, ..Checker::default() };
    checker.stores_closures = is_continued || past.is_some();
    checker.generation = modules.iter().map(|module| module.generation).max().unwrap_or_default();
    if checker.index.is_none() {
        checker.damaged = modules.iter().flat_map(|module| &module.parsed.damaged).copied().collect();
    }
    checker.doubtful_names =
        modules.iter().flat_map(|module| &module.parsed.doubtful_names).map(SmolStr::as_str).collect();
    checker.lacks_module = modules.iter().any(|module| module.parsed.abandoned || module.imports.contains(&None));
    checker.restored = restored::Restored::after(past.map(|past| past.types).or(earlier));
    checker.list_builtins();
    let mut diagnostics = Vec::new();
    let means_builtin = |name: &str| checker.is_builtin(name) && checker.externs.iter().all(|host| host.name != name);
    checker.names = Names::resolve(modules, means_builtin, &mut diagnostics);
    checker.diagnostics = diagnostics;
    past.iter().for_each(|past| checker.follow(past));
    checker.declare_builtins();
    checker.define_types();
    past.iter().for_each(|past| checker.inherit(past));
    checker.declare(past.as_ref().is_some_and(|past| past.redeclares == Redeclaration::Always));
    if checker.index.is_some() {
        checker.note_definitions();
    }
    let program = checker.check_units(exposure, past.as_ref().and_then(|past| past.export));
    (checker, program)
}

#[derive(Default)]
struct Checker<'a> {
    names: Names<'a>,
    modules: &'a [Module<'a>],
    builtins: &'a [&'static Signature],
    externs: &'a [&'a ExternSignature],
    /// Whether there is a past, and whether the types go on from it.
    is_continuing: bool,
    extends_types: bool,
    stores_closures: bool,
    /// The latest.
    generation: u32,
    damaged: Vec<Span>,
    overloads: AHashMap<&'static str, Vec<BuiltinId>>,
    doubtful_names: AHashSet<&'a str>,
    /// A file could not be read, so any unknown name may be one of its own.
    lacks_module: bool,
    types: Types,
    /// Those that compiled code asks for, and those whose nouns are types.
    atom_sets: Vec<&'static AtomSet>,
    coded_types: Vec<&'static AtomSet>,
    /// Those of each `Set[key]{}` and `f[colour](...)`, by where it is. The types themselves say only `int`.
    argument_atoms: AHashMap<Span, atoms::Atoms>,
    definitions: type_definitions::Definitions<'a>,
    globals: declarations::Globals<'a>,
    inference: inference::Inference,
    stored_closures: Vec<past::Inherited<'a>>,
    restored: restored::Restored<'a>,
    /// By unit and call, the optional locals that are known to hold a value there.
    present_at_calls: AHashMap<(typed::FunctionId, Span), Vec<typed::LocalId>>,
    /// Whether the past has code that waits.
    may_hold_tasks: bool,
    atom_uses: warnings::AtomUses,
    /// Towards [`MAX_PROGRAM_VALUES`].
    values: usize,
    /// The function being checked.
    scope: scope::Scope<'a>,
    diagnostics: Vec<Diagnostic>,
    index: Option<Box<index::Index>>,
}

impl Checker<'_> {
    fn list_builtins(&mut self) {
        self.overloads.reserve(self.builtins.len());
        for (index, signature) in self.builtins.iter().enumerate() {
            signature.names.iter().for_each(|name| self.overloads.entry(name).or_default().push(BuiltinId::new(index)));
            for set in signature.parameters().filter_map(|parameter| parameter.atom_set()) {
                if !set.noun.contains(' ') && self.coded_types.iter().all(|known| known.noun != set.noun) {
                    self.coded_types.push(set);
                }
            }
        }
    }

    fn declare_builtins(&mut self) {
        for signature in self.builtins {
            for declared in signature.parameters().map(|parameter| parameter.ty()).chain([signature.result]) {
                self.types.declare(declared);
            }
        }
        for &declared in
            self.externs.iter().flat_map(|signature| signature.parameters.iter().chain([&signature.result]))
        {
            self.types.declare(declared);
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Whether this starts in code whose structure the parser had to guess.
    fn is_damaged(&self, span: Span) -> bool {
        self.damaged.iter().any(|damaged| damaged.contains(Span { end: span.start, ..span }))
    }

    /// Reports, and gives the expression that stands in for the faulty one.
    fn fail(&mut self, diagnostic: Diagnostic) -> typed::Expression {
        let span = diagnostic.span();
        self.report(diagnostic);
        typed::Expression::error(span)
    }
}
