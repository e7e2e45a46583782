//! The requests about a program that has stopped.

use std::ops::Range;

use ahash::AHashMap;
use chasm::inspect::{Call, CallId, Halted, Shown, TaskId, ValueId, WaitingTask};
use chasm_runtime::tidy_path;
use serde::Deserialize;
use serde_json::{Value, json};

use super::reception::{Counting, MAIN_THREAD};
use super::stepping::{Step, Stride};
use super::wire::{Answer, Request};

/// For an editor that does not ask for them a page at a time.
const MOST_PARTS: usize = 10_000;

/// The number of each waiting task, which it keeps from one stop to the next.
#[derive(Default)]
pub struct Threads {
    numbers: AHashMap<TaskId, u64>,
    given: u64,
}

pub struct Stopped<'a, 'halt> {
    halted: &'a mut Halted<'halt>,
    threads: &'a mut Threads,
    counting: Counting,
    fault: Option<&'a str>,
    /// Found when they are first asked for, each with its number.
    tasks: Option<Vec<(u64, WaitingTask<'halt>)>>,
    /// What each reference to variables stands for, from 1.
    holders: Vec<Holder>,
    /// By reference and name.
    listed: AHashMap<(usize, String), ValueId>,
    /// Once the editor has said how.
    pub going_on: Option<Option<Step>>,
}

#[derive(Clone, Copy)]
enum Holder {
    Locals(CallId),
    Attributes,
    Value { id: ValueId, is_container: bool },
}

/// Those of any of the requests.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Arguments {
    thread_id: u64,
    frame_id: Option<usize>,
    variables_reference: usize,
    #[serde(alias = "startFrame")]
    start: usize,
    #[serde(alias = "levels")]
    count: usize,
    filter: Option<String>,
    name: String,
    value: String,
    expression: String,
}

impl Arguments {
    fn range(&self, most: usize) -> Range<usize> {
        self.start..self.start.saturating_add(if self.count == 0 { most } else { self.count })
    }

    fn call(&self) -> Option<CallId> {
        self.frame_id?.checked_sub(1).map(CallId)
    }
}

impl<'a, 'halt> Stopped<'a, 'halt> {
    pub fn new(
        halted: &'a mut Halted<'halt>,
        threads: &'a mut Threads,
        counting: Counting,
        fault: Option<&'a str>,
    ) -> Self {
        let (tasks, holders, listed, going_on) = Default::default();
        Stopped { halted, threads, counting, fault, tasks, holders, listed, going_on }
    }

    pub fn answer(&mut self, request: &Request) -> Answer {
        let arguments: Arguments = request.arguments()?;
        match request.command.as_str() {
            "threads" => Ok(self.threads()),
            "stackTrace" => self.stack(&arguments),
            "scopes" => self.scopes(&arguments),
            "variables" => self.variables(&arguments),
            "setVariable" => self.set(&arguments),
            "evaluate" => {
                let call = arguments.call().or_else(|| self.halted.innermost_call());
                let shown = self.halted.evaluate(&arguments.expression, call)?;
                // It may have started or ended some.
                self.tasks = None;
                Ok(shown
                    .map_or(json!({ "result": "", "variablesReference": 0 }), |shown| self.describe(&shown, "result")))
            }
            "exceptionInfo" => {
                let message = self.fault.ok_or("the program has not stopped at a fault")?;
                Ok(json!({ "exceptionId": "Fault", "description": message, "breakMode": "always" }))
            }
            "continue" => {
                self.going_on = Some(None);
                Ok(json!({ "allThreadsContinued": true }))
            }
            "next" => self.step(Stride::Over, &arguments),
            "stepIn" => self.step(Stride::Into, &arguments),
            "stepOut" => self.step(Stride::Out, &arguments),
            command => Err(format!("`{command}` is not supported now")),
        }
    }

    /// For a program that goes on at once. An expression sees only the attributes, and its value has no parts to ask for.
    pub fn answer_in_passing(&mut self, request: &Request) -> Answer {
        match request.command.as_str() {
            "threads" => Ok(self.threads()),
            "evaluate" => {
                let shown = self.halted.evaluate(&request.arguments::<Arguments>()?.expression, None)?;
                Ok(json!({ "result": shown.map(|shown| shown.text).unwrap_or_default(), "variablesReference": 0 }))
            }
            _ => Err("the program is running".into()),
        }
    }

    fn tasks(&mut self) -> &[(u64, WaitingTask<'halt>)] {
        self.tasks.get_or_insert_with(|| {
            let Threads { numbers, given } = self.threads;
            let number = |task: WaitingTask<'halt>| {
                let number = numbers.get(&task.id).copied().unwrap_or_else(|| {
                    *given += 1;
                    MAIN_THREAD + *given
                });
                (number, task)
            };
            let tasks = Vec::from_iter(self.halted.waiting_tasks().into_iter().map(number));
            *numbers = tasks.iter().map(|(number, task)| (task.id, *number)).collect();
            tasks
        })
    }

    /// Nothing for the main thread.
    fn task(&mut self, thread: u64) -> Result<Option<&WaitingTask<'halt>>, String> {
        if thread <= MAIN_THREAD {
            return Ok(None);
        }
        let found = self.tasks().iter().find(|task| task.0 == thread);
        found.map(|task| Some(&task.1)).ok_or("that task is no longer waiting".into())
    }

    fn threads(&mut self) -> Value {
        let named = |(number, task): &(u64, WaitingTask)| {
            let within = task.calls.first().map(|call| format!(" in {}", call.function)).unwrap_or_default();
            json!({ "id": number, "name": format!("task{within}, started at {}", task.origin) })
        };
        let main = json!({ "id": MAIN_THREAD, "name": "main" });
        json!({ "threads": Vec::from_iter([main].into_iter().chain(self.tasks().iter().map(named))) })
    }

    fn stack(&mut self, arguments: &Arguments) -> Answer {
        let ([lines, columns], range) = (self.counting.shortfall(), arguments.range(MOST_PARTS));
        let frame = |Call { id, function, place }: &Call| {
            let path = tidy_path(&std::path::absolute(place.path).unwrap_or_else(|_| place.path.into()));
            let source = json!({ "name": path.file_name().unwrap_or_default().to_string_lossy(), "path": path.to_string_lossy() });
            json!({ "id": id.0 + 1, "name": function, "source": source, "line": place.line() - lines, "column": place.column() - columns })
        };
        let (frames, count) = match self.task(arguments.thread_id)? {
            Some(task) => {
                (Vec::from_iter(task.calls.iter().take(range.end).skip(range.start).map(frame)), task.calls.len())
            }
            None => {
                let (calls, count) = self.halted.stack(range);
                (calls.iter().map(frame).collect(), count)
            }
        };
        Ok(json!({ "stackFrames": frames, "totalFrames": count }))
    }

    fn scopes(&mut self, arguments: &Arguments) -> Answer {
        let call = arguments.call().ok_or("there is no such frame")?;
        let [locals, attributes] = [Holder::Locals(call), Holder::Attributes].map(|holder| self.refer_to(holder));
        Ok(json!({ "scopes": [
            { "name": "Locals", "presentationHint": "locals", "variablesReference": locals, "expensive": false },
            { "name": "Attributes", "variablesReference": attributes, "expensive": false },
        ] }))
    }

    fn variables(&mut self, arguments: &Arguments) -> Answer {
        let listed = self.list(arguments)?;
        Ok(json!({ "variables": Vec::from_iter(listed.iter().map(|shown| self.describe(shown, "value"))) }))
    }

    fn list(&mut self, arguments: &Arguments) -> Result<Vec<Shown>, String> {
        let (reference, range) = (arguments.variables_reference, arguments.range(MOST_PARTS));
        let holder = *self.holders.get(reference.wrapping_sub(1)).ok_or("those variables are from an earlier stop")?;
        let is_indexed = matches!(holder, Holder::Value { is_container: true, .. });
        let page = |all: Vec<Shown>| all.into_iter().take(range.end).skip(range.start).collect();
        let listed = match holder {
            _ if arguments.filter.as_ref().is_some_and(|filter| (filter == "indexed") != is_indexed) => Vec::new(),
            Holder::Locals(call) => page(self.halted.locals(call)),
            Holder::Attributes => page(self.halted.attributes()),
            Holder::Value { id, .. } => self.halted.parts(id, range),
        };
        self.listed.extend(listed.iter().map(|shown| ((reference, shown.name.clone()), shown.id)));
        Ok(listed)
    }

    fn set(&mut self, arguments: &Arguments) -> Answer {
        let key = (arguments.variables_reference, arguments.name.clone());
        if !self.listed.contains_key(&key) {
            self.list(arguments)?;
        }
        let target = *self.listed.get(&key).ok_or_else(|| format!("there is no `{}` here", arguments.name))?;
        let shown = self.halted.set(target, &arguments.value)?;
        Ok(self.describe(&shown, "value"))
    }

    fn step(&mut self, stride: Stride, arguments: &Arguments) -> Answer {
        let task = self.task(arguments.thread_id)?.map(|task| task.id);
        self.going_on = Some(Some(Step::begin(stride, task, self.halted)));
        Ok(Value::Null)
    }

    /// `field` is what the response calls the value's text.
    fn describe(&mut self, shown: &Shown, field: &str) -> Value {
        let Shown { id, is_container, parts, .. } = *shown;
        let reference = if parts == 0 { 0 } else { self.refer_to(Holder::Value { id, is_container }) };
        let mut described = json!({ field: shown.text, "type": shown.type_name, "variablesReference": reference });
        if !shown.name.is_empty() {
            described["name"] = shown.name.as_str().into();
        }
        if is_container {
            described["indexedVariables"] = parts.into();
        }
        described
    }

    fn refer_to(&mut self, holder: Holder) -> usize {
        self.holders.push(holder);
        self.holders.len()
    }
}
