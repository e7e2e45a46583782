//! Times the `chasm` command beside its peers. It knows Chasm only as a process, so it can measure any build.

mod compile;
mod contender;
mod generate;
mod startup;
mod suite;
mod table;
mod timing;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;

use contender::Contender;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times the programs in bench/ under Chasm, LuaJIT, Lua and C, then start-up and compile speed
#[derive(Parser)]
struct Options {
    /// Benchmarks in bench/, `startup` or `compile` [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Keep the best of this many runs
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Time this binary instead of building the release one
    #[arg(long, value_name = "PATH")]
    chasm: Option<PathBuf>,
    /// A back end to time; repeat it for more
    #[arg(long = "backend", value_name = "NAME", default_value = "vm")]
    backends: Vec<String>,
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("chasm-bench: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<()> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).ok_or("the crate has no workspace")?;
    let folder = workspace.join("bench");
    let mut benchmarks = suite::names(&folder)?;
    let known: Vec<&str> = benchmarks.iter().map(String::as_str).chain(["startup", "compile"]).collect();
    if let Some(name) = options.names.iter().find(|name| !known.contains(&name.as_str())) {
        return Err(format!("there is no benchmark `{name}`; choose from {}", known.join(", ")).into());
    }
    let is_selected = |name: &str| options.names.is_empty() || options.names.iter().any(|chosen| chosen == name);
    benchmarks.retain(|name| is_selected(name));

    let chasm = options.chasm.map_or_else(|| build_chasm(workspace), Ok)?;
    let backends: Vec<Contender> = options.backends.iter().map(|backend| Contender::chasm(&chasm, backend)).collect();
    let scratch = tempfile::tempdir()?;
    if !benchmarks.is_empty() {
        suite::report(&folder, &benchmarks, &backends, options.runs, scratch.path())?;
    }
    if is_selected("startup") {
        startup::report(&backends, scratch.path())?;
    }
    if is_selected("compile") {
        compile::report(&backends, options.runs, scratch.path())?;
    }
    Ok(())
}

fn build_chasm(workspace: &Path) -> Result<PathBuf> {
    // Naming the target folder keeps a Cargo configuration from putting the binary somewhere else.
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or(Ok(workspace.join("target")), std::path::absolute)?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace).args(["build", "--release", "--package", "chasm-cli", "--target-dir"]).arg(&target);
    if !cargo.status()?.success() {
        return Err("chasm did not build".into());
    }
    Ok(target.join("release").join(format!("chasm{}", std::env::consts::EXE_SUFFIX)))
}
