//! `chasm run`: a script to its end, or a game in a window or headless.

use std::path::Path;

use chasm::{Assets, Instance, Program, Stopped};
use chasm_game::{Failure, Game, Script};

use crate::run_flags::{Run, RunFlags};
use crate::setup::{Setup, assets_beside, stats_lines, stopped};
use crate::{Failed, compile, fail, tell};

pub fn run(Run { compilation, flags, .. }: Run) -> Result<(), Failed> {
    let program = compile(&compilation, flags.backend.into())?;
    let file = &compilation.file;
    launch(program, file, assets_beside(file), flags)
}

/// Runs `program`, whose main file is `file`, to its end.
pub fn launch(program: Program, file: &Path, assets: Assets, arguments: RunFlags) -> Result<(), Failed> {
    let is_game = program.is_game() || arguments.engine.is_some();
    if !is_game && !program.has_script() {
        tell(&format!("chasm: {} has nothing to run: no top-level statements, `main` or `on_draw`\n", file.display()));
        return Ok(());
    }
    if !is_game {
        mention_unused_flags(&arguments);
    }
    let setup = Setup::new(file, arguments)?;
    let mut script = GameScript(Instance::new(program, setup.settings(std::io::stdout())).map_err(stopped)?);
    setup.equip(script.game(), assets);
    let outcome;
    if is_game {
        (script, outcome) = setup.play(script);
    } else {
        outcome = script.0.start().map_err(Failure::Script);
    }
    setup.conclude(&mut script, outcome)?;
    match setup.flags.debug_heap.then(|| script.0.count_leaks()) {
        Some(blocks @ 1..) => {
            Err(fail(&format!("{blocks} blocks were never freed; data that contains itself is one cause")))
        }
        _ => Ok(()),
    }
}

fn mention_unused_flags(arguments: &RunFlags) {
    let flags = [
        (&arguments.screenshot, "no screenshot is taken"),
        (&arguments.input, "no events are played"),
        (&arguments.record, "nothing is recorded"),
    ];
    for (_, outcome) in flags.iter().filter(|flag| flag.0.is_some()) {
        tell(&format!("chasm: {outcome}, since this is not a game: that defines `on_draw` and no `main`\n"));
    }
}

struct GameScript(Instance);

impl Script for GameScript {
    type Error = Stopped;

    fn game(&mut self) -> &mut Game {
        self.0.host()
    }

    fn start(&mut self) -> Result<(), Stopped> {
        self.0.start().and_then(|()| self.0.init())
    }

    fn tick(&mut self, dt: f64) -> Result<(), Stopped> {
        self.0.tick(dt)
    }

    fn draw(&mut self) -> Result<(), Stopped> {
        self.0.draw()
    }

    fn unload(&mut self) -> Result<(), Stopped> {
        self.0.unload()
    }

    fn stats_lines(&mut self) -> Vec<String> {
        stats_lines(&self.0)
    }
}
