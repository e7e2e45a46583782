//! The implementations that are compared, and how each runs a program.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, timing};

pub struct Contender {
    pub label: String,
    program: PathBuf,
    arguments: Vec<String>,
    language: Language,
}

enum Language {
    Chasm,
    Lua,
    C,
}

impl Contender {
    pub fn chasm(binary: &Path, backend: &str) -> Self {
        Self::new(&format!("chasm {backend}"), binary, &["run", "--backend", backend], Language::Chasm)
    }

    pub fn lua() -> Self {
        Self::new("lua5.4", "lua5.4", &[], Language::Lua)
    }

    pub fn peers() -> [Self; 4] {
        [
            Self::new("luajit -joff", "luajit", &["-joff"], Language::Lua),
            Self::new("luajit", "luajit", &[], Language::Lua),
            Self::lua(),
            // A fused multiply-add rounds differently, which would change the output.
            Self::new("gcc -O2", "gcc", &["-O2", "-ffp-contract=off"], Language::C),
        ]
    }

    fn new(label: &str, program: impl Into<PathBuf>, arguments: &[&str], language: Language) -> Self {
        let arguments = arguments.iter().map(|&argument| argument.into()).collect();
        Self { label: label.into(), program: program.into(), arguments, language }
    }

    /// The peer if it is installed; otherwise says that it is skipped.
    pub fn if_installed(self) -> Option<Self> {
        if Command::new(&self.program).arg("-v").output().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            println!("Skipped `{}`: it is not installed.\n", self.label);
            return None;
        }
        Some(self)
    }

    /// The command that runs this language's version of `stem`, a path without its extension.
    /// C is compiled into `scratch` now, so that compiling is not timed.
    pub fn prepare(&self, stem: &Path, scratch: &Path) -> Result<Command> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        match self.language {
            Language::Chasm => command.arg(stem.with_added_extension("chasm")),
            Language::Lua => command.arg(stem.with_added_extension("lua")),
            Language::C => {
                let binary = scratch.join("compiled").with_extension(std::env::consts::EXE_EXTENSION);
                timing::output(command.arg(stem.with_added_extension("c")).arg("-o").arg(&binary).arg("-lm"))?;
                return Ok(Command::new(binary));
            }
        };
        Ok(command)
    }
}
