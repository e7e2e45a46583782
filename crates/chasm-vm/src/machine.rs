//! The interpreter's state and its dispatch.
//!
//! Code is a run of words: a handler's address, that instruction's operands, the next handler's address, and so on.
//! The hazards, once:
//!
//! - Handlers trust their operands. The verifier has checked registers, globals and jumps, and the type checker
//!   what a register holds. Array indices are checked at each access, whatever the optimiser has proved.
//! - Where `build.rs` allows it, each handler ends by calling the next, which only works because LLVM makes that a jump.
//!   It will not if the address of one of the handler's locals escapes, so anything that needs a buffer goes in an
//!   `inline(never)` function. `.ci/checks/dispatch` reads every handler to make sure. Other builds return to a loop.
//! - The stack moves when it grows, so frames hold offsets and never addresses of other frames.

use std::sync::atomic::{AtomicBool, Ordering};

use chasm_ir::SiteId;
use chasm_ir::inspection::Callee;
use chasm_runtime::heap::Heap;
use chasm_runtime::{Runtime, Stop};
use chasm_types::Slot;

use crate::handover::{Handover, Native};
use crate::inspection::Halted;

pub type Word = u64;
pub type Handler = unsafe fn(*const Word, *mut Slot, *mut Context, Slot, f64);

const FIRST_STACK_SLOTS: usize = 4096;

/// What lies just below a function's registers.
#[repr(C)]
pub struct FrameHeader {
    pub return_to: *const Word,
    pub link: Link,
    /// How many calls are active, inlined ones included.
    pub depth: u64,
}

/// The way back to the caller's frame.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
pub struct Link {
    /// In slots.
    pub distance: u32,
    /// The caller's register for the result.
    pub result: u32,
}

pub const HEADER_SLOTS: usize = size_of::<FrameHeader>().div_ceil(size_of::<Slot>());

/// The slots from a function's first register to that of a function that it calls.
pub fn function_frame(registers: u32) -> usize {
    registers as usize + HEADER_SLOTS
}

/// What a handler has in processor registers.
#[derive(Clone, Copy)]
pub struct Machine {
    /// The instruction after the one that is running.
    pub next: *const Word,
    pub registers: *mut Slot,
    pub context: *mut Context,
    /// The latest results. Reading one here does not have to wait for the store to its register.
    pub last_int: Slot,
    pub last_float: f64,
}

/// A script that stopped early, and its calls from the innermost outwards.
#[derive(Debug)]
pub struct Stopped {
    pub stop: Stop,
    pub sites: Vec<SiteId>,
}

/// What an instruction does.
pub trait Step {
    /// Whether the next instruction is never reached from this one.
    const DIVERGES: bool = false;

    /// # Safety
    /// The machine is running verified code, and has come to this instruction.
    unsafe fn run(&self, machine: &mut Machine) -> Result<(), Halt>;
}

/// Why a handler does not go on to the next.
pub enum Halt {
    /// A fault, not yet worded: building the message in the handler would cost every run of it a stack frame.
    Trap(fn(Slot, Slot) -> Stop, Slot, Slot),
    Stop(Stop),
    /// The instruction is run again on a larger stack.
    StackFull,
    Finished,
    Visit(Callee),
}

impl From<Stop> for Halt {
    #[inline(always)]
    fn from(stop: Stop) -> Halt {
        Halt::Stop(stop)
    }
}

/// What handlers need less often. The pointers come from borrows that last for the whole call.
pub struct Context {
    runtime: *mut Runtime,
    pub globals: *mut Slot,
    interrupt: *const AtomicBool,
    /// Arguments and results of builtins, and the results of functions that have several.
    pub scratch: *mut Slot,
    /// A frame that starts at or below this fits on the stack.
    pub stack_limit: *mut Slot,
    stack: *mut Vec<Slot>,
    largest_frame: usize,
    pub handover: *const Handover,
    /// After a fault in machine code, its calls, which stand in for the innermost frame.
    native_sites: Vec<SiteId>,
    /// Where the handlers left off, and why.
    paused: Machine,
    halt: Option<Halt>,
    /// For a [`Halted`].
    native_site_count: usize,
}

/// The handler for one kind of instruction.
pub unsafe fn handle<S: Step>(
    at: *const Word,
    registers: *mut Slot,
    context: *mut Context,
    last_int: Slot,
    last_float: f64,
) {
    // SAFETY: `link` put an `S` behind this handler's address, and verified code never runs off its end.
    unsafe {
        let mut machine = Machine { next: at.add(words_of::<S>()), registers, context, last_int, last_float };
        match (*at.add(1).cast::<S>()).run(&mut machine) {
            Ok(()) if cfg!(threaded) => machine.dispatch(),
            Ok(()) => (*context).paused = machine,
            Err(Halt::Trap(word, a, b)) => trap(at, registers, context, a, b, word),
            Err(Halt::Stop(stop)) => stopped(at, registers, context, stop),
            Err(Halt::StackFull) => (*context).pause(Machine { next: at, ..machine }, Halt::StackFull),
            Err(Halt::Finished) => (*context).pause(machine, Halt::Finished),
            Err(Halt::Visit(callee)) => (*context).pause(machine, Halt::Visit(callee)),
        }
    }
}

pub const fn words_of<S>() -> usize {
    1 + size_of::<S>().div_ceil(size_of::<Word>())
}

#[cold]
#[inline(never)]
unsafe fn trap(
    at: *const Word,
    registers: *mut Slot,
    context: *mut Context,
    a: Slot,
    b: Slot,
    word: fn(Slot, Slot) -> Stop,
) {
    // SAFETY: passed on from a handler.
    unsafe { stopped(at, registers, context, word(a, b)) }
}

#[cold]
#[inline(never)]
unsafe fn stopped(at: *const Word, registers: *mut Slot, context: *mut Context, stop: Stop) {
    // SAFETY: the context outlives the handlers.
    unsafe {
        (*context).pause(Machine { next: at, registers, context, last_int: 0, last_float: 0.0 }, Halt::Stop(stop))
    }
}

impl Machine {
    #[inline(always)]
    unsafe fn dispatch(self) {
        // SAFETY: `next` is the start of an instruction.
        unsafe {
            (*self.next.cast::<Handler>())(self.next, self.registers, self.context, self.last_int, self.last_float)
        }
    }

    #[inline(always)]
    pub unsafe fn runtime<'a>(&self) -> &'a mut Runtime {
        // SAFETY: a handler uses one such borrow at a time.
        unsafe { &mut *(*self.context).runtime }
    }

    #[inline(always)]
    pub unsafe fn heap<'a>(&self) -> &'a mut Heap {
        // SAFETY: as for `runtime`.
        unsafe { &mut self.runtime().heap }
    }

    #[inline(always)]
    pub fn header(&self) -> *mut FrameHeader {
        self.registers.wrapping_sub(HEADER_SLOTS).cast()
    }

    /// For a handler that calls a function, so that it need not save the latest results around the call.
    #[inline(always)]
    pub fn forget_last(&mut self) {
        (self.last_int, self.last_float) = (0, 0.0);
    }

    /// Every loop and every recursion passes through one of these.
    #[inline(always)]
    pub unsafe fn poll(&self) -> Result<(), Halt> {
        // SAFETY: the flag outlives the context.
        match unsafe { (*(*self.context).interrupt).load(Ordering::Relaxed) } {
            true => Err(Halt::Trap(|_, _| Stop::interrupted(), 0, 0)),
            false => Ok(()),
        }
    }
}

impl Context {
    #[inline]
    pub fn new(
        runtime: &mut Runtime,
        scratch: &mut [Slot],
        stack: &mut Vec<Slot>,
        largest_frame: usize,
        handover: &Handover,
    ) -> Context {
        let nowhere = std::ptr::null_mut();
        Context {
            // SAFETY: only the program writes through it.
            globals: unsafe { runtime.globals_mut() }.as_mut_ptr(),
            interrupt: std::sync::Arc::as_ptr(runtime.interrupt()),
            runtime,
            scratch: scratch.as_mut_ptr(),
            stack_limit: nowhere,
            stack,
            largest_frame,
            handover,
            native_sites: Vec::new(),
            paused: Machine {
                next: nowhere,
                registers: nowhere,
                context: nowhere.cast(),
                last_int: 0,
                last_float: 0.0,
            },
            halt: None,
            native_site_count: 0,
        }
    }

    #[inline(always)]
    fn pause(&mut self, machine: Machine, halt: Halt) {
        self.paused = machine;
        // There was none, and dropping it would be a call.
        std::mem::forget(self.halt.replace(halt));
    }

    /// Runs a function's code, which returns to `finish`.
    ///
    /// # Safety
    /// See `Vm::call`.
    pub unsafe fn run(
        &mut self,
        entry: *const Word,
        finish: *const Word,
        (arguments, depth): (&[Slot], u64),
        site_at: impl Fn(*const Word) -> Option<SiteId>,
    ) -> Result<(), Stopped> {
        let context: *mut Context = self;
        // SAFETY: the borrows behind the pointers are still held, and the stack has room for any one frame.
        unsafe {
            // The slot below the first header takes the function's result.
            let first_frame = 1 + HEADER_SLOTS;
            let registers = (*context).fit_stack(first_frame).map_err(|stop| Stopped { stop, sites: Vec::new() })?;
            let machine = Machine { next: entry, registers, context, last_int: 0, last_float: 0.0 };
            let link = Link { distance: first_frame as u32, result: 0 };
            machine.header().write(FrameHeader { return_to: finish, link, depth });
            registers.copy_from_nonoverlapping(arguments.as_ptr(), arguments.len());
            Context::go_on(machine, finish, site_at)
        }
    }

    /// # Safety
    /// See `Vm::resume`.
    pub unsafe fn resume(
        &mut self,
        halted: Halted,
        finish: *const Word,
        site_at: impl Fn(*const Word) -> Option<SiteId>,
    ) -> Result<(), Stopped> {
        // SAFETY: the stack still has its frames, and a visit leaves no latest results.
        unsafe {
            let registers = self.fit_stack(halted.registers).map_err(|stop| Stopped { stop, sites: Vec::new() })?;
            let machine = Machine { next: halted.next, registers, context: self, last_int: 0, last_float: 0.0 };
            Context::go_on(machine, finish, site_at)
        }
    }

    /// After a call that has stopped early, unless it never began.
    #[cold]
    pub fn halted(&self) -> Option<Halted> {
        let Machine { next, registers, .. } = self.paused;
        // SAFETY: no handler is running, and the registers are in the stack.
        let registers =
            (!registers.is_null()).then(|| unsafe { registers.offset_from_unsigned((*self.stack).as_ptr()) })?;
        let visit = if let Some(Halt::Visit(callee)) = self.halt { Some(callee) } else { None };
        Some(Halted { next, registers, visit, native_sites: self.native_site_count })
    }

    #[inline(always)]
    unsafe fn go_on(
        mut machine: Machine,
        finish: *const Word,
        site_at: impl Fn(*const Word) -> Option<SiteId>,
    ) -> Result<(), Stopped> {
        let context = machine.context;
        // SAFETY: the machine is at an instruction of verified code, with its frames on the context's stack.
        unsafe {
            let stop = loop {
                machine.dispatch();
                machine = (*context).paused;
                match (*context).halt.take() {
                    None => {}
                    Some(Halt::Finished) => return Ok(()),
                    visit @ Some(Halt::Visit(_)) => {
                        (*context).halt = visit;
                        return Err(Stopped { stop: Stop::interrupted(), sites: Vec::new() });
                    }
                    Some(Halt::Stop(stop)) => break stop,
                    Some(Halt::Trap(word, a, b)) => break word(a, b),
                    Some(Halt::StackFull) => {
                        let offset = machine.registers.offset_from_unsigned((*(*context).stack).as_ptr());
                        match (*context).fit_stack(offset) {
                            Ok(moved) => machine.registers = moved,
                            Err(stop) => break stop,
                        }
                    }
                }
            };
            let mut sites = std::mem::take(&mut (*context).native_sites);
            (*context).native_site_count = sites.len();
            if sites.is_empty() {
                sites.extend(site_at(machine.next));
            }
            while (*machine.header()).return_to != finish {
                sites.extend(site_at((*machine.header()).return_to.sub(1)));
                machine.registers = machine.registers.sub((*machine.header()).link.distance as usize);
            }
            Err(Stopped { stop, sites })
        }
    }

    /// Runs machine code on the values in the scratch slots.
    #[inline(never)]
    pub unsafe fn enter(&mut self, native: &dyn Native, depth: u64) -> Result<(), Stop> {
        // SAFETY: the instruction has put that entry's values there.
        unsafe { native.run(&mut *self.runtime, depth, self.scratch, &mut self.native_sites) }
    }

    /// Makes room for the frame at this offset and any that it calls, and returns where it now is.
    unsafe fn fit_stack(&mut self, offset: usize) -> Result<*mut Slot, Stop> {
        // SAFETY: no handler is running.
        let (stack, runtime, largest) = unsafe { (&mut *self.stack, &mut *self.runtime, self.largest_frame) };
        let needed = offset + 2 * largest;
        if stack.len() < needed {
            let length = needed.max(stack.len() * 2).max(FIRST_STACK_SLOTS);
            runtime.heap.charge((length - stack.len()) * size_of::<Slot>())?;
            stack.resize(length, 0);
        }
        self.stack_limit = stack.as_mut_ptr().wrapping_add(stack.len() - largest);
        Ok(stack.as_mut_ptr().wrapping_add(offset))
    }
}
