//! What is still to be lowered: functions, and the forms of them that calls ask for.

use ahash::AHashMap;
use chasm_check::typed;
use chasm_syntax::{Code as ErrorCode, Diagnostic, Span};
use chasm_types::SlotKind;

use super::bindings::{Binding, Code, Variable};
use crate::{Function, FunctionId, Program};

/// In instructions. A function of many refs that calls itself with them in other orders has factorially many forms.
const MOST_IN_FORMS: usize = 2_000_000;

/// Code, with what its captures and parameters stand for. Variable `n` is the `n`th parameter.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Form {
    pub code: Code,
    pub bindings: Vec<Binding>,
}

pub struct Job {
    pub id: FunctionId,
    pub form: Form,
    pub parameters: Vec<SlotKind>,
    /// The call that asked for it, unless it is a function that takes only values.
    cause: Option<Span>,
}

pub struct Queue {
    is_queued: Vec<bool>,
    plain: Vec<FunctionId>,
    forms: AHashMap<Form, FunctionId>,
    jobs: Vec<Job>,
    in_forms: usize,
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
        let mut queue = Queue { is_queued, plain: Vec::new(), forms: AHashMap::new(), jobs: Vec::new(), in_forms: 0 };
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
            && inputs.all(|(binding, input)| matches!(binding, Binding::Variables(_)) && !input.1)
        {
            self.add_plain(form.code.function);
            return form.code.function;
        }
        *self.forms.entry(form).or_insert_with_key(|form| {
            let around = &source.functions[form.code.function.index()].name;
            let id = FunctionId::new(program.functions.len());
            program.functions.push(Function::named(form.code.closure(source).map_or(around, |one| &one.name).clone()));
            self.jobs.push(Job { id, form: form.clone(), parameters, cause: Some(cause) });
            id
        })
    }

    pub fn next(&mut self, source: &typed::Program) -> Option<Job> {
        let Some(id) = self.plain.pop() else { return self.jobs.pop() };
        let (function, mut parameters) = (&source.functions[id.index()], Vec::new());
        let bind = |local: &typed::Local| {
            let first = parameters.len();
            parameters.extend(source.types.slot_kinds(local.ty));
            Binding::Variables((first..parameters.len()).collect())
        };
        let bindings = function.locals[..function.parameter_count].iter().map(bind).collect();
        Some(Job { id, form: Form { code: Code { function: id, closure: None }, bindings }, parameters, cause: None })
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
