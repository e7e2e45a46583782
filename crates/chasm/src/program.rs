//! From sources to a program that is ready to run.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use ahash::AHashMap;
use chasm_check::typed::{self, Attribute, Continuation, FieldDefault, FunctionId, Hooks};
use chasm_check::{Environment, Past, StoredClosure};
use chasm_ir::vector::{Verdict, lanes, vectorise};
use chasm_runtime::{Builtin, HostFunction, IntoHostFunction, Reason, Stop};
pub use chasm_syntax::on_compiler_stack;
use chasm_syntax::{Diagnostic, Span};
use chasm_types::{AtomSet, Signature, Type, Types};
use smol_str::SmolStr;

use crate::exchange::Call;
use crate::inspect::{Detail, Inspector, Phase};
use crate::{Backend, Color, Exposure, Optimisation, Report, Sources, Stopped, backend, render};

#[derive(Clone)]
pub struct Options {
    /// The core builtins, and any that the host adds after them. Scripts call them without declaring them.
    pub builtins: Vec<&'static Builtin>,
    /// What `extern fn` can bind.
    pub functions: Vec<HostFunction>,
    pub exposure: Exposure,
    pub optimisation: Optimisation,
    pub backend: Backend,
    /// A profiler or a debugger, or [`Locals`](crate::inspect::Locals).
    pub inspector: Option<Rc<dyn Inspector>>,
    /// For a program that will be reloaded.
    pub cache: Option<Rc<crate::Cache>>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            builtins: chasm_runtime::library::core().collect(),
            functions: Vec::new(),
            exposure: Exposure::Everything,
            optimisation: Optimisation::Full,
            backend: Backend::Auto,
            inspector: None,
            cache: None,
        }
    }
}

impl Options {
    /// Adds a closure for `extern fn` to bind under this name.
    pub fn function<Parameters>(mut self, name: &str, closure: impl IntoHostFunction<Parameters>) -> Options {
        self.functions.push(closure.named(name));
        self
    }

    pub(crate) fn in_environment<Output>(
        &self,
        past: Option<Past>,
        work: impl FnOnce(&Environment) -> Output,
    ) -> Output {
        let externs: Vec<_> = self.functions.iter().map(HostFunction::signature).collect();
        work(&Environment {
            builtins: &self.signatures(),
            externs: &externs,
            exposure: self.exposure,
            past,
            earlier: None,
            is_continued: self.detail().is(Detail::Steps),
        })
    }

    fn detail(&self) -> Detail {
        self.inspector.as_ref().map_or(Detail::None, |inspector| inspector.detail())
    }

    /// Only the VM can halt at a statement, and only in code that has not been optimised.
    fn for_inspector(&self) -> Options {
        match &self.inspector {
            _ if self.detail().is(Detail::Steps) => {
                Options { optimisation: Optimisation::None, backend: Backend::Vm, ..self.clone() }
            }
            Some(inspector) => Options { backend: inspector.backend(self.backend), ..self.clone() },
            None => self.clone(),
        }
    }

    pub(crate) fn signatures(&self) -> Vec<&'static Signature> {
        self.builtins.iter().map(|builtin| &builtin.signature).collect()
    }
}

/// A program without errors, ready to run.
pub struct Program {
    pub(crate) stored_closures: StoredClosures,
    /// Only warnings.
    pub report: Report,
    pub(crate) options: Options,
    pub(crate) ir: Arc<chasm_ir::Program>,
    pub(crate) code: chasm_vm::Code,
    pub(crate) attributes: Vec<Attribute>,
    /// Where each attribute starts among the globals, and then where the last one ends.
    first_slots: Vec<usize>,
    pub(crate) atom_sets: Vec<&'static AtomSet>,
    pub(crate) hooks: Hooks,
    pub(crate) exports: Vec<Call>,
    /// See [`typed::Program`] for these two.
    pub(crate) withheld: Vec<(SmolStr, &'static str)>,
    pub(crate) callers: AHashMap<Type, Call>,
    /// By struct and position.
    pub(crate) defaults: AHashMap<(Type, usize), FieldDefault>,
    pub(crate) continuation: Continuation,
    /// The function that ends the innermost running task.
    pub(crate) abandon_task: Option<FunctionId>,
}

/// They hold syntax trees, and dropping one recurses as deep as it nests.
pub(crate) struct StoredClosures(pub Vec<StoredClosure>);

impl Drop for StoredClosures {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            on_compiler_stack(|| self.0.clear());
        }
    }
}

/// Finds a program's errors and warnings without compiling it.
pub fn check(sources: Sources, options: &Options) -> Report {
    on_compiler_stack(|| analyse(sources, options, None, None).0)
}

pub fn compile(sources: Sources, options: &Options) -> Result<Program, Report> {
    compile_after(sources, options, None, None)
}

/// See [`Environment`] for the last two.
pub(crate) fn compile_after(
    sources: Sources,
    options: &Options,
    past: Option<Past>,
    earlier: Option<&Types>,
) -> Result<Program, Report> {
    on_compiler_stack(|| {
        let (detail, adjusted) = (options.detail(), options.for_inspector());
        let is_continuing = past.is_some() || detail.is(Detail::Steps);
        let (mut report, checked) = analyse(sources, options, past, earlier);
        if !is_continuing {
            report.sources.forget_trees();
        }
        if report.has_errors() {
            return Err(report);
        }
        let standard_files = Vec::from_iter(report.sources.files().map(|file| file.is_standard));
        let ir = match chasm_ir::compile(
            &checked,
            &options.signatures(),
            adjusted.optimisation,
            (detail, &standard_files),
            options.cache.as_ref().map(|cache| cache.functions.borrow_mut()).as_deref_mut(),
        ) {
            Ok(ir) => ir,
            Err(error) => {
                report.diagnostics.push(error);
                return Err(report);
            }
        };
        let code = backend::compile(&ir, &checked, &adjusted);
        let exports = checked.exports.iter().map(|&id| Call::new(id, &checked)).collect();
        let callers = checked.callers.iter().map(|&(ty, id)| (ty, Call::new(id, &checked))).collect();
        Ok(Program {
            stored_closures: StoredClosures(checked.stored_closures),
            report,
            options: options.clone(),
            ir,
            code,
            first_slots: checked.types.first_slots(checked.attributes.iter().map(|attribute| attribute.ty)),
            exports,
            callers,
            withheld: checked.withheld,
            defaults: checked.defaults.iter().map(|&default| ((default.owner, default.position), default)).collect(),
            attributes: checked.attributes,
            atom_sets: checked.atom_sets,
            hooks: checked.hooks,
            continuation: checked.continuation,
            abandon_task: checked.tasks.map(|tasks| tasks.abandon),
        })
    })
    .inspect(|program| options.inspector.iter().for_each(|inspector| inspector.compiled(program)))
}

pub(crate) fn analyse(
    mut sources: Sources,
    options: &Options,
    past: Option<Past>,
    earlier: Option<&Types>,
) -> (Report, typed::Program) {
    let cache = options.cache.as_ref().filter(|_| !cfg!(target_family = "wasm"));
    let mut diagnostics = sources.parse_all(cache.map(|cache| cache.trees.borrow_mut()).as_deref_mut());
    let (checked, found) = options.in_environment(past, |environment| {
        chasm_check::check(&sources.modules(), &Environment { earlier, ..*environment })
    });
    diagnostics.extend(found);
    diagnostics.sort_by_key(Diagnostic::span);
    diagnostics.iter_mut().for_each(render::shorten);
    (Report { sources, diagnostics, is_game: checked.hooks.is_game() }, checked)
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

    /// Whether it defines `main`, which then runs in place of the top-level statements.
    pub fn has_main(&self) -> bool {
        self.hooks.has_main
    }

    /// The functions that a host can call, in the order of their definitions.
    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.exports.iter().map(|export| self.ir.functions[export.id.index()].name.as_str())
    }

    pub fn has_machine_code(&self) -> bool {
        self.code.handover.entries.iter().any(|entry| entry.get().is_some())
    }

    /// A function that says, from any thread, whether the program has all its machine code by now.
    pub fn watch_machine_code(&self) -> impl Fn() -> bool + Send + use<> {
        let handover = Arc::downgrade(&self.code.handover);
        let is_full =
            |entries: &[OnceLock<_>]| !entries.is_empty() && entries.iter().all(|entry| entry.get().is_some());
        move || handover.upgrade().is_some_and(|handover| is_full(&handover.entries))
    }

    pub fn disassemble(&self) -> String {
        self.code.disassemble(|_| true)
    }

    /// A line for each innermost loop, which says whether machine code does several of its turns at once, or why not.
    /// Every loop has its place if the program was compiled for [`Places`](crate::inspect::Places).
    pub fn show_loops(&self) -> String {
        let (mut lines, mut seen) = (String::new(), ahash::AHashSet::new());
        for function in &self.ir.functions {
            for Verdict { blocks, refusal } in vectorise(Cow::Borrowed(function), &self.ir.types, lanes()).verdicts {
                let body = blocks.iter().flat_map(|block| &function.blocks[block.index()].body);
                // The loop's own line comes before its body, and outside whatever was inlined there.
                let places = body.filter(|it| it.has_site()).filter_map(|it| {
                    let mut frames = self.ir.frames(it.site);
                    Some((frames.next()?, frames.count()))
                });
                let first = places.min_by_key(|((_, span), depth)| (*depth, span.start));
                let (name, span) = first.map(|first| first.0).unzip();
                let place = span.map(|span| format!(" at {}", render::place(span, &self.report.sources)));
                let verdict = refusal.map_or("vectorised".into(), |reason| format!("not vectorised, because {reason}"));
                let line =
                    format!("loop in {}{}: {verdict}\n", name.unwrap_or(&function.name), place.unwrap_or_default());
                // A loop that has been inlined is met several times.
                lines.extend(seen.insert(line.clone()).then_some(line));
            }
        }
        lines
    }

    pub fn show_ir(&self) -> String {
        let compiled = self.ir.functions.iter().filter(|function| !function.blocks.is_empty());
        compiled.map(|function| format!("{function}\n")).collect()
    }

    /// Where an attribute lies among the globals.
    pub(crate) fn slots(&self, attribute: usize) -> Range<usize> {
        self.first_slots[attribute]..self.first_slots[attribute + 1]
    }

    #[inline]
    pub(crate) fn note(&self, phase: Phase) {
        self.options.inspector.iter().for_each(|inspector| inspector.note(phase));
    }

    pub(crate) fn stopped(&self, stop: Stop, sites: &[chasm_ir::SiteId]) -> Stopped {
        self.stopped_in_tasks(stop, sites, &[], &[])
    }

    /// With where each of the running tasks was started, innermost first, and the lines that list each call's locals.
    pub(crate) fn stopped_in_tasks(
        &self,
        stop: Stop,
        sites: &[chasm_ir::SiteId],
        origins: &[String],
        locals: &[String],
    ) -> Stopped {
        let rendered = match &*stop.0 {
            Reason::Fault(message) => {
                let frames = sites.iter().flat_map(|&site| self.ir.frames(site));
                let locals = locals.iter().map(String::as_str).chain(std::iter::repeat(""));
                let frames: Vec<(&str, Span, &str)> =
                    frames.zip(locals).map(|((name, span), locals)| (name.as_str(), span, locals)).collect();
                [Color::Never, Color::Always]
                    .map(|color| render::fault(message, &frames, origins, &self.report.sources, color))
            }
            Reason::Exit(_) | Reason::Interrupted => Default::default(),
        };
        Stopped { reason: *stop.0, rendered: Box::new(rendered) }
    }
}
