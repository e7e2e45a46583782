//! The thread that reads the editor's requests. A program may be busy or waiting for a long time, so it answers all it can.

use std::io;
use std::sync::mpsc::Sender;

use chasm::inspect::visit_soon;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::breakpoints::Breakpoints;
use super::wire::{self, Answer, Request};

pub const MAIN_THREAD: u64 = 1;

pub type Shared = Mutex<State>;

#[derive(Default)]
pub struct State {
    pub breakpoints: Breakpoints,
    pub counting: Counting,
    pub is_stopped: bool,
    pub wants_pause: bool,
}

/// How the editor numbers places.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Counting {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
}

impl Counting {
    /// What the editor's numbers for lines and columns are less than ours.
    pub fn shortfall(self) -> [usize; 2] {
        [self.lines_start_at1, self.columns_start_at1].map(|is_from_one| usize::from(is_from_one == Some(false)))
    }
}

/// Ends the process with the session, whatever the program is doing.
pub fn receive(shared: &Shared, program: &Sender<Request>) {
    while let Ok(Some(body)) = chasm_lsp::next_body(&mut io::stdin().lock()) {
        let request: Request = match serde_json::from_slice(&body) {
            Ok(request) => request,
            Err(error) => {
                wire::output("console", &format!("chasm: a message from the editor is not a request: {error}\n"));
                continue;
            }
        };
        // Held, so that a response comes before any stop that follows from it.
        let mut state = shared.lock();
        let is_first = request.command == "initialize";
        match answer(&request, &mut state) {
            Some(answer) => request.respond(answer),
            None => _ = program.send(request).map_err(|unsent| unsent.0.respond(Err("the program has ended".into()))),
        }
        // Breakpoints are placed from a file's text, so they need not wait for a program.
        if is_first {
            wire::event("initialized", json!({}));
        }
        visit_soon();
    }
    std::process::exit(0);
}

/// Nothing if it is for the program.
fn answer(request: &Request, state: &mut State) -> Option<Answer> {
    Some(match request.command.as_str() {
        "initialize" => {
            state.counting = request.arguments().unwrap_or_default();
            Ok(capabilities())
        }
        "setBreakpoints" => {
            request.arguments().map(|wanted| state.breakpoints.set(wanted, state.counting.shortfall()[0]))
        }
        // A fault always stops.
        "setExceptionBreakpoints" => Ok(Value::Null),
        "pause" => {
            state.wants_pause = !state.is_stopped;
            Ok(Value::Null)
        }
        "disconnect" => {
            request.respond(Ok(Value::Null));
            std::process::exit(0);
        }
        "attach" => Err("Chasm cannot attach to a running program; use `launch`".into()),
        "launch" | "configurationDone" | "evaluate" => return None,
        _ if state.is_stopped => return None,
        "threads" => Ok(json!({ "threads": [{ "id": MAIN_THREAD, "name": "main" }] })),
        command => Err(format!("`{command}` is unknown, or needs a program that has stopped")),
    })
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsEvaluateForHovers": true,
        "supportsSetVariable": true,
        "supportsExceptionInfoRequest": true,
        "supportsDelayedStackTraceLoading": true,
    })
}
