//! `chasm watch`: a game is reloaded when its files are saved, and a script is run again.

use std::path::Path;
use std::time::Duration;

use chasm::{Error, Instance, Program};

use super::inbox::Request;
use super::living::read;
use super::surroundings::Surroundings;
use super::{STUCK_AFTER, play};
use crate::{Failed, color};

pub fn watch(mut surroundings: Surroundings, file: &Path) -> Result<(), Failed> {
    surroundings.start_watching()?;
    let watcher = surroundings.watcher.clone().expect("it has just been started");
    loop {
        let compiled = read(file).and_then(|sources| Ok(chasm::compile(sources, &surroundings.options)?));
        if let Ok(Program { report, .. }) | Err(Error::Compile(report)) = &compiled {
            surroundings.follow_sources(report.sources().paths());
            surroundings.is_game |= report.is_game();
        }
        if surroundings.is_game {
            drop(compiled);
            watcher.borrow().set_patience(STUCK_AFTER);
            return play::<Instance, _>(surroundings, |_| ());
        }
        if let Err(error) = compiled.and_then(|program| run_script(program, &surroundings)) {
            // An exit ends only this run.
            _ = surroundings.survive(error);
        }
        watcher.borrow().accept_assets();
        surroundings.terminal.tell(&format!("Waiting for a change to {}\n", file.display()));
        wait_for_change(&surroundings);
    }
}

fn run_script(program: Program, surroundings: &Surroundings) -> Result<(), Error> {
    surroundings.terminal.tell(&program.report.render(color()));
    let mut instance = Instance::new(program, surroundings.settings())?;
    surroundings.equip(&mut instance);
    Ok(instance.start()?)
}

fn wait_for_change(surroundings: &Surroundings) {
    while let Some(Request::Changed(paths)) = surroundings.inbox.take(Duration::MAX) {
        let changes = surroundings.changes(paths);
        if changes.has_source || !changes.assets.is_empty() {
            return;
        }
    }
}
