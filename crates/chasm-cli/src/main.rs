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
mod programs;
mod render;
mod search;
mod test;
mod uses;

use std::process::ExitCode;

use arguments::{Command, Run};
use chasm::{Backend, Program};
use chasm_player::{Failed, Launch, color, compile, fail, options, print, read, reported, tell};
use home::{Home, assets_beside};

#[global_allocator]
static ALLOCATOR: chasm_allocator::Allocator = chasm_allocator::ALLOCATOR;

fn main() -> ExitCode {
    chasm_player::exit_code(chasm_player::run_if_built().unwrap_or_else(|| obey(arguments::parse())))
}

fn obey(command: Command) -> Result<(), Failed> {
    match command {
        Command::Run(arguments) if !arguments.watch => run(arguments),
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

fn run(Run { compilation, flags, .. }: Run) -> Result<(), Failed> {
    let home = Home::of(&compilation.file)?;
    let program = compile(&home.file, compilation.optimisation(), flags.backend.into())?;
    let inputs = |program: &Program| home.inputs(program.report.sources());
    Launch::new(program, home.identity(), inputs, assets_beside(&home.file), flags)?.run()
}
