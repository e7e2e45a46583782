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

use std::process::ExitCode;
use std::rc::Rc;

use arguments::{Command, Run};
use chasm::inspect::{Inspector, Locals, Places};
use chasm::{Backend, Options, Program};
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
            let (optimisation, inspector) = (compilation.optimisation(), Some(Rc::new(Places) as Rc<dyn Inspector>));
            let options = Options { optimisation, backend: Backend::Vm, inspector, ..options() };
            reported(chasm::compile(read(&Home::of(&compilation.file)?.file)?, &options)).map(|program| {
                print(&if ir { program.show_ir() } else { program.disassemble() + &program.show_loops() })
            })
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
