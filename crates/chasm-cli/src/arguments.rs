//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};

/// Runs Chasm scripts and games. `chasm FILE` is short for `chasm run FILE`.
#[derive(Parser)]
#[command(name = "chasm", version, arg_required_else_help = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a script, or a game if the program defines `on_draw` and no `main`
    Run(Run),
    /// Report errors and warnings without running anything
    Check {
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Show the bytecode of a program
    Dis {
        #[command(flatten)]
        compilation: Compilation,
        /// Show the intermediate representation instead
        #[arg(long)]
        ir: bool,
    },
    /// Show the version
    Version,
}

#[derive(Args)]
pub struct Compilation {
    /// The program's main file
    pub file: PathBuf,
    /// Turn the optimiser off
    #[arg(long)]
    pub no_optimise: bool,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub compilation: Compilation,
    /// What `args()` gives the program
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
    /// Poison freed memory, and fail if any is still held at the end
    #[arg(long)]
    pub debug_heap: bool,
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

/// Exits with code 2 on wrong usage.
pub fn parse() -> Command {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let names_file = |word: &OsString| Path::new(word).extension().is_some() || Path::new(word).is_file();
    let is_subcommand =
        |word: &OsString| word.to_str().is_some_and(|word| word == "help" || Command::has_subcommand(word));
    let starts_with_flag =
        |word: &OsString| word.as_encoded_bytes().starts_with(b"--") && words[2..].iter().any(names_file);
    if words.get(1).is_some_and(|first| !is_subcommand(first) && (names_file(first) || starts_with_flag(first))) {
        words.insert(1, "run".into());
    }
    CommandLine::parse_from(words).command
}
