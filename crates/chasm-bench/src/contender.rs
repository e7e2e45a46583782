//! The implementations that are compared, and how each runs a program.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Bench, Result, timing};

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
        Self::new(backend, binary, &["run", "--backend", backend], Language::Chasm)
    }

    /// `runner` is the script that gives the web's player a disk and standard streams.
    pub fn under_node(runner: &Path, player: &Path) -> Self {
        Self::new("web", "node", &[&runner.to_string_lossy(), &player.to_string_lossy()], Language::Chasm)
    }

    /// Lua 5.4 as WebAssembly, with the two functions of LuaJIT's that a workload uses. Node finds it by `NODE_PATH`.
    pub fn wasmoon() -> Option<Self> {
        const RUN: &str = "new (require('wasmoon').LuaFactory)().createEngine().then(lua => lua.doString(\
            'bit = { band = function(a, b) return a & b end, rshift = function(a, b) return a >> b end } ' + \
            fs.readFileSync(process.argv[1])))";
        let is_found = timing::finish(Command::new("node").args(["-e", "require('wasmoon')"])).is_ok();
        if !is_found {
            println!("Skipped `wasmoon`: node cannot find it.\n");
        }
        is_found.then(|| Self::new("wasmoon", "node", &["-e", RUN], Language::Lua))
    }

    pub fn lua() -> Self {
        Self::new("lua5.4", "lua5.4", &[], Language::Lua)
    }

    pub fn luajit() -> Self {
        Self::new("luajit", "luajit", &[], Language::Lua)
    }

    pub fn luajit_interpreter() -> Self {
        Self::new("luajit -joff", "luajit", &["-joff"], Language::Lua)
    }

    /// A fused multiply-add rounds differently, which would change the output.
    pub fn gcc() -> Self {
        Self::new("gcc -O2", "gcc", &["-O2", "-ffp-contract=off"], Language::C)
    }

    fn new(label: &str, program: impl Into<PathBuf>, arguments: &[&str], language: Language) -> Self {
        let arguments = arguments.iter().map(|&argument| argument.into()).collect();
        Self { label: label.into(), program: program.into(), arguments, language }
    }

    pub fn if_installed(self) -> Option<Self> {
        is_installed(&self.program).then_some(self)
    }

    pub fn command(&self, file: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg(file);
        command
    }

    /// The command that runs this language's version of `stem`, a path without its extension.
    /// C is compiled into `scratch` now, so that compiling is not timed.
    fn prepare(&self, stem: &Path, scratch: &Path) -> Result<Command> {
        Ok(match self.language {
            Language::Chasm => self.command(&stem.with_added_extension("chasm")),
            Language::Lua => self.command(&stem.with_added_extension("lua")),
            Language::C => {
                let binary = scratch.join("compiled").with_extension(std::env::consts::EXE_EXTENSION);
                timing::finish(self.command(&stem.with_added_extension("c")).arg("-o").arg(&binary).arg("-lm"))?;
                Command::new(binary)
            }
        })
    }
}

impl Bench {
    /// Each contender's command for its version of `stem`.
    pub fn commands(&self, contenders: &[&Contender], stem: &Path) -> Result<Vec<Command>> {
        contenders.iter().map(|contender| contender.prepare(stem, self.scratch.path())).collect()
    }

    /// Each contender's least seconds for a program that has its expected output beside it.
    pub fn time_program(&self, contenders: &[&Contender], stem: &Path) -> Result<Vec<f64>> {
        let expected = crate::inputs::read(&stem.with_added_extension("out"))?;
        self.timer.best(&mut self.commands(contenders, stem)?, Some(&expected))
    }
}

/// Says so if a peer is missing, since its figures are then left out.
pub fn is_installed(program: impl AsRef<Path>) -> bool {
    let attempt = Command::new(program.as_ref()).arg("--version").output();
    let is_missing = attempt.is_err_and(|error| error.kind() == ErrorKind::NotFound);
    if is_missing {
        println!("Skipped `{}`: it is not installed.\n", program.as_ref().display());
    }
    !is_missing
}

/// Whether LÖVE is installed and can open a window.
pub fn can_run_love() -> bool {
    let lacks_display = cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none();
    if lacks_display {
        println!("Skipped `love`: there is no display. Try `xvfb-run -a`.\n");
    }
    !lacks_display && is_installed("love")
}

/// Has Mesa take every OpenGL call but paint nothing, so that what is left is the cost to the program itself.
pub fn without_driver(command: &mut Command) -> &mut Command {
    command.env("GALLIUM_NOOP", "1")
}
