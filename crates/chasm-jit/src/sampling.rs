//! Which calls are active in machine code that has been interrupted, if it was compiled with every place.
//!
//! Its own frames are chained. Rust's are not, so before each call out of it the code notes its frame and its site.

use std::cell::Cell;
use std::ops::Range;

use chasm_ir::SiteId;
use chasm_ir::inspection::Callee;
use chasm_translate::Context;

/// Of an interrupted thread.
pub struct Registers {
    pub instruction: usize,
    pub stack: usize,
    pub frame: usize,
    /// Only AArch64 has one.
    pub link: usize,
}

/// Where the script's functions are.
pub struct CodeMap {
    /// The address of the IR.
    pub program: usize,
    /// In order.
    pub functions: Vec<(Range<usize>, Places)>,
}

/// From each offset on, a site.
pub type Places = Vec<(u32, SiteId)>;

#[derive(Clone, Copy)]
pub struct Running {
    pub map: *const CodeMap,
    pub context: *const Context,
    /// Every frame is below it.
    pub stack_end: usize,
}

thread_local! {
    /// One word, so that a signal finds it whole.
    pub static RUNNING: Cell<*const Running> = const { Cell::new(std::ptr::null()) };
}

impl CodeMap {
    /// With the offset in its function.
    fn site_at(&self, address: usize) -> Option<(SiteId, usize)> {
        let (code, places) = self.functions[..self.functions.partition_point(|it| it.0.start <= address)].last()?;
        let offset = code.contains(&address).then(|| address - code.start)?;
        let place = places[..places.partition_point(|place| place.0 as usize <= offset)].last();
        Some((place.map_or(SiteId(0), |place| place.1), offset))
    }
}

/// Gives `visit` the site of each call, innermost first, while it asks for more. The result is the address of the program's
/// IR and what the innermost has called, or nothing if the thread is not in such code. It neither allocates nor locks.
///
/// # Safety
/// This thread has been interrupted with those registers.
pub unsafe fn sample(registers: Registers, mut visit: impl FnMut(SiteId) -> bool) -> Option<(usize, Callee)> {
    // SAFETY: while it is set, the call that owns these is on the stack.
    let Running { map, context, stack_end } = *unsafe { RUNNING.get().as_ref()? };
    // SAFETY: likewise.
    let (map, [exit_frame, exit]) = unsafe { (&*map, (&raw const (*context).exit).read_volatile()) };
    let word = |address: usize| {
        // SAFETY: it is in the part of the stack that is in use.
        (registers.stack..stack_end).contains(&address).then(|| unsafe { *(address as *const usize) })
    };
    // Each is the caller's frame, and where that goes on.
    let caller = |frame: usize| word(frame).zip(word(frame.wrapping_add(size_of::<usize>())));
    let (site, callee, mut next) = match map.site_at(registers.instruction) {
        // SAFETY: it is an instruction of ours.
        Some((site, offset)) => match unsafe { return_without_frame(&registers, offset, word) } {
            Some(address) => (site, Callee::default(), Some((registers.frame, address))),
            None => (site, Callee::default(), caller(registers.frame)),
        },
        None => (SiteId(exit as u32), Callee((exit >> 32) as u32), Some(caller(exit_frame as usize)?)),
    };
    let (mut wants_more, mut latest) = (visit(site), 0);
    while let Some((frame, address)) = next.filter(|_| wants_more) {
        // A recursion is one call, however deep it is.
        if std::mem::replace(&mut latest, address) != address {
            let Some((site, _)) = map.site_at(address.wrapping_sub(1)) else { break };
            wants_more = visit(site);
        }
        next = caller(frame).filter(|outer| outer.0 > frame);
    }
    Some((map.program, callee))
}

/// The return address, at the first and last instructions of a function, where the frame pointer is the caller's.
///
/// # Safety
/// The registers' instruction can be read.
unsafe fn return_without_frame(at: &Registers, offset: usize, word: impl Fn(usize) -> Option<usize>) -> Option<usize> {
    if cfg!(target_arch = "aarch64") {
        const RETURN: u32 = 0xd65f_03c0;
        // SAFETY: the caller's promise.
        return (offset <= 4 || unsafe { *(at.instruction as *const u32) } == RETURN).then_some(at.link);
    }
    const RETURNS: [u8; 2] = [0xc2, 0xc3];
    // SAFETY: the caller's promise.
    let is_at_return = RETURNS.contains(unsafe { &*(at.instruction as *const u8) });
    // The first instruction is one byte, and pushes the frame pointer.
    match offset {
        1 => word(at.stack + size_of::<usize>()),
        _ => word(at.stack).filter(|_| offset == 0 || is_at_return),
    }
}
