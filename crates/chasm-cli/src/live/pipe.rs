//! Entries from a pipe or a file.

use std::io::{BufRead, Read};
use std::time::Duration;

use chasm_syntax::{Draft, MAX_SOURCE_BYTES};

use super::commands;
use super::inbox::{Request, Sender};
use crate::fail;

/// How long a game waits for the next entry, so that entries which come together have no frame between them.
pub const LULL: Duration = Duration::from_millis(50);

/// Nothing is read while an entry runs, so that the script's own `read_line` gets the next line.
pub fn read_in_background(sender: Sender) {
    std::thread::spawn(move || {
        let mut lines = std::iter::from_fn(read_lines).flatten();
        // The main file comes first.
        let mut goes_on = sender.enter(String::new());
        while goes_on {
            let Some(entry) = next_entry(&mut lines) else { return sender.send(Request::EndOfInput) };
            goes_on = sender.enter(entry);
        }
    });
}

fn next_entry(lines: impl Iterator<Item = String>) -> Option<String> {
    let mut draft = Draft::default();
    for line in lines {
        if draft.text().len() + line.len() > MAX_SOURCE_BYTES {
            give_up(format!("an entry is over {} MB", MAX_SOURCE_BYTES >> 20));
        }
        if draft.text().is_empty() && commands::takes_no_code(&line) {
            return Some(line);
        }
        draft.add(&line);
        if !draft.is_open() {
            break;
        }
    }
    (!draft.text().is_empty()).then(|| draft.text().into())
}

/// Up to the next line feed. As in a file, a carriage return ends a line too.
fn read_lines() -> Option<Vec<String>> {
    let (mut input, mut text) = (std::io::stdin().lock().take(2 * MAX_SOURCE_BYTES as u64), String::new());
    let length = input.read_line(&mut text).unwrap_or_else(|error| give_up(error));
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    (length > 0).then(|| text.split('\r').map(String::from).collect())
}

fn give_up(cause: impl std::fmt::Display) -> ! {
    std::process::exit(fail(&format!("cannot read standard input: {cause}")).0.into())
}
