//! The flags of a built game, which `run`, `watch` and `repl` have too.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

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

/// Takes the words after a script's name, and puts those that are for the script behind a `--`.
///
/// The command keeps its own flags. An unknown one before any plain word is more likely a slip, and is left for it to
/// refuse. A script that is a command itself gets everything from the first word that is not such a flag.
pub fn with_script_arguments_last(command: &clap::Command, words: Vec<OsString>, is_command: bool) -> Vec<OsString> {
    let (mut own, mut passed, mut rest) = (Vec::new(), Vec::new(), &words[..]);
    loop {
        let (flags, others) = rest.split_at(leading_flags(command, rest));
        own.extend_from_slice(flags);
        let Some((word, others)) = others.split_first() else { break };
        if word == "--" || is_command {
            passed.extend_from_slice(&rest[flags.len() + usize::from(word == "--")..]);
            break;
        }
        let is_slip = passed.is_empty() && (word.as_encoded_bytes().starts_with(b"--") || word == "-h" || word == "-V");
        if is_slip { &mut own } else { &mut passed }.push(word.clone());
        rest = others;
    }
    let gap = Vec::from_iter(passed.first().map(|_| "--".into()));
    [own, gap, passed].concat()
}

/// How many of the first words are the command's flags and their values.
pub fn leading_flags(command: &clap::Command, words: &[OsString]) -> usize {
    let length = |word: &OsString| {
        let word = word.to_string_lossy();
        let (name, value) = word.split_once('=').map_or((&*word, None), |(name, value)| (name, Some(value)));
        let flag = command
            .get_arguments()
            .find(|flag| flag.get_long().is_some_and(|long| name.strip_prefix("--") == Some(long)))?;
        Some(if flag.get_action().takes_values() && value.is_none() { 2 } else { 1 })
    };
    let mut count = 0;
    while let Some(length) = words.get(count).and_then(length) {
        count += length;
    }
    count.min(words.len())
}
