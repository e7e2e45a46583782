//! The two forms of code that can change while it runs: a whole program, and a session that also takes lines.

use std::path::Path;

use chasm::{Error, Instance, Keep, Moment, Options, Remarks, Session, Settings, Sources, Stopped};
use chasm_game::Game;

use super::inbox::Question;
use super::stage::Stage;
use super::surroundings::Surroundings;

pub trait Living: Sized + 'static {
    /// Follows the message of a fault that holds a game still.
    const HOW_TO_GO_ON: &str;

    fn empty(options: &Options, settings: Settings) -> Result<Self, Error>;

    fn instance(&mut self) -> &mut Instance;

    /// Takes on the main file, as if for the first time, and runs its top-level statements.
    fn start(&mut self, file: &Path, surroundings: &Surroundings) -> Result<Remarks, Error>;

    fn reload(&mut self, file: &Path, keep: Keep) -> Result<Remarks, Error>;

    /// Takes on the code of a later moment.
    fn catch_up(&mut self, present: &Moment) -> Result<Remarks, Error>;

    /// Fails if the script asks to exit.
    fn answer(_: &mut Stage<Self>, _: Question) -> Result<(), Stopped> {
        Ok(())
    }

    /// Hands the game to other code, which takes this one's place.
    fn replace(&mut self, mut fresh: Self, surroundings: &Surroundings) {
        std::mem::swap(self.instance().host::<Game>(), fresh.instance().host());
        surroundings.inbox.aim(fresh.instance().interrupt_flag());
        *self = fresh;
    }
}

impl Living for Instance {
    const HOW_TO_GO_ON: &str = "The game is paused until the next save.\n";

    fn empty(options: &Options, settings: Settings) -> Result<Self, Error> {
        Ok(Instance::new(chasm::compile(Sources::from_text("", ""), options)?, settings)?)
    }

    fn instance(&mut self) -> &mut Instance {
        self
    }

    fn start(&mut self, file: &Path, surroundings: &Surroundings) -> Result<Remarks, Error> {
        let program = chasm::compile(read(file)?, &surroundings.options)?;
        let warnings = program.report.clone();
        self.replace(Instance::new(program, surroundings.settings())?, surroundings);
        Instance::start(self)?;
        Ok(Remarks::of_warnings(warnings))
    }

    fn reload(&mut self, file: &Path, keep: Keep) -> Result<Remarks, Error> {
        Instance::reload(self, read(file)?, keep)
    }

    fn catch_up(&mut self, present: &Moment) -> Result<Remarks, Error> {
        Instance::catch_up(self, present)
    }
}

impl Living for Session {
    const HOW_TO_GO_ON: &str = "The game is paused until `:resume` or the next save.\n";

    fn empty(options: &Options, settings: Settings) -> Result<Self, Error> {
        Session::new(options.clone(), settings)
    }

    fn instance(&mut self) -> &mut Instance {
        Session::instance(self)
    }

    fn start(&mut self, file: &Path, surroundings: &Surroundings) -> Result<Remarks, Error> {
        // A game that stopped while it started has persistent attributes that are not worth keeping.
        if surroundings.is_game && self.sources().paths().any(|loaded| loaded == file) {
            self.replace(surroundings.empty()?, surroundings);
        }
        self.load(file)
    }

    fn reload(&mut self, _: &Path, keep: Keep) -> Result<Remarks, Error> {
        Session::reload(self, keep)
    }

    fn catch_up(&mut self, present: &Moment) -> Result<Remarks, Error> {
        Session::catch_up(self, present)
    }

    fn answer(stage: &mut Stage<Self>, question: Question) -> Result<(), Stopped> {
        stage.answer(question)
    }
}

pub fn read(file: &Path) -> Result<Sources, Error> {
    Sources::from_file(file).map_err(|error| Error::unreadable(file, error))
}
