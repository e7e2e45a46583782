//! What the flags of `run`, `watch` and `repl` make of a run.

use std::io::{IsTerminal, Write};
use std::path::Path;

use chasm::{Assets, Instance, Output, Reason, Settings, Stopped};
use chasm_game::{Failure, Game, InputFile, Recording, Saves, Script, game_id};

use crate::run_flags::RunFlags;
use crate::search::is_same_file;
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
    /// `file` is the program's main file.
    pub fn new(file: &Path, flags: RunFlags) -> Result<Setup, Failed> {
        let input = flags.input.as_deref().map(InputFile::read).transpose().map_err(|message| fail(&message))?;
        let input = input.unwrap_or_default();
        let seed = flags.seed.or(input.seed);
        let recording = flags.record.as_deref().map(|path| recording(path, seed, file)).transpose()?;
        let seed = recording.as_ref().map(|recording| recording.seed).or(seed);
        let title = file.file_stem().unwrap_or_default().to_string_lossy().into();
        let game = chasm_game::Options { frames: flags.frames, screenshot: flags.screenshot.clone(), title, recording };
        Ok(Setup { flags, game, game_id: game_id(file), seed, input })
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

fn recording(path: &Path, seed: Option<i64>, program: &Path) -> Result<Recording, Failed> {
    if is_same_file(path, program) {
        return Err(fail(&format!("cannot record to {}: that is the program itself", path.display())));
    }
    Ok(Recording { path: path.to_owned(), seed: seed.unwrap_or_else(|| fastrand::i64(0..)) })
}
