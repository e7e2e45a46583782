//! The command line.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use chasm::Optimisation;
use chasm_player::flags::{RunFlags, leading_flags, with_script_arguments_last};
use clap::builder::Resettable;
use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::build::Build;
use crate::check::Check;
use crate::fmt::Fmt;
use crate::profile::ProfileFlags;
use crate::render::Render;
use crate::test::Tests;

/// Runs Chasm scripts and games. `chasm FILE` and `chasm DIR` are short for `chasm run`, and `chasm` alone starts the REPL.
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
    /// Reload a game whenever one of its files is saved, or run a script again
    #[command(mut_arg("watch", |watch| watch.hide(true)), mut_arg("keep_state", |keep| keep.requires(Resettable::Reset)))]
    Watch(Run),
    /// Evaluate code line by line; with a game's file, do so while it runs
    Repl(Repl),
    /// Report errors and warnings without running anything
    Check(Check),
    /// Run the language server for an editor, on standard input and output
    Lsp {
        /// Changes nothing; some editors pass it
        #[arg(long)]
        stdio: bool,
    },
    /// Run the debugger for an editor, on standard input and output
    Dap,
    /// Lay source files out in the standard style
    Fmt(Fmt),
    /// Start a project: a small game with its assets and tests
    New {
        /// Where to put it; no file is overwritten
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Give an existing game a chasm.toml, keeping its saves
    Init {
        /// The game's folder, or its main script
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Run each `test_` function in fresh state
    Test(Tests),
    /// Describe a function, method, keyword, topic or standard module
    Doc {
        /// Such as `draw_text`, `array.push` or `collision`; without one, every name is listed
        name: Vec<String>,
    },
    /// Pack a program and its assets for players: on this system, the web, Windows or Linux
    Build(Build),
    /// Show the bytecode of a program
    Dis {
        #[command(flatten)]
        compilation: Compilation,
        /// Show the intermediate representation instead
        #[arg(long)]
        ir: bool,
    },
    /// Draw a whole Tiled, LDtk or CSV map as a PNG picture
    Render(Render),
    /// Print the script that lets a shell complete this command
    Completions { shell: Shell },
    /// Show the version
    Version,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub compilation: Compilation,
    /// Do as `chasm watch` does
    #[arg(long)]
    pub watch: bool,
    #[arg(long, requires = "watch", help = KEEP_STATE)]
    pub keep_state: bool,
    /// At a fault, list each call's locals, as `watch` does
    #[arg(long, conflicts_with_all = ["profile", "flamegraph"])]
    pub debug: bool,
    #[command(flatten)]
    pub profile: ProfileFlags,
    /// Whether a watched game does, in place of waiting for a save.
    #[arg(skip)]
    pub ends_at_fault: bool,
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

#[derive(Args)]
pub struct Compilation {
    /// The program's main file, or its folder
    #[arg(default_value = ".")]
    pub file: PathBuf,
    /// Turn the optimiser off
    #[arg(long)]
    pub no_optimise: bool,
}

impl Compilation {
    pub fn optimisation(&self) -> Optimisation {
        if self.no_optimise { Optimisation::None } else { Optimisation::Full }
    }
}

/// Exits with code 2 on wrong usage.
pub fn parse() -> Command {
    CommandLine::parse_from(in_full(std::env::args_os().collect())).command
}

/// What `chasm run FILE WORDS` means.
pub fn parse_run(file: &Path, words: &[String]) -> Result<Run, String> {
    let file = if is_flag(&file.into()) { Path::new(".").join(file) } else { file.into() };
    let words = ["chasm".into(), "run".into(), file.into()].into_iter().chain(words.iter().map(OsString::from));
    match CommandLine::try_parse_from(in_full(words.collect())).map_err(|error| error.to_string())?.command {
        Command::Run(run) => Ok(run),
        _ => unreachable!("it was given `run`"),
    }
}

/// With the subcommand that was left out, and the script's own arguments behind a `--`.
fn in_full(mut words: Vec<OsString>) -> Vec<OsString> {
    let mut rest = words.split_off(words.len().min(1));
    let commands = CommandLine::command();
    let run = commands.find_subcommand("run").expect("there is such a command");
    let first = rest.first().map(|word| word.to_string_lossy()).unwrap_or_default();
    if first != "help" && !Command::has_subcommand(&first) {
        let names_file = |word: &OsString| {
            let path = Path::new(word);
            path.extension().is_some() || path.exists() || path.components().count() > 1
        };
        if rest.get(leading_flags(run, &rest)).is_some_and(|word| names_file(word) && !is_flag(word)) {
            rest.insert(0, "run".into());
        } else if rest.is_empty() || first.starts_with("--") && first != "--help" && first != "--version" {
            rest.insert(0, "repl".into());
        }
    }
    let takes_script = |word: &&OsString| ["run", "watch", "repl"].iter().any(|name| word == name);
    if let Some(command) = rest.first().filter(takes_script).and_then(|name| commands.find_subcommand(name)) {
        let file = 1 + leading_flags(command, &rest[1..]);
        if rest.get(file).is_some_and(|word| !is_flag(word)) {
            let after = rest.split_off(file + 1);
            rest.extend(with_script_arguments_last(command, after, is_command_itself(Path::new(&rest[file]))));
        }
    }
    [words, rest].concat()
}

fn is_flag(word: &OsString) -> bool {
    word.as_encoded_bytes().starts_with(b"-")
}

/// Whether a script starts with `#!`.
fn is_command_itself(script: &Path) -> bool {
    let mut start = [0; 2];
    // What is read from a pipe would be missing from the script.
    script.is_file() && File::open(script).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "chasm", &mut script);
    String::from_utf8_lossy(&script).into()
}
