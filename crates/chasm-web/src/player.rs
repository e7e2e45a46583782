//! Plays the file that the command line names: a built game or, for tests under node, a script.

use std::alloc::System;
use std::ffi::OsString;
use std::path::Path;

use chasm::{Assets, Optimisation, Options, Sources};
use chasm_allocator::ProcessAllocator;
use chasm_platform::files::File;
use chasm_platform::{host, process};
use chasm_player::archive::Archive;
use chasm_player::outputs::Inputs;
use chasm_player::{Failed, Identity, Launch, color, fail, open_built, options, parse_flags, tell};

#[global_allocator]
static ALLOCATOR: ProcessAllocator<System> = ProcessAllocator(System);

#[link(wasm_import_module = "system")]
unsafe extern "C" {
    /// Each word of the answer ends in a zero byte.
    safe fn command_line();
}

/// Returns only if a game goes on in frames.
pub fn run() {
    std::panic::set_hook(Box::new(|panic| tell(&format!("{panic}\n"))));
    command_line();
    let mut words: Vec<OsString> = host::answer_text().split_terminator('\0').map(OsString::from).collect();
    let file = if words.is_empty() { end(Err(fail("give the player a file to run"))) } else { words.remove(0) };
    match open(Path::new(&file), words) {
        Ok(Launch { script, setup, is_game: true }) if !setup.flags.headless => {
            chasm_window::start(script, setup.game.clone(), |script, outcome| {
                end(Launch { script, setup, is_game: true }.conclude(outcome))
            });
        }
        launch => end(launch.and_then(Launch::run)),
    }
}

fn end(outcome: Result<(), Failed>) -> ! {
    process::exit(outcome.map_or_else(|Failed(code)| code.into(), |()| 0))
}

fn open(file: &Path, words: Vec<OsString>) -> Result<Launch, Failed> {
    if file.extension().is_some_and(|extension| extension == "chasm") {
        return open_script(file, words);
    }
    let archive = File::open(file).and_then(Archive::open).transpose();
    open_built(archive.ok_or_else(|| fail(&format!("{} has no game in it", file.display())))?, file, words)
}

fn open_script(file: &Path, mut words: Vec<OsString>) -> Result<Launch, Failed> {
    let is_plain = words.extract_if(.., |word| word == "--no-optimise").count() > 0;
    let optimisation = if is_plain { Optimisation::None } else { Optimisation::Full };
    let flags = parse_flags(file, words)?;
    let sources =
        Sources::from_file(file).map_err(|error| fail(&format!("cannot read {}: {error}", file.display())))?;
    let compiled = chasm::compile(sources, &Options { optimisation, backend: flags.backend.into(), ..options() });
    tell(&compiled.as_ref().map_or_else(|report| report, |program| &program.report).render(color()));
    let identity = Identity { id: chasm_game::game_id(file), title: String::new() };
    let assets = Assets::in_folder(file.parent().unwrap_or(file));
    Launch::new(compiled.map_err(|_| Failed(1))?, identity, |_| Inputs::default(), assets, flags)
}
