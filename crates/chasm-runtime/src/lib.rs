//! What a running Chasm program stands on: the counted heap, faults, and the core builtins.
//! Knows nothing of syntax or of how code is executed.

mod assets;
mod builtin;
pub mod heap;
pub mod library;
mod number_text;
mod output;
mod routines;
mod stop;
mod values;

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use assets::{Assets, MAX_ASSET_BYTES};
pub use builtin::{
    Argument, Atom, Builder, Builtin, Coded, Codes, Glue, Host, Items, LayerIndex, List, Name, Outcome, Shown, Stored,
    run_builtin,
};
pub use chasm_types;
use chasm_types::{AtomSet, Slot, Types};
use heap::Heap;
pub use output::Output;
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
    /// In bytes, for the heap and the call stack together.
    pub max_memory: usize,
    /// Poisons freed blocks and checks that nothing writes to them.
    pub debug_heap: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            output: Output::buffered(std::io::stdout()),
            arguments: Vec::new(),
            seed: None,
            max_memory: DEFAULT_MAX_MEMORY,
            debug_heap: false,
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
    output: Output,
    arguments: Vec<String>,
    random: fastrand::Rng,
    /// For each atom set, the int that each atom names, up to the last that was asked for.
    atom_codes: Vec<(&'static AtomSet, Vec<Option<i64>>)>,
    scratch: values::Scratch,
}

/// What a global slot holds before the program starts.
pub enum Initial<'a> {
    Zero,
    String(&'a [u8]),
}

impl Runtime {
    pub fn new<'a>(
        types: Types,
        atom_sets: &[&'static AtomSet],
        globals: impl Iterator<Item = Initial<'a>>,
        settings: Settings,
    ) -> Result<Runtime, Stop> {
        let mut heap = Heap::new(&types, settings.max_memory, settings.debug_heap);
        let globals = globals
            .map(|initial| match initial {
                Initial::Zero => Ok(0),
                Initial::String(bytes) => heap.new_text(bytes).map(heap::Text::into_slot),
            })
            .collect::<Result<_, _>>()?;
        Ok(Runtime {
            heap,
            globals,
            atom_codes: atom_sets.iter().map(|&set| (set, Vec::new())).collect(),
            types,
            host: None,
            interrupt: Arc::default(),
            output: settings.output,
            arguments: settings.arguments,
            random: settings.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed),
            scratch: values::Scratch::default(),
        })
    }

    /// Sends what the program has printed so far on its way.
    pub fn flush(&mut self) -> Result<(), Stop> {
        self.output.flush().map_err(Stop::from_output_error)
    }

    /// Releases the globals that are references and returns how many blocks are still allocated. After a run
    /// without a fault or a cycle, any other number than 0 is a bug in the compiler or the runtime.
    ///
    /// # Safety
    /// `references` must list exactly those globals, once each.
    pub unsafe fn count_leaks(mut self, references: impl Iterator<Item = usize>) -> usize {
        for index in references {
            // SAFETY: the global holds one count, and nothing reads it again.
            unsafe { self.heap.release(self.globals[index]) };
        }
        self.heap.live_blocks()
    }
}
