//! One IR function to one WebAssembly function.

use std::borrow::Cow;

use chasm_ir::flow::Flow;
use chasm_ir::vector::vectorise;
use chasm_ir::{Function, FunctionId, SiteId};
use chasm_translate::{Region, Source, Target};
use chasm_types::SlotKind;
use wasm_encoder::Instruction::{self, *};
use wasm_encoder::ValType;

use crate::body::{Body, Operand, Scope, Step};
use crate::compiled::{Plan, descent};
use crate::homes::Homes;
use crate::kernels::LANES;
use crate::module::Unit;

pub struct Translator<'a, 'u> {
    pub unit: &'a mut Unit<'u>,
    pub id: FunctionId,
    pub source: Source<'a>,
    pub flow: &'a Flow,
    pub body: Body,
    pub homes: Homes,
    pub site: SiteId,
    /// For each block, what a branch to it leaves, and for a header what a branch back repeats.
    pub forward: Vec<Scope>,
    pub backward: Vec<Scope>,
}

pub fn value_type(kind: SlotKind) -> ValType {
    match kind {
        SlotKind::Int => ValType::I64,
        SlotKind::Float => ValType::F64,
        SlotKind::Reference => ValType::I32,
    }
}

/// The depth comes first.
pub fn parameter_types(function: &Function) -> Vec<ValType> {
    let own = function.blocks[0].parameters.iter().map(|&parameter| value_type(function.kind(parameter)));
    [ValType::I64].into_iter().chain(own).collect()
}

/// The status comes first.
pub fn result_types(function: &Function) -> Vec<ValType> {
    [ValType::I32].into_iter().chain(function.results.iter().copied().map(value_type)).collect()
}

pub fn translate(unit: &mut Unit, id: FunctionId, is_recursive: bool) -> Body {
    let Plan { program, builtins, .. } = unit.plan;
    let vectorised = vectorise(Cow::Borrowed(&program.functions[id.index()]), &program.types, LANES);
    let (function, flow) = (&*vectorised.function, Flow::new(&vectorised.function));
    let (layout, scopes) = (flow.layout(), vec![Scope::default(); function.blocks.len()]);
    let mut translator = Translator {
        source: Source::new(program, builtins, &vectorised),
        unit,
        id,
        flow: &flow,
        body: Body::new(parameter_types(function), result_types(function)),
        homes: Homes::new(function, &flow, &layout),
        site: SiteId(0),
        forward: scopes.clone(),
        backward: scopes,
    };
    for (parameter, index) in function.blocks[0].parameters.iter().zip(1..) {
        translator.homes.of[parameter.index()] = Some(translator.body.parameter(index));
    }
    if is_recursive {
        translator.leave_deep_calls_to_the_interpreter();
    }
    translator.blocks(&layout);
    translator.body
}

impl Translator<'_, '_> {
    /// A local for the rest of this instruction.
    pub fn temporary(&mut self, ty: ValType) -> Operand {
        let local = self.body.new_local(ty);
        self.homes.temporaries.push(local);
        local
    }

    /// Takes the top of the stack.
    pub fn pop(&mut self, ty: ValType) -> Operand {
        let local = self.temporary(ty);
        self.body.set(local);
        local
    }

    /// One instruction on operands that are all of one type.
    pub fn apply(
        &mut self,
        instruction: Instruction<'static>,
        operands: &[Operand],
        taken: ValType,
        given: ValType,
    ) -> Operand {
        self.body.push_all(operands, std::iter::repeat(taken));
        self.body.emit([instruction]);
        self.pop(given)
    }

    /// The engine's stack is far smaller than the depth limit needs, and the interpreter's is on the heap.
    fn leave_deep_calls_to_the_interpreter(&mut self) {
        let (function, depth) = (self.source.function, self.depth());
        self.body.push(depth, ValType::I64);
        self.body.step(Step::Deepest);
        self.body.emit([I64GtU]);
        self.body.open_unlikely_if();
        let arguments = chasm_translate::values(self, &function.blocks[0].parameters);
        let slots = self.stage(&arguments, function.results.len());
        let (running, id) = (Operand::address_of(self.unit.running), self.int(self.id.index() as i64));
        let status = self.call_for_result(descent(), &[running, id, depth, slots]);
        self.body.push(status, ValType::I32);
        for (index, &kind) in function.results.iter().enumerate() {
            let result = self.load(kind.into(), Region::Other, slots, index * size_of::<u64>());
            self.body.push(result, value_type(kind));
        }
        self.body.emit([Return]);
        self.body.close();
    }
}
