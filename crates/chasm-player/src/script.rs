//! A program as the game loop sees it.

use chasm::{Instance, Reason, Stopped};
use chasm_game::{Flow, Game, Script};

use crate::faults::Reporter;

pub struct GameScript {
    pub instance: Instance,
    /// A shipped game has one.
    pub(crate) reporter: Option<Reporter>,
    /// Whether there is a window for the reporter's screen.
    pub(crate) has_window: bool,
}

impl GameScript {
    /// After a fault that the reporter takes, the frames go on but no more of the script runs.
    fn guard(&mut self, hook: impl FnOnce(&mut Instance) -> Result<(), Stopped>) -> Result<(), Stopped> {
        let Some(reporter) = self.reporter.as_mut().filter(|_| self.has_window) else {
            return hook(&mut self.instance);
        };
        if reporter.has_fault() {
            return Ok(());
        }
        match hook(&mut self.instance) {
            Err(fault @ Stopped { reason: Reason::Fault(_), .. }) => reporter.unreported = Some(fault),
            outcome => return outcome,
        }
        Ok(())
    }
}

impl Script for GameScript {
    type Error = Stopped;

    fn game(&mut self) -> &mut Game {
        self.instance.host()
    }

    fn start(&mut self) -> Result<(), Stopped> {
        self.guard(|instance| instance.start().and_then(|()| instance.init()))
    }

    fn tick(&mut self, dt: f64) -> Result<(), Stopped> {
        self.guard(|instance| instance.tick(dt))
    }

    fn draw(&mut self) -> Result<(), Stopped> {
        self.reporter.iter().for_each(|reporter| reporter.draw(self.instance.host()));
        self.guard(Instance::draw)
    }

    fn unload(&mut self) -> Result<(), Stopped> {
        self.guard(Instance::unload)
    }

    fn between_frames(&mut self) -> Result<Flow, Stopped> {
        self.reporter.iter_mut().for_each(|reporter| reporter.report(self.instance.host()));
        Ok(Flow::Run)
    }

    fn stats_lines(&mut self) -> Vec<String> {
        stats_lines(&self.instance)
    }
}

pub fn stats_lines(instance: &Instance) -> Vec<String> {
    let memory = instance.memory().map(|(lifetime, bytes)| format!("{bytes} {}", lifetime.name()));
    let back_end = if instance.program().has_machine_code() { "jit" } else { "vm" };
    vec![format!("bytes held: {}", memory.join(", ")), format!("back end: {back_end}")]
}
