//! A program from its start to its end.

use chasm::{Assets, Instance, Program, Reason, Stopped};
use chasm_game::{Failure, Script};

use crate::flags::RunFlags;
use crate::outputs::Inputs;
use crate::{Failed, GameScript, Identity, Outcome, Setup, fail, stopped, tell};

/// A program that is ready to start. A host whose window cannot block plays `script` itself, and then calls
/// [`Launch::conclude`].
pub struct Launch {
    pub script: GameScript,
    pub setup: Setup,
    pub is_game: bool,
}

impl Launch {
    /// `inputs` is asked only if there is an output to keep away from them.
    pub fn new(
        program: Program,
        identity: Identity,
        inputs: impl FnOnce(&Program) -> Inputs,
        assets: Assets,
        mut flags: RunFlags,
    ) -> Result<Launch, Failed> {
        let is_game = program.is_game() || flags.engine.is_some();
        if !is_game && !program.has_script() {
            let file = program.report.sources().files().next().map(|file| file.path.display().to_string());
            let reason = "no top-level statements, `main` or `on_draw`";
            tell(&format!("chasm: {} has nothing to run: {reason}\n", file.unwrap_or_default()));
            return Err(Failed(0));
        }
        if !is_game {
            drop_unused_flags(&mut flags);
        }
        let setup = Setup::new(identity, || inputs(&program), flags)?;
        let instance = Instance::new(program, setup.settings(chasm_platform::process::stdout())).map_err(stopped)?;
        let mut script = GameScript { instance, reporter: None, has_window: !setup.flags.headless };
        setup.equip(script.game(), assets);
        Ok(Launch { script, setup, is_game })
    }

    /// Runs it to its end.
    pub fn run(mut self) -> Result<(), Failed> {
        let outcome;
        if self.is_game {
            (self.script, outcome) = self.setup.play(self.script);
        } else {
            outcome = self.script.instance.start().map_err(Failure::Script);
        }
        self.conclude(outcome)
    }

    /// Says how the run ended.
    pub fn conclude(mut self, outcome: Outcome) -> Result<(), Failed> {
        let Some(mut reporter) = self.script.reporter.take() else { return self.conclude_plainly(outcome) };
        let outcome = match outcome {
            Err(Failure::Script(fault @ Stopped { reason: Reason::Fault(_), .. })) => {
                reporter.unreported = Some(fault);
                Ok(())
            }
            outcome => outcome,
        };
        reporter.report(self.script.game());
        self.conclude_plainly(outcome).and(if reporter.has_fault() { Err(Failed(1)) } else { Ok(()) })
    }

    fn conclude_plainly(mut self, outcome: Outcome) -> Result<(), Failed> {
        self.setup.conclude(&mut self.script, outcome)?;
        match self.setup.flags.debug_heap.then(|| self.script.instance.count_leaks()) {
            Some(blocks @ 1..) => {
                Err(fail(&format!("{blocks} blocks were never freed; data that contains itself is one cause")))
            }
            _ => Ok(()),
        }
    }
}

fn drop_unused_flags(arguments: &mut RunFlags) {
    let flags = [
        (arguments.screenshot.take(), "no screenshot is taken"),
        (arguments.input.clone(), "no events are played"),
        (arguments.record.take(), "nothing is recorded"),
    ];
    for (_, outcome) in flags.iter().filter(|flag| flag.0.is_some()) {
        tell(&format!("chasm: {outcome}, since this is not a game: that defines `on_draw` and no `main`\n"));
    }
}
