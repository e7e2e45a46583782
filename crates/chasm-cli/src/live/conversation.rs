//! Doing what the user enters.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Instant;

use chasm::{Error, Session, Stopped, Variable};
use chasm_game::{Failure, Flow, Script, game_loop};

use super::commands::{self, Action, Command};
use super::inbox::Question;
use super::living::Living;
use super::stage::{Stage, Troubles};
use super::{editor, is_interactive, pipe};
use crate::color;
use crate::home::Home;

/// How many characters of a value `:vars` shows.
const BRIEF: usize = 60;

impl Stage<Session> {
    pub fn answer(&mut self, question: Question) -> Result<(), Stopped> {
        match question {
            Question::Completions(text, cursor, answer) => _ = answer.send(editor::suggest(&self.code, &text, cursor)),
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

    fn evaluate(&mut self, code: &str) -> Result<(), Error> {
        let evaluated = self.code.evaluate(code)?;
        self.surroundings.terminal.tell(&evaluated.remarks.render(color()));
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
            Action::Doc => self.print(&self.describe(argument)?),
            Action::Vars => self.code.variables().iter().try_for_each(|variable| self.print_variable(variable))?,
            Action::Dis => self.print(self.code.disassemble(argument)?.trim_end()),
            Action::Time => {
                let began = Instant::now();
                self.evaluate(argument)?;
                self.print(&format!("{:.3} ms", began.elapsed().as_secs_f64() * 1e3));
            }
            Action::Load => self.load(path)?,
            Action::Reload => _ = self.reload(self.surroundings.keep)?,
            Action::Reset => self.reset()?,
            Action::Tick => self.run_frames(count()?)?,
            Action::Input => self.game().inject_line(argument).map_err(Error::Refused)?,
            Action::Screenshot => {
                self.screenshot(if argument.is_empty() { Path::new("screenshot.png") } else { path })?
            }
            Action::Pause => self.is_paused = true,
            Action::Step => {
                self.is_paused = true;
                self.run_frames(count()?)?;
            }
            Action::Resume => {
                self.ready_for_frames()?;
                self.is_paused = false;
            }
            Action::Quit => self.is_quitting = true,
        }
        Ok(())
    }

    /// A closed pipe ends the session.
    fn print(&mut self, text: &str) {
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

    fn describe(&self, name: &str) -> Result<String, Error> {
        let own = self.code.describe(name).map(|own| Ok(format!("{}\n{}", own.signature, own.documentation)));
        let text = own.unwrap_or_else(|| crate::doc::reference().describe(name)).map_err(Error::Refused)?;
        Ok(text.trim_end().into())
    }

    fn load(&mut self, file: &Path) -> Result<(), Error> {
        // The first file is the main one, which assets are relative to.
        if self.surroundings.file.is_none() && self.code.sources().paths().next().is_none() && file.is_file() {
            let assets = self.surroundings.assets_beside(file);
            self.game().set_assets(assets);
        }
        let remarks = self.code.load(file)?;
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

    fn run_frames(&mut self, count: u64) -> Result<(), Error> {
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
