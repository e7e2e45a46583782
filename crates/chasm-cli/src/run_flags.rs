//! The flags of `run`, `watch` and `repl`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::arguments::Compilation;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub compilation: Compilation,
    /// Do as `chasm watch` does
    #[arg(long)]
    pub watch: bool,
    #[arg(long, requires = "watch", help = KEEP_STATE)]
    pub keep_state: bool,
    #[command(flatten)]
    pub flags: RunFlags,
}

#[derive(Args)]
pub struct Repl {
    /// A script to load first, or a game to run, or the folder of either
    pub file: Option<PathBuf>,
    #[arg(long, help = KEEP_STATE)]
    pub keep_state: bool,
    #[command(flatten)]
    pub flags: RunFlags,
}

const KEEP_STATE: &str =
    "On a reload, also keep the script attributes whose initialisers are unchanged, and skip `on_init`";

#[derive(Args, Clone)]
pub struct RunFlags {
    /// What `args()` gives the program. The `--` is needed only before words that look like flags
    #[arg(last = true)]
    pub arguments: Vec<String>,
    /// What executes the program
    #[arg(long, default_value = "auto")]
    pub backend: Backend,
    /// Fix the random numbers
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<i64>,
    /// Fault when the program needs more memory than this
    #[arg(long, value_name = "MB", default_value_t = chasm::DEFAULT_MAX_MEMORY >> 20)]
    pub max_memory: usize,
    /// Keep saved values in this folder, not in the user's data folder
    #[arg(long, value_name = "DIR")]
    pub saves: Option<PathBuf>,
    /// Poison freed memory, and fail if any is still held at the end
    #[arg(long)]
    pub debug_heap: bool,
    /// At the end, show what the frames cost
    #[arg(long)]
    pub stats: bool,
    /// Run as a game, whatever the program defines
    #[arg(long, help_heading = "Games")]
    pub engine: Option<Engine>,
    /// Run without a display, as fast as possible, with a `dt` of 1/60
    #[arg(long, help_heading = "Games")]
    pub headless: bool,
    /// Stop after this many frames
    #[arg(long, value_name = "N", help_heading = "Games")]
    pub frames: Option<u64>,
    /// Save the last frame
    #[arg(long, value_name = "OUT.png", help_heading = "Games")]
    pub screenshot: Option<PathBuf>,
    /// Take events from a file, with lines such as `10 down space`, or replay a recording
    #[arg(long, value_name = "FILE", help_heading = "Games")]
    pub input: Option<PathBuf>,
    /// Record the run, so that `--input` replays it exactly
    #[arg(long, value_name = "FILE", help_heading = "Games")]
    pub record: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Backend {
    /// Machine code where that pays, compiled in the background if it would be a wait
    Auto,
    /// Bytecode only
    Vm,
    /// Machine code from the start
    #[cfg(feature = "jit")]
    Jit,
}

impl From<Backend> for chasm::Backend {
    fn from(backend: Backend) -> Self {
        match backend {
            Backend::Auto => chasm::Backend::Auto,
            Backend::Vm => chasm::Backend::Vm,
            #[cfg(feature = "jit")]
            Backend::Jit => chasm::Backend::Jit,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Engine {
    Raylib,
}
