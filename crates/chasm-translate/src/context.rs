//! What compiled code shares with its caller, and how it reports a fault there.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use chasm_ir::SiteId;
use chasm_runtime::calls::Call;
use chasm_runtime::{Runtime, Stop};
use chasm_types::Slot;

/// What one call from the host shares. The pointers come from borrows that last as long.
#[repr(C)]
pub struct Context {
    pub globals: *mut Slot,
    pub interrupt: *const AtomicBool,
    pub runtime: *mut Runtime,
    /// A fault's code and its two values, for the [`fault_recorder`].
    pub fault: [u64; 3],
    /// For a back end's own way to [call rarely](crate::Target::call_rarely).
    pub rare_call: [u64; 4],
    pub sites: *mut Vec<SiteId>,
    pub stop: Option<Stop>,
    /// For a profiler: the frame that has last called out of compiled code, then its callee and its site.
    pub exit: [u64; 2],
}

/// The faults that compiled code detects itself, each with up to two values.
#[derive(Clone, Copy)]
#[repr(u64)]
pub enum Trap {
    /// A callee has recorded its own.
    InCallee,
    /// The first value is a `Stop` that a call returned.
    Returned,
    ArrayIndex,
    StringIndex,
    EmptyPop,
    DivisionByZero,
    TooDeep,
    Interrupted,
    Unreachable,
}

impl Context {
    pub fn new(runtime: &mut Runtime, sites: &mut Vec<SiteId>) -> Context {
        Context {
            // SAFETY: only the program writes through it.
            globals: unsafe { runtime.globals_mut() }.as_mut_ptr(),
            interrupt: Arc::as_ptr(runtime.interrupt()),
            runtime,
            fault: [0; 3],
            rare_call: [0; 4],
            sites,
            stop: None,
            exit: [0; 2],
        }
    }
}

/// The fault's kind and its site are packed into one word, which keeps each cold block small.
pub fn fault_code(trap: Trap, site: SiteId) -> i64 {
    i64::from(site.0) << 8 | trap as i64
}

/// It takes the context, once a fault has been put there.
pub fn fault_recorder() -> Call {
    chasm_runtime::call_of!(record_fault, (&mut Context))
}

/// It takes the context, and the values of the witness of the site that is about to be recorded.
pub fn witness_recorder() -> Call {
    chasm_runtime::call_of!(record_witness, (&mut Context, *const Slot, u64))
}

unsafe extern "C" fn record_witness(context: &mut Context, values: *const Slot, count: u64) {
    // SAFETY: compiled code has staged that many, and the context's borrows last.
    unsafe {
        let values = std::slice::from_raw_parts(values, count as usize).into();
        (*context.runtime).witnessed.push(((*context.sites).len(), values));
    }
}

unsafe extern "C" fn record_fault(context: &mut Context) {
    // SAFETY: compiled code has put a fault in the context.
    unsafe {
        let [code, a, b] = context.fault;
        let stop = match std::mem::transmute::<u64, Trap>(code & 0xff) {
            Trap::InCallee => context.stop.take(),
            Trap::Returned => std::mem::transmute::<usize, Option<Stop>>(a as usize),
            Trap::ArrayIndex => Some(Stop::array_index(a as i64, b as usize)),
            Trap::StringIndex => Some(Stop::string_index(a as i64, b as usize)),
            Trap::EmptyPop => Some(Stop::empty_pop()),
            Trap::DivisionByZero => Some(Stop::division_by_zero(a as i64)),
            Trap::TooDeep => Some(Stop::too_deep()),
            Trap::Interrupted => Some(Stop::interrupted()),
            Trap::Unreachable => Some(Stop::internal("unreachable code ran")),
        };
        context.stop = stop;
        (*context.sites).push(SiteId((code >> 8) as u32));
    }
}
