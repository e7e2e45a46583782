//! The language server: the only crate that has heard of LSP. What it knows of Chasm comes from [`chasm::assist`].
//!
//! One thread answers messages in order. A program is checked whole after each change, which is quick enough that
//! nothing has to be cancelled or kept up to date piece by piece.

mod client;
mod diagnostics;
mod document;
mod editing;
mod importers;
mod navigation;
mod program;
mod renaming;
mod server;
mod streams;
mod typing;
mod uris;
mod workspace;

use chasm::Options;
use lsp_server::{Connection, ErrorCode, ResponseError};
pub use streams::next_body;

/// Serves the editor on standard input and output until it says to exit. It is an error if the editor has not asked
/// for a shutdown by then.
pub fn serve_standard_streams(options: Options) -> Result<(), String> {
    streams::connect(|connection| serve(connection, options))
}

/// Like [`serve_standard_streams`], over any connection.
pub fn serve(connection: Connection, options: Options) -> Result<(), String> {
    chasm::on_compiler_stack(|| server::run(&connection, options))
}

type Answer<Value> = Result<Value, ResponseError>;

fn error(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}
