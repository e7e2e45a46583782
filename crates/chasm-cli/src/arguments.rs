//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use chasm::Optimisation;
use clap::builder::Resettable;
use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::build::Build;
use crate::check::Check;
use crate::fmt::Fmt;
use crate::render::Render;
use crate::run_flags::{Repl, Run};
use crate::test::Tests;

/// Runs Chasm scripts and games. `chasm FILE` is short for `chasm run FILE`, and `chasm` alone starts the REPL.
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
    /// Lay source files out in the standard style
    Fmt(Fmt),
    /// Start a project: a small game with its assets and tests
    New {
        /// Where to put it; no file is overwritten
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Run each `test_` function in fresh state
    Test(Tests),
    /// Describe a function, method, keyword, topic or standard module
    Doc {
        /// Such as `draw_text`, `array.push` or `collision`; without one, every name is listed
        name: Vec<String>,
    },
    /// Make one executable of a program and its assets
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
pub struct Compilation {
    /// The program's main file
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
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let names_file = |word: &OsString| Path::new(word).extension().is_some() || Path::new(word).is_file();
    let is_subcommand =
        |word: &OsString| word.to_str().is_some_and(|word| word == "help" || Command::has_subcommand(word));
    let starts_with_flag =
        |word: &OsString| word.as_encoded_bytes().starts_with(b"--") && words[2..].iter().any(names_file);
    let is_repl_flag =
        |word: &OsString| word.as_encoded_bytes().starts_with(b"--") && word != "--help" && word != "--version";
    if words.get(1).is_some_and(|first| !is_subcommand(first) && (names_file(first) || starts_with_flag(first))) {
        words.insert(1, "run".into());
    } else if words.get(1).is_none_or(is_repl_flag) {
        words.insert(1, "repl".into());
    }
    CommandLine::parse_from(words).command
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "chasm", &mut script);
    String::from_utf8_lossy(&script).into()
}
