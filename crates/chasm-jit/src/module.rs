//! Declares, compiles and links a program's functions.

use std::sync::Mutex;

use chasm_ir::entries::Entry;
use chasm_ir::{BlockId, CallGraph, Function, FunctionId, Program};
use chasm_runtime::Builtin;
use chasm_types::MAX_CALL_DEPTH;
use cranelift_codegen::ir::{self, types};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module};

use crate::{Compiled, EntryPoint, translate};

/// In IR instructions. Beyond this, register allocation can take minutes.
const LARGEST_FUNCTION: usize = 40_000;
/// For the builtins that the innermost function calls.
const SPARE_STACK_BYTES: usize = 8 << 20;
const LARGEST_STACK_BYTES: usize = 1 << 30;
/// The return address, the frame pointer and alignment.
const FRAME_OVERHEAD_BYTES: usize = 32;

/// Owns the executable memory. The lock only serves to make it `Sync`.
pub struct Memory(Mutex<Option<JITModule>>);

impl Drop for Memory {
    fn drop(&mut self) {
        if let Some(module) = self.0.get_mut().ok().and_then(Option::take) {
            // SAFETY: the entry points are dropped with this, and a running call borrows them.
            unsafe { module.free_memory() };
        }
    }
}

/// What translating a function needs to know about the others.
pub struct Unit<'a> {
    pub module: &'a mut JITModule,
    pub program: &'a Program,
    pub builtins: &'a [&'static Builtin],
    pub ids: Vec<Option<FuncId>>,
}

struct Compiler<'a> {
    unit: Unit<'a>,
    context: cranelift_codegen::Context,
    builder_context: FunctionBuilderContext,
}

pub fn compile(
    program: &Program,
    builtins: &[&'static Builtin],
    entries: &[Entry],
    is_wanted: &dyn Fn() -> bool,
) -> Option<Compiled> {
    let is_needed = program.reachable_from(entries.iter().map(|entry| entry.function));
    let needed = || program.functions.iter().enumerate().filter(|(index, _)| is_needed[*index]);
    if needed().any(|(_, function)| function.size() > LARGEST_FUNCTION) {
        return None;
    }
    let mut memory = Memory(Mutex::new(Some(new_module()?)));
    let module = memory.0.get_mut().ok()?.as_mut()?;
    let unit = Unit { module, program, builtins, ids: vec![None; program.functions.len()] };
    let mut compiler =
        Compiler { context: unit.module.make_context(), unit, builder_context: FunctionBuilderContext::new() };
    for (index, function) in needed() {
        compiler.unit.ids[index] = Some(compiler.declare(function)?);
    }
    // Each function that is not recursive is on the stack at most once.
    let (calls, mut once, mut largest_recursive) = (CallGraph::new(program), SPARE_STACK_BYTES, 0);
    for (index, function) in needed() {
        let is_recursive = calls.is_recursive(FunctionId::new(index), program);
        let frame = compiler.define(compiler.unit.ids[index].filter(|_| is_wanted())?, function, is_recursive)?;
        once += frame;
        largest_recursive = largest_recursive.max(if is_recursive { frame } else { 0 });
    }
    let mut trampolines = Vec::new();
    for entry in entries {
        let function = &program.functions[entry.function.index()];
        trampolines.push(if entry.block == BlockId(0) {
            compiler.trampoline(compiler.unit.ids[entry.function.index()]?, function)?
        } else {
            let rest = function.resumed_at(entry);
            let id = compiler.declare(&rest).filter(|_| is_wanted())?;
            once += compiler.define(id, &rest, false)?;
            compiler.trampoline(id, &rest)?
        });
    }
    let stack_bytes =
        Some(once + largest_recursive * MAX_CALL_DEPTH as usize).filter(|&bytes| bytes <= LARGEST_STACK_BYTES)?;
    module.finalize_definitions().ok()?;
    // SAFETY: `trampoline` gave each this signature.
    let entry_point = |id| unsafe { std::mem::transmute::<*const u8, EntryPoint>(module.get_finalized_function(id)) };
    Some(Compiled { entry_points: trampolines.into_iter().map(entry_point).collect(), stack_bytes, _memory: memory })
}

fn new_module() -> Option<JITModule> {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    let choices = [
        ("opt_level", "speed"),
        ("enable_verifier", verify),
        ("enable_pinned_reg", "true"),
        ("enable_multi_ret_implicit_sret", "true"),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        // Windows commits a stack page by page.
        ("enable_probestack", if cfg!(windows) { "true" } else { "false" }),
        ("probestack_strategy", "inline"),
    ];
    choices.into_iter().for_each(|(name, value)| flags.set(name, value).expect("Cranelift has this setting"));
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    let is_supported = isa.pointer_type() == types::I64 && matches!(isa.name(), "x64" | "aarch64");
    is_supported.then(|| JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names())))
}

impl Compiler<'_> {
    fn declare(&mut self, function: &Function) -> Option<FuncId> {
        self.unit.module.declare_anonymous_function(&translate::signature(function)).ok()
    }

    /// Returns the most stack that one call of it takes.
    fn define(&mut self, id: FuncId, function: &Function, is_recursive: bool) -> Option<usize> {
        self.context.func.signature = translate::signature(function);
        translate::translate(&mut self.unit, function, is_recursive, &mut self.context.func, &mut self.builder_context);
        let passed_on_stack = (function.blocks[0].parameters.len() + function.results.len()) * size_of::<u64>();
        Some(self.finish(id)? + passed_on_stack + FRAME_OVERHEAD_BYTES)
    }

    fn trampoline(&mut self, callee: FuncId, function: &Function) -> Option<FuncId> {
        let mut signature = self.unit.module.make_signature();
        signature.params = vec![ir::AbiParam::new(types::I64); 3];
        let id = self.unit.module.declare_anonymous_function(&signature).ok()?;
        self.context.func.signature = signature;
        translate::trampoline(self.unit.module, callee, function, &mut self.context.func, &mut self.builder_context);
        self.finish(id).map(|_| id)
    }

    /// Compiles the function in the context, and returns the size of its frame.
    fn finish(&mut self, id: FuncId) -> Option<usize> {
        let defined = self.unit.module.define_function(id, &mut self.context);
        debug_assert!(
            !matches!(defined, Err(cranelift_module::ModuleError::Compilation(_))),
            "{defined:?}\n{}",
            self.context.func
        );
        defined.ok()?;
        let frame = self.context.compiled_code()?.buffer.frame_layout()?.frame_to_fp_offset;
        self.unit.module.clear_context(&mut self.context);
        Some(frame as usize)
    }
}
