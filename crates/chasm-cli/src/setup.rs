//! What the flags of `run`, `watch` and `repl` make of a run.

use std::io::{IsTerminal, Write};
use std::path::Path;

use chasm::{Assets, Instance, Output, Reason, Settings, Sources, Stopped};
use chasm_game::{Failure, Game, InputFile, Recording, Saves, Script};

use crate::home::Home;
use crate::outputs::Inputs;
use crate::run_flags::RunFlags;
use crate::{Failed, color, fail, tell};

pub type Outcome = Result<(), Failure<Stopped>>;

#[derive(Clone)]
pub struct Setup {
    pub flags: RunFlags,
    pub game: chasm_game::Options,
    /// Whose saves to use.
    pub game_id: String,
    seed: Option<i64>,
    input: InputFile,
}

impl Setup {
    /// `sources` gives the program's, with its imports, if there is an output to keep away from them.
    pub fn new(home: &Home, sources: impl FnOnce() -> Option<Sources>, mut flags: RunFlags) -> Result<Setup, Failed> {
        if flags.screenshot.is_some() || flags.record.is_some() {
            let inputs = sources().map(|sources| Inputs::of_program(home, &sources)).unwrap_or_default();
            inputs.check_flags(&flags).map_err(|message| fail(&message))?;
        }
        let input = flags.input.as_deref().map(InputFile::read).transpose().map_err(|message| fail(&message))?;
        let input = input.unwrap_or_default();
        if input.has_saves() && !input.is_recording() && !flags.headless {
            tell("chasm: the input file has saves of its own, so what this run saves is not kept\n");
        }
        if flags.arguments.is_empty() {
            flags.arguments = input.arguments.clone();
        }
        let seed = flags.seed.or(input.seed).or_else(|| flags.record.as_ref().map(|_| fastrand::i64(0..)));
        let recording = flags.record.clone().zip(seed);
        let recording = recording.map(|(path, seed)| Recording { path, seed, arguments: flags.arguments.clone() });
        let (screenshot, title) = (flags.screenshot.clone(), home.title.clone());
        let game = chasm_game::Options { frames: flags.frames, screenshot, title, recording };
        Ok(Setup { flags, game, game_id: home.id(), seed, input })
    }

    /// `stdout` leads to standard output.
    pub fn settings(&self, stdout: impl Write + 'static) -> Settings {
        Settings {
            output: if std::io::stdout().is_terminal() { Output::by_line(stdout) } else { Output::buffered(stdout) },
            arguments: self.flags.arguments.clone(),
            seed: self.seed.map(|seed| seed as u64),
            max_memory: self.flags.max_memory.saturating_mul(1 << 20),
            debug_heap: self.flags.debug_heap,
            system_access: true,
            max_time: None,
        }
    }

    /// Scripts may call the game's functions too, so each gets a game.
    pub fn equip(&self, game: &mut Game, assets: Assets) {
        game.set_assets(assets);
        game.saves = self.flags.saves.clone().map_or_else(|| Saves::of_game(&self.game_id), Saves::in_folder);
        game.play(self.input.clone());
        game.stats = self.flags.stats.then(Box::default);
    }

    /// Runs a game to its end.
    pub fn play<S: Script<Error = Stopped> + 'static>(&self, mut script: S) -> (S, Outcome) {
        if self.flags.headless {
            let outcome = chasm_game::run_headless(&mut script, &self.game);
            return (script, outcome);
        }
        #[cfg(feature = "window")]
        return chasm_window::run(script, self.game.clone());
        #[cfg(not(feature = "window"))]
        (script, Err(Failure::Host("this chasm was built without a window; use --headless".into())))
    }

    /// Says how the run ended.
    pub fn conclude(&self, script: &mut impl Script, outcome: Outcome) -> Result<(), Failed> {
        let outcome = outcome.map_err(|failure| match failure {
            Failure::Script(reason) => stopped(reason),
            Failure::Host(message) => fail(&message),
        });
        if self.flags.stats {
            tell(&chasm_game::stats_report(script));
        }
        outcome
    }
}

pub fn assets_beside(file: &Path) -> Assets {
    Assets::in_folder(file.parent().unwrap_or(file))
}

pub fn stopped(stopped: Stopped) -> Failed {
    tell(stopped.render(color()));
    match stopped.reason {
        // Only eight bits reach the shell, and a failure must not turn into success on the way.
        Reason::Exit(code) => Failed(if code != 0 && code as u8 == 0 { 1 } else { code as u8 }),
        Reason::Fault(_) | Reason::Interrupted => Failed(1),
    }
}

pub fn stats_lines(instance: &Instance) -> Vec<String> {
    let memory = instance.memory().map(|(lifetime, bytes)| format!("{bytes} {}", lifetime.name()));
    let back_end = if instance.program().has_machine_code() { "jit" } else { "vm" };
    vec![format!("bytes held: {}", memory.join(", ")), format!("back end: {back_end}")]
}
