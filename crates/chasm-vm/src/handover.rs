//! Where the VM hands a running function over to machine code.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32};

use chasm_ir::SiteId;
use chasm_runtime::{Runtime, Stop};
use chasm_types::Slot;

/// Machine code for one of a program's entries.
///
/// # Safety
/// It is for the entry in whose place it is put.
pub unsafe trait Native: Send + Sync {
    /// Runs a function from the entry to its end, `depth` calls deep, and leaves its results in `slots`. After a fault
    /// `sites` has its calls from the innermost outwards.
    ///
    /// # Safety
    /// The runtime is the program's, and `slots` holds the entry's values and has room for the results.
    unsafe fn run(
        &self,
        runtime: &mut Runtime,
        depth: u64,
        slots: *mut Slot,
        sites: &mut Vec<SiteId>,
    ) -> Result<(), Stop>;
}

/// Where the VM and whatever makes machine code meet, perhaps on different threads.
pub struct Handover {
    /// For each entry. One may stay empty.
    pub entries: Box<[OnceLock<Box<dyn Native>>]>,
    /// The entry that the VM last found empty, if any. Looking now and then shows where its time goes.
    pub last_missed: AtomicU32,
    /// Whether the program has been replaced, so that the entries which are still empty are not worth filling.
    pub is_retired: AtomicBool,
    pub(crate) armed: Box<[AtomicBool]>,
}
