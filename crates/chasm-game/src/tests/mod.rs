//! Tests that span several modules.

mod game_loop;
mod input_files;
mod stream;
