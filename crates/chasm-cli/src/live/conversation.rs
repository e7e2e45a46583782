//! Doing what the user enters.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::Ordering;

use chasm::{Error, Session, Stopped, Variable};
use chasm_game::{Failure, Flow, Script, game_loop};

use super::commands::{self, Action, Command};
use super::inbox::Question;
use super::living::Living;
use super::map_view::View;
use super::stage::{Stage, Troubles};
use super::travel::Travel;
use super::{completion, is_interactive, pipe};
use crate::color;
use crate::home::Home;

/// How many characters of a value `:vars` shows.
const BRIEF: usize = 60;

impl Stage<Session> {
    pub fn answer(&mut self, question: Question) -> Result<(), Stopped> {
        self.catch_up()?;
        match question {
            Question::Completions(text, cursor, answer) => {
                let assets = self.game().canvas.assets.locate(b"");
                _ = answer.send(completion::suggest(&self.code, &assets, &text, cursor));
            }
            Question::Signature(text, answer) => _ = answer.send(completion::signature(&self.code, &text)),
            Question::Entry(entry, answer) => {
                self.surroundings.inbox.set_in_entry(true);
                self.enter(entry.trim_end())?;
                self.surroundings.inbox.set_in_entry(false);
                self.follow_sources();
                if !is_interactive() {
                    self.lull = pipe::LULL;
                }
                if !self.is_quitting && !game_loop::is_over(self.code.instance().host(), &self.surroundings.setup.game)
                {
                    _ = answer.send(());
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, entry: &str) -> Result<(), Stopped> {
        let command = commands::parse(entry);
        let outcome = match command {
            Some((command, argument)) => self.obey(command, argument),
            None if entry.is_empty() => Ok(()),
            None => self.evaluate(entry),
        };
        if !entry.is_empty() {
            self.history.add_entry(entry);
        }
        let is_lone_atom = is_interactive() && !entry.contains(char::is_whitespace);
        let may_be_misspelt = command.is_none() && entry.starts_with(':') && (outcome.is_err() || is_lone_atom);
        if let Err(error) = outcome {
            self.surroundings.survive(error)?;
        }
        if may_be_misspelt {
            self.surroundings.terminal.tell("That was read as an atom. `:help` lists the commands.\n");
        }
        Ok(())
    }

    pub(super) fn evaluate(&mut self, code: &str) -> Result<(), Error> {
        // What has no value is meant as a change.
        if self.travel.is_looping() && self.code.type_of(code).is_ok_and(|ty| ty == "void") {
            self.restart_loop()?;
        }
        self.travel.timeline.is_disturbed = true;
        let evaluated = self.code.evaluate(code)?;
        self.surroundings.terminal.tell(&evaluated.remarks.render(color()));
        self.history.add_code(code, evaluated.value.is_some());
        evaluated.value.inspect(|value| self.print(value));
        Ok(())
    }

    fn obey(&mut self, command: &Command, argument: &str) -> Result<(), Error> {
        let misuse = || Error::Refused(format!("write it as `{}`", command.usage()));
        if !command.accepts(argument) {
            return Err(misuse());
        }
        let count = || if argument.is_empty() { Ok(1) } else { argument.parse().map_err(|_| misuse()) };
        let path = Path::new(argument.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(argument));
        match command.action {
            Action::Help => self.print(&commands::help()),
            Action::Type => self.print(&self.code.type_of(argument)?),
            Action::Doc => self.describe(argument)?,
            Action::Source => self.print(&self.source(argument)?),
            Action::Map => self.show_map(&View::parse(argument).ok_or_else(misuse)?)?,
            Action::History => {
                let listing = self.history.listing(if argument.is_empty() { usize::MAX } else { count()? as usize });
                listing.lines().for_each(|line| self.print(line));
            }
            Action::Save => self.save(path)?,
            Action::Vars => self.code.variables().iter().try_for_each(|variable| self.print_variable(variable))?,
            Action::Dis => self.print(self.code.disassemble(argument)?.trim_end()),
            Action::Time => self.time(argument)?,
            Action::Profile => self.profile(argument)?,
            Action::Load => self.load(path)?,
            Action::Reload => {
                let keep = self.usual_keep();
                self.reload(keep)?;
            }
            Action::Reset => self.reset()?,
            Action::Tick => self.run_frames(count()?)?,
            Action::Input => self.game().inject_line(argument).map_err(Error::Refused)?,
            Action::Screenshot => {
                self.screenshot(if argument.is_empty() { Path::new("screenshot.png") } else { path })?
            }
            Action::Pause => {
                self.end_replay();
                self.is_paused = true;
            }
            Action::Step => {
                self.is_paused = true;
                self.run_frames(count()?)?;
            }
            Action::Resume => {
                self.ready_for_frames()?;
                self.end_replay();
                (self.is_paused, self.scrubbing.is_on) = (false, false);
            }
            Action::Rewind => self.rewind(count()?)?,
            Action::Replay | Action::Loop => {
                if !argument.is_empty() {
                    self.rewind(count()?)?;
                }
                self.replay(command.action == Action::Loop)?;
            }
            Action::Quit => self.is_quitting = true,
        }
        Ok(())
    }

    /// A closed pipe ends the session.
    pub(super) fn print(&mut self, text: &str) {
        self.is_quitting |= self.surroundings.terminal.write_all(format!("{text}\n").as_bytes()).is_err();
    }

    fn print_variable(&mut self, Variable { name, type_name, lifetime }: &Variable) -> Result<(), Error> {
        let value = self.code.instance().show(name)?;
        let mut brief: String = value.chars().take_while(|&character| character != '\n').take(BRIEF).collect();
        if brief.len() < value.len() {
            brief += "...";
        }
        let lifetime = lifetime.map_or(String::new(), |lifetime| format!("  # {}", lifetime.name()));
        self.print(&format!("{name} :: {type_name} = {brief}{lifetime}"));
        Ok(())
    }

    fn describe(&mut self, name: &str) -> Result<(), Error> {
        let own = self.code.describe(name);
        if let Some(variable) = self.code.variables().iter().find(|variable| variable.name == name) {
            self.print_variable(variable)?;
            own.iter().flat_map(|own| own.documentation.lines()).for_each(|line| self.print(line));
            return Ok(());
        }
        // A field, or `_`.
        let is_value = name == "_" || name.contains('.');
        let value = self.code.type_of(name).ok().filter(|_| is_value).map(|ty| format!("{name} :: {ty}"));
        let own = own.map(|own| format!("{}\n{}", own.signature, own.documentation)).or(value);
        let text = own.map_or_else(|| crate::doc::reference().describe(name), Ok).map_err(Error::Refused)?;
        self.print(text.trim_end());
        Ok(())
    }

    fn source(&self, name: &str) -> Result<String, Error> {
        self.code.source(name).ok_or_else(|| match crate::doc::reference().describe(name) {
            Ok(_) => Error::Refused(format!("`{name}` has no source in Chasm; `{name}?` describes it")),
            Err(unknown) => Error::Refused(unknown),
        })
    }

    fn show_map(&mut self, view: &View) -> Result<(), Error> {
        self.travel.timeline.is_disturbed = true;
        let has_value = self.code.evaluate(view.code)?.value.is_some();
        let map = self.code.last_object().filter(|_| has_value);
        let shown = map.map_or_else(|| Err(format!("`{}` is not a tilemap", view.code)), |map| view.show(map));
        self.print(&shown.map_err(Error::Refused)?);
        Ok(())
    }

    fn save(&mut self, path: &Path) -> Result<(), Error> {
        self.history.save(path, self.surroundings.file.as_deref()).map_err(Error::Refused)?;
        if is_interactive() {
            self.surroundings.terminal.tell(&format!("Saved {}\n", path.display()));
        }
        // A session allows what a file does not, such as giving a variable another type.
        let sources = chasm_platform::files::is_file(path).then(|| super::living::read(path)).transpose()?;
        let report = sources.map(|sources| chasm::check(sources, &self.surroundings.options));
        if report.is_some_and(|report| report.has_errors()) {
            let path = path.display();
            self.surroundings
                .terminal
                .tell(&format!("Note: as a file it has errors, which `chasm check {path}` shows\n"));
        }
        Ok(())
    }

    fn rewind(&mut self, count: u64) -> Result<(), Error> {
        let from = self.game().frames();
        self.scrubbing.is_on = false;
        self.go_to(from.saturating_sub(count))?;
        let frame = self.game().frames();
        if from - frame < count {
            self.surroundings
                .terminal
                .tell(&format!("Note: went back {} frames, which is all there are\n", from - frame));
        } else if is_interactive() {
            self.surroundings.terminal.tell(&format!("Paused after {frame} frames\n"));
        }
        Ok(self.catch_up()?)
    }

    fn replay(&mut self, is_loop: bool) -> Result<(), Error> {
        let count = self.begin_replay(is_loop)?;
        if is_loop {
            self.is_paused = false;
            return self.ready_for_frames();
        }
        let outcome = self.run_frames(count);
        self.end_replay();
        outcome
    }

    fn load(&mut self, file: &Path) -> Result<(), Error> {
        self.restart_loop()?;
        self.travel.timeline.is_disturbed = true;
        // The first file is the main one, which assets are relative to.
        if self.surroundings.file.is_none() && !self.code.sources().paths().any(Path::is_file) && file.is_file() {
            let assets = self.surroundings.assets_beside(file);
            self.game().set_assets(assets);
        }
        let is_new = self.code.sources().paths().all(|loaded| loaded != file);
        let remarks = self.code.load(file)?;
        if is_new {
            self.history.add_load(file);
        }
        self.surroundings.terminal.tell(&remarks.render(color()));
        if self.code.instance().program().is_game() {
            self.initialise()?;
        }
        Ok(())
    }

    fn reset(&mut self) -> Result<(), Error> {
        let mut fresh: Session = self.surroundings.empty()?;
        if self.surroundings.is_game || self.surroundings.setup.game.recording.is_some() {
            self.game().audio.stop_all();
            self.code.replace(fresh, &self.surroundings);
        } else {
            self.surroundings.equip(&mut fresh);
            self.code = fresh;
        }
        (self.has_initialised, self.troubles) = (false, Troubles::default());
        self.history.forget_code();
        self.travel = Travel::new(self.game());
        self.awaits_start = self.surroundings.file.is_some();
        Ok(self.start()?)
    }

    fn screenshot(&mut self, path: &Path) -> Result<(), Error> {
        let home = Home::alone(self.surroundings.file.as_deref().unwrap_or(Path::new("chasm")));
        home.inputs(self.code.sources()).check_screenshot(path).map_err(Error::Refused)?;
        self.game().save_screenshot(path).map_err(Error::Refused)?;
        if is_interactive() {
            self.surroundings.terminal.tell(&format!("Saved {}\n", path.display()));
        }
        Ok(())
    }

    fn ready_for_frames(&mut self) -> Result<(), Error> {
        if let Some(file) = self.surroundings.file.as_ref().filter(|_| self.awaits_start) {
            return Err(Error::Refused(format!("{} has not started; mend it, then `:reload`", file.display())));
        }
        self.troubles.fault = None;
        Ok(self.initialise()?)
    }

    pub(super) fn run_frames(&mut self, count: u64) -> Result<(), Error> {
        self.ready_for_frames()?;
        self.is_stepping = true;
        let outcome = self.step_through(count);
        self.is_stepping = false;
        outcome.map_err(|failure| match failure {
            Failure::Script(stopped) => stopped.into(),
            Failure::Host(message) => Error::Refused(message),
        })
    }

    fn step_through(&mut self, count: u64) -> Result<(), Failure<Stopped>> {
        let (options, interrupt) = (self.surroundings.setup.game.clone(), self.code.instance().interrupt_flag());
        for _ in 0..count {
            // A frame without loops would not notice Ctrl-C.
            let is_held = self.troubles.fault.is_some() || interrupt.load(Ordering::Relaxed);
            if is_held || game_loop::between_frames(self, &options)? == Flow::Stop {
                break;
            }
            game_loop::frame(self, game_loop::FIXED_STEP)?;
        }
        Ok(())
    }
}
