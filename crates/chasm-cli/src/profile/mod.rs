//! `--profile`, and `:profile` in the console.

mod flame;
mod report;

use std::path::PathBuf;
use std::rc::Rc;

use chasm::inspect::{Inspector, Profiler};
use chasm_player::outputs::Inputs;
use clap::Args;
pub use report::report;

use crate::{Failed, fail, tell};

/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

#[derive(Args, Clone)]
pub struct ProfileFlags {
    /// At the end, show where the time went: by function, by line, and in the worst frames
    #[arg(long)]
    profile: bool,
    /// Profile, and also write the stacks for a flame graph viewer such as speedscope
    #[arg(long, value_name = "FILE")]
    flamegraph: Option<PathBuf>,
}

/// A profile that is being taken.
#[derive(Clone)]
pub struct Profiling {
    profiler: Profiler,
    flamegraph: Option<PathBuf>,
}

impl ProfileFlags {
    /// `inputs` is asked only if there is a file to keep away from them.
    pub fn start(&self, inputs: impl FnOnce() -> Inputs) -> Result<Option<Profiling>, Failed> {
        if let Some(path) = &self.flamegraph {
            flame::check(path, &inputs()).map_err(|message| fail(&message))?;
        } else if !self.profile {
            return Ok(None);
        }
        let profiling = Profiling { profiler: Profiler::default(), flamegraph: self.flamegraph.clone() };
        profiling.profiler.start().map_err(|error| fail(&format!("cannot profile: {error}")))?;
        let interrupted = profiling.clone();
        let on_interrupt = move || {
            _ = interrupted.finish();
            std::process::exit(INTERRUPTED);
        };
        ctrlc::set_handler(on_interrupt).map_err(|error| fail(&format!("cannot catch Ctrl-C: {error}")))?;
        Ok(Some(profiling))
    }
}

impl Profiling {
    pub fn inspector(&self) -> Rc<dyn Inspector> {
        Rc::new(self.profiler.clone())
    }

    pub fn finish(&self) -> Result<(), Failed> {
        let Some(profile) = self.profiler.finish().filter(|profile| !profile.time.is_zero()) else { return Ok(()) };
        tell(&report(&profile, 0));
        self.flamegraph
            .iter()
            .try_for_each(|path| flame::write(path, &profile.stacks))
            .map_err(|message| fail(&message))
    }
}
