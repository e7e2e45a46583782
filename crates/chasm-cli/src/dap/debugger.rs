//! Decides at each visit whether the program stops, and holds it while it has.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use chasm::Stop;
use chasm::inspect::{Detail, Halted, Inspector, Phase, visit_soon};
use chasm_game::{Event, Game};
use chasm_player::window;
use chasm_runtime::library::Streams;
use serde_json::{Value, json};

use super::breakpoints::Breakpoint;
use super::reception::{MAIN_THREAD, Shared};
use super::stepping::Step;
use super::stop::{Stopped, Threads};
use super::wire::{self, Request};

/// How often the window of a game that has stopped is attended to.
const WINDOW_PERIOD: Duration = Duration::from_millis(30);

pub struct Debugger {
    shared: Arc<Shared>,
    requests: Receiver<Request>,
    step: RefCell<Option<Step>>,
    threads: RefCell<Threads>,
    stops_on_entry: Cell<bool>,
    /// Its window has been closed, so the game runs to its end.
    is_closing: Cell<bool>,
}

impl Debugger {
    pub fn new(shared: Arc<Shared>, requests: Receiver<Request>, stops_on_entry: bool) -> Debugger {
        window::allow_stops();
        let (step, threads, is_closing) = Default::default();
        Debugger { shared, requests, step, threads, stops_on_entry: stops_on_entry.into(), is_closing }
    }

    /// The frames that are run again on the way back in time have been seen already.
    fn is_looking_away(&self, halted: &mut Halted) -> bool {
        self.is_closing.get() || halted.host::<Streams>().is_some_and(|streams| streams.is_repeating)
    }

    /// The body of the event, if it stops here.
    fn reason(&self, halted: &mut Halted) -> Option<Value> {
        let (visit, depth) = halted.visit()?;
        let (mut breakpoints, wants_pause) = {
            let state = self.shared.lock();
            (state.breakpoints.at(halted, visit), state.wants_pause)
        };
        breakpoints.retain(|breakpoint| is_met(breakpoint, halted));
        let reason = match () {
            _ if !breakpoints.is_empty() => "breakpoint",
            _ if self.stops_on_entry.get() => "entry",
            _ if wants_pause => "pause",
            _ if self.step.borrow().as_ref()?.ends_at(halted, visit, depth) => "step",
            _ => return None,
        };
        Some(json!({ "reason": reason, "hitBreakpointIds": Vec::from_iter(breakpoints.iter().map(|one| one.id)) }))
    }

    /// Answers the editor until it lets the program go on.
    fn stop(&self, halted: &mut Halted, mut event: Value, fault: Option<&str>) {
        _ = halted.flush();
        self.stops_on_entry.set(false);
        halted.host::<Game>().into_iter().for_each(|game| game.audio.set_paused(true));
        (event["threadId"], event["allThreadsStopped"]) = (MAIN_THREAD.into(), true.into());
        let mut state = self.shared.lock();
        (state.is_stopped, state.wants_pause) = (true, false);
        wire::event("stopped", event);
        let (mut threads, counting) = (self.threads.borrow_mut(), state.counting);
        drop(state);

        let mut stopped = Stopped::new(halted, &mut threads, counting, fault);
        let mut attended = Instant::now();
        while stopped.going_on.is_none() {
            if let Ok(request) = self.requests.recv_timeout(WINDOW_PERIOD) {
                let answer = stopped.answer(&request);
                // First, since the editor may ask for a pause as soon as it has the response.
                self.shared.lock().is_stopped = stopped.going_on.is_none();
                request.respond(answer);
            }
            if attended.elapsed() >= WINDOW_PERIOD {
                self.is_closing.set(!window::attend());
                attended = Instant::now();
            }
            if self.is_closing.get() {
                self.shared.lock().is_stopped = false;
                wire::event("continued", json!({ "threadId": MAIN_THREAD, "allThreadsContinued": true }));
                break;
            }
        }
        self.step.replace(stopped.going_on.flatten().filter(|_| fault.is_none()));
        if self.step.borrow().is_none() {
            halted.follow(None);
        }
        // A frame that outlasts a save is otherwise taken for an endless one.
        halted.forget_interrupt();
        if let Some(game) = halted.host::<Game>() {
            game.audio.set_paused(false);
            if self.is_closing.get() {
                _ = game.inject(&Event::Quit);
            }
        }
    }
}

impl Inspector for Debugger {
    fn detail(&self) -> Detail {
        Detail::Steps
    }

    fn note(&self, phase: Phase) {
        match phase {
            // It may be a new version's, whose breakpoints are not armed.
            Phase::CallBegins => visit_soon(),
            Phase::CallEnds => self.step.borrow_mut().iter_mut().for_each(Step::leave_call),
            _ => {}
        }
    }

    fn visit(&self, halted: &mut Halted) -> Result<(), Stop> {
        halted.take_due();
        if self.is_looking_away(halted) {
            return Ok(());
        }
        for request in self.requests.try_iter() {
            let (mut threads, counting) = (self.threads.borrow_mut(), self.shared.lock().counting);
            request.respond(Stopped::new(halted, &mut threads, counting, None).answer_in_passing(&request));
        }
        if let Some(event) = self.reason(halted) {
            self.stop(halted, event, None);
            // The breakpoints may have changed.
            visit_soon();
        } else if self.step.borrow().is_some() {
            visit_soon();
        }
        Ok(())
    }

    fn fault(&self, halted: &mut Halted, message: &str) -> Vec<String> {
        let locals = halted.list_locals();
        if !self.is_looking_away(halted) {
            self.stop(halted, json!({ "reason": "exception", "description": "Fault", "text": message }), Some(message));
        }
        locals
    }
}

/// A condition that fails stops the program too, or its breakpoint would seem never to be reached.
fn is_met(breakpoint: &Breakpoint, halted: &mut Halted) -> bool {
    let Some(condition) = &breakpoint.condition else { return true };
    let call = halted.innermost_call();
    halted.holds(condition, call).unwrap_or_else(|cause| {
        wire::output("console", &format!("chasm: cannot test the condition `{condition}`: {cause}\n"));
        true
    })
}
