//! The typed tree to IR. Structs and enums fall apart into their slots here.

mod bindings;
mod builder;
mod builtins;
mod calls;
mod containers;
mod control;
mod cursors;
mod expressions;
mod frames;
mod inspecting;
mod loops;
mod places;
mod queue;
mod resuming;
mod waiting;

use ahash::AHashMap;
use bindings::{Binding, Code, Variable};
use builder::{Builder, Label, Lowered, Unreachable};
use chasm_check::typed::{self, LocalId, Storage};
use chasm_syntax::{Diagnostic, Span};
use chasm_types::arithmetic::{Binary, Comparison};
use chasm_types::{Routine, Signature, SlotKind, Type, Types};
use queue::{Form, Job, Queue};
use smallvec::smallvec;

use crate::inspection::{Detail, Inspection};
use crate::{Constant, ExitKind, Function, FunctionId, Op, Program, Site, SiteId, Value, Values};

pub fn lower(
    source: &typed::Program,
    builtins: &[&'static Signature],
    detail: Detail,
    standard_files: &[bool],
) -> Result<Program, Diagnostic> {
    let mut program = Program {
        types: source.types.clone(),
        functions: source.functions.iter().map(|function| Function::named(function.name.clone())).collect(),
        globals: source.attributes.iter().flat_map(|attribute| source.types.slot_kinds(attribute.ty)).collect(),
        objects: Default::default(),
        sites: Vec::new(),
        fixed_lengths: Default::default(),
        cyclic: Vec::new(),
        inspection: Inspection { detail, ..Inspection::default() },
    };
    if detail.is_any() {
        program.sites.push(Site::new(Span::default(), FunctionId(0)));
        program.inspection.scopes.push(Default::default());
    }
    let attribute_slots = source.types.first_slots(source.attributes.iter().map(|attribute| attribute.ty));
    let (mut queue, kept) = (Queue::new(source), kept_closures(source));
    while let Some(job) = queue.next(source) {
        let mut lowering = Lowering {
            source,
            types: &source.types,
            builtins,
            attribute_slots: &attribute_slots,
            kept: &kept,
            builder: Builder::new(program.functions[job.id.index()].take()),
            program: &mut program,
            queue: &mut queue,
            id: job.id,
            code: job.form.code,
            function: &source.functions[job.form.code.function.index()],
            bindings: AHashMap::new(),
            assigned_by_closures: Vec::new(),
            outputs: job.form.outputs(source),
            loops: Vec::new(),
            current: Values::new(),
            waiting: None,
            standard_files,
            inspecting: Default::default(),
        };
        match job.resumes {
            Some(ty) => lowering.dispatch_frames(ty, FunctionId(job.id.0 - 1)),
            None => lowering.function(&job),
        }
        program.functions[job.id.index()] = lowering.builder.function;
        queue.weigh(&job, &program.functions[job.id.index()])?;
    }
    Ok(program)
}

/// For each function type, the code behind each tag from 1 on.
fn kept_closures(source: &typed::Program) -> AHashMap<Type, Vec<Option<Code>>> {
    let mut kept: AHashMap<Type, Vec<Option<Code>>> = AHashMap::new();
    for (function, closures) in (0..).map(FunctionId).zip(source.functions.iter().map(|one| &one.closures)) {
        for (position, closure) in closures.iter().enumerate().filter(|(_, closure)| closure.is_kept) {
            let codes = kept.entry(closure.ty).or_default();
            codes.resize(codes.len().max(closure.tag), None);
            codes[closure.tag - 1] = Some(Code { function, closure: Some(position) });
        }
    }
    kept
}

struct Lowering<'a> {
    source: &'a typed::Program,
    types: &'a Types,
    builtins: &'a [&'static Signature],
    attribute_slots: &'a [usize],
    kept: &'a AHashMap<Type, Vec<Option<Code>>>,
    program: &'a mut Program,
    queue: &'a mut Queue,
    id: FunctionId,
    code: Code,
    /// A closure's locals are those of the function around it.
    function: &'a typed::Function,
    bindings: AHashMap<LocalId, Binding>,
    /// What a call of a closure that is in scope may assign.
    assigned_by_closures: Vec<Variable>,
    /// What goes back to the caller after the results.
    outputs: Vec<Variable>,
    builder: Builder,
    loops: Vec<OpenLoop>,
    /// What the target of the innermost update held.
    current: Values,
    waiting: Option<waiting::Waiting>,
    standard_files: &'a [bool],
    inspecting: inspecting::Inspecting,
}

struct OpenLoop {
    next_turn: Label,
    exit: Label,
}

impl Lowering<'_> {
    fn function(&mut self, job: &Job) {
        for &kind in &job.parameters {
            let value = self.builder.parameter(kind);
            let value = self.separate(value);
            self.builder.declare(value);
        }
        for ((id, _), binding) in self.code.inputs(self.source).zip(&job.form.bindings) {
            match (self.function.locals[id.index()].storage, binding) {
                // A parameter, since a capture has been moved to the heap already.
                (Storage::Shared(_), Binding::Variables(variables)) => {
                    self.declare(id, &Values::from_iter(variables.iter().map(|&one| self.builder.get(one))));
                }
                _ => self.bind(id, binding.clone()),
            }
        }
        if job.form.waits {
            self.begin_waiting(&job.form);
        }
        let (body, result) = match self.code.closure(self.source) {
            Some(closure) => (&closure.body, closure.body_type),
            None => {
                self.bind_shared_variables();
                (&self.function.body, self.function.result)
            }
        };
        let resumes_task = self.source.tasks.as_ref().is_some_and(|tasks| tasks.resume == self.code.function);
        if let Ok(mut values) = if resumes_task { self.resume_task() } else { self.body(body) } {
            values.truncate(self.types.size(result));
            self.leave(values);
        }
        let outputs = self.outputs.iter().map(|&output| job.parameters[output]);
        self.builder.function.results = self.types.slot_kinds(result).chain(outputs).collect();
        self.builder.function.order_blocks();
        self.finish_waiting(job);
    }

    /// Those that closures from a session's earlier lines may hold.
    fn bind_shared_variables(&mut self) {
        for mirror in self.function.mirrors.iter().filter(|mirror| mirror.is_shared_already) {
            let (ty, slot) = (self.function.locals[mirror.local.index()].stored_type(), mirror.attribute.index());
            let object = self.emit(Op::LoadGlobal(self.attribute_slots[slot] as u32), smallvec![], ty, Span::default());
            let binding = self.instance(ty, object[0]);
            self.bind(mirror.local, binding);
        }
    }

    fn leave(&mut self, mut results: Values) -> Unreachable {
        results.extend(self.outputs.iter().map(|&output| self.builder.get(output)));
        if self.waiting.is_some() {
            results.extend(waiting::SUSPENSION.map(|kind| self.blank(kind)));
        }
        self.builder.leave(ExitKind::Return, results, &[], &[])
    }

    /// Adds an instruction whose results make up a value of this type.
    fn emit(&mut self, op: Op, arguments: Values, result: Type, span: Span) -> Values {
        if self.source.followed.is_empty() {
            return self.emit_slots(op, arguments, self.types.slot_kinds(result), span);
        }
        self.announce_before(op, &arguments, span);
        let results = self.emit_slots(op, arguments.clone(), self.types.slot_kinds(result), span);
        self.announce_after(op, &arguments, span);
        results
    }

    fn emit_slots(
        &mut self,
        op: Op,
        arguments: Values,
        results: impl IntoIterator<Item = SlotKind>,
        span: Span,
    ) -> Values {
        let mut site = SiteId(0);
        if self.detail().is_any() {
            site = self.inspected_site(op, span);
        } else if op.can_fault() {
            site = SiteId::new(self.program.sites.len());
            self.program.sites.push(Site::new(span, self.id));
        }
        let instruction = self.builder.function.new_instruction(op, arguments, results, site);
        let results = instruction.results().collect();
        self.builder.add(instruction);
        results
    }

    fn load_slot(&mut self, op: Op, arguments: Values, leaf: Type) -> Value {
        self.emit_slots(op, arguments, [self.types.slot_kind(leaf)], Span::default())[0]
    }

    /// Adds an instruction that cannot fault and gives an int.
    fn int_op(&mut self, op: Op, arguments: &[Value]) -> Value {
        self.emit(op, arguments.into(), Type::INT, Span::default())[0]
    }

    fn routine(&mut self, routine: Routine, ty: Type, arguments: &[Value], result: Type, span: Span) -> Values {
        let values = self.emit(Op::Routine(routine, ty), arguments.into(), result, span);
        self.hold(result, &values);
        values
    }

    fn int(&mut self, value: i64) -> Value {
        self.builder.function.int(value)
    }

    fn string(&mut self, bytes: &[u8]) -> Value {
        let index = self.program.objects.insert_full(crate::Object::Text(bytes.to_vec())).0;
        self.builder.function.new_constant(SlotKind::Reference, Constant::Object(index as u32))
    }

    fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        self.int_op(Op::Compare(comparison), &[a, b])
    }

    fn not(&mut self, condition: Value) -> Value {
        let zero = self.int(0);
        self.compare(Comparison::Equal, condition, zero)
    }

    fn plus_one(&mut self, value: Value) -> Value {
        let one = self.int(1);
        self.int_op(Op::Binary(Binary::Add), &[value, one])
    }

    /// Runs one of two pieces of code, and gives its values.
    fn either(
        &mut self,
        condition: Value,
        if_true: impl FnOnce(&mut Self) -> Lowered,
        if_false: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let (done, yes, no) = (self.builder.label(), self.builder.label(), self.builder.label());
        self.builder.branch(condition, yes, no);
        self.arm(yes, done, if_true);
        self.arm(no, done, if_false);
        self.builder.enter(done)
    }

    /// The code at one label, whose values are carried to another.
    fn arm(&mut self, start: Label, done: Label, code: impl FnOnce(&mut Self) -> Lowered) {
        let mark = self.mark();
        if let Ok(values) = self.builder.enter(start).and_then(|_| code(self)) {
            self.builder.jump(done, &values);
        }
        self.leave_scope(mark);
    }

    /// Goes on if the condition holds, and else jumps.
    fn require(&mut self, condition: Value, otherwise: Label) -> Lowered {
        let next = self.builder.label();
        self.builder.branch(condition, next, otherwise);
        self.builder.enter(next)
    }
}

fn nothing() -> Lowered {
    Ok(smallvec![])
}
