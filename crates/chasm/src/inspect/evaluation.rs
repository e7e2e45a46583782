//! Evaluating code in a call of a halted script.
//!
//! The code is compiled as a session's line is, with the call's locals as the variables of earlier lines. It runs in the
//! script's heap on a VM of its own, and borrows the attributes meanwhile.

use std::rc::Rc;
use std::time::Duration;

use ahash::AHashMap;
use chasm_check::typed::Attribute;
use chasm_check::{Past, Redeclaration};
use chasm_runtime::{Linkage, Reason, Stop};
use chasm_syntax::Severity;
use chasm_types::{ClosureName, Slot, Type};
use chasm_vm::Vm;
use smol_str::SmolStr;

use super::halted::{CallId, Halted};
use super::values::{Path, Shown, ValueId};
use super::{Detail, Inspector};
use crate::instance::{first_globals, references, release_globals};
use crate::program::compile_after;
use crate::watchdog::Watchdog;
use crate::{Options, Program, Report};

const TIME_LIMIT: Duration = Duration::from_secs(3);
const MOST_REMEMBERED: usize = 64;
/// The name of a value that is being changed.
const TARGET: &str = "_changed";

type Variables = Vec<(SmolStr, Type)>;

/// A breakpoint's condition may be asked thousands of times a frame.
#[derive(Default)]
struct Remembered {
    /// By the code, its variables and how many attributes have values.
    programs: AHashMap<(String, Variables, usize), Result<Rc<Program>, String>>,
    watchdog: Option<Rc<Watchdog>>,
    vm: Vm,
}

struct Variable {
    name: SmolStr,
    ty: Type,
    slots: Vec<Slot>,
    /// Where a change goes.
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Origin {
    Local(Path),
    /// What an optional local holds.
    Payload(Path),
    Target(ValueId),
}

/// Lays tasks' frames out as the halted program does.
struct Unvisited;

impl Inspector for Unvisited {
    fn detail(&self) -> Detail {
        Detail::Steps
    }
}

impl Halted<'_> {
    /// Runs an expression or statements, and gives the value if there is one. An error is a finished sentence.
    pub fn evaluate(&mut self, code: &str, call: Option<CallId>) -> Result<Option<Shown>, String> {
        let result = self.run_in(code, call, None)?;
        Ok(result.map(|kept| self.show(String::new(), Path::Kept(kept))))
    }

    pub fn holds(&mut self, condition: &str, call: Option<CallId>) -> Result<bool, String> {
        match self.run_in(condition, call, None)?.map(|kept| &self.kept[kept]) {
            Some((Type::BOOL, slots)) => Ok(slots[0] != 0),
            _ => Err("it is not a `bool`".into()),
        }
    }

    /// Gives a variable or a part the value of an expression, which sees the locals of the call that it is in.
    pub fn set(&mut self, target: ValueId, value: &str) -> Result<Shown, String> {
        let root = std::iter::successors(self.paths.get(target.0), |path| match path {
            Path::Part(whole, _) => self.paths.get(whole.0),
            _ => None,
        });
        let call = if let Some(&Path::Local(call, _)) = root.last() { Some(call) } else { self.innermost_call() };
        self.run_in(&format!("{TARGET} = {value}"), call, Some(target))?;
        Ok(self.shown(String::new(), target))
    }

    /// Gives the result's position among the values that are kept.
    fn run_in(&mut self, code: &str, call: Option<CallId>, target: Option<ValueId>) -> Result<Option<usize>, String> {
        if self.program.ir.inspection.detail != Detail::Steps {
            return Err("this program was not compiled for a debugger".into());
        }
        let mut variables = self.variables(call, target)?;
        let program = self.compiled(code, &variables).or_else(|error| {
            // The code around the call may have tested them.
            for variable in &mut variables {
                if let (Some(held), Origin::Local(path)) =
                    (self.runtime.types().as_optional(variable.ty), variable.origin)
                    && variable.slots[0] != 0
                {
                    variable.slots.remove(0);
                    (variable.ty, variable.origin) = (held, Origin::Payload(path));
                }
            }
            self.compiled(code, &variables).map_err(|_| error)
        })?;
        // SAFETY: it has been compiled for these attributes and variables, and nothing has run since they were read.
        let (result, changes) = unsafe { self.run(&program, &variables) }.map_err(|stop| match *stop.0 {
            Reason::Fault(message) => message,
            Reason::Exit(code) => format!("it called `exit({code})`"),
            Reason::Interrupted => "it was interrupted".into(),
        })?;
        changes.into_iter().try_for_each(|(position, kept)| self.write_back(&variables[position], kept))?;
        Ok(result)
    }

    fn variables(&mut self, call: Option<CallId>, target: Option<ValueId>) -> Result<Vec<Variable>, String> {
        let mut variables = Vec::new();
        if let Some((call, located)) = call.and_then(|call| Some((call, *self.calls.get(call.0)?))) {
            for (position, local) in self.scope(&located.site).locals.iter().enumerate() {
                let (name, path) = (local.name.clone(), Path::Local(call, position));
                let origin = Origin::Local(path);
                variables.extend(self.root(path).map(|spot| Variable {
                    name,
                    ty: spot.ty,
                    slots: spot.slots(),
                    origin,
                }));
            }
        }
        if let Some(target) = target {
            let spot = self.find(target).ok_or("that value is no longer there")?;
            variables.push(Variable {
                name: TARGET.into(),
                ty: spot.ty,
                slots: spot.slots(),
                origin: Origin::Target(target),
            });
        }
        Ok(variables)
    }

    fn write_back(&mut self, variable: &Variable, kept: usize) -> Result<(), String> {
        let mut slots = self.kept[kept].1.to_vec();
        let (path, spot) = match variable.origin {
            Origin::Local(path) | Origin::Payload(path) => (path, self.root(path)),
            Origin::Target(id) => (self.paths[id.0], self.find(id)),
        };
        let mut ty = spot.as_ref().map(|spot| spot.ty);
        if let Origin::Payload(_) = variable.origin {
            slots.insert(0, 1);
            ty = ty.and_then(|ty| self.runtime.types().as_optional(ty));
        }
        self.write(path, &spot.filter(|_| ty == Some(variable.ty)).ok_or("that value is no longer there")?, &slots)
    }

    fn ready_attributes(&self) -> Vec<usize> {
        (0..self.ready.len()).filter(|&index| self.ready[index]).collect()
    }

    fn compiled(&mut self, code: &str, variables: &[Variable]) -> Result<Rc<Program>, String> {
        let described = variables.iter().map(|variable| (variable.name.clone(), variable.ty)).collect();
        let key = (code.to_owned(), described, self.ready_attributes().len());
        if let Some(known) = self.state::<Remembered>().programs.get(&key) {
            return known.clone();
        }
        let compiled = self.compile(code, &key.1).map(Rc::new);
        let programs = &mut self.state::<Remembered>().programs;
        if programs.len() >= MOST_REMEMBERED {
            programs.clear();
        }
        programs.insert(key, compiled.clone());
        compiled
    }

    /// The runtime learns the types that it adds.
    fn compile(&mut self, code: &str, variables: &Variables) -> Result<Program, String> {
        let (running, types) = (self.program, self.runtime.types());
        let attributes = self.ready_attributes().into_iter().map(|index| running.attributes[index].clone());
        let attributes =
            Vec::from_iter(attributes.chain(variables.iter().map(|(name, ty)| Attribute::variable(name, *ty))));
        let mut sources = running.report.sources.next_generation();
        sources.add_line("<expression>", code);
        let closures = &running.stored_closures.0;
        let past =
            Past { types, attributes: &attributes, closures, redeclares: Redeclaration::Annotated, export: None };
        let options = Options { inspector: Some(Rc::new(Unvisited)), ..running.options.clone() };
        let program = compile_after(sources, &options, Some(past), None).map_err(|report| first_error(&report))?;

        // A session would declare it anew.
        for (name, ty) in variables {
            let is_other = |new: &&Attribute| new.name == *name && program.ir.types.name(new.ty) != types.name(*ty);
            if let Some(new) = program.attributes.iter().find(is_other) {
                return Err(format!("expected `{}`, found `{}`", types.name(*ty), program.ir.types.name(new.ty)));
            }
        }
        let is_new = |new: &&Attribute| running.attributes.iter().all(|known| known.name != new.name);
        if let Some(new) = program.attributes.iter().filter(|one| one.name.starts_with('@')).find(is_new) {
            return Err(format!("unknown attribute `{}`", new.name));
        }
        if !program.continuation.extends_types || !program.ir.cyclic.starts_with(&running.ir.cyclic) {
            return Err("this would change the program's types".into());
        }
        let is_new = |name: &ClosureName| match name {
            ClosureName::Literal { within, .. } => within.starts_with('<'),
            ClosureName::Function(_) => true,
            ClosureName::Wait { .. } => false,
        };
        let added = |ty| &program.ir.types.closures(ty)[types.closures(ty).len()..];
        if program.ir.types.all().flat_map(added).any(|closure| is_new(&closure.name)) {
            return Err("this makes a function value, whose code the running program would lack".into());
        }
        let mut extended = program.ir.types.clone();
        extended.revive_closures(types);
        let linkage = Linkage { types: extended, atom_sets: &running.atom_sets, host_functions: &options.functions };
        // SAFETY: the types extend the runtime's, and the globals are still the running program's.
        unsafe { self.runtime.link(linkage, |globals| references(running, globals).collect()) };
        Ok(program)
    }

    /// Gives the kept result, and for each variable that has changed, its position and its kept value.
    ///
    /// # Safety
    /// The program is from [`Halted::compile`], for these variables.
    unsafe fn run(&mut self, program: &Program, variables: &[Variable]) -> Result<Outcome, Stop> {
        let (ready, running) = (self.ready_attributes(), self.program);
        let mut globals: Box<[Slot]> = first_globals(&program.ir, &mut self.runtime.heap)?.into();
        let inherited = program.attributes.iter().enumerate().filter_map(|(own, one)| Some((own, one.inherited?)));
        let (borrowed, given): (Vec<_>, Vec<_>) = inherited.partition(|&(_, past)| past < ready.len());
        let exchange = |theirs: &mut [Slot], ours: &mut [Slot]| {
            for &(own, past) in &borrowed {
                theirs[running.slots(ready[past])].swap_with_slice(&mut ours[program.slots(own)]);
            }
        };
        // SAFETY: each value goes to an attribute of its type, with a count. The running program's globals are back in
        // their own place, with every attribute, before anything else looks at them.
        unsafe {
            for &(own, past) in &given {
                let Variable { ty, slots, .. } = &variables[past - ready.len()];
                self.runtime.retain(*ty, slots);
                self.runtime.release(*ty, &globals[program.slots(own)]);
                globals[program.slots(own)].copy_from_slice(slots);
            }
            exchange(self.runtime.globals_mut(), &mut globals);
            std::mem::swap(self.runtime.globals_mut(), &mut globals);
            self.runtime.use_atom_sets(&program.atom_sets);
            let outcome = self.call_top_level(program);
            self.runtime.use_atom_sets(&running.atom_sets);
            std::mem::swap(self.runtime.globals_mut(), &mut globals);
            exchange(self.runtime.globals_mut(), &mut globals);

            let mut keep = |attribute: usize| {
                let (ty, slots) = (program.attributes[attribute].ty, &globals[program.slots(attribute)]);
                self.runtime.retain(ty, slots);
                self.keep(ty, slots)
            };
            let outcome = outcome.map(|()| {
                let given = given.iter().map(|&(own, past)| (own, past - ready.len()));
                let changed = given.filter(|&(own, position)| globals[program.slots(own)] != variables[position].slots);
                let changes = changed.map(|(own, position)| (position, keep(own))).collect();
                // A `return` may have left before the last expression.
                let progress = program.continuation.progress.map_or(0, |it| globals[program.slots(it.index()).start]);
                let result = program.continuation.result.filter(|result| u64::from(result.0) < progress);
                (result.map(|result| keep(result.index())), changes)
            });
            release_globals(self.runtime, program, &globals);
            outcome
        }
    }

    /// # Safety
    /// The runtime has the program's globals, and the attributes that it inherits have their values.
    unsafe fn call_top_level(&mut self, program: &Program) -> Result<(), Stop> {
        let interrupt = self.runtime.interrupt().clone();
        let remembered = self.state::<Remembered>();
        let watchdog = remembered.watchdog.get_or_insert_with(|| Rc::new(Watchdog::new(TIME_LIMIT, interrupt))).clone();
        let mut vm = std::mem::take(&mut remembered.vm);
        let new = program.attributes.iter().filter(|attribute| attribute.inherited.is_none());
        watchdog.begin();
        let outcome =
            new.filter_map(|attribute| attribute.initialiser).chain(program.hooks.start).try_for_each(|function| {
                // SAFETY: the caller's promise, and these take nothing.
                unsafe { vm.call_unvisited(&program.code, self.runtime, function) }.map_err(|stopped| stopped.stop)
            });
        let is_late = watchdog.end().is_some();
        self.state::<Remembered>().vm = vm;
        let late = || Stop::fault(format!("it was stopped after {} seconds", TIME_LIMIT.as_secs()));
        outcome.map_err(|stop| if is_late { late() } else { stop }).and(self.runtime.flush())
    }
}

type Outcome = (Option<usize>, Vec<(usize, usize)>);

fn first_error(report: &Report) -> String {
    let errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.severity() == Severity::Error);
    errors
        .take(1)
        .map(|error| error.help.iter().fold(error.title.clone(), |title, help| format!("{title}; {help}")))
        .collect()
}
