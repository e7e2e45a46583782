//! `:time` and `:profile`.

use std::time::Instant;

use chasm::{Error, Session};
use chasm_game::Script;

use super::stage::Stage;
use crate::profile::report;

/// Five seconds of a game.
const USUAL_FRAMES: u64 = 300;

impl Stage<Session> {
    pub(super) fn time(&mut self, code: &str) -> Result<(), Error> {
        self.surroundings.profiler.take_time();
        let began = Instant::now();
        self.evaluate(code)?;
        let (whole, running) = (began.elapsed(), self.surroundings.profiler.take_time());
        let [compiling, running] = [whole.saturating_sub(running), running].map(|time| time.as_secs_f64() * 1e3);
        self.print(&format!("compiled in {compiling:.3} ms, ran in {running:.3} ms"));
        Ok(())
    }

    /// Of a number of frames, or of code. Either way the session is compiled for it, and then again as it was.
    pub(super) fn profile(&mut self, argument: &str) -> Result<(), Error> {
        let frames = if argument.is_empty() { Some(USUAL_FRAMES) } else { argument.parse().ok() };
        if frames.is_some() && !self.surroundings.is_game && !self.code.instance().program().is_game() {
            return Err(Error::Refused("there is no game whose frames to profile; write it as `:profile CODE`".into()));
        }
        let (profiler, first_frame) = (self.surroundings.profiler.clone(), self.game().frames());
        profiler.start().map_err(|error| Error::Refused(format!("cannot profile: {error}")))?;
        let outcome = match frames {
            Some(count) => self.evaluate("").and_then(|()| self.run_frames(count)),
            None => self.evaluate(argument),
        };
        if let Some(profile) = profiler.finish().filter(|_| !matches!(outcome, Err(Error::Compile(_)))) {
            self.print(report(&profile, first_frame).trim_end());
        }
        outcome.and(self.evaluate(""))
    }
}
