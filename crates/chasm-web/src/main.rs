//! The player for wasm32-unknown-unknown. `js/player.js` starts it.

#[cfg(target_family = "wasm")]
mod player;

#[cfg(target_family = "wasm")]
fn main() {
    player::run();
}

#[cfg(not(target_family = "wasm"))]
fn main() {
    eprintln!("This player is for a browser: build it with `--target wasm32-unknown-unknown`.");
    std::process::exit(1);
}
