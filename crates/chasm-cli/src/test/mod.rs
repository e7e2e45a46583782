//! `chasm test`: runs each `test_` function in a fresh instance of its program.

mod discovery;
mod suite;

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use chasm::{Assets, Color, Error, Instance, Output, Program, Reason, Settings};
use chasm_game::Game;
use chasm_player::flags::Backend;
use clap::Args;

use crate::{Failed, color, fail, print, tell};
use discovery::{Test, TestFile};
use suite::Suite;

#[derive(Args)]
pub struct Tests {
    /// Files, or folders to search for them [default: the current folder]
    paths: Vec<PathBuf>,
    /// Run only the tests whose names contain this; it can be given several times
    #[arg(long, short, value_name = "TEXT")]
    filter: Vec<String>,
    /// What executes the tests
    #[arg(long, default_value = "auto")]
    backend: Backend,
    /// What each test's random numbers start from
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: i64,
    /// Fail a test that takes longer than this; 0 is no limit
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    timeout: u32,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    /// Those of files that do not compile.
    not_run: usize,
    filtered_out: usize,
}

impl Tests {
    pub fn run(&self) -> Result<(), Failed> {
        let paths = if self.paths.is_empty() { &[".".into()] } else { self.paths.as_slice() };
        let (files, mut outcome) = discovery::discover(paths);
        let mut tally = Tally::default();
        for file in &files {
            outcome = outcome.and(self.run_file(file, &mut tally));
        }
        match tally {
            Tally { passed: 0, failed: 0, not_run: 0, .. } if outcome.is_err() => {}
            Tally { passed: 0, failed: 0, not_run: 0, filtered_out: 0 } => {
                tell("chasm: no tests found; a test is a function such as `def test_jump() do ... end`\n");
            }
            Tally { passed: 0, failed: 0, not_run: 0, filtered_out } => {
                let filters = self.filter.join("` or `");
                return Err(fail(&format!("no tests found with `{filters}` in the name; {filtered_out} filtered out")));
            }
            Tally { passed, failed, not_run, filtered_out } => {
                let rare = [(not_run, "not run"), (filtered_out, "filtered out")].into_iter().filter(|part| part.0 > 0);
                let rare: String = rare.map(|(count, what)| format!(", {count} {what}")).collect();
                print(&format!("\n{passed} passed, {failed} failed{rare}\n"));
            }
        }
        outcome
    }

    fn run_file(&self, file: &TestFile, tally: &mut Tally) -> Result<(), Failed> {
        let is_wanted =
            |test: &&Test| self.filter.is_empty() || self.filter.iter().any(|text| test.name.contains(text));
        let tests: Vec<&Test> = file.tests.iter().filter(is_wanted).collect();
        tally.filtered_out += file.tests.len() - tests.len();
        if tests.is_empty() && !file.is_broken {
            return Ok(());
        }
        print(&format!("{}\n", file.path.display()));
        let suite = Suite::compile(&file.path, self.backend.into()).inspect_err(|_| tally.not_run += tests.len())?;
        let failed_before = tally.failed;
        for test in tests {
            let failure = self.run_test(&suite, test).err();
            print(&format!("  {} {}\n", if failure.is_some() { "FAIL" } else { "ok  " }, test.name));
            *(if failure.is_some() { &mut tally.failed } else { &mut tally.passed }) += 1;
            failure.iter().for_each(|error| tell(&explain(error, color())));
        }
        if tally.failed > failed_before { Err(Failed(1)) } else { Ok(()) }
    }

    fn run_test(&self, suite: &Suite, test: &Test) -> Result<(), Error> {
        let mut instance = self.fresh_instance(suite.program.clone(), Assets::in_folder(&suite.folder))?;
        let outcome = match test.gives_bool {
            true => instance.call(&test.name, ()),
            false => instance.call_for_effect(&test.name).map(|()| true),
        };
        let has_passed = outcome.and_then(|has_passed| Ok(instance.flush().map(|()| has_passed)?))?;
        if has_passed { Ok(()) } else { Err(Error::Refused("the test gave `false`".into())) }
    }

    /// The program as its first frame would find it.
    fn fresh_instance(&self, program: Rc<Program>, assets: Assets) -> Result<Instance, Error> {
        let settings = Settings {
            output: Output::by_line(std::io::stdout()),
            seed: Some(self.seed as u64),
            system_access: true,
            max_time: (self.timeout > 0).then(|| Duration::from_secs(self.timeout.into())),
            ..Settings::default()
        };
        let mut instance = Instance::new(program, settings)?;
        instance.host::<Game>().set_assets(assets);
        if !instance.program().has_main() {
            instance.start()?;
            instance.init()?;
        }
        instance.host::<Game>().begin_test();
        Ok(instance)
    }
}

fn explain(error: &Error, color: Color) -> String {
    match error {
        Error::Stopped(stopped) if !matches!(stopped.reason, Reason::Fault(_)) => {
            format!("Error: {stopped} before the test had ended\n")
        }
        _ => error.render(color),
    }
}
