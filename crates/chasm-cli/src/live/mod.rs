//! Live programming: `chasm watch`, the REPL, and the console on a running game.
//!
//! The script runs on the main thread, in a [`Stage`]. Other threads wait for keys and for files, and send it requests.

mod commands;
mod completion;
mod conversation;
mod editor;
mod highlighting;
mod history;
mod inbox;
mod indentation;
mod living;
mod map_view;
mod measuring;
mod pipe;
mod scrubbing;
mod stage;
mod surroundings;
mod terminal;
mod timeline;
mod travel;
mod watch;
mod watcher;

use std::io::IsTerminal;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use chasm::{Exposure, Keep, Options, Session};
use chasm_game::game_loop::FIXED_STEP;
use chasm_player::Setup;
use chasm_player::flags::RunFlags;

use crate::arguments::{Repl, Run};
use crate::home::Home;
use crate::{Failed, color, fail, options, read, tell};
use editor::Editor;
use inbox::Inbox;
use living::Living;
use stage::Stage;
use surroundings::Surroundings;

/// A frame that has not ended this long after a save is taken to be in an endless loop.
const STUCK_AFTER: Duration = Duration::from_secs(1);

/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

pub fn watch(
    home: &Home,
    Run { compilation, flags, keep_state, ends_at_fault, .. }: Run,
    options: Options,
) -> Result<(), Failed> {
    let file = &home.file;
    read(file)?;
    let exposure = if keep_state { Exposure::Everything } else { Exposure::Reload };
    let options = Options { exposure, optimisation: compilation.optimisation(), ..options };
    watch::watch(Surroundings { ends_at_fault, ..surroundings(Some(home), options, flags, keep_state)? }, file)
}

pub fn repl(Repl { file, flags, keep_state }: Repl) -> Result<(), Failed> {
    let home = file.as_deref().map(Home::of).transpose()?;
    let sources = home.as_ref().map(|home| read(&home.file)).transpose()?;
    let mut surroundings = surroundings(home.as_ref(), options(), flags, keep_state)?;
    surroundings.options.inspector = Some(Rc::new(surroundings.profiler.clone()));
    surroundings.is_game |= sources.is_some_and(|sources| chasm::check(sources, &options()).is_game());
    surroundings.setup.flags.headless |= !surroundings.is_game;
    if surroundings.is_game {
        surroundings.start_watching()?;
        surroundings.watcher.iter().for_each(|watcher| watcher.borrow().set_patience(STUCK_AFTER));
    }
    let sender = surroundings.inbox.sender.clone();
    let on_interrupt = move || {
        if !sender.interrupt() && !is_interactive() {
            std::process::exit(INTERRUPTED);
        }
    };
    ctrlc::set_handler(on_interrupt).map_err(|error| fail(&format!("cannot catch Ctrl-C: {error}")))?;
    play::<Session, _>(surroundings, |stage| {
        let Surroundings { inbox, terminal, setup, .. } = &stage.surroundings;
        if !is_interactive() {
            pipe::read_in_background(inbox.sender.clone());
            stage.lull = pipe::LULL;
            return None;
        }
        // A person could not follow a game that goes as fast as it can.
        if setup.flags.headless {
            stage.pace = Duration::from_secs_f64(FIXED_STEP);
        }
        Some(Editor::open(inbox.sender.clone(), terminal.clone()))
    })
}

fn surroundings(
    home: Option<&Home>,
    options: Options,
    flags: RunFlags,
    keep_state: bool,
) -> Result<Surroundings, Failed> {
    let inputs = || home?.inputs_on_disk();
    let identity = home.unwrap_or(&Home::alone(Path::new("chasm"))).identity();
    Ok(Surroundings {
        is_game: flags.engine.is_some(),
        ends_at_fault: false,
        keep: if keep_state { Keep::State } else { Keep::Persistent },
        options: Options { backend: flags.backend.into(), cache: Some(Rc::default()), ..options },
        setup: Setup::new(identity, || inputs().unwrap_or_default(), flags)?,
        file: home.map(|home| home.file.clone()),
        terminal: Default::default(),
        inbox: Inbox::new(),
        watcher: None,
        profiler: Default::default(),
    })
}

/// What `open` gives is dropped before the last messages are written.
fn play<Code: Living, Input>(
    surroundings: Surroundings,
    open: impl FnOnce(&mut Stage<Code>) -> Input,
) -> Result<(), Failed> {
    let setup = surroundings.setup.clone();
    let mut stage = Stage::new(surroundings).map_err(|error| {
        tell(&error.render(color()));
        Failed(1)
    })?;
    let input = open(&mut stage);
    let (mut stage, outcome) = setup.play(stage);
    // This lets go of whoever waits for an answer.
    stage.surroundings.inbox = Inbox::new();
    drop(input);
    setup.conclude(&mut stage, outcome)
}

fn is_interactive() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal() && std::io::stderr().is_terminal()
}
