//! The `chasm` command.

mod arguments;
mod build;
mod check;
mod dap;
mod doc;
mod fmt;
mod home;
mod init;
mod live;
mod new;
mod profile;
mod programs;
mod render;
mod search;
mod test;
mod uses;

use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

use arguments::{Command, Run};
use chasm::inspect::{Inspector, Locals, Places};
use chasm::{Backend, Optimisation, Options, Program};
use chasm_player::{Failed, Launch, color, compile, fail, options, print, read, reported, tell};
use home::{Home, assets_beside};

#[global_allocator]
static ALLOCATOR: chasm_allocator::Allocator = chasm_allocator::ALLOCATOR;

fn main() -> ExitCode {
    chasm_player::exit_code(chasm_player::run_if_built().unwrap_or_else(|| obey(arguments::parse())))
}

fn obey(command: Command) -> Result<(), Failed> {
    match command {
        Command::Run(arguments) => launch(arguments, None),
        Command::Watch(arguments) => launch(Run { watch: true, ..arguments }, None),
        Command::Repl(arguments) => live::repl(arguments),
        Command::Check(arguments) => arguments.run(),
        Command::Lsp { .. } => chasm_lsp::serve_standard_streams(options()).map_err(|message| fail(&message)),
        Command::Dap => dap::serve(),
        Command::Dis { compilation, ir } => {
            disassemble(&Home::of(&compilation.file)?.file, compilation.optimisation(), ir)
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

fn launch(arguments: Run, debugger: Option<Rc<dyn Inspector>>) -> Result<(), Failed> {
    let home = Home::of(&arguments.compilation.file)?;
    let profiling = arguments.profile.start(|| {
        let mut inputs = home.inputs_on_disk().unwrap_or_default();
        let flags = &arguments.flags;
        inputs
            .add([&flags.input, &flags.record, &flags.screenshot].into_iter().flatten(), "another flag has that file");
        inputs
    })?;
    let locals = (arguments.debug || arguments.watch).then(|| Rc::new(Locals) as _);
    let options =
        Options { inspector: debugger.or(profiling.as_ref().map(|it| it.inspector())).or(locals), ..options() };
    let outcome = if arguments.watch { live::watch(&home, arguments, options) } else { run(&home, arguments, options) };
    outcome.and(profiling.map_or(Ok(()), |profiling| profiling.finish()))
}

fn run(home: &Home, Run { compilation, flags, .. }: Run, options: Options) -> Result<(), Failed> {
    let options = Options { optimisation: compilation.optimisation(), backend: flags.backend.into(), ..options };
    let program = reported(chasm::compile(read(&home.file)?, &options))?;
    let inputs = |program: &Program| home.inputs(program.report.sources());
    Launch::new(program, home.identity(), inputs, assets_beside(&home.file), flags)?.run()
}

fn disassemble(file: &Path, optimisation: Optimisation, as_ir: bool) -> Result<(), Failed> {
    let program = compile(file, optimisation, Backend::Vm)?;
    if as_ir {
        print(&program.show_ir());
        return Ok(());
    }
    // Only with these does each loop know its line, but they would show in the bytecode.
    let options = Options { optimisation, backend: Backend::Vm, inspector: Some(Rc::new(Places)), ..options() };
    let loops = chasm::compile(read(file)?, &options).map(|placed| placed.show_loops());
    print(&(program.disassemble() + &loops.unwrap_or_default()));
    Ok(())
}
