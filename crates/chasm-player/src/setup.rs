//! What the flags make of a run.

use std::io::Write;
use std::path::Path;
use std::rc::Rc;

use chasm::{Assets, Output, Settings, Stopped};
use chasm_canvas::Icon;
use chasm_game::{Failure, Game, InputFile, Recording, Saves, Script};

use chasm_platform::process::is_output_watched;

use crate::flags::RunFlags;
use crate::outputs::Inputs;
use crate::{Failed, fail, stopped, tell};

pub type Outcome = Result<(), Failure<Stopped>>;

/// What a game is known by.
#[derive(Clone)]
pub struct Identity {
    /// The name of the folder for its saves.
    pub id: String,
    /// The window's title until the game sets one.
    pub title: String,
    pub icon: Option<Rc<Icon>>,
    /// Whether it is in a player's hands, and so records itself in case of a fault.
    pub is_shipped: bool,
}

impl Identity {
    /// For one that is in no project.
    pub fn of_script(file: &Path) -> Identity {
        Identity { id: chasm_game::game_id(file), title: title_of(file), icon: None, is_shipped: false }
    }
}

/// That of a game that has no other.
pub fn title_of(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into()
}

#[derive(Clone)]
pub struct Setup {
    pub flags: RunFlags,
    pub game: chasm_game::Options,
    pub identity: Identity,
    pub(crate) seed: Option<i64>,
    pub(crate) input: InputFile,
}

impl Setup {
    /// `inputs` is asked only if there is an output to keep away from them.
    pub fn new(identity: Identity, inputs: impl FnOnce() -> Inputs, mut flags: RunFlags) -> Result<Setup, Failed> {
        if flags.screenshot.is_some() || flags.record.is_some() {
            inputs().check_flags(&flags).map_err(|message| fail(&message))?;
        }
        let input = flags.input.as_deref().map(InputFile::read).transpose().map_err(|message| fail(&message))?;
        let input = input.unwrap_or_default();
        if input.has_saves() && !input.is_recording() && !flags.headless {
            tell("chasm: the input file has saves of its own, so what this run saves is not kept\n");
        }
        if flags.arguments.is_empty() {
            flags.arguments = input.arguments.clone();
        }
        let is_recorded = flags.record.is_some() || identity.is_shipped;
        let seed = flags
            .seed
            .or(input.seed)
            .or_else(|| is_recorded.then(|| (chasm_platform::random::seed() >> 1).cast_signed()));
        let recording = flags.record.clone().zip(seed);
        let recording = recording.map(|(path, seed)| Recording { path, seed, arguments: flags.arguments.clone() });
        let (screenshot, title) = (flags.screenshot.clone(), identity.title.clone());
        let game = chasm_game::Options { frames: flags.frames, screenshot, title, recording };
        Ok(Setup { flags, game, identity, seed, input })
    }

    /// `stdout` leads to standard output.
    pub fn settings(&self, stdout: impl Write + 'static) -> Settings {
        Settings {
            output: if is_output_watched() { Output::by_line(stdout) } else { Output::buffered(stdout) },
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
        game.window.icon.clone_from(&self.identity.icon);
        game.saves = self.flags.saves.clone().map_or_else(|| Saves::of_game(&self.identity.id), Saves::in_folder);
        game.play(self.input.clone());
        game.stats = self.flags.stats.then(Box::default);
    }

    /// Runs a game to its end.
    pub fn play<S: Script<Error = Stopped> + 'static>(&self, mut script: S) -> (S, Outcome) {
        if self.flags.headless {
            let outcome = chasm_game::run_headless(&mut script, &self.game);
            return (script, outcome);
        }
        #[cfg(all(feature = "window", not(target_family = "wasm")))]
        return chasm_window::run(script, self.game.clone());
        #[cfg(any(not(feature = "window"), target_family = "wasm"))]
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
