//! Times the `chasm` command beside its peers. It knows Chasm only as a process, so it can measure any build.

mod compile;
mod contender;
mod editor;
mod frames;
mod generate;
mod inputs;
mod inspecting;
mod jobs;
mod live;
mod memory;
mod startup;
mod suite;
mod table;
mod tilemap;
mod timing;
mod tools;
mod web;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;
use tempfile::TempDir;

use contender::Contender;
use timing::Timer;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Report = fn(&Bench) -> Result<()>;

const TABLES: [(&str, Report); 15] = [
    ("programs", suite::report),
    ("classic", suite::report_classic),
    ("parallel", suite::report_parallel),
    ("startup", startup::report),
    ("compile", compile::report),
    ("memory", memory::report),
    ("tilemap", tilemap::report),
    ("frames", frames::report),
    ("builtins", jobs::report_builtins),
    ("drawing", jobs::report_drawing),
    ("tools", tools::report),
    ("editor", editor::report),
    ("live", live::report),
    ("inspecting", inspecting::report),
    ("web", web::report),
];

/// Measures Chasm beside LuaJIT, C, LÖVE and Tiled, and prints the tables of docs/performance.md
#[derive(Parser)]
struct Options {
    /// Tables: programs, classic, parallel, startup, compile, memory, tilemap, frames, builtins, drawing, tools, editor,
    /// live, inspecting, web [default: all]. Any other word keeps only the rows whose names contain it, in the tables that
    /// have many
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Keep the best of this many runs
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Time this binary instead of building the release one
    #[arg(long, value_name = "PATH")]
    chasm: Option<PathBuf>,
    /// A back end to time in the tables that compare them; repeat it for more. The other tables use the last
    #[arg(long = "backend", value_name = "NAME", default_values = ["vm", "auto"])]
    backends: Vec<String>,
    /// Time whole processes by the processor time of all their threads, which suits a busy machine
    #[arg(long)]
    cpu_time: bool,
}

/// What every table is measured with.
struct Bench {
    chasm: PathBuf,
    backends: Vec<Contender>,
    /// The repository's bench/.
    folder: PathBuf,
    scratch: TempDir,
    timer: Timer,
    filters: Vec<String>,
}

impl Bench {
    /// A command that runs a program on the back end that was named last.
    fn run(&self, program: &Path) -> Command {
        self.backends.last().expect("there is a default").command(program)
    }

    /// Writes a file in the scratch folder.
    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.scratch.path().join(name);
        std::fs::write(&path, contents)?;
        Ok(path)
    }

    /// The rows that were asked for, of which there must be one.
    fn select<Row>(&self, mut rows: Vec<Row>, name: impl Fn(&Row) -> String) -> Result<Vec<Row>> {
        let all: Vec<String> = rows.iter().map(&name).collect();
        rows.retain(|row| self.filters.is_empty() || self.filters.iter().any(|filter| name(row).contains(filter)));
        if rows.is_empty() {
            return Err(
                format!("no row is named `{}`; choose from {}", self.filters.join("` or `"), all.join(", ")).into()
            );
        }
        Ok(rows)
    }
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
    let (mut tables, mut filters) = (Vec::new(), Vec::new());
    for name in options.names {
        match TABLES.iter().find(|table| table.0 == name) {
            Some(table) => tables.push(table.1),
            None => filters.push(name),
        }
    }
    if tables.is_empty() {
        tables = if filters.is_empty() { TABLES.map(|table| table.1).into() } else { vec![suite::report] };
    }
    let chasm = options.chasm.map_or_else(|| build_chasm(workspace), |path| Ok(std::path::absolute(path)?))?;
    let bench = Bench {
        backends: options.backends.iter().map(|backend| Contender::chasm(&chasm, backend)).collect(),
        chasm,
        folder: workspace.join("bench"),
        scratch: tempfile::tempdir()?,
        timer: Timer { runs: options.runs, counts_cpu_time: options.cpu_time },
        filters,
    };
    tables.into_iter().try_for_each(|report| report(&bench))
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
