//! What the compiler has to know of the standard module `tasks`, and of the code that waits.

use ahash::{AHashMap, AHashSet};
use chasm_syntax::Span;
use chasm_types::{ClosureName, TASKS_MODULE, Type};

use crate::Checker;
use crate::declarations::Source;
use crate::typed::{Expression, FunctionId, Kind, LocalId, Program};

/// A function, or with its position one of its closures.
pub type Body = (FunctionId, Option<usize>);

#[derive(Debug, Default)]
pub struct Tasks {
    /// The functions of these names. The first three have no real code of their own.
    pub wait: FunctionId,
    pub next_frame: FunctionId,
    pub resume: FunctionId,
    pub abandon: FunctionId,
    /// What may wait, whatever it is called with.
    pub waiting: AHashSet<Body>,
    /// The function types of which a stored value may wait.
    pub waiting_types: AHashSet<Type>,
    /// The parameters that hold a function which is called and not kept. A call waits if its argument for one does.
    pub called_parameters: AHashSet<(FunctionId, LocalId)>,
    /// Each call that may wait, with the function that it stands in.
    pub calls: AHashMap<(FunctionId, Span), WaitingCall>,
    /// What each function and closure is recognised by in another version.
    pub names: AHashMap<Body, ClosureName>,
    /// They are also worked out while a save is loaded, and so cannot wait.
    pub(crate) field_defaults: Vec<FunctionId>,
    pub(crate) module: usize,
    /// Whether a task that is loaded or kept may need its code, even though the program has yet to update it.
    pub(crate) needs_resume: bool,
}

#[derive(Debug, Default)]
pub struct WaitingCall {
    /// A hash of it.
    pub text: u64,
    /// The optional locals that the code after it may use without a test.
    pub present: Vec<LocalId>,
}

impl Tasks {
    pub(crate) fn entry_points(&self) -> impl Iterator<Item = FunctionId> + use<> {
        [self.abandon].into_iter().chain(self.needs_resume.then_some(self.resume))
    }
}

impl Checker<'_> {
    pub(crate) fn is_prelude(&self, module: usize, path: &str) -> bool {
        self.modules[module].is_prelude && self.modules[module].path == path
    }

    pub(crate) fn prelude_functions(&self, path: &str, name: &str) -> impl Iterator<Item = FunctionId> {
        let found =
            self.names.anywhere(name).iter().filter(move |&&item| self.is_prelude(self.names.module(item), path));
        found.map(|&item| self.template(item))
    }

    fn task_functions(&self, name: &str) -> impl Iterator<Item = FunctionId> {
        self.prelude_functions(TASKS_MODULE, name)
    }

    /// What has to be checked even if a session's line does not reach it.
    pub(crate) fn task_roots(&self) -> Vec<FunctionId> {
        self.task_functions("abandon").chain(self.task_functions("resume").filter(|_| self.may_hold_tasks)).collect()
    }

    /// `None` if the program does not have the module.
    pub(crate) fn tasks(&self) -> Option<Tasks> {
        let [wait, next_frame, resume, abandon] =
            ["wait", "next_frame", "resume", "abandon"].map(|name| self.task_functions(name).next());
        let units = (0..).map(FunctionId).zip(&self.globals.units);
        Some(Tasks {
            wait: wait?,
            next_frame: next_frame?,
            resume: resume?,
            abandon: abandon?,
            module: self.globals.units[wait?.index()].module,
            field_defaults: units
                .filter(|unit| matches!(unit.1.source, Source::FieldDefault(..)))
                .map(|u| u.0)
                .collect(),
            ..Tasks::default()
        })
    }

    pub(crate) fn note_present_at_call(&mut self, span: Span) {
        if !self.scope.present.is_empty() {
            self.present_at_calls.insert((self.scope.unit, span), self.scope.present.clone());
        } else if !self.present_at_calls.is_empty() {
            self.present_at_calls.remove(&(self.scope.unit, span));
        }
    }

    /// Sends each call that starts tasks to the overload that also takes the place of the call.
    pub(crate) fn pass_origins(&self, program: &mut Program) {
        if program.tasks.is_none() {
            return;
        }
        let overloads = |name| self.task_functions(name).next().zip(self.task_functions(name).last());
        let twins: AHashMap<FunctionId, FunctionId> =
            ["task_new", "start", "wait_all", "wait_any"].into_iter().filter_map(overloads).collect();
        let mut line_starts: AHashMap<usize, Vec<usize>> = AHashMap::new();
        for body in program.functions.iter_mut().flat_map(|function| function.bodies()) {
            body.walk(&mut |expression| {
                let Kind::Call(callee, arguments) = &mut expression.kind else { return };
                let Some(&twin) = twins.get(callee) else { return };
                let (file, at) = (expression.span.file.0 as usize, expression.span.start as usize);
                let (path, text) = (self.modules[file].path, self.modules[file].text);
                let starts = line_starts
                    .entry(file)
                    .or_insert_with(|| [0].into_iter().chain(text.match_indices('\n').map(|end| end.0 + 1)).collect());
                let line = starts.partition_point(|&start| start <= at);
                let origin = format!("{path}:{line}:{}", text[starts[line - 1]..at].chars().count() + 1);
                *callee = twin;
                arguments.push(Expression::new(Kind::String(origin.into()), Type::STRING, expression.span));
            });
        }
    }

    pub(crate) fn describe_waiting_calls(&mut self, program: &mut Program) {
        for (key, call) in program.tasks.iter_mut().flat_map(|tasks| &mut tasks.calls) {
            call.text = crate::tags::hash(self.text(key.1));
            call.present = self.present_at_calls.remove(key).unwrap_or_default();
        }
    }
}
