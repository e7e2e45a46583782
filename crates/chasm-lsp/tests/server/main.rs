//! The server as an editor sees it. `.ci/checks/neovim` drives it with a real one.

mod changing;
mod editor;
mod examples;
mod language;
mod protocol;
mod reading;
