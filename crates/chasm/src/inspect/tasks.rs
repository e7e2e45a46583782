//! The tasks of a halted script. Nothing lists them, so they are looked for among all that it can reach.

use std::path::Path;

use ahash::{AHashMap, AHashSet};
use chasm_runtime::heap::{Array, bytes_of, fields_of, retain};
use chasm_types::{Slot, TASKS_MODULE, Type, TypeKind, WAITING_CALL};

use super::halted::{Call, Halted, Located, Values};
use super::values::{Path as ValuePath, Spot};

/// The same for as long as the task lasts, unless the program is reloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TaskId(Slot);

pub struct WaitingTask<'a> {
    pub id: TaskId,
    /// The `file:line:column` where it was started.
    pub origin: String,
    /// The program's own, innermost first. One that has yet to begin has none.
    pub calls: Vec<Call<'a>>,
}

/// A task that a count is held on.
#[derive(Default)]
struct Followed(Option<Slot>);

impl<'a> Halted<'a> {
    /// Those that have not ended and are not running.
    pub fn waiting_tasks(&mut self) -> Vec<WaitingTask<'a>> {
        let running = self.running_tasks();
        let waiting = Vec::from_iter(self.all_tasks().into_iter().filter(|task| !running.contains(&TaskId(task.1))));
        waiting.into_iter().filter_map(|(ty, task)| self.describe(ty, task)).collect()
    }

    /// Outermost first.
    pub fn running_tasks(&self) -> Vec<TaskId> {
        let Some(list) = crate::tasks::running_list(self.program).filter(|&list| self.ready.get(list) == Some(&true))
        else {
            return Vec::new();
        };
        // SAFETY: it is an array of optional tasks, and none of them is `nil`.
        unsafe {
            let array = Array::from_slot(self.runtime.globals()[self.program.slots(list).start]);
            (0..array.len()).map(|index| TaskId(*array.element(index, 2).add(1))).collect()
        }
    }

    /// How many of the program's own calls are active in the innermost running task.
    pub fn depth_in_task(&self) -> u64 {
        let runs_task = |located: &Located| {
            self.name(&located.site) == "resume" && self.place(located.site.span).path == Path::new(TASKS_MODULE)
        };
        self.located().take_while(|located| !runs_task(located)).filter(|one| self.is_own(&one.site)).count() as u64
    }

    /// Keeps a running or waiting task, in place of any other, so that later halts can ask after it.
    pub fn follow(&mut self, task: Option<TaskId>) {
        let exists =
            |task: &TaskId| self.running_tasks().contains(task) || self.all_tasks().iter().any(|it| it.1 == task.0);
        let task = task.filter(exists).map(|task| task.0);
        // SAFETY: the one has just been found, and the other has had a count since it was.
        unsafe {
            task.into_iter().for_each(|task| retain(task));
            let earlier = std::mem::replace(&mut self.state::<Followed>().0, task);
            earlier.into_iter().for_each(|earlier| self.runtime.heap.release(earlier));
        }
    }

    /// Nothing once it has ended.
    pub fn followed(&mut self) -> Option<TaskId> {
        // SAFETY: it has a count, and a task's first field says whether it is done.
        self.state::<Followed>().0.filter(|&task| unsafe { *fields_of(task) } == 0).map(TaskId)
    }

    /// With the type of their class.
    fn all_tasks(&mut self) -> Vec<(Type, Slot)> {
        if self.program.abandon_task.is_none() {
            return Vec::new();
        }
        let ready = (0..self.ready.len()).filter(|&index| self.ready[index]);
        let mut roots = Vec::from_iter(ready.map(ValuePath::Attribute));
        for call in self.stack(0..usize::MAX).0 {
            let locals = self.scope(&self.calls[call.id.0].site).locals.len();
            roots.extend((0..locals).map(|position| ValuePath::Local(call.id, position)));
        }
        let mut pending: Vec<Spot> = roots.into_iter().rev().filter_map(|root| self.root(root)).collect();
        let (types, mut may_lead_to_one, mut seen, mut found) =
            (self.runtime.types(), AHashMap::new(), AHashSet::new(), Vec::new());
        // A task has a function in it, and a function may have anything.
        let mut is_promising = |ty| *may_lead_to_one.entry(ty).or_insert_with(|| types.holds_functions(ty));
        while let Some(spot) = pending.pop() {
            let (slots, ty) = (spot.slots(), types.as_optional(spot.ty).unwrap_or(spot.ty));
            let is_object = matches!(types.kind(ty), TypeKind::Instance(..) | TypeKind::Array(_) | TypeKind::Map(..));
            if !is_promising(ty) || (is_object && !seen.insert(slots[slots.len() - 1])) {
                continue;
            }
            let Some(whole) = self.opened(spot) else { continue };
            let before = pending.len();
            if types.as_function(whole.ty).is_some() {
                let captures = self.captures(&whole).filter(|_| seen.insert(whole.slots()[1]));
                pending.extend(captures.map(|(_, captures)| captures));
            } else if types.is_task(whole.ty) {
                found.push((ty, slots[slots.len() - 1]));
                pending.extend(self.task_field(&whole, "_rest"));
            } else {
                let parts = self.positions(&whole).flat_map(|at| [self.key(&whole, at), self.part(&whole, at)]);
                pending.extend(parts.flatten());
            }
            pending[before..].reverse();
        }
        found
    }

    /// A function value's tag, and the tuple of what it has captured.
    fn captures(&self, function: &Spot) -> Option<(usize, Spot)> {
        let (types, slots) = (self.runtime.types(), function.slots());
        let closure = types.closures(function.ty).get((slots[0] as usize).checked_sub(1)?)?;
        Some((slots[0] as usize, self.in_memory(types.body(closure.environment?), fields_of(slots[1]))))
    }

    fn task_field(&self, fields: &Spot, name: &str) -> Option<Spot> {
        self.part(
            fields,
            self.runtime.types().as_struct(fields.ty)?.fields.iter().position(|field| field.name == name)?,
        )
    }

    fn describe(&mut self, class: Type, task: Slot) -> Option<WaitingTask<'a>> {
        let fields = self.in_memory(self.runtime.types().body(class), fields_of(task));
        let origin = self.task_field(&fields, "_origin").filter(|_| fields.slots()[0] == 0)?.slots()[0];
        // SAFETY: that field is a string.
        let origin = String::from_utf8_lossy(unsafe { bytes_of(origin) }).into_owned();
        let (mut frame, mut calls) = (self.task_field(&fields, "_rest"), Vec::new());
        while let Some(function) = frame.take() {
            let (slots, ir) = (function.slots(), &self.program.ir);
            let Some(site) = ir.inspection.waits.get(&(function.ty, slots[0] as usize)) else { break };
            let located = Located { site: ir.sites[site.index()], values: Values::Environment(slots[1]), skipped: 0 };
            if self.is_own(&located.site) {
                // SAFETY: it is a reference, and the count keeps it while the script stands still.
                unsafe { retain(slots[1]) };
                self.keep(function.ty, &slots);
                calls.push(self.add_call(located));
            }
            frame = self.captures(&function).and_then(|(tag, captures)| {
                let names = &self.runtime.types().closures(function.ty)[tag - 1].captures;
                self.part(&captures, names.iter().position(|capture| capture.name == WAITING_CALL)?)
            });
        }
        calls.reverse();
        Some(WaitingTask { id: TaskId(task), origin, calls })
    }
}
