//! `chasm run`: a script to its end, or a game in a window or headless.

use std::io::IsTerminal;
use std::path::Path;

use chasm::{Assets, Instance, Output, Program, Reason, Settings, Stopped};
use chasm_game::{Failure, Game, InputFile, Recording, Saves, Script, game_id};

use crate::run_flags::{Run, RunFlags};
use crate::{Failed, color, compile, fail, tell};

pub fn run(Run { compilation, flags }: Run) -> Result<(), Failed> {
    let program = compile(&compilation, flags.backend.into())?;
    let file = &compilation.file;
    launch(program, file, Assets::in_folder(file.parent().unwrap_or(file)), flags)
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
    let input = arguments.input.as_deref().map(InputFile::read).transpose().map_err(|message| fail(&message))?;
    let seed = arguments.seed.or(input.as_ref().and_then(|input| input.seed));
    let recording = arguments.record.map(|path| recording(&path, seed, file)).transpose()?;
    let seed = recording.as_ref().map(|recording| recording.seed).or(seed);
    let stdout = std::io::stdout();
    let settings = Settings {
        output: if stdout.is_terminal() { Output::by_line(stdout) } else { Output::buffered(stdout) },
        arguments: arguments.arguments,
        seed: seed.map(|seed| seed as u64),
        max_memory: arguments.max_memory.saturating_mul(1 << 20),
        debug_heap: arguments.debug_heap,
        system_access: true,
        max_time: None,
    };
    let mut script = GameScript(Instance::new(program, settings).map_err(stopped)?);
    // Scripts may call the game's functions too.
    script.game().set_assets(assets);
    script.game().saves = arguments.saves.map_or_else(|| Saves::of_game(&game_id(file)), Saves::in_folder);
    script.game().play(input.unwrap_or_default());
    script.game().stats = arguments.stats.then(Box::default);
    let title = file.file_stem().unwrap_or_default().to_string_lossy().into();
    let options = chasm_game::Options { frames: arguments.frames, screenshot: arguments.screenshot, title, recording };
    let outcome;
    if !is_game {
        outcome = script.0.start().map_err(Failure::Script);
    } else if arguments.headless {
        outcome = chasm_game::run_headless(&mut script, &options);
    } else {
        (script, outcome) = chasm_window::run(script, options);
    }
    let outcome = outcome.map_err(failure);
    if arguments.stats {
        tell(&chasm_game::stats_report(&mut script));
    }
    outcome?;
    match arguments.debug_heap.then(|| script.0.count_leaks()) {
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

fn recording(path: &Path, seed: Option<i64>, program: &Path) -> Result<Recording, Failed> {
    if path.canonicalize().is_ok_and(|path| program.canonicalize().is_ok_and(|program| program == path)) {
        return Err(fail(&format!("cannot record to {}: that is the program itself", path.display())));
    }
    Ok(Recording { path: path.to_owned(), seed: seed.unwrap_or_else(|| fastrand::i64(0..)) })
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

    fn stats_lines(&mut self) -> Vec<String> {
        let memory = self.0.memory().map(|(lifetime, bytes)| format!("{bytes} {}", lifetime.name()));
        let back_end = if self.0.program().has_machine_code() { "jit" } else { "vm" };
        vec![format!("bytes held: {}", memory.join(", ")), format!("back end: {back_end}")]
    }
}
