//! Declares, compiles and links a program's functions.

use std::borrow::Cow;
use std::sync::Mutex;

use chasm_ir::entries::Entry;
use chasm_ir::inspection::Detail;
use chasm_ir::vector::{Kernel, lanes, vectorise};
use chasm_ir::{BlockId, CallGraph, Function, FunctionId, Program, SiteId};
use chasm_runtime::Builtin;
use chasm_types::MAX_CALL_DEPTH;
use corosensei::stack::DefaultStack;
use cranelift_codegen::ir::{self, types};
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, ModuleReloc};

use crate::compiled::{Compiled, EntryPoint, Memory};
use crate::kernels;
use crate::near_memory::NearMemory;
use crate::sampling::{CodeMap, Places};
use crate::translate::{self, KEEPERS, Unit};

/// In IR instructions. Beyond this, register allocation can take minutes.
const LARGEST_FUNCTION: usize = 40_000;
/// In IR instructions: about a millisecond.
const LEAST_WORK_FOR_A_THREAD: usize = 64;
const CACHE_LINE_BYTES: u64 = 64;
/// For the builtins that the innermost function calls.
const SPARE_STACK_BYTES: usize = 8 << 20;
const LARGEST_STACK_BYTES: usize = 1 << 30;
/// The return address, the frame pointer and alignment.
const FRAME_OVERHEAD_BYTES: usize = 32;

/// What a thread that compiles needs.
pub const WORKER_STACK_BYTES: usize = 16 << 20;

pub struct Effort<'a> {
    /// The most to use, the caller's included.
    pub threads: usize,
    /// Asked before each function.
    pub is_wanted: &'a (dyn Fn() -> bool + Sync),
}

/// One function to compile.
struct Job<'a> {
    id: FuncId,
    function: Cow<'a, Function>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Plain,
    Recursive,
    /// Not the function itself, but the `EntryPoint` that calls it under this id.
    Trampoline(FuncId),
    /// Not the function at all, but [`translate::keeper`].
    Keeper(usize),
}

/// Compiles the entries and all that they call. Gives `None` if that is no longer wanted, or if that cannot
/// be done here: the processor is unknown, executable memory is refused, or a function is enormous.
pub fn compile(
    program: &Program,
    builtins: &[&'static Builtin],
    entries: &[Entry],
    effort: Effort,
) -> Option<Compiled> {
    let isa = target()?;
    let mut builder = JITBuilder::with_isa(isa.clone(), cranelift_module::default_libcall_names());
    builder.memory_provider(Box::new(NearMemory::for_program(program)));
    let mut memory = Memory(Mutex::new(Some(JITModule::new(builder))));
    let module = memory.0.get_mut().ok()?.as_mut()?;
    let declare_keeper = |_| declare(module, "(a rare call)", &translate::keeper_signature());
    let keepers = (0..KEEPERS).map(declare_keeper).collect::<Option<_>>()?;
    let mut unit = Unit { module, program, builtins, ids: vec![None; program.functions.len()], keepers };
    let (mut jobs, trampolines) = unit.declare(entries)?;
    // Workers take from the end, and finish together if the large jobs go first.
    jobs.sort_by_cached_key(Job::size);
    let (size, largest) = (jobs.iter().map(Job::size).sum::<usize>(), jobs.last()?.size());
    if largest > LARGEST_FUNCTION {
        return None;
    }
    let (unit, jobs) = (Mutex::new(unit), Mutex::new(jobs));
    let located = Mutex::new(Vec::new());
    let work = || work(program, &unit, &jobs, &located, &*isa, effort.is_wanted);
    let threads = effort.threads.min(1 + (size - largest) / LEAST_WORK_FOR_A_THREAD);
    let mut frames = Vec::new();
    for made in chasm_platform::threads::together(threads, WORKER_STACK_BYTES, work) {
        frames.extend(made.ok()??);
    }
    // A function that is not recursive is on the stack at most once.
    let deepest = frames.iter().filter(|frame| frame.1 == Role::Recursive).map(|frame| frame.0).max().unwrap_or(0);
    let stack_bytes =
        SPARE_STACK_BYTES + frames.iter().map(|frame| frame.0).sum::<usize>() + deepest * MAX_CALL_DEPTH as usize;
    if stack_bytes > LARGEST_STACK_BYTES {
        return None;
    }
    // Under a limit on address space there may be no room for the stack, and the VM needs none.
    DefaultStack::new(stack_bytes).ok()?;
    module.finalize_definitions().ok()?;
    // SAFETY: a trampoline has this signature.
    let entry_point = |id| unsafe { std::mem::transmute::<*const u8, EntryPoint>(module.get_finalized_function(id)) };
    let map = (program.inspection.detail == Detail::Places).then_some(located.into_inner().ok()?).map(|located| {
        let start = |id| module.get_finalized_function(id).addr();
        let placed = located.into_iter().map(|(id, bytes, places)| (start(id)..start(id) + bytes, places));
        let mut functions = Vec::from_iter(placed);
        functions.sort_unstable_by_key(|function| function.0.start);
        CodeMap { program: std::ptr::from_ref(program).addr(), functions }
    });
    Some(Compiled {
        entry_points: trampolines.into_iter().map(entry_point).collect(),
        stack_bytes,
        map,
        _memory: memory,
    })
}

/// Under `perf record`, Cranelift lists these names where `perf report` finds them.
fn declare(module: &mut JITModule, name: &str, signature: &ir::Signature) -> Option<FuncId> {
    let name = if name.is_empty() { "(calling a function value)" } else { name };
    let count = module.declarations().get_functions().size_hint().0;
    let name = if module.get_name(name).is_some() { &format!("{name} #{count}") } else { name };
    module.declare_function(name, Linkage::Local, signature).ok()
}

/// What sets a function's frame up belongs to none of the calls that are inlined in it.
fn places(code: &cranelift_codegen::CompiledCode, program: &Program) -> Places {
    let known = code.buffer.get_srclocs_sorted().iter().filter(|range| !range.loc.is_default());
    let mut places: Places = known.map(|range| (range.start, SiteId(range.loc.bits()))).collect();
    let first = places.first().map(|place| place.1);
    let outermost = std::iter::successors(first, |site| program.sites[site.index()].inlined_at).last();
    places.splice(..0, outermost.map(|site| (0, site)));
    places
}

fn target() -> Option<OwnedTargetIsa> {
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
    is_supported.then_some(isa)
}

impl<'a> Unit<'a> {
    /// The jobs, and each entry's trampoline.
    fn declare(&mut self, entries: &[Entry]) -> Option<(Vec<Job<'a>>, Vec<FuncId>)> {
        let (program, mut jobs) = (self.program, Vec::new());
        let (is_needed, calls) =
            (program.reachable_from(entries.iter().flat_map(|entry| entry.roots(program))), CallGraph::new(program));
        let mut add = |function: Cow<'a, Function>, role| {
            let name = if let Role::Trampoline(_) = role { "(entering machine code)" } else { &function.name };
            let id = declare(self.module, name, &signature(&function, role, self.module))?;
            jobs.push(Job { id, function, role });
            Some(id)
        };
        for (index, function) in program.functions.iter().enumerate().filter(|(index, _)| is_needed[*index]) {
            let role = if calls.is_recursive(FunctionId::new(index), program) { Role::Recursive } else { Role::Plain };
            self.ids[index] = Some(add(Cow::Borrowed(function), role)?);
        }
        let trampoline = |entry: &Entry| {
            let function = &program.functions[entry.function.index()];
            if entry.block == BlockId(0) {
                return add(Cow::Borrowed(function), Role::Trampoline(self.ids[entry.function.index()]?));
            }
            let rest: Cow<Function> = Cow::Owned(function.resumed_at(entry));
            let id = add(rest.clone(), Role::Plain)?;
            add(rest, Role::Trampoline(id))
        };
        let trampolines = entries.iter().map(trampoline).collect::<Option<_>>()?;
        let keeper = |(index, &id)| Job { id, function: Cow::Owned(Function::default()), role: Role::Keeper(index) };
        jobs.extend(self.keepers.iter().enumerate().map(keeper));
        Some((jobs, trampolines))
    }
}

impl Job<'_> {
    fn size(&self) -> usize {
        if let Role::Trampoline(_) | Role::Keeper(_) = self.role { 1 } else { self.function.size() }
    }
}

fn signature(function: &Function, role: Role, module: &JITModule) -> ir::Signature {
    match role {
        Role::Trampoline(_) => {
            ir::Signature { params: vec![ir::AbiParam::new(types::I64); 3], ..module.make_signature() }
        }
        Role::Keeper(_) => translate::keeper_signature(),
        Role::Plain | Role::Recursive => translate::signature(function),
    }
}

fn define_kernel(unit: &Mutex<Unit>, kernel: &Kernel, owner: &str, isa: &dyn TargetIsa) -> Option<FuncId> {
    let (code, mut unit) = (kernels::compile(kernel, isa)?, unit.lock().ok()?);
    let id = declare(unit.module, &format!("{owner} (a vector loop)"), &kernels::signature())?;
    unit.module.define_function_bytes(id, CACHE_LINE_BYTES, &code, &[]).ok().map(|_| id)
}

/// Does jobs until there are none, and gives the most stack that one call of each takes.
fn work(
    program: &Program,
    unit: &Mutex<Unit>,
    jobs: &Mutex<Vec<Job>>,
    located: &Mutex<Vec<(FuncId, usize, Places)>>,
    isa: &dyn TargetIsa,
    is_wanted: &(dyn Fn() -> bool + Sync),
) -> Option<Vec<(usize, Role)>> {
    let (mut context, mut builder_context, mut frames) =
        (cranelift_codegen::Context::new(), FunctionBuilderContext::new(), Vec::new());
    while is_wanted() {
        let Some(Job { id, function, role }) = jobs.lock().ok()?.pop() else { return Some(frames) };
        let lanes = if matches!(role, Role::Plain | Role::Recursive) { lanes() } else { 1 };
        let vectorised = vectorise(function, &program.types, lanes);
        let kernels = vectorised
            .kernels
            .iter()
            .map(|kernel| define_kernel(unit, kernel, &vectorised.function.name, isa))
            .collect::<Option<_>>()?;
        let (function, mut locked) = (&vectorised.function, unit.lock().ok()?);
        context.clear();
        context.func.signature = signature(function, role, locked.module);
        match role {
            Role::Trampoline(callee) => {
                translate::trampoline(locked.module, callee, function, &mut context.func, &mut builder_context)
            }
            Role::Keeper(index) => translate::keeper(locked.module, index, &mut context.func, &mut builder_context),
            _ => translate::translate(
                &mut locked,
                (&vectorised, kernels),
                role == Role::Recursive,
                &mut context.func,
                &mut builder_context,
            ),
        }
        // The slow part needs no lock.
        drop(locked);
        let error = context.compile(isa, &mut Default::default()).err().map(|error| error.inner);
        debug_assert!(error.is_none(), "{error:?}\n{}", context.func);
        let code = &context.compiled_code().filter(|_| error.is_none())?.buffer;
        let relocations: Vec<_> =
            code.relocs().iter().map(|one| ModuleReloc::from_mach_reloc(one, &context.func, id)).collect();
        unit.lock().ok()?.module.define_function_bytes(id, CACHE_LINE_BYTES, code.data(), &relocations).ok()?;
        if program.inspection.detail == Detail::Places && matches!(role, Role::Plain | Role::Recursive) {
            located.lock().ok()?.push((id, code.data().len(), places(context.compiled_code()?, program)));
        }
        let passed_on_stack =
            (context.func.signature.params.len() + context.func.signature.returns.len()) * size_of::<u64>();
        frames.push((code.frame_layout()?.frame_to_fp_offset as usize + passed_on_stack + FRAME_OVERHEAD_BYTES, role));
    }
    None
}
