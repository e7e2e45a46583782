//! The executable that `chasm build --target` packs a game onto.

use std::process::ExitCode;

use chasm_player::{Launch, exit_code, open_file, run_if_built};

#[cfg(not(target_family = "wasm"))]
#[global_allocator]
static ALLOCATOR: chasm_allocator::Allocator = chasm_allocator::ALLOCATOR;

fn main() -> ExitCode {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        chasm_platform::console::end_if_panics_abort(|| format!("internal error, which is a bug in Chasm: {panic}"));
        report(panic);
    }));
    let given = || open_file(std::env::args_os().skip(1).collect()).and_then(Launch::run);
    exit_code(run_if_built().unwrap_or_else(given))
}
