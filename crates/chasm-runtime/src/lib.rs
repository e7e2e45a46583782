//! What a running Chasm program stands on: the counted heap, faults, and the core builtins.
//! Knows nothing of syntax or of how code is executed.

mod assets;
mod builtin;
pub mod calls;
mod fingerprint;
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

pub use assets::{Assets, MAX_ASSET_BYTES, tidy_path};
pub use builtin::{
    Argument, Arguments, Atom, AtomName, Builder, Builtin, Coded, Codes, Counted, Destination, Glue, Held, Host,
    HostFunction, IntoHostFunction, Items, LayerIndex, List, Name, NewString, Outcome, Owned, Parts, Restored, Results,
    Shown, Stored, Template, Wanted, lend, run_builtin, store_variant,
};
pub use chasm_types::{self, HostObject, Layer};
use chasm_types::{AtomSet, Slot, SlotKind, Type, Types};
pub use fingerprint::Fingerprint;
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
            output: Output::buffered(chasm_platform::process::stdout()),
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
///
/// Compiled code points into it while a builtin has it, so a builtin can replace neither its parts nor the whole.
pub struct Runtime {
    pub heap: Heap,
    globals: Box<[Slot]>,
    types: Types,
    /// The latest first.
    hosts: Vec<Box<dyn Host>>,
    interrupt: Arc<AtomicBool>,
    settings: Settings,
    /// The part of the host's memory that has been counted against the limit.
    host_bytes: usize,
    host_functions: Vec<HostFunction>,
    holdings: builtin::Holdings,
    random: fastrand::Rng,
    /// For each atom set, the int that each atom names, up to the last that was asked for.
    atom_codes: Vec<(&'static AtomSet, Vec<Option<i64>>)>,
    scratch: values::Scratch,
    /// The type of the latest [`Template`].
    template: Type,
    /// What machine code knew of its locals at a fault, by the position of each site among the fault's.
    pub witnessed: Vec<(usize, Box<[Slot]>)>,
}

/// What a runtime has to know of a program besides its globals.
pub struct Linkage<'a> {
    pub types: Types,
    pub atom_sets: &'a [&'static AtomSet],
    pub host_functions: &'a [HostFunction],
}

impl Runtime {
    /// One without a program.
    ///
    /// # Safety
    /// Neither it nor its heap takes the place of one that a builtin has been lent.
    pub unsafe fn new(settings: Settings) -> Runtime {
        Runtime {
            heap: Heap::new(settings.max_memory, settings.debug_heap),
            globals: Box::default(),
            atom_codes: Vec::new(),
            types: Types::default(),
            hosts: Vec::new(),
            interrupt: Arc::default(),
            random: fastrand::Rng::with_seed(settings.seed.unwrap_or_else(chasm_platform::random::seed)),
            settings,
            host_bytes: 0,
            host_functions: Vec::new(),
            holdings: Default::default(),
            scratch: values::Scratch::default(),
            template: Type::VOID,
            witnessed: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn types(&self) -> &Types {
        &self.types
    }

    /// The attributes' slots, then the program's constant objects.
    pub fn globals(&self) -> &[Slot] {
        &self.globals
    }

    /// # Safety
    /// Whenever the program runs they are its own, and they do not move meanwhile.
    #[inline(always)]
    pub unsafe fn globals_mut(&mut self) -> &mut Box<[Slot]> {
        &mut self.globals
    }

    /// Set from any thread to stop the script at its next loop turn or call.
    #[inline(always)]
    pub fn interrupt(&self) -> &Arc<AtomicBool> {
        &self.interrupt
    }

    /// Where `rand` and the like have got to. Seeding them with it brings them back there.
    pub fn random_state(&self) -> u64 {
        self.random.get_seed()
    }

    pub fn seed_random(&mut self, seed: u64) {
        self.random.seed(seed);
    }

    /// The latest state of this type that the host has added, by itself or as a part of another.
    #[inline(always)]
    pub fn host<State: Host>(&mut self) -> Option<&mut State> {
        self.hosts.iter_mut().find_map(|host| host.find())
    }

    pub fn add_host(&mut self, state: impl Host) {
        self.hosts.insert(0, Box::new(state));
    }

    /// # Safety
    /// The types extend those that the heap's objects were made with, and the globals will be the program's. `held` gives
    /// the references among them.
    pub unsafe fn link(
        &mut self,
        Linkage { types, atom_sets, host_functions }: Linkage,
        held: impl FnOnce(&[Slot]) -> Vec<Slot>,
    ) {
        if self.heap.learn(&types) {
            // SAFETY: the caller's promise.
            unsafe {
                self.heap.watch_within(held(&self.globals).into_iter().chain(self.holdings.references()).collect())
            };
        }
        self.use_atom_sets(atom_sets);
        (self.types, self.host_functions) = (types, host_functions.into());
    }

    /// Those of the program that is about to run.
    pub fn use_atom_sets(&mut self, sets: &[&'static AtomSet]) {
        self.atom_codes = sets.iter().map(|&set| (set, Vec::new())).collect();
    }

    /// [`Types::adopt`], for a program that is running.
    pub fn adopt(&mut self, declared: chasm_types::Declared, ty: Type) -> bool {
        let is_same = self.types.adopt(declared, ty);
        self.heap.learn(&self.types);
        is_same
    }

    /// A runtime without a program and with an empty heap, which takes over this one's host, output, interrupt flag
    /// and random numbers. [`Runtime::swap_surroundings`] gives them back.
    ///
    /// # Safety
    /// No program is running in this one.
    pub unsafe fn successor(&mut self) -> Runtime {
        let Settings { max_memory, debug_heap, .. } = self.settings;
        let output = Output::by_line(std::io::sink());
        // SAFETY: the caller's promise.
        let mut next = unsafe { Runtime::new(Settings { max_memory, debug_heap, output, ..Settings::default() }) };
        // SAFETY: likewise.
        unsafe { next.swap_surroundings(self) };
        next.holdings = self.holdings.for_successor();
        next
    }

    /// # Safety
    /// No program is running in either.
    pub unsafe fn swap_surroundings(&mut self, other: &mut Runtime) {
        std::mem::swap(&mut self.hosts, &mut other.hosts);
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
        let bytes = self.hosts.iter().map(|host| host.memory()).sum();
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
