//! Random programs behave the same under every configuration, and leak nothing.
//!
//! `CHASM_RANDOM_PROGRAMS` sets how many run, and `CHASM_RANDOM_SEED` the first seed. `--nocapture` shows statistics.

mod declarations;
mod expressions;
mod generator;
mod literals;
mod loops;
mod places;
mod run;
mod scalars;
mod statements;
#[path = "../support/mod.rs"]
mod support;
mod types;

use std::path::Path;

use chasm::{Backend, Exposure, Optimisation, Options};
use run::Outcome;

const DEFAULT_PROGRAMS: u64 = 200;
/// Fewer programs than this say too little about the generator.
const FEWEST_FOR_STATISTICS: usize = 100;
const MOST_FAILURES: usize = 5;

/// The others are compared with the first.
fn configurations() -> Vec<(&'static str, Options)> {
    let options =
        |optimisation, backend| Options { optimisation, backend, exposure: Exposure::Hooks, ..Options::default() };
    vec![
        ("unoptimised VM", options(Optimisation::None, Backend::Vm)),
        ("optimised VM", options(Optimisation::Full, Backend::Vm)),
        ("exposed VM", Options { backend: Backend::Vm, ..Options::default() }),
        #[cfg(feature = "jit")]
        ("optimised JIT", options(Optimisation::Full, Backend::Jit)),
    ]
}

#[test]
fn every_configuration_agrees() {
    let first = setting("CHASM_RANDOM_SEED", 0);
    let count = setting("CHASM_RANDOM_PROGRAMS", DEFAULT_PROGRAMS);
    let configurations = configurations();
    let latest = Path::new(env!("CARGO_TARGET_TMPDIR")).join("random_program.chasm");
    let mut statistics = Statistics::default();
    let mut failed_seeds = Vec::new();
    for seed in first..first + count {
        let source = format!("# seed {seed}\n{}", declarations::program(seed));
        // A crash takes the captured messages with it, but leaves this file.
        std::fs::write(&latest, &source).expect("the target directory is writable");
        match check(&source, &configurations) {
            Ok(outcome) => statistics.add(&outcome),
            Err(problem) => {
                println!("{source}\nSeed {seed} failed: {problem}\n");
                failed_seeds.push(seed);
            }
        }
        if failed_seeds.len() == MOST_FAILURES {
            break;
        }
    }
    assert!(failed_seeds.is_empty(), "these seeds failed: {failed_seeds:?}");
    statistics.check();
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn check(source: &str, configurations: &[(&str, Options)]) -> Result<Outcome, String> {
    let mut outcomes = configurations
        .iter()
        .map(|(name, options)| run::run(source, options).map_err(|problem| format!("{name}: {problem}")));
    let expected = outcomes.next().expect("there is a configuration")?;
    for (outcome, (name, _)) in outcomes.zip(&configurations[1..]) {
        if let Some(difference) = expected.difference(&outcome?) {
            return Err(format!("{name}: {difference}"));
        }
    }
    Ok(expected)
}

/// Programs that all faulted at once would agree too, and prove nothing.
#[derive(Default)]
struct Statistics {
    lines_printed: Vec<usize>,
    faults: usize,
}

impl Statistics {
    fn add(&mut self, outcome: &Outcome) {
        self.lines_printed.push(outcome.lines().count());
        self.faults += usize::from(outcome.fault.is_some());
    }

    fn check(mut self) {
        let programs = self.lines_printed.len();
        if programs < FEWEST_FOR_STATISTICS {
            return;
        }
        self.lines_printed.sort_unstable();
        let [low, median, high] = [10, 50, 90].map(|percent| self.lines_printed[programs * percent / 100]);
        let fault_percent = self.faults * 100 / programs;
        println!("{programs} programs, {fault_percent}% faulted");
        println!("lines printed at the 10th, 50th and 90th percentile: {low}, {median}, {high}");
        assert!((5..=35).contains(&fault_percent), "about one program in five should fault");
        assert!(median >= 50, "most programs should run deep");
    }
}
