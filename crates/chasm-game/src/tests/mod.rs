//! Tests that span several modules.

mod game_loop;
mod keyboard;
