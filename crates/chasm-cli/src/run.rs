//! `chasm run`: a script to its end, or a game in a window or headless.

use chasm::{Assets, Instance, Program, Stopped};
use chasm_game::{Failure, Game, Script};

use crate::home::Home;
use crate::run_flags::{Run, RunFlags};
use crate::setup::{Setup, assets_beside, stats_lines, stopped};
use crate::{Failed, compile, fail, tell};

pub fn run(Run { compilation, flags, .. }: Run) -> Result<(), Failed> {
    let home = Home::of(&compilation.file)?;
    let program = compile(&home.file, compilation.optimisation(), flags.backend.into())?;
    launch(program, &home, assets_beside(&home.file), None, flags)
}

/// Runs a program to its end.
pub fn launch(
    program: Program,
    home: &Home,
    assets: Assets,
    working_files: Option<Assets>,
    mut arguments: RunFlags,
) -> Result<(), Failed> {
    let file = &home.file;
    let is_game = program.is_game() || arguments.engine.is_some();
    if !is_game && !program.has_script() {
        tell(&format!("chasm: {} has nothing to run: no top-level statements, `main` or `on_draw`\n", file.display()));
        return Ok(());
    }
    if !is_game {
        drop_unused_flags(&mut arguments);
    }
    let setup = Setup::new(home, || Some(program.report.sources().clone()), arguments)?;
    let mut script = GameScript(Instance::new(program, setup.settings(std::io::stdout())).map_err(stopped)?);
    working_files.into_iter().for_each(|files| script.game().set_working_files(files));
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
