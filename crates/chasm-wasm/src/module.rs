//! A program's functions, with their imports and entry points, as one module.

use std::mem::offset_of;

use chasm_ir::{CallGraph, FunctionId};
use chasm_runtime::calls::{Call, Word};
use chasm_translate::{Context, fault_recorder};
use chasm_types::Slot;
use indexmap::IndexSet;
use wasm_encoder::Instruction::{I32Const, I32Store, LocalGet, LocalTee, RefNull, TableGrow, TableInit};
use wasm_encoder::ValType::{self, F64, I32, I64};
use wasm_encoder::{
    BranchHints, CodeSection, ConstExpr, ElementSection, Elements, EntityType, FunctionSection, GlobalSection,
    GlobalType, HeapType, ImportSection, Instruction, MemoryType, Module, NameMap, NameSection, RefType, StartSection,
    TableType, TypeSection,
};

use crate::body::{Body, Late, Operand, Step, at};
use crate::compiled::{Plan, Running};
use crate::translator::{parameter_types, result_types, translate};

/// Browsers give a page about a megabyte of stack. Recursion may take this much of it, and a chain of other calls the next.
const RECURSION_BYTES: usize = 448 << 10;
const CHAIN_BYTES: usize = 128 << 10;
const FRAME_OVERHEAD_BYTES: usize = 64;
/// What engines take.
const MOST_PARAMETERS: usize = 1000;

type Set<Item> = IndexSet<Item, ahash::RandomState>;

/// What the functions share while they are translated.
pub struct Unit<'a> {
    pub plan: &'a Plan,
    /// The addresses that are built into the code.
    pub globals: *const Slot,
    pub running: *const Running,
    pub buffer_bytes: usize,
    pub restarts: u32,
    /// The module's own functions are these, then the helpers, then the entry points and the start.
    functions: Set<FunctionId>,
    helpers: Vec<Body>,
    /// By their results.
    failures: ahash::AHashMap<Vec<ValType>, u32>,
    imports: Set<Call>,
}

pub struct Made {
    pub bytes: Vec<u8>,
    /// The module's start leaves the table index of the first entry point here.
    pub buffer: Vec<Slot>,
}

pub fn word_type(word: Word) -> ValType {
    match word {
        Word::Address => I32,
        Word::Int => I64,
        Word::Float => F64,
    }
}

/// Nothing if a function is too large for an engine.
pub fn make(plan: &Plan, globals: *const Slot, running: *const Running) -> Option<Made> {
    let (program, calls) = (&*plan.program, CallGraph::new(&plan.program));
    let is_needed = program.reachable_from(plan.entries.iter().copied());
    let functions: Set<FunctionId> =
        calls.groups.iter().flatten().copied().filter(|id| is_needed[id.index()]).collect();
    let (restarts, helpers, failures, imports) = Default::default();
    let mut unit = Unit {
        plan,
        globals,
        running,
        buffer_bytes: size_of::<Slot>(),
        functions: functions.clone(),
        restarts,
        helpers,
        failures,
        imports,
    };
    let (mut bodies, mut chains, mut largest_recursive) = (Vec::new(), vec![0; program.functions.len()], 1);
    for &id in &functions {
        let is_recursive = calls.is_recursive(id, program);
        let body = translate(&mut unit, id, is_recursive);
        let frame = FRAME_OVERHEAD_BYTES + (body.locals.len() + body.widest_call) * size_of::<Slot>();
        let below = program.functions[id.index()].callees().map(|callee| chains[callee.index()]).max();
        chains[id.index()] = frame + below.unwrap_or(0);
        largest_recursive = largest_recursive.max(if is_recursive { frame } else { 0 });
        if chains[id.index()] > CHAIN_BYTES || body.parameters.max(body.results.len()) > MOST_PARAMETERS {
            return None;
        }
        bodies.push(body);
    }
    bodies.append(&mut unit.helpers);
    bodies.extend(plan.entries.iter().map(|&id| unit.entry_point(id)));
    bodies.push(start(plan.entries.len()));
    let mut buffer = vec![0; unit.buffer_bytes.div_ceil(size_of::<Slot>())];
    let late = Late {
        imports: unit.imports.len() as u32,
        buffer: buffer.as_mut_ptr().expose_provenance(),
        deepest: RECURSION_BYTES / largest_recursive,
    };
    Some(Made { bytes: unit.encode(&bodies, &late), buffer })
}

/// Adds the entry points to the table.
fn start(count: usize) -> Body {
    let mut body = Body::new(Vec::new(), Vec::new());
    body.new_local(I32);
    body.step(Step::Buffer);
    body.emit([RefNull(HeapType::FUNC), I32Const(count as i32), TableGrow(0), LocalTee(0), I32Store(at(0))]);
    body.emit([LocalGet(0), I32Const(0), I32Const(count as i32), TableInit { elem_index: 0, table: 0 }]);
    body
}

impl Unit<'_> {
    pub fn own_index(&self, id: FunctionId) -> u32 {
        self.functions.get_index_of(&id).expect("all that is called is compiled") as u32
    }

    pub fn import(&mut self, function: Call) -> u32 {
        self.imports.insert_full(function).0 as u32
    }

    /// The function that takes a fault's code and two values, records it and gives these results.
    pub fn failure(&mut self, results: &[ValType]) -> u32 {
        self.failures.get(results).copied().unwrap_or_else(|| {
            let body = self.failure_body(results.to_vec());
            let index = self.add_helper(body);
            *self.failures.entry(results.to_vec()).or_insert(index)
        })
    }

    pub fn add_helper(&mut self, body: Body) -> u32 {
        self.helpers.push(body);
        (self.functions.len() + self.helpers.len() - 1) as u32
    }

    fn failure_body(&mut self, results: Vec<ValType>) -> Body {
        let (mut body, context) = (Body::new(vec![I64; 3], results.clone()), Operand::address_of(self.running));
        for index in 0..3 {
            body.store_slot(context, offset_of!(Context, fault) + index * size_of::<Slot>(), body.parameter(index));
        }
        body.push(context, I32);
        body.emit([Instruction::Call(self.import(fault_recorder())), I32Const(1)]);
        body.push_zeros(results.into_iter().skip(1));
        body
    }

    /// An `EntryPoint`.
    fn entry_point(&self, id: FunctionId) -> Body {
        let (function, mut body) = (&self.plan.program.functions[id.index()], Body::new(vec![I64, I32], Vec::new()));
        let (depth, slots) = (body.parameter(0), body.parameter(1));
        body.push(depth, I64);
        for (index, &ty) in parameter_types(function)[1..].iter().enumerate() {
            body.push(slots, I32);
            body.load_slot(ty, index * size_of::<Slot>());
        }
        body.step(Step::Call(self.own_index(id)));
        for (index, &ty) in result_types(function)[1..].iter().enumerate().rev() {
            let result = body.new_local(ty);
            body.set(result);
            body.store_slot(slots, index * size_of::<Slot>(), result);
        }
        body.emit([Instruction::Drop]);
        body
    }

    fn encode(&self, bodies: &[Body], late: &Late) -> Vec<u8> {
        let (mut types, mut known) = (TypeSection::new(), Set::default());
        let mut signature = |parameters: Vec<ValType>, results: Vec<ValType>| {
            let (index, is_new) = known.insert_full((parameters.clone(), results.clone()));
            if is_new {
                types.ty().function(parameters, results);
            }
            index as u32
        };
        let mut imports = ImportSection::new();
        let memory = MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
        let table =
            TableType { element_type: RefType::FUNCREF, table64: false, minimum: 0, maximum: None, shared: false };
        imports.import("env", "memory", memory).import("env", "table", table);
        // A function's address is its index in the table. An import is quicker to call than that is.
        for Call { address, parameters, result } in &self.imports {
            let [parameters, results] =
                [*parameters, result.as_slice()].map(|words| words.iter().copied().map(word_type));
            let ty = EntityType::Function(signature(parameters.collect(), results.collect()));
            imports.import("table", &address.addr().to_string(), ty);
        }
        let (mut functions, mut code, mut hints) = (FunctionSection::new(), CodeSection::new(), BranchHints::new());
        for (body, index) in bodies.iter().zip(late.imports..) {
            let (function, own_hints) = body.encode(late);
            functions.function(signature(body.locals[..body.parameters].to_vec(), body.results.clone()));
            code.function(&function);
            hints.function_hints(index, own_hints);
        }
        let mut globals = GlobalSection::new();
        for _ in 0..=self.restarts {
            globals.global(GlobalType { val_type: I32, mutable: true, shared: false }, &ConstExpr::i32_const(0));
        }
        let (start, mut elements) = (late.imports + bodies.len() as u32 - 1, ElementSection::new());
        elements.passive(Elements::Functions((start - self.plan.entries.len() as u32..start).collect()));
        let mut module = Module::new();
        module.section(&types).section(&imports).section(&functions).section(&globals);
        module.section(&StartSection { function_index: start }).section(&elements).section(&hints).section(&code);
        module.section(&self.names(late));
        module.finish()
    }

    /// For the browser's profiler.
    fn names(&self, late: &Late) -> NameSection {
        let (mut names, mut section) = (NameMap::new(), NameSection::new());
        for (id, index) in self.functions.iter().zip(late.imports..) {
            names.append(index, &self.plan.program.functions[id.index()].name);
        }
        section.functions(&names);
        section
    }
}
