//! A game that outlives its faults, and takes new code and lines between frames.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use chasm::{Error, Instance, Keep, Reason, Stopped};
use chasm_game::{Flow, Game, Script, game_loop};
use chasm_player::stats_lines;

use super::history::History;
use super::inbox::Request;
use super::living::{Living, read};
use super::scrubbing::Scrubbing;
use super::surroundings::Surroundings;
use super::travel::Travel;
use crate::color;

pub struct Stage<Code> {
    pub code: Code,
    pub surroundings: Surroundings,
    pub troubles: Troubles,
    pub history: History,
    pub travel: Travel,
    pub scrubbing: Scrubbing,
    /// Whether there is a main file that has not yet got through its start.
    pub awaits_start: bool,
    pub has_initialised: bool,
    pub is_paused: bool,
    /// Whether frames are being run on request, so that no other request may be taken.
    pub is_stepping: bool,
    pub is_quitting: bool,
    /// How long each frame waits for a request.
    pub pace: Duration,
    /// How much longer the next frame does.
    pub lull: Duration,
    /// The persistent attributes that the last reload did not give the maps that it loaded for them.
    kept_maps: Vec<String>,
    has_input_ended: bool,
    /// Whether this frame has been interrupted. The rest of it might be just as endless.
    is_frame_abandoned: bool,
}

/// What is shown over the game.
#[derive(Default)]
pub struct Troubles {
    source: Option<String>,
    asset: Option<String>,
    /// It holds the game still.
    pub fault: Option<String>,
}

impl<Code: Living> Stage<Code> {
    pub fn new(surroundings: Surroundings) -> Result<Self, Error> {
        let mut code: Code = surroundings.empty()?;
        surroundings.equip(&mut code);
        Ok(Stage {
            travel: Travel::new(code.instance().host()),
            scrubbing: Scrubbing::new(),
            code,
            troubles: Troubles::default(),
            history: History::default(),
            awaits_start: surroundings.file.is_some(),
            has_initialised: false,
            is_paused: !surroundings.is_game,
            is_stepping: false,
            is_quitting: false,
            pace: Duration::ZERO,
            lull: Duration::ZERO,
            kept_maps: Vec::new(),
            has_input_ended: false,
            is_frame_abandoned: false,
            surroundings,
        })
    }

    /// Reads the sources again, and says whether they were taken on.
    pub fn reload(&mut self, keep: Keep) -> Result<bool, Stopped> {
        self.restart_loop()?;
        let (file, before) = (self.surroundings.file.clone().unwrap_or_default(), &mut self.travel.timeline);
        (before.is_disturbed, before.reloads) = (true, before.reloads + 1);
        let outcome = if self.awaits_start { self.start_afresh(&file) } else { self.reload_running(&file, keep) };
        self.follow_sources();
        let Err(error) = outcome else {
            self.troubles = Troubles { asset: self.troubles.asset.take(), ..Troubles::default() };
            return Ok(true);
        };
        self.troubles.source = Some(self.surroundings.survive(error)?);
        // The cure may be in a file that only the failed version imports.
        if let Ok(sources) = read(&file) {
            self.surroundings.follow_sources(chasm::check(sources, &self.surroundings.options).sources().paths());
        }
        Ok(false)
    }

    /// A game that has gone back is there for the sake of its state.
    pub fn usual_keep(&mut self) -> Keep {
        if self.travel.is_looping() || self.frames_back() > 0 { Keep::State } else { self.surroundings.keep }
    }

    /// For after any change of the code.
    pub fn follow_sources(&mut self) {
        self.travel.retire_old_code(self.code.instance().program());
        self.surroundings.follow_sources(self.code.instance().program().report.sources().paths());
    }

    /// Runs `on_init`, unless that has been done.
    pub fn initialise(&mut self) -> Result<(), Stopped> {
        if !self.has_initialised {
            self.code.instance().init()?;
        }
        self.has_initialised = true;
        Ok(())
    }

    fn start_afresh(&mut self, file: &Path) -> Result<(), Error> {
        let remarks = self.code.start(file, &self.surroundings)?;
        self.surroundings.terminal.tell(&remarks.render(color()));
        self.has_initialised = false;
        if self.surroundings.is_game {
            self.initialise()?;
        }
        self.awaits_start = false;
        Ok(())
    }

    fn reload_running(&mut self, file: &Path, keep: Keep) -> Result<(), Error> {
        let remarks = self.code.reload(file, keep)?;
        self.surroundings.terminal.tell(&remarks.render(color()));
        self.kept_maps = remarks.kept_maps;
        Ok(())
    }

    fn take_changes(&mut self, paths: Vec<PathBuf>) -> Result<(), Stopped> {
        let began = Instant::now();
        let changes = self.surroundings.changes(paths.clone());
        if changes.has_source || !changes.assets.is_empty() {
            self.restart_loop()?;
            self.travel.timeline.is_disturbed = true;
        }
        let mut keep = changes.has_source.then_some(self.usual_keep());
        let (mut has_changed, mut loaded_by_code) = (false, Vec::new());
        for path in &changes.assets {
            let game = self.game();
            game.note_edited_asset(path);
            let outcome = game.canvas.reload(path).and_then(|is_drawn| Ok(is_drawn | game.audio.reload(path)?));
            self.troubles.asset = None;
            match outcome {
                Ok(true) => {
                    self.travel.note_edited_asset(path.clone());
                    has_changed = true;
                }
                // Anything else, such as a map, is seen only by the code that loads it, which must run again.
                Ok(false) => loaded_by_code.push(path),
                Err(message) => self.troubles.asset = Some(self.surroundings.survive(Error::Refused(message))?),
            }
        }
        if !loaded_by_code.is_empty() {
            keep = Some(Keep::Persistent);
        }
        self.kept_maps.clear();
        if !keep.map_or(Ok(has_changed), |keep| self.reload(keep))? {
            return Ok(());
        }
        let mut reloaded = Vec::new();
        for path in &paths {
            match loaded_by_code.contains(&path).then(|| self.why_not_reloaded(path)).flatten() {
                Some(why) => {
                    self.surroundings.terminal.tell(&format!("Note: {} has changed, but {why}\n", path.display()))
                }
                None => reloaded.push(path.display().to_string()),
            }
        }
        if !reloaded.is_empty() {
            let milliseconds = began.elapsed().as_millis().max(1);
            self.surroundings.terminal.tell(&format!("Reloaded {} in {milliseconds} ms\n", reloaded.join(", ")));
        }
        Ok(())
    }

    fn why_not_reloaded(&self, asset: &Path) -> Option<String> {
        if self.surroundings.watcher.as_ref()?.borrow().is_unread(asset) {
            return Some("nothing has loaded it again: a persistent attribute keeps what it has".into());
        }
        self.kept_maps.first().map(|name| format!("`{name}` is persistent, and keeps the map that it has"))
    }

    /// A fault holds the game still. Only the first is shown, since the others follow from it.
    fn guard(&mut self, hook: impl FnOnce(&mut Instance) -> Result<(), Stopped>) -> Result<(), Stopped> {
        let Err(stopped) = hook(self.code.instance()) else { return Ok(()) };
        self.is_frame_abandoned = stopped.reason == Reason::Interrupted;
        self.travel.timeline.is_disturbed = true;
        if self.troubles.fault.is_none() {
            let advice = if self.surroundings.is_game { Code::HOW_TO_GO_ON } else { "" };
            let key = if self.surroundings.setup.flags.headless { "" } else { "F7 takes it back in time.\n" };
            self.troubles.fault = Some(self.surroundings.survive(stopped.into())? + advice + key);
            self.surroundings.terminal.tell(advice);
        }
        Ok(())
    }

    pub fn show_troubles(&mut self) {
        let help = self.scrubbing_help();
        let Troubles { source, asset, fault } = &self.troubles;
        let text: String = [&help, source, asset, fault].into_iter().flatten().map(String::as_str).collect();
        self.game().canvas.draw_overlay(&text);
    }

    fn flow(&mut self) -> Flow {
        let is_still = self.is_paused || self.awaits_start || self.troubles.fault.is_some();
        let options = &self.surroundings.setup.game;
        // With a number of frames, the game outlasts its piped input.
        let is_left = self.has_input_ended && (is_still || options.frames.is_none());
        match self.is_quitting || is_left || game_loop::is_over(self.code.instance().host(), options) {
            true => Flow::Stop,
            false if is_still => Flow::Pause,
            false => Flow::Run,
        }
    }
}

impl<Code: Living> Script for Stage<Code> {
    type Error = Stopped;

    fn game(&mut self) -> &mut Game {
        self.code.instance().host()
    }

    fn start(&mut self) -> Result<(), Stopped> {
        if self.awaits_start && !self.reload(Keep::Persistent)? {
            self.show_troubles();
        }
        Ok(())
    }

    fn tick(&mut self, dt: f64) -> Result<(), Stopped> {
        self.travel.timeline.begin_frame(self.code.instance().host());
        self.guard(|instance| instance.tick(dt))
    }

    /// It runs after a fault in `on_tick` too, so that the message has the game beneath it.
    fn draw(&mut self) -> Result<(), Stopped> {
        if !self.is_frame_abandoned {
            self.guard(Instance::draw)?;
        }
        self.is_frame_abandoned = false;
        self.travel.timeline.end_frame(self.code.instance().host());
        self.show_troubles();
        Ok(())
    }

    fn unload(&mut self) -> Result<(), Stopped> {
        self.catch_up()?;
        if self.has_initialised { self.code.instance().unload() } else { Ok(()) }
    }

    fn between_frames(&mut self) -> Result<Flow, Stopped> {
        if self.is_stepping {
            return self.prepare_frame().map(|()| Flow::Run);
        }
        self.scrub()?;
        loop {
            let flow = self.flow();
            let lull = std::mem::take(&mut self.lull);
            let patience = match flow {
                Flow::Stop => return Ok(flow),
                // Without a window, nothing else needs this thread.
                Flow::Pause if self.surroundings.setup.flags.headless => Duration::MAX,
                Flow::Pause | Flow::Run => self.pace + lull,
            };
            match self.surroundings.inbox.take(patience) {
                None if flow == Flow::Run => return self.prepare_frame().map(|()| self.flow()),
                None => return Ok(flow),
                Some(Request::Changed(paths)) => self.take_changes(paths)?,
                Some(Request::Question(question)) => Code::answer(self, question)?,
                Some(Request::EndOfInput) => self.has_input_ended = true,
                Some(Request::Nudge) => {}
            }
            if self.surroundings.is_game {
                self.show_troubles();
            }
        }
    }

    fn stats_lines(&mut self) -> Vec<String> {
        stats_lines(self.code.instance())
    }
}
