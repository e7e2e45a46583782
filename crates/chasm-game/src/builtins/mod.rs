//! The functions that a game calls.

mod data;
mod gamepads;
mod keys;
mod mouse;
mod overlap;
mod pixels;
mod saves;
mod testing;
mod window;

use chasm_runtime::Builtin;

/// Every game builtin. They need a [`Game`](crate::Game) as the runtime's host.
pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    let own = [
        window::WINDOW,
        keys::KEYS,
        mouse::MOUSE,
        gamepads::GAMEPADS,
        overlap::OVERLAP,
        data::DATA,
        data::FOLDERS,
        pixels::PIXELS,
        saves::SAVES,
        testing::TESTING,
    ];
    let others = chasm_canvas::builtins().chain(chasm_audio::builtins()).chain(crate::tilemap::builtins());
    own.into_iter().flatten().chain(others)
}
