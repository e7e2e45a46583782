//! What a running Chasm program stands on: the counted heap, faults, and the core builtins.
//! Knows nothing of syntax or of how code is executed.

mod allocator;
mod assets;
mod builtin;
pub mod heap;
pub mod library;
mod number_text;
mod output;
mod routines;
pub mod snapshot;
mod stop;
mod values;

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use allocator::ProcessAllocator;
pub use assets::{Assets, MAX_ASSET_BYTES, tidy_path};
pub use builtin::{
    Argument, Arguments, Atom, AtomName, Builder, Builtin, Coded, Codes, Counted, Glue, Host, HostFunction,
    IntoHostFunction, Items, LayerIndex, List, Name, Outcome, Owned, Restored, Results, Shown, Stored, Template,
    run_builtin,
};
pub use chasm_types;
use chasm_types::{AtomSet, Slot, SlotKind, Type, Types};
use heap::Heap;
pub use output::Output;
pub use routines::Runner;
pub use stop::{Reason, Stop, quoted};

/// The memory limit unless the host sets another.
pub const DEFAULT_MAX_MEMORY: usize = 2048 << 20;

/// What a host chooses for one run.
pub struct Settings {
    pub output: Output,
    /// What `args()` gives.
    pub arguments: Vec<String>,
    /// Fixes the random numbers. Without it they differ from run to run.
    pub seed: Option<u64>,
    /// In bytes, for the heap, the call stack and [`Host::memory`] together.
    pub max_memory: usize,
    /// Poisons freed blocks and checks that nothing writes to them.
    pub debug_heap: bool,
    /// Whether the script may use files, environment variables and standard input. [`Assets`] can be read without it,
    /// but never written.
    pub system_access: bool,
    /// How long one call from the host may take.
    pub max_time: Option<Duration>,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            output: Output::buffered(std::io::stdout()),
            arguments: Vec::new(),
            seed: None,
            max_memory: DEFAULT_MAX_MEMORY,
            debug_heap: false,
            system_access: false,
            max_time: None,
        }
    }
}

/// The state of one running program, apart from its call stack.
pub struct Runtime {
    pub heap: Heap,
    /// The attributes' slots, then the program's string constants.
    pub globals: Box<[Slot]>,
    pub types: Types,
    /// State for the host's own builtins; see [`Host`].
    pub host: Option<Box<dyn Host>>,
    /// Set from any thread to stop the script at its next loop turn or call.
    pub interrupt: Arc<AtomicBool>,
    settings: Settings,
    /// The part of the host's memory that has been counted against the limit.
    host_bytes: usize,
    host_functions: Vec<HostFunction>,
    random: fastrand::Rng,
    /// For each atom set, the int that each atom names, up to the last that was asked for.
    atom_codes: Vec<(&'static AtomSet, Vec<Option<i64>>)>,
    scratch: values::Scratch,
}

/// What a runtime has to know of a program besides its globals.
pub struct Linkage<'a> {
    pub types: Types,
    pub atom_sets: &'a [&'static AtomSet],
    pub host_functions: &'a [HostFunction],
}

impl Runtime {
    /// One without a program.
    pub fn new(settings: Settings) -> Runtime {
        Runtime {
            heap: Heap::new(settings.max_memory, settings.debug_heap),
            globals: Box::default(),
            atom_codes: Vec::new(),
            types: Types::default(),
            host: None,
            interrupt: Arc::default(),
            random: settings.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed),
            settings,
            host_bytes: 0,
            host_functions: Vec::new(),
            scratch: values::Scratch::default(),
        }
    }

    /// # Safety
    /// The types extend those that the heap's objects were made with, and the globals will be the program's.
    pub unsafe fn link(&mut self, Linkage { types, atom_sets, host_functions }: Linkage) {
        self.heap.learn(&types);
        self.atom_codes = atom_sets.iter().map(|&set| (set, Vec::new())).collect();
        (self.types, self.host_functions) = (types, host_functions.into());
    }

    /// [`Types::adopt`], for a program that is running.
    pub fn adopt(&mut self, declared: chasm_types::Declared, ty: Type) -> bool {
        let is_same = self.types.adopt(declared, ty);
        self.heap.learn(&self.types);
        is_same
    }

    /// A runtime without a program and with an empty heap, which takes over this one's host, output, interrupt flag
    /// and random numbers. [`Runtime::swap_surroundings`] gives them back.
    pub fn successor(&mut self) -> Runtime {
        let Settings { max_memory, debug_heap, .. } = self.settings;
        let output = Output::by_line(std::io::sink());
        let mut next = Runtime::new(Settings { max_memory, debug_heap, output, ..Settings::default() });
        next.swap_surroundings(self);
        next
    }

    pub fn swap_surroundings(&mut self, other: &mut Runtime) {
        std::mem::swap(&mut self.host, &mut other.host);
        std::mem::swap(&mut self.interrupt, &mut other.interrupt);
        std::mem::swap(&mut self.settings, &mut other.settings);
        std::mem::swap(&mut self.random, &mut other.random);
    }

    /// The references among a value's slots.
    pub fn references(types: &Types, ty: Type, slots: &[Slot]) -> impl Iterator<Item = Slot> {
        types.slot_kinds(ty).zip(slots).filter(|(kind, _)| *kind == SlotKind::Reference).map(|(_, &slot)| slot)
    }

    /// # Safety
    /// The slots are a live value of this type.
    pub unsafe fn retain(&mut self, ty: Type, slots: &[Slot]) {
        // SAFETY: the caller's promise.
        Runtime::references(&self.types, ty, slots).for_each(|object| unsafe { heap::retain(object) });
    }

    /// # Safety
    /// The slots are a value of this type, whose counts the caller gives up.
    pub unsafe fn release(&mut self, ty: Type, slots: &[Slot]) {
        // SAFETY: the caller's promise.
        Runtime::references(&self.types, ty, slots).for_each(|object| unsafe { self.heap.release(object) });
    }

    /// Faults if what the host holds by now takes the program past the memory limit.
    pub fn count_host_memory(&mut self) -> Result<(), Stop> {
        let bytes = self.host.as_ref().map_or(0, |host| host.memory());
        self.heap.recharge(&mut self.host_bytes, bytes)
    }

    /// A fault unless the host has granted [`Settings::system_access`]. Whatever writes to a path of the script's
    /// choosing asks first.
    pub fn need_system_access(&self, to_what: &str) -> Result<(), Stop> {
        match self.settings.system_access {
            true => Ok(()),
            false => Err(Stop::fault(format!("the host gives this script no access to {to_what}"))),
        }
    }

    /// Sends what the program has printed so far on its way.
    pub fn flush(&mut self) -> Result<(), Stop> {
        self.settings.output.flush().map_err(Stop::from_output_error)
    }
}
