//! Code that runs in a task and may wait.
//!
//! It is lowered as if a wait were an ordinary step, with a note of what is in scope there. [`super::frames`] then cuts
//! it into two functions: one that starts it, and one that resumes it from a *frame*. A frame is a function value, whose
//! tag says which wait it is at, and whose captures are the variables and the frame of the call that is waiting.
//!
//! After its results and outputs, each of the two gives a tag, an environment and the seconds to wait. The tag is 0 if it
//! has ended. What a closure that is not kept has captured stays with the caller, which passes it again on resuming.
//! Called from outside a task, the same code is lowered plainly, and a wait in it is a fault.

use chasm_check::tasks::{Tasks, WaitingCall};
use chasm_check::typed::{self, Expression, LocalId, Storage};
use chasm_syntax::Span;
use chasm_types::arithmetic::Comparison;
use chasm_types::{SlotKind, Type};
use smallvec::smallvec;
use smol_str::SmolStr;

use super::bindings::{Binding, Code, Variable};
use super::builder::{Label, Lowered};
use super::frames::{Callee, Layout, Point, SAME_FRAME, Saved};
use super::resuming::{resume_function, start_function};
use super::{Form, Job, Lowering, nothing};
use crate::inspection::Detail;
use crate::{Constant, ExitKind, FunctionId, Op, Value, Values};

/// What comes after the results and outputs.
pub const SUSPENSION: [SlotKind; 3] = [SlotKind::Int, SlotKind::Reference, SlotKind::Float];

#[derive(Default)]
pub struct Waiting {
    /// The variables that the caller passes again.
    pub outer: Vec<Variable>,
    pub points: Vec<Point>,
    /// Those in scope.
    locals: Vec<LocalId>,
    /// The values that unfinished expressions may still use, each with how many of the parts had begun.
    held: Vec<(usize, Type, Values)>,
    /// The heads and bodies of the open loops, each with the first value that it made and its first local.
    parts: Vec<(SmolStr, Value, usize)>,
}

/// How much was in scope.
#[derive(Clone, Copy, Default)]
pub struct Mark([usize; 3], usize);

impl Form {
    /// Whether it may wait if a task calls it.
    pub fn may_wait(code: Code, bindings: &[Binding], source: &typed::Program, tasks: &Tasks) -> bool {
        let function = &source.functions[code.function.index()];
        let local = |id: LocalId| &function.locals[id.index()];
        let takes_ref = code.closure.is_none() && code.inputs(source).any(|(_, is_place)| is_place);
        let input_waits = |(binding, (id, _)): (&Binding, (LocalId, bool))| match binding {
            Binding::Closure(code, captures) => Form::may_wait(*code, captures, source, tasks),
            _ => {
                tasks.waiting_types.contains(&local(id).ty)
                    && (function.dispatches().is_some() || tasks.called_parameters.contains(&(code.function, id)))
            }
        };
        !takes_ref
            && (tasks.waiting.contains(&(code.function, code.closure))
                || bindings.iter().zip(code.inputs(source)).any(input_waits))
    }

    /// The inputs that stay with the caller.
    fn is_outer(&self, position: usize, source: &typed::Program) -> bool {
        matches!(self.bindings[position], Binding::Closure(..))
            || self.code.closure(source).is_some_and(|closure| !closure.is_kept && position < closure.captures.len())
    }

    fn outer_variables(&self, source: &typed::Program) -> Vec<Variable> {
        let mut variables = Vec::new();
        for position in (0..self.bindings.len()).filter(|&position| self.is_outer(position, source)) {
            self.bindings[position].renamed(&mut |variable| {
                variables.push(variable);
                variable
            });
        }
        variables.sort_unstable();
        variables.dedup();
        variables
    }
}

impl<'a> Lowering<'a> {
    /// Once the inputs are bound.
    pub(super) fn begin_waiting(&mut self, form: &Form) {
        let mut waiting = Waiting { outer: form.outer_variables(self.source), ..Waiting::default() };
        for (position, (id, _)) in self.code.inputs(self.source).enumerate() {
            if form.is_outer(position, self.source) {
                continue;
            }
            waiting.locals.push(id);
            // An instance's index is always 0, and must not become part of a frame.
            if let Binding::Element { ty, container, .. } = self.bindings[&id] {
                let binding = self.instance(ty, self.builder.get(container));
                self.bindings.insert(id, binding);
            }
        }
        (self.waiting, self.inspecting.scope) = (Some(waiting), None);
    }

    pub(super) fn mark(&self) -> Mark {
        let waiting = self.waiting.as_ref().map(|it| [it.locals.len(), it.held.len(), it.parts.len()]);
        Mark(waiting.unwrap_or_default(), self.inspecting.in_scope.len())
    }

    /// What has been declared or worked out since is no longer in use.
    pub(super) fn leave_scope(&mut self, mark: Mark) {
        self.drop_held(mark);
        self.unlist(mark.1);
        if let Some(waiting) = &mut self.waiting {
            waiting.locals.truncate(mark.0[0]);
            waiting.parts.truncate(mark.0[2]);
        }
    }

    pub(super) fn drop_held(&mut self, mark: Mark) {
        self.waiting.iter_mut().for_each(|waiting| waiting.held.truncate(mark.0[1]));
    }

    pub(super) fn hold(&mut self, ty: Type, values: &[Value]) {
        if let Some(waiting) =
            self.waiting.as_mut().filter(|_| !values.is_empty() && values.len() == self.types.size(ty))
        {
            waiting.held.push((waiting.parts.len(), ty, values.into()));
        }
    }

    pub(super) fn note_in_scope(&mut self, id: LocalId) {
        self.waiting.iter_mut().for_each(|waiting| waiting.locals.push(id));
        if self.detail().has_locals() {
            self.inspecting.in_scope.push(id);
            self.inspecting.scope = None;
        }
    }

    /// A loop's hidden state is named after its variable, so that another loop's is never taken for it.
    pub(super) fn begin_part(&mut self, variable: Option<LocalId>) {
        let first = Value::new(self.builder.function.value_count());
        let Some(waiting) = &mut self.waiting else { return };
        let name = variable.map(|id| format!("for {}", self.function.locals[id.index()].name).into());
        waiting.parts.push((name.unwrap_or_default(), first, waiting.locals.len()));
    }

    /// The variables that stand for a local in a frame.
    fn own_variables(&self, binding: &Binding, storage: Storage) -> Vec<Variable> {
        match (binding, storage) {
            (Binding::Variables(all), _) => all.to_vec(),
            (Binding::Mirrored(both), _) => self.own_variables(&both[0], storage),
            (&Binding::Element { container, .. }, Storage::Shared(_)) => vec![container],
            _ => Vec::new(),
        }
    }

    /// Those that a wait gives new values, since they come out of a frame, which another version may have made.
    pub(super) fn variables_renewed_by_waits(&self) -> Vec<Variable> {
        let Some(waiting) = &self.waiting else { return Vec::new() };
        let own = |id: &LocalId| self.own_variables(&self.bindings[id], self.function.locals[id.index()].storage);
        waiting.locals.iter().flat_map(own).chain(waiting.outer.iter().copied()).collect()
    }

    /// The call at this place, if it is one where this code may wait.
    pub(super) fn waiting_call(&self, span: Span) -> Option<(&'a Tasks, &'a WaitingCall)> {
        let tasks = self.source.tasks.as_ref().filter(|_| self.waiting.is_some())?;
        Some((tasks, tasks.calls.get(&(self.code.function, span))?))
    }

    /// Whether a call from here is to the form that can wait.
    pub(super) fn calls_waiting(&self, code: Code, bindings: &[Binding], span: Span) -> bool {
        let is_candidate = self.function.dispatches().is_some() || self.waiting_call(span).is_some();
        let tasks = self.source.tasks.as_ref().filter(|_| self.waiting.is_some() && is_candidate);
        tasks.is_some_and(|tasks| Form::may_wait(code, bindings, self.source, tasks))
    }

    /// `None` unless it is a call of `wait` or `next_frame`.
    pub(super) fn wait(&mut self, callee: FunctionId, arguments: &[Expression], span: Span) -> Option<Lowered> {
        let tasks = self.source.tasks.as_ref().filter(|tasks| [tasks.wait, tasks.next_frame].contains(&callee))?;
        Some(self.all(arguments).and_then(|given| {
            if self.waiting_call(span).is_none() {
                let why = "only a task can wait: this was called outside one, or by a function that takes a ref";
                return Err(self.fault(why, span));
            }
            let seconds = given.first().copied().unwrap_or_else(|| self.blank(SlotKind::Float));
            let dt = self.point(seconds, span, |_| None);
            Ok(if callee == tasks.next_frame { smallvec![dt] } else { smallvec![] })
        }))
    }

    /// What follows the call that starts a form. `passed` has the variable behind each of its parameters.
    pub(super) fn await_call(
        &mut self,
        (form, start): (&Form, FunctionId),
        passed: &[Variable],
        results: &[Value],
        suspension: &[Value],
        span: Span,
    ) {
        if self.function.dispatches().is_some() {
            // A stored closure's frames are values of its own type, so the caller keeps them, and this needs none.
            let outcome = [results, suspension].concat().into();
            let leave = |this: &mut Self| Err(this.builder.leave(ExitKind::Return, outcome, &[], &[]));
            _ = self.either(suspension[0], leave, |_| nothing());
            return;
        }
        let (outer, outputs) = (form.outer_variables(self.source), form.outputs(self.source));
        let (resume, frame_type) = self.queue.resumption(start);
        self.point(suspension[2], span, |this| {
            let current = |variables: &[Variable]| variables.iter().map(|&one| this.builder.get(passed[one])).collect();
            let (arguments, outputs) = (current(&outer), current(&outputs));
            Some(Callee {
                resume,
                frame_type,
                frame: suspension[..2].into(),
                arguments,
                results: results.into(),
                outputs,
            })
        });
    }

    /// Gives the `dt` of the update that resumes it.
    fn point(&mut self, seconds: Value, span: Span, callee: impl FnOnce(&Self) -> Option<Callee>) -> Value {
        let (variables, unknown) = (self.variables_renewed_by_waits(), self.blank(SlotKind::Float));
        self.builder.begin_loop(variables, &[]);
        let dt = self.builder.begin_loop(Vec::new(), &[unknown]).1[0];
        let (Some(waiting), Some((_, call))) = (&self.waiting, self.waiting_call(span)) else { return dt };
        let current = |variables: &[Variable]| variables.iter().map(|&one| self.builder.get(one)).collect::<Values>();
        let outside_loops = waiting.parts.first().map_or(usize::MAX, |part| part.2);
        // A debugger can change any of them.
        let outside_loops = if self.detail().is(Detail::Steps) { 0 } else { outside_loops };
        let saved = |(position, id): (usize, &LocalId)| {
            let local = &self.function.locals[id.index()];
            Saved {
                name: local.name.clone(),
                ty: local.stored_type(),
                values: current(&self.own_variables(&self.bindings[id], local.storage)),
                is_constant: position < outside_loops && (!local.is_assigned || local.storage != Storage::Value),
                is_present: call.present.contains(id),
                is_spare: false,
                is_listed: self.inspecting.in_scope.contains(id),
            }
        };
        let point = Point {
            dt,
            seconds,
            span,
            text: call.text,
            variables: waiting.locals.iter().enumerate().map(saved).filter(|one| !one.values.is_empty()).collect(),
            outer: current(&waiting.outer),
            outputs: current(&self.outputs),
            held: waiting.held.clone(),
            parts: waiting.parts.iter().map(|part| (part.0.clone(), part.1)).collect(),
            callee: callee(self),
        };
        // A frame is refused if one of its own is `nil`, but these come from the caller's.
        let is_outer = |id: &&LocalId| self.bindings.contains_key(id) && !waiting.locals.contains(id);
        let narrowed: Vec<LocalId> = call.present.iter().filter(is_outer).copied().collect();
        self.waiting.iter_mut().zip([point]).for_each(|(waiting, point)| waiting.points.push(point));
        for id in narrowed {
            let why = format!("`{}` was `nil` when this task began to wait", self.function.locals[id.index()].name);
            let tag = self.load_bound(&self.bindings[&id].clone(), 0, &[Type::INT], span);
            _ = tag.and_then(|tag| self.either(tag[0], |_| nothing(), |this| Err(this.fault(&why, span))));
        }
        dt
    }

    pub(super) fn blank(&mut self, kind: SlotKind) -> Value {
        match kind {
            SlotKind::Reference => self.string(b""),
            _ => self.builder.function.new_constant(kind, Constant::Scalar(0)),
        }
    }

    /// Cuts the function in two, if it is one that waits.
    pub(super) fn finish_waiting(&mut self, job: &Job) {
        let (Some(waiting), Some(tasks)) = (self.waiting.take(), &self.source.tasks) else { return };
        self.builder.function.results.extend(SUSPENSION);
        if self.function.dispatches().is_some() {
            return;
        }
        let (resume, ty) = self.queue.resumption(job.id);
        let mut layout = Layout::new(&self.builder.function, waiting.points);
        layout.add_tags(ty, &tasks.names[&(self.code.function, self.code.closure)], &mut self.program.types);
        self.queue.add_frames(ty, resume, layout.points.iter().map(|point| point.1.tag).collect());
        if self.detail().has_locals() {
            self.describe_waits(ty, &mut layout);
        }
        let original = &self.builder.function;
        let outer = waiting.outer.iter().map(|&variable| job.parameters[variable]);
        self.program.functions[resume.index()] = resume_function(job.id, original, &layout, outer, self.program);
        self.builder.function = start_function(job.id, original, &layout, self.program);
    }

    /// The body of the module's `resume(task, dt)`.
    pub(super) fn resume_task(&mut self) -> Lowered {
        let (span, [task, dt], zero) = (Span::default(), [0, 1].map(|one| self.builder.get(one)), self.int(0));
        let class = self.function.locals[0].ty;
        let fields = self.types.as_struct(self.types.body(class)).map_or(&[][..], |body| &body.fields);
        let rest = fields.iter().find(|field| self.types.as_function(field.ty).is_some()).expect("a task has one");
        let function = self.source.functions.iter().position(|function| function.dispatches() == Some(rest.ty));
        let code = Code { function: FunctionId::new(function.expect("its written body calls one")), closure: None };
        let form = Form { code, bindings: vec![Binding::Variables([0, 1].into())], waits: true };
        let start = self.queue.add(form, SUSPENSION[..2].into(), span, self.source, self.program);
        let frame = self.load_slots(class, task, zero, rest.offset, self.types.slots(rest.ty));
        let call = Op::Call(self.queue.resumption(start).0);
        let outcome = self.emit_slots(call, smallvec![frame[0], frame[1], dt], SUSPENSION, self.function.body.span);
        let same = self.int(SAME_FRAME);
        let is_same = self.compare(Comparison::Equal, outcome[0], same);
        let store = |this: &mut Self| {
            this.store_slots(class, task, zero, rest.offset, &outcome[..2]);
            Ok(smallvec![this.not(outcome[0]), outcome[2]])
        };
        self.either(is_same, |_| Ok(smallvec![zero, outcome[2]]), store)
    }

    /// The function that resumes the frames of a function type's closures. `start` calls one that has not begun.
    pub(super) fn dispatch_frames(&mut self, ty: Type, start: FunctionId) {
        let span = Span::default();
        let parameters = Values::from_iter(SUSPENSION.map(|kind| self.builder.parameter(kind)));
        let results = self.program.functions[start.index()].results.clone();
        let (other, mut table, mut arms) = (self.builder.label(), Vec::<Label>::new(), Vec::new());
        for (resume, tags) in self.queue.frames_of(ty) {
            let label = self.builder.label();
            arms.push((label, resume, parameters.clone()));
            table.resize(table.len().max(tags.iter().max().map_or(0, |last| last + 1)), other);
            tags.iter().for_each(|&tag| table[tag] = label);
        }
        table.push(other);
        self.builder.leave(ExitKind::Switch(0), smallvec![parameters[0]], &table, &[]);
        if self.function.parameter_count == 1 {
            arms.push((other, start, parameters[..2].into()));
        } else if self.builder.enter(other).is_ok() {
            self.fault(super::frames::CODE_IS_GONE, span);
        }
        for (label, callee, arguments) in arms {
            if self.builder.enter(label).is_ok() {
                let outcome = self.emit_slots(Op::Call(callee), arguments, results.iter().copied(), span);
                self.builder.leave(ExitKind::Return, outcome, &[], &[]);
            }
        }
        self.builder.function.results = results;
        self.builder.function.order_blocks();
    }
}
