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
        // The main file comes first.
        let mut goes_on = sender.enter(String::new());
        while goes_on {
            let Some(entry) = read_entry() else { return sender.send(Request::EndOfInput) };
            goes_on = sender.enter(entry);
        }
    });
}

fn read_entry() -> Option<String> {
    let mut input = std::io::stdin().lock().take(MAX_SOURCE_BYTES as u64 + 1);
    let mut draft = Draft::default();
    loop {
        let mut line = String::new();
        let complaint = match input.read_line(&mut line) {
            Ok(_) if input.limit() == 0 => format!("an entry is over {} MB", MAX_SOURCE_BYTES >> 20),
            Ok(0) => return (!draft.text().is_empty()).then(|| draft.text().into()),
            Ok(_) => String::new(),
            Err(error) => error.to_string(),
        };
        if !complaint.is_empty() {
            std::process::exit(fail(&format!("cannot read standard input: {complaint}")).0.into());
        }
        let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
        if draft.text().is_empty() && commands::takes_no_code(line) {
            return Some(line.into());
        }
        draft.add(line);
        if !draft.is_open() {
            return Some(draft.text().into());
        }
    }
}
