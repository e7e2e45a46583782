//! The executable that `chasm build --target` packs a game onto.

use std::process::ExitCode;

use chasm_player::{exit_code, fail, run_if_built};

#[cfg(not(target_family = "wasm"))]
#[global_allocator]
static ALLOCATOR: chasm_allocator::Allocator = chasm_allocator::ALLOCATOR;

fn main() -> ExitCode {
    let is_empty =
        || Err(fail("this player has no game in it. Pack one with: chasm build --runtime THIS_FILE -o GAME"));
    exit_code(run_if_built().unwrap_or_else(is_empty))
}
