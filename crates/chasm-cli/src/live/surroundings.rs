//! What stays the same while code comes and goes.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use chasm::{Assets, Error, Keep, Options, Reason, Settings, Stopped};
use chasm_player::Setup;

use super::inbox::Inbox;
use super::living::Living;
use super::terminal::Terminal;
use super::watcher::{Changes, Watcher};
use crate::home::assets_beside;
use crate::{Failed, color, fail};

pub struct Surroundings {
    /// The main file. A REPL may have none.
    pub file: Option<PathBuf>,
    pub is_game: bool,
    pub ends_at_fault: bool,
    pub keep: Keep,
    pub options: Options,
    pub setup: Setup,
    pub terminal: Terminal,
    pub inbox: Inbox,
    pub watcher: Option<Rc<RefCell<Watcher>>>,
    /// A session's.
    pub profiler: chasm::inspect::Profiler,
}

impl Surroundings {
    pub fn settings(&self) -> Settings {
        self.setup.settings(self.terminal.clone())
    }

    pub fn empty<Code: Living>(&self) -> Result<Code, Error> {
        Code::empty(&self.options, self.settings())
    }

    /// Readies code that is not taking over another's game.
    pub fn equip(&self, code: &mut impl Living) {
        let assets = self.assets_beside(self.file.as_deref().unwrap_or(Path::new("")));
        self.setup.equip(code.instance().host(), assets);
        self.inbox.aim(code.instance().interrupt_flag());
    }

    pub fn assets_beside(&self, file: &Path) -> Assets {
        let assets = assets_beside(file);
        if let Some(watcher) = self.watcher.clone() {
            let terminal = self.terminal.clone();
            assets.observe(move |path, contents| {
                mention_failure(watcher.borrow_mut().follow_asset(path, contents), path, &terminal);
            });
        }
        assets
    }

    pub fn start_watching(&mut self) -> Result<(), Failed> {
        let watcher = Watcher::new(self.inbox.sender.clone());
        let watcher = watcher.map_err(|error| fail(&format!("cannot watch files: {error}")))?;
        self.watcher = Some(Rc::new(RefCell::new(watcher)));
        self.follow_sources(self.file.as_deref());
        Ok(())
    }

    pub fn follow_sources<'a>(&self, paths: impl IntoIterator<Item = &'a Path>) {
        let Some(watcher) = &self.watcher else { return };
        for path in paths {
            mention_failure(watcher.borrow_mut().follow_source(path), path, &self.terminal);
        }
    }

    pub fn changes(&self, paths: Vec<PathBuf>) -> Changes {
        self.watcher.as_ref().map(|watcher| watcher.borrow_mut().changes(paths)).unwrap_or_default()
    }

    /// Shows an error that is no reason to end, and gives it as plain text. An exit is passed on.
    pub fn survive(&self, error: Error) -> Result<String, Stopped> {
        let [shown, plain] = match error {
            Error::Stopped(stopped @ Stopped { reason: Reason::Exit(_), .. }) => return Err(stopped),
            Error::Stopped(Stopped { reason: Reason::Interrupted, .. }) => ["Interrupted\n"; 2].map(String::from),
            Error::Stopped(fault) if self.ends_at_fault => return Err(fault),
            error => [color(), chasm::Color::Never].map(|color| error.render(color)),
        };
        self.terminal.tell(&shown);
        Ok(plain)
    }
}

fn mention_failure(outcome: notify::Result<()>, path: &Path, terminal: &Terminal) {
    if let Err(error) = outcome {
        terminal.tell(&format!("chasm: cannot watch {}: {error}\n", path.display()));
    }
}
