//! Plays the file that the command line names: a built game or, for tests under node, a script.

use std::alloc::System;
use std::ffi::OsString;

use chasm_allocator::ProcessAllocator;
use chasm_platform::{host, process};
use chasm_player::{Failed, Launch, open_file, tell};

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
    match open_file(host::answer_text().split_terminator('\0').map(OsString::from).collect()) {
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
