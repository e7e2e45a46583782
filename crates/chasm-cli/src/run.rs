//! `chasm run`: a script to its end, or a game in a window or headless.

use std::io::IsTerminal;

use chasm::{Instance, Output, Reason, Settings, Stopped};
use chasm_game::{Failure, Game, Script};

use crate::run_flags::Run;
use crate::{Failed, color, compile, fail, tell};

pub fn run(arguments: Run) -> Result<(), Failed> {
    let file = &arguments.compilation.file;
    let program = compile(&arguments.compilation, arguments.backend.into())?;
    let is_game = program.is_game() || arguments.engine.is_some();
    if !is_game && !program.has_script() {
        tell(&format!("chasm: {} has nothing to run: no top-level statements, `main` or `on_draw`\n", file.display()));
        return Ok(());
    }
    if !is_game && arguments.screenshot.is_some() {
        tell("chasm: no screenshot is taken, since this is not a game: that defines `on_draw` and no `main`\n");
    }
    let stdout = std::io::stdout();
    let settings = Settings {
        output: if stdout.is_terminal() { Output::by_line(stdout) } else { Output::buffered(stdout) },
        arguments: arguments.arguments,
        seed: arguments.seed.map(|seed| seed as u64),
        max_memory: arguments.max_memory.saturating_mul(1 << 20),
        debug_heap: arguments.debug_heap,
    };
    let mut script = GameScript(Instance::new(program, settings).map_err(stopped)?);
    // Scripts may call the game's functions too.
    script.game().set_assets(chasm::Assets::in_folder(file.parent().unwrap_or(file)));
    let title = file.file_stem().unwrap_or_default().to_string_lossy().into();
    let options = chasm_game::Options { frames: arguments.frames, screenshot: arguments.screenshot, title };
    if !is_game {
        script.0.start().map_err(stopped)?;
    } else if arguments.headless {
        chasm_game::run_headless(&mut script, &options).map_err(failure)?;
    } else {
        return chasm_window::run(script, options).map_err(failure);
    }
    match arguments.debug_heap.then(|| script.0.count_leaks()) {
        Some(blocks @ 1..) => {
            Err(fail(&format!("{blocks} blocks were never freed; data that contains itself is one cause")))
        }
        _ => Ok(()),
    }
}

fn stopped(stopped: Stopped) -> Failed {
    tell(stopped.render(color()));
    match stopped.reason {
        // Only eight bits reach the shell, and a failure must not turn into success on the way.
        Reason::Exit(code) => Failed(if code != 0 && code as u8 == 0 { 1 } else { code as u8 }),
        Reason::Fault(_) | Reason::Interrupted => Failed(1),
    }
}

fn failure(failure: Failure<Stopped>) -> Failed {
    match failure {
        Failure::Script(reason) => stopped(reason),
        Failure::Host(message) => fail(&message),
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
}
