//! The `chasm` command.

mod arguments;
mod build;
mod check;
mod doc;
mod fmt;
mod home;
mod init;
mod live;
mod new;
mod outputs;
mod programs;
mod render;
mod run;
mod run_flags;
mod search;
mod setup;
mod test;
mod uses;

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use arguments::Command;
use chasm::{Backend, Color, Exposure, Optimisation, Options, Program, Report, Sources};
use home::Home;

/// The compiler makes many small allocations, and with the system's allocator spends a fifth of its time on them.
#[global_allocator]
static ALLOCATOR: chasm_allocator::ProcessAllocator<mimalloc::MiMalloc> =
    chasm_allocator::ProcessAllocator(mimalloc::MiMalloc);

/// The command has said what went wrong, and ends with this code.
struct Failed(u8);

fn main() -> ExitCode {
    let outcome = build::run_if_built().unwrap_or_else(|| obey(arguments::parse()));
    outcome.map_or_else(|Failed(code)| ExitCode::from(code), |()| ExitCode::SUCCESS)
}

fn obey(command: Command) -> Result<(), Failed> {
    match command {
        Command::Run(arguments) if !arguments.watch => run::run(arguments),
        Command::Run(arguments) | Command::Watch(arguments) => live::watch(arguments),
        Command::Repl(arguments) => live::repl(arguments),
        Command::Check(arguments) => arguments.run(),
        Command::Lsp { .. } => chasm_lsp::serve_standard_streams(options()).map_err(|message| fail(&message)),
        Command::Dis { compilation, ir } => {
            compile(&Home::of(&compilation.file)?.file, compilation.optimisation(), Backend::Vm)
                .map(|program| print(&if ir { program.show_ir() } else { program.disassemble() }))
        }
        Command::Fmt(arguments) => arguments.run(),
        Command::New { folder } => new::new(&folder),
        Command::Init { folder } => init::init(&folder),
        Command::Test(arguments) => arguments.run(),
        Command::Doc { name } => doc::doc(&name),
        Command::Build(arguments) => arguments.run(),
        Command::Completions { shell } => {
            print(&arguments::completions(shell));
            Ok(())
        }
        Command::Render(arguments) => render::render(&arguments).map_err(|message| fail(&message)),
        Command::Version => {
            print(&format!("chasm {}\n", env!("CARGO_PKG_VERSION")));
            Ok(())
        }
    }
}

fn options() -> Options {
    let mut options = Options { exposure: Exposure::Hooks, ..Options::default() };
    options.builtins.extend(chasm_game::builtins());
    options
}

fn read(file: &Path) -> Result<Sources, Failed> {
    Sources::from_file(file).map_err(|error| fail(&format!("cannot read {}: {error}", file.display())))
}

fn compile(file: &Path, optimisation: Optimisation, backend: Backend) -> Result<Program, Failed> {
    reported(chasm::compile(read(file)?, &Options { optimisation, backend, ..options() }))
}

/// Shows the errors, or the warnings.
fn reported(compiled: Result<Program, Report>) -> Result<Program, Failed> {
    tell(&compiled.as_ref().map_or_else(|report| report, |program| &program.report).render(color()));
    compiled.map_err(|_| Failed(1))
}

fn color() -> Color {
    let is_wanted = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    if is_wanted && std::io::stderr().is_terminal() { Color::Always } else { Color::Never }
}

// Unlike `print!` and `eprint!`, these two do not panic on a closed pipe.
fn print(text: &str) {
    _ = std::io::stdout().write_all(text.as_bytes());
}

fn tell(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

fn fail(message: &str) -> Failed {
    tell(&format!("chasm: {message}\n"));
    Failed(1)
}
