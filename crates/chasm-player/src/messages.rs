//! What is said on the standard streams, and how a run ends.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use chasm::{Color, Reason, Stopped};
use chasm_platform::{console, process};

/// The command has said what went wrong, and ends with this code.
pub struct Failed(pub u8);

pub fn exit_code(outcome: Result<(), Failed>) -> ExitCode {
    outcome.map_or_else(|Failed(code)| ExitCode::from(code), |()| ExitCode::SUCCESS)
}

pub fn color() -> Color {
    let is_wanted = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    // A console on Windows has to be asked to take the codes.
    let is_understood = || anstyle_query::windows::enable_ansi_colors().unwrap_or(true);
    if is_wanted && std::io::stderr().is_terminal() && is_understood() { Color::Always } else { Color::Never }
}

/// Unlike `print!`, it does not panic on a closed pipe.
pub fn print(text: &str) {
    _ = process::stdout().write_all(text.as_bytes());
}

/// The same for standard error.
pub fn tell(text: &str) {
    _ = process::stderr().write_all(text.as_bytes());
}

pub fn fail(message: &str) -> Failed {
    tell(&format!("chasm: {message}\n"));
    console::alert_if_missing(message);
    Failed(1)
}

pub fn stopped(stopped: Stopped) -> Failed {
    tell(stopped.render(color()));
    match stopped.reason {
        // Only eight bits reach the shell, and a failure must not turn into success on the way.
        Reason::Exit(code) => Failed(if code != 0 && code as u8 == 0 { 1 } else { code as u8 }),
        Reason::Fault(_) | Reason::Interrupted => Failed(1),
    }
}
