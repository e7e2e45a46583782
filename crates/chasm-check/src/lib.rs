//! Names, types and lifetimes: syntax trees to one typed program. Knows nothing of files or of execution.

mod assignments;
mod calls;
mod declarations;
mod expressions;
mod generics;
mod inference;
mod lifetimes;
mod matching;
mod methods;
mod mismatches;
mod operators;
mod scope;
mod spelling;
mod statements;
mod type_definitions;
pub mod typed;
mod units;
mod unknown_names;
mod values;

use ahash::{AHashMap, AHashSet};
use chasm_syntax::tree::Item;
use chasm_syntax::{Diagnostic, Parsed, Span};
use chasm_types::{AtomSet, BuiltinId, Signature, Types};
use smol_str::SmolStr;

/// One file of a program.
pub struct Module<'a> {
    /// The file's name without folder and extension, as `name.function()` uses it.
    pub name: &'a str,
    pub parsed: &'a Parsed,
    /// For each of its imports in order, the module that it names, if that was found.
    pub imports: Vec<Option<usize>>,
    pub is_standard: bool,
}

/// Checks a program whose main file is the first module. It can be run only if none of the diagnostics, nor any of
/// the parser's, is an error.
pub fn check(modules: &[Module], builtins: &[&'static Signature]) -> (typed::Program, Vec<Diagnostic>) {
    let mut checker = Checker { modules, builtins, ..Checker::default() };
    for (index, signature) in builtins.iter().enumerate() {
        for declared in signature.parameters().map(|parameter| parameter.ty()).chain([signature.result]) {
            checker.types.declare(declared);
        }
        for name in signature.names {
            checker.overloads.entry(name).or_default().push(BuiltinId::new(index));
        }
    }
    checker.doubtful_names =
        modules.iter().flat_map(|module| &module.parsed.doubtful_names).map(SmolStr::as_str).collect();
    checker.lacks_module = modules.iter().any(|module| module.parsed.abandoned || module.imports.contains(&None));
    let items = items_in_order(modules);
    checker.define_types(&items);
    checker.declare(&items);
    let program = checker.check_units();

    let mut diagnostics = std::mem::take(&mut checker.diagnostics);
    diagnostics.retain(|diagnostic| !checker.is_damaged(diagnostic.span()));
    diagnostics.sort_by_key(Diagnostic::span);
    diagnostics.dedup_by(|a, b| a.span() == b.span() && a.code == b.code);
    (program, diagnostics)
}

/// Each item with its module, an imported file's items standing in for its first import. The standard library comes
/// first, so that its attributes are there for every initialiser.
fn items_in_order<'a>(modules: &'a [Module]) -> Vec<(usize, &'a Item)> {
    let mut items = Vec::new();
    let mut is_entered = vec![false; modules.len()];
    is_entered[0] = true;
    let cursor = |module: usize| (module, modules[module].parsed.items.iter(), modules[module].imports.iter());
    let mut stack = vec![cursor(0)];
    while let Some((module, rest, imports)) = stack.last_mut() {
        match rest.next() {
            None => _ = stack.pop(),
            Some(Item::Import(_)) => {
                if let Some(&Some(imported)) = imports.next()
                    && !std::mem::replace(&mut is_entered[imported], true)
                {
                    stack.push(cursor(imported));
                }
            }
            Some(item) => items.push((*module, item)),
        }
    }
    items.sort_by_key(|&(module, _)| !modules[module].is_standard);
    items
}

#[derive(Default)]
struct Checker<'a> {
    modules: &'a [Module<'a>],
    builtins: &'a [&'static Signature],
    overloads: AHashMap<&'static str, Vec<BuiltinId>>,
    doubtful_names: AHashSet<&'a str>,
    /// A file could not be read, so any unknown name may be one of its own.
    lacks_module: bool,
    types: Types,
    atom_sets: Vec<&'static AtomSet>,
    definitions: type_definitions::Definitions<'a>,
    globals: declarations::Globals<'a>,
    inference: inference::Inference,
    /// The function being checked.
    scope: scope::Scope<'a>,
    diagnostics: Vec<Diagnostic>,
}

impl Checker<'_> {
    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Whether this starts in code whose structure the parser had to guess.
    fn is_damaged(&self, span: Span) -> bool {
        let mut damaged = self.modules.iter().flat_map(|module| &module.parsed.damaged);
        damaged.any(|damaged| damaged.contains(Span { end: span.start, ..span }))
    }

    /// Reports, and gives the expression that stands in for the faulty one.
    fn fail(&mut self, diagnostic: Diagnostic) -> typed::Expression {
        let span = diagnostic.span();
        self.report(diagnostic);
        typed::Expression::error(span)
    }
}
