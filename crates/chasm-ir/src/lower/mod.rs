//! The typed tree to IR. Structs and enums fall apart into their slots here.

mod builder;
mod builtins;
mod containers;
mod control;
mod expressions;
mod places;

use builder::{Builder, Label, Lowered};
use chasm_check::typed::{self, LocalId};
use chasm_syntax::Span;
use chasm_types::arithmetic::{Binary, Comparison};
use chasm_types::{Routine, Signature, SlotKind, Type, Types};
use smallvec::smallvec;

use crate::{Constant, ExitKind, Function, FunctionId, Op, Program, Site, SiteId, Value, Values};

pub fn lower(source: &typed::Program, builtins: &[&'static Signature]) -> Program {
    let mut program = Program {
        types: source.types.clone(),
        functions: source.functions.iter().map(|function| Function::named(function.name.clone())).collect(),
        globals: source.attributes.iter().flat_map(|attribute| source.types.slot_kinds(attribute.ty)).collect(),
        objects: Default::default(),
        sites: Vec::new(),
        fixed_lengths: Default::default(),
    };
    let attribute_slots = source.types.first_slots(source.attributes.iter().map(|attribute| attribute.ty));
    let mut pending: Vec<FunctionId> = source.entry_points().collect();
    while let Some(id) = pending.pop() {
        if !program.functions[id.index()].blocks.is_empty() {
            continue;
        }
        let function = &source.functions[id.index()];
        let local_slots = source.types.first_slots(function.locals.iter().copied());
        let builder = Builder::new(Function::named(function.name.clone()), local_slots[function.locals.len()]);
        let mut lowering = Lowering {
            types: &source.types,
            builtins,
            attribute_slots: &attribute_slots,
            program: &mut program,
            called: &mut pending,
            id,
            local_slots,
            mirrors: &function.mirrors,
            builder,
            loops: Vec::new(),
            current: Values::new(),
        };
        lowering.function(function);
        program.functions[id.index()] = lowering.builder.function;
    }
    program
}

struct Lowering<'a> {
    types: &'a Types,
    builtins: &'a [&'static Signature],
    attribute_slots: &'a [usize],
    program: &'a mut Program,
    called: &'a mut Vec<FunctionId>,
    id: FunctionId,
    local_slots: Vec<usize>,
    mirrors: &'a [(LocalId, typed::AttributeId)],
    builder: Builder,
    loops: Vec<OpenLoop>,
    /// What the target of the innermost update held.
    current: Values,
}

struct OpenLoop {
    next_turn: Label,
    exit: Label,
    /// The variable that is a copy of an element, and where that element is.
    element: Option<(LocalId, places::Holder)>,
}

impl Lowering<'_> {
    fn function(&mut self, function: &typed::Function) {
        for (index, &ty) in function.locals[..function.parameter_count].iter().enumerate() {
            let values: Values = self.types.slot_kinds(ty).map(|kind| self.builder.parameter(kind)).collect();
            self.set_local(LocalId::new(index), 0, &values);
        }
        if let Ok(mut values) = self.expression(&function.body) {
            values.truncate(self.types.size(function.result));
            self.builder.leave(ExitKind::Return, values, &[], &[]);
        }
        self.builder.function.results = self.types.slot_kinds(function.result).collect();
        self.builder.function.order_blocks();
    }

    fn set_local(&mut self, local: LocalId, offset: usize, values: &[Value]) {
        for (index, &value) in values.iter().enumerate() {
            self.builder.set(self.local_slots[local.index()] + offset + index, value);
        }
    }

    /// Adds an instruction whose results make up a value of this type.
    fn emit(&mut self, op: Op, arguments: Values, result: Type, span: Span) -> Values {
        let mut site = SiteId(0);
        if op.can_fault() {
            site = SiteId::new(self.program.sites.len());
            self.program.sites.push(Site { span, function: self.id, inlined_at: None, inlined_calls: 0 });
        }
        let instruction = self.builder.function.new_instruction(op, arguments, self.types.slot_kinds(result), site);
        let results = instruction.results().collect();
        self.builder.add(instruction);
        results
    }

    /// Adds an instruction that cannot fault and gives an int.
    fn int_op(&mut self, op: Op, arguments: &[Value]) -> Value {
        self.emit(op, arguments.into(), Type::INT, Span::default())[0]
    }

    fn routine(&mut self, routine: Routine, ty: Type, arguments: &[Value], result: Type, span: Span) -> Values {
        self.emit(Op::Routine(routine, ty), arguments.into(), result, span)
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
        if let Ok(values) = self.builder.enter(start).and_then(|_| code(self)) {
            self.builder.jump(done, &values);
        }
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
