//! Evaluating code line by line against living state, as a REPL or a game's console does.
//!
//! Each line is one more module, and is compiled with the definitions of those before it into a new program. That
//! goes on in the same heap, unless a type was defined anew: then the state moves as it does in a reload.

mod assist;
mod layout;
mod undecided;

use std::path::Path;
use std::rc::Rc;

use ahash::AHashSet;
use chasm_check::typed::Attribute;
use chasm_check::{Past, Redeclaration};
use chasm_runtime::HostObject;
use chasm_syntax::Span;
use smol_str::SmolStr;

use crate::program::{analyse, compile_after, on_compiler_stack};
use crate::{
    Error, Exposure, Instance, Keep, Lifetime, Moment, Options, Program, Remarks, Report, Settings, Sources, Stopped,
};
use undecided::Undecided;

/// The variable that holds the value of the latest line that had one.
const LAST_VALUE: &str = "_";
const MOST_TURNING_POINTS: usize = 8;

/// ```
/// let mut session = chasm::Session::new(chasm::Options::default(), chasm::Settings::default())?;
/// session.evaluate("def area(r :: float) :: float do 3.0 * r * r end")?;
/// session.evaluate("radius = 2")?;
/// assert_eq!(session.evaluate("area(radius)")?.value.as_deref(), Some("12"));
/// # Ok::<(), chasm::Error>(())
/// ```
pub struct Session {
    instance: Instance,
    undecided: Undecided,
    lines: usize,
    /// The program of the latest reload, and of the lines since that have defined a type anew. Only those have the
    /// initialisers and defaults that older state needs.
    turning_points: Vec<Rc<Program>>,
}

#[derive(Debug)]
pub struct Evaluated {
    /// The last expression's value as text, cut short if it is long.
    pub value: Option<String>,
    pub remarks: Remarks,
}

/// A variable or an attribute. [`Instance::show`] gives its value.
#[derive(Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub type_name: String,
    /// An attribute's.
    pub lifetime: Option<Lifetime>,
}

/// More code, and the state that it goes on from.
pub(crate) struct Step {
    pub sources: Sources,
    /// Which of the running program's attributes, and what they are.
    inherited: Vec<usize>,
    attributes: Vec<Attribute>,
    redeclares: Redeclaration,
    /// What stays so after it.
    undecided: Undecided,
}

impl Session {
    /// With [`Settings::system_access`], lines can import files from the working directory.
    pub fn new(options: Options, settings: Settings) -> Result<Session, Error> {
        let (sources, types) = (Sources::for_session(settings.system_access), Default::default());
        let past =
            Past { types: &types, attributes: &[], closures: &[], redeclares: Redeclaration::Annotated, export: None };
        let program = compile_after(sources, &Options { exposure: Exposure::Everything, ..options }, Some(past), None)?;
        let mut instance = Instance::new(program, settings)?;
        // Only attributes that have values go on to the next line.
        instance.prepare()?;
        Ok(Session { instance, undecided: Undecided::default(), lines: 0, turning_points: Vec::new() })
    }

    /// For the host's state, the hooks and the attributes. Use [`Session::evaluate`] to call functions, and
    /// [`Session::reload`] to reload.
    pub fn instance(&mut self) -> &mut Instance {
        &mut self.instance
    }

    /// Runs definitions and statements, of any number of lines. In later ones, `_` is the value of the last expression.
    ///
    /// Code with errors, or whose initialisers stop early, changes nothing. If a statement stops early, the
    /// definitions and whatever the statements have done so far remain.
    pub fn evaluate(&mut self, text: &str) -> Result<Evaluated, Error> {
        self.lines += 1;
        let (step, known) = (Step { redeclares: Redeclaration::Mismatched, ..self.step(text) }, self.live().len());
        let mut program = self.compile(&step, None)?;
        // No variable can hold several results.
        if let Some(result) = program.continuation.result.map(|result| &mut program.attributes[result.index()])
            && !matches!(program.ir.types.kind(result.ty), chasm_types::TypeKind::Tuple(_))
        {
            result.name = LAST_VALUE.into();
        }
        let (has_imported, is_undecided) =
            (program.report.sources.len() > step.sources.len(), program.continuation.is_undecided);
        let remarks = self.take_on(program, &step)?;
        self.undecided = step.undecided;
        if has_imported {
            self.undecided.settle_attributes();
        }
        let value = self.run_statements()?;
        // A name that is not new already has its type.
        if let (true, Some(&new)) = (is_undecided, self.live().get(known)) {
            self.undecided.0.push((self.instance.program.attributes[new].name.clone(), text.into()));
        }
        Ok(Evaluated { value, remarks })
    }

    /// Runs a file's definitions and top-level statements, but not its `main`. Loading it again reloads.
    pub fn load(&mut self, path: &Path) -> Result<Remarks, Error> {
        if self.sources().has_loaded(path) {
            return self.reload(Keep::Persistent);
        }
        let mut step = Step { redeclares: Redeclaration::Always, ..self.next_step(|_| true) };
        step.sources.load(path).map_err(|error| Error::unreadable(path, error))?;
        let remarks = self.take_on(self.compile(&step, None)?, &step)?;
        self.undecided.settle_attributes();
        self.run_statements()?;
        Ok(remarks)
    }

    /// Reads the loaded and imported files again, as [`Instance::reload`] does. Their definitions win over the
    /// lines'; the lines' other definitions, their attributes and the variables stay.
    pub fn reload(&mut self, keep: Keep) -> Result<Remarks, Error> {
        let is_from_line = |span: Span| self.sources().is_line(span.file);
        let mut step = Step {
            redeclares: Redeclaration::Always,
            ..self
                .next_step(|one| one.is_variable() || is_from_line(one.span) || one.owner == chasm_types::TASKS_MODULE)
        };
        step.attributes.iter_mut().filter(|one| !is_from_line(one.span)).for_each(|one| one.span = Span::default());
        step.sources.read_again().map_err(|(path, error)| Error::unreadable(&path, error))?;
        let program = Rc::new(self.compile(&step, None)?);
        self.instance.refuse_emptied_files(&program)?;
        let kept = [inherited(&program, &step), self.instance.kept_by_name(&program, keep)].concat();
        let names: AHashSet<_> = program.attributes.iter().map(|one| &one.name).collect();
        let named = step.attributes.iter().filter(|one| !["", LAST_VALUE].contains(&one.name.as_str()));
        let gone = named.filter(|one| !names.contains(&one.name));
        let gone: Vec<_> = gone.map(|one| format!("`{}` is dropped, since its type is gone", one.name)).collect();
        let mut remarks = self.instance.hand_over(program, &kept, |next, heritage| {
            next.has_started[0] = true;
            next.resume(heritage, keep).map(|()| _ = note_variables(next))
        })?;
        self.turning_points = vec![self.instance.program.clone()];
        remarks.losses.splice(..0, gone);
        self.undecided.settle_attributes();
        Ok(remarks)
    }

    /// [`Instance::catch_up`], after which the session takes lines again. Its variables are those of `present`.
    pub fn catch_up(&mut self, present: &Moment) -> Result<Remarks, Error> {
        let now = self.sources().generation();
        let later = self.turning_points.iter().filter(|program| program.report.sources.generation() > now);
        self.instance.catch_up_through(later.cloned().collect(), present)
    }

    /// The type of an expression, which is not run.
    pub fn type_of(&self, text: &str) -> Result<String, Report> {
        let step = self.step(text);
        on_compiler_stack(|| {
            let (report, checked) =
                analyse(step.sources.clone(), &self.instance.program.options, Some(self.past(&step, None)), None);
            let ty = checked
                .continuation
                .result
                .map_or(chasm_types::Type::VOID, |result| checked.attributes[result.index()].ty);
            if report.has_errors() { Err(report) } else { Ok(checked.types.name(ty)) }
        })
    }

    /// The bytecode of the function with this name, or else of this code, which is not run.
    pub fn disassemble(&self, text: &str) -> Result<String, Report> {
        let named = self.compile(&self.step(""), Some(text.trim()))?;
        let program = if named.exports.is_empty() { self.compile(&self.step(text), None)? } else { named };
        let roots = program.exports.iter().map(|export| export.id).chain(program.hooks.start);
        let is_shown = program.ir.reachable_from(roots);
        Ok(program.code.disassemble(|function| is_shown[function.index()]))
    }

    /// In the order of their declarations, without the standard library's.
    pub fn variables(&self) -> Vec<Variable> {
        let attributes = self.live().into_iter().map(|index| &self.instance.program.attributes[index]);
        let describe = |attribute: &Attribute| Variable {
            name: attribute.name.to_string(),
            type_name: self.instance.runtime.types().name(attribute.ty),
            lifetime: (!attribute.is_variable()).then_some(attribute.lifetime),
        };
        attributes.filter(|attribute| !attribute.is_standard && attribute.name != LAST_VALUE).map(describe).collect()
    }

    /// The value of `_`, if it is a host object of this type.
    pub fn last_object<Value: HostObject>(&self) -> Option<&Value> {
        let Instance { program, runtime, .. } = &self.instance;
        let index = self.live().into_iter().find(|&index| program.attributes[index].name == LAST_VALUE)?;
        runtime.types().as_object(program.attributes[index].ty)?;
        // SAFETY: it is ready and has such a type, and no script runs while the session is borrowed.
        unsafe { chasm_runtime::heap::Object::value(runtime.globals()[program.slots(index).start]) }.downcast()
    }

    /// The lines so far, and the files that have been loaded or imported.
    pub fn sources(&self) -> &Sources {
        &self.instance.program.report.sources
    }

    /// The attributes and variables that have values and that no later one hides.
    fn live(&self) -> Vec<usize> {
        let (attributes, mut names) =
            (&self.instance.program.attributes, AHashSet::with_capacity(self.instance.ready.len()));
        let is_live = |&index: &usize| {
            self.instance.ready[index] && names.insert((&attributes[index].name, attributes[index].is_standard))
        };
        let mut live: Vec<usize> = (0..attributes.len()).rev().filter(is_live).collect();
        live.reverse();
        live
    }

    fn next_step(&self, is_inherited: impl Fn(&Attribute) -> bool) -> Step {
        let (all, mut inherited) = (&self.instance.program.attributes, self.live());
        inherited.retain(|&index| is_inherited(&all[index]));
        let attributes = inherited.iter().map(|&index| all[index].clone()).collect();
        let (sources, undecided) = (self.sources().next_generation(), self.undecided.clone());
        Step { sources, inherited, attributes, redeclares: Redeclaration::Annotated, undecided }
    }

    /// The step that evaluates a line.
    pub(crate) fn step(&self, text: &str) -> Step {
        let (mut undecided, mut declarations) = (self.undecided.clone(), Vec::<(SmolStr, String)>::new());
        loop {
            let mut step = self.next_step(|attribute| !declarations.iter().any(|(name, _)| *name == attribute.name));
            declarations
                .iter()
                .for_each(|(name, declaration)| step.sources.add_line(&format!("<{name}>"), declaration));
            step.sources.add_line(&format!("<line {}>", self.lines), text);
            // Once one has its type, the checker may get further into the line.
            let analysis = (!undecided.0.is_empty()).then(|| self.analyse_step(&step));
            let used = analysis.map(|(analysis, line)| undecided.take_used(&analysis, line)).unwrap_or_default();
            if used.is_empty() {
                return Step { undecided, ..step };
            }
            declarations.extend(used);
        }
    }

    pub(crate) fn past<'a>(&'a self, step: &'a Step, export: Option<&'a str>) -> Past<'a> {
        let (types, closures) = (self.instance.runtime.types(), &self.instance.program.stored_closures.0);
        Past { types, attributes: &step.attributes, closures, redeclares: step.redeclares, export }
    }

    fn compile(&self, step: &Step, export: Option<&str>) -> Result<Program, Report> {
        compile_after(step.sources.clone(), &self.instance.program.options, Some(self.past(step, export)), None)
    }

    /// Makes it the running program and runs its initialisers, or else changes nothing.
    fn take_on(&mut self, program: Program, step: &Step) -> Result<Remarks, Stopped> {
        let (kept, program) = (inherited(&program, step), Rc::new(program));
        // A task that waits in code which has changed has to be matched with the new.
        let is_current = |(ty, tag): (_, usize)| program.ir.types.closures(ty)[tag - 1].is_current;
        if !program.continuation.extends_types || !self.instance.runtime.types().waits().all(is_current) {
            let remarks = self.instance.hand_over(program.clone(), &kept, |_, _| Ok(()))?;
            self.turning_points.extend((!program.continuation.extends_types).then_some(program));
            if self.turning_points.len() > MOST_TURNING_POINTS {
                self.turning_points.remove(1);
            }
            return Ok(remarks);
        }
        let (earlier, warnings) = (self.instance.program.clone(), program.report.clone());
        self.instance.link(program.clone(), &kept)?;
        self.instance.prepare().inspect_err(|_| {
            (0..program.attributes.len())
                .for_each(|index| self.instance.ready[index] &= program.attributes[index].inherited.is_some());
            // The heap may hold the failed program's types and atoms by now, so the earlier one is compiled again.
            let mut step = Step { sources: earlier.report.sources.next_generation(), ..self.next_step(|_| true) };
            step.sources.add_line("", "");
            if let Ok(again) = self.compile(&step, None) {
                let kept = inherited(&again, &step);
                _ = self.instance.link(Rc::new(again), &kept);
            }
        })?;
        Ok(Remarks::of_warnings(warnings))
    }

    fn run_statements(&mut self) -> Result<Option<String>, Error> {
        let outcome = self.instance.start();
        let progress = note_variables(&mut self.instance);
        outcome?;
        let result =
            self.instance.program.continuation.result.map(|result| result.index()).filter(|&result| result < progress);
        // SAFETY: the top level has come past its assignment.
        result
            .map(|result| Ok(layout::broken_into_lines(&unsafe { self.instance.show_attribute(result)? })))
            .transpose()
    }
}

/// Each attribute of the running program that the next one inherits, with its place there.
fn inherited(next: &Program, step: &Step) -> Vec<(usize, usize)> {
    let attributes = next.attributes.iter().enumerate();
    attributes.filter_map(|(index, attribute)| Some((step.inherited[attribute.inherited?], index))).collect()
}

/// Marks the variables whose declarations the top level has come past, and says how far that is.
fn note_variables(instance: &mut Instance) -> usize {
    let Some(counter) = instance.program.continuation.progress else { return 0 };
    let progress = instance.runtime.globals()[instance.program.slots(counter.index()).start] as usize;
    (counter.index()..progress)
        .for_each(|index| instance.ready[index] = instance.program.attributes[index].is_variable());
    progress
}
