//! What is still to be lowered: functions, and the forms of them that calls ask for.

use ahash::AHashMap;
use chasm_check::typed;
use chasm_syntax::{Code as ErrorCode, Diagnostic, Span};
use chasm_types::{SlotKind, Type};

use super::bindings::{Binding, Code, Variable};
use super::frames::frame_type;
use crate::{Function, FunctionId, Program};

/// In instructions. A function of many refs that calls itself with them in other orders has factorially many forms.
const MOST_IN_FORMS: usize = 2_000_000;

/// Code, with what its captures and parameters stand for. Variable `n` is the `n`th parameter.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Form {
    pub code: Code,
    pub bindings: Vec<Binding>,
    /// See [`super::waiting`].
    pub waits: bool,
}

pub struct Job {
    pub id: FunctionId,
    pub form: Form,
    pub parameters: Vec<SlotKind>,
    /// The call that asked for it, unless it is a function that takes only values.
    cause: Option<Span>,
    /// For the function that resumes the closures of a function type, that type.
    pub resumes: Option<Type>,
}

#[derive(Default)]
pub struct Queue {
    is_queued: Vec<bool>,
    plain: Vec<FunctionId>,
    forms: AHashMap<Form, FunctionId>,
    jobs: Vec<Job>,
    in_forms: usize,
    /// The type of the frames of each form that waits, and how many such types there are of each name.
    frame_types: AHashMap<FunctionId, Type>,
    namesakes: AHashMap<String, usize>,
    /// By the type of the frames, each function that resumes some, with their tags.
    frames: AHashMap<Type, Vec<(FunctionId, Vec<usize>)>>,
    /// Those that have to know all the tags.
    last_jobs: Vec<Job>,
}

impl Form {
    /// The variables that it may assign for its caller.
    pub fn outputs(&self, source: &typed::Program) -> Vec<Variable> {
        let mut outputs = Vec::new();
        for (binding, (_, is_assigned)) in self.bindings.iter().zip(self.code.inputs(source)) {
            binding.add_assigned(is_assigned, source, &mut outputs);
        }
        outputs.sort_unstable();
        outputs.dedup();
        outputs
    }
}

impl Queue {
    pub fn new(source: &typed::Program) -> Queue {
        let is_queued = vec![false; source.functions.len()];
        let mut queue = Queue { is_queued, ..Queue::default() };
        source.entry_points().for_each(|function| queue.add_plain(function));
        queue
    }

    pub fn add_plain(&mut self, function: FunctionId) {
        self.plain.extend((!std::mem::replace(&mut self.is_queued[function.index()], true)).then_some(function));
    }

    /// Gives the function to call.
    pub fn add(
        &mut self,
        form: Form,
        parameters: Vec<SlotKind>,
        cause: Span,
        source: &typed::Program,
        program: &mut Program,
    ) -> FunctionId {
        let mut inputs = form.bindings.iter().zip(form.code.inputs(source));
        if form.code.closure.is_none()
            && !form.waits
            && inputs.all(|(binding, input)| matches!(binding, Binding::Variables(_)) && !input.1)
        {
            self.add_plain(form.code.function);
            return form.code.function;
        }
        if let Some(&id) = self.forms.get(&form) {
            return id;
        }
        let (function, closure) = (&source.functions[form.code.function.index()], form.code.closure(source));
        let (id, name) = (FunctionId::new(program.functions.len()), closure.map_or(&function.name, |one| &one.name));
        program.functions.push(Function::named(name.clone()));
        if form.waits {
            program.functions.push(Function::named(name.clone()));
            let stored = function.dispatches().or(closure.filter(|one| one.is_kept).map(|one| one.ty));
            let ty = stored.unwrap_or_else(|| {
                let count = self.namesakes.entry(name.to_string()).and_modify(|count| *count += 1).or_insert(1);
                frame_type(&format!("a call of {name} ({count})"), &mut program.types)
            });
            self.frame_types.insert(id, ty);
            if function.dispatches().is_some() {
                let (id, form) = (self.resumption(id).0, form.clone());
                self.last_jobs.push(Job { id, form, parameters: Vec::new(), cause: None, resumes: Some(ty) });
            }
        }
        self.forms.insert(form.clone(), id);
        self.jobs.push(Job { id, form, parameters, cause: Some(cause), resumes: None });
        id
    }

    /// The function that resumes a form that waits, and the type of its frames.
    pub fn resumption(&self, start: FunctionId) -> (FunctionId, Type) {
        (FunctionId(start.0 + 1), self.frame_types[&start])
    }

    pub fn add_frames(&mut self, ty: Type, resume: FunctionId, tags: Vec<usize>) {
        self.frames.entry(ty).or_default().push((resume, tags));
    }

    pub fn frames_of(&mut self, ty: Type) -> Vec<(FunctionId, Vec<usize>)> {
        self.frames.remove(&ty).unwrap_or_default()
    }

    pub fn next(&mut self, source: &typed::Program) -> Option<Job> {
        let Some(id) = self.plain.pop() else { return self.jobs.pop().or_else(|| self.last_jobs.pop()) };
        let (function, mut parameters) = (&source.functions[id.index()], Vec::new());
        let bind = |local: &typed::Local| {
            let first = parameters.len();
            parameters.extend(source.types.slot_kinds(local.ty));
            Binding::Variables((first..parameters.len()).collect())
        };
        let bindings = function.locals[..function.parameter_count].iter().map(bind).collect();
        Some(Job {
            id,
            form: Form { code: Code { function: id, closure: None }, bindings, waits: false },
            parameters,
            cause: None,
            resumes: None,
        })
    }

    pub fn weigh(&mut self, job: &Job, lowered: &Function) -> Result<(), Diagnostic> {
        let Some(call) = job.cause.filter(|&call| call != Span::default()) else { return Ok(()) };
        self.in_forms += lowered.size() + lowered.value_count();
        if self.in_forms <= MOST_IN_FORMS {
            return Ok(());
        }
        let title = format!("`{}` is called in too many ways", lowered.name);
        Err(Diagnostic::new(ErrorCode::PastLimit, title, call, "this is one more").help(
            "a function is compiled once for each mixture of refs and closures; pass instances of a class instead",
        ))
    }
}
