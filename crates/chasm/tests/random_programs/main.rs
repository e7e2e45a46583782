//! Random programs behave the same under every configuration and as their plain twins do, and leak nothing.
//!
//! `CHASM_RANDOM_PROGRAMS` sets how many run, and `CHASM_RANDOM_SEED` the first seed. `--nocapture` shows statistics.
//! The first ones stay in `target/tmp/random_programs`, where the web's check finds them.

mod closures;
mod declarations;
mod expressions;
mod following;
mod functions;
mod generator;
mod inspecting;
mod literals;
mod loops;
mod optionals;
mod pipelines;
mod places;
mod run;
mod scalars;
mod sealing;
mod shorthands;
mod statements;
#[path = "../support/mod.rs"]
mod support;
mod twins;
mod types;
mod vectors;

use std::path::Path;

use chasm::{Backend, Exposure, Optimisation, Options, Sources};
use run::Outcome;
use twins::Twin;

const DEFAULT_PROGRAMS: u64 = 200;
/// Fewer programs than this say too little about the generator.
const FEWEST_FOR_STATISTICS: usize = 100;
const MOST_FAILURES: usize = 10;
const MOST_KEPT: u64 = 2000;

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
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    _ = std::fs::remove_dir_all(folder.join("random_programs"));
    std::fs::create_dir_all(folder.join("random_programs")).expect("the target directory is writable");
    let mut statistics = Statistics::default();
    let mut failed_seeds = Vec::new();
    for seed in first..first + count {
        let both = format!("# seed {seed}\n# flags: --headless --frames 3\n{}", declarations::program(seed));
        let [source, twin] = [Twin::Rich, Twin::Plain].map(|twin| twin.source(&both));
        let save =
            |name: &str, text| std::fs::write(folder.join(name), text).expect("the target directory is writable");
        // A crash takes the captured messages with it, but leaves these files.
        save("random_program.chasm", &source);
        save("random_twin.chasm", &twin);
        if seed - first < MOST_KEPT {
            save(&format!("random_programs/{seed}.chasm"), &source);
        }
        match check(&source, &twin, &configurations) {
            Ok(outcome) => statistics.add(&outcome),
            Err(problem) => {
                save(&format!("random_program_{seed}.chasm"), &source);
                save(&format!("random_twin_{seed}.chasm"), &twin);
                println!("Seed {seed} failed: {problem}\n");
                failed_seeds.push(seed);
            }
        }
        if failed_seeds.len() == MOST_FAILURES {
            break;
        }
    }
    assert!(failed_seeds.is_empty(), "these seeds failed: {failed_seeds:?}; their programs are in {folder:?}");
    statistics.check();
}

/// The widest vectors run here, and narrower ones in a process of their own.
#[cfg(feature = "jit")]
#[test]
fn vector_loops_agree_with_the_vm() {
    let (first, count) = (setting("CHASM_RANDOM_SEED", 0), setting("CHASM_RANDOM_PROGRAMS", DEFAULT_PROGRAMS / 4));
    let configurations = configurations();
    let (folder, mut vectorised) = (Path::new(env!("CARGO_TARGET_TMPDIR")).join("vector_programs"), 0);
    std::fs::create_dir_all(&folder).expect("the target directory is writable");
    for seed in first..first + count {
        let (source, name) = (vectors::program(seed), format!("{}.chasm", seed % MOST_KEPT));
        std::fs::write(folder.join(&name), &source).expect("the target directory is writable");
        let [expected, found] = [&configurations[0], &configurations[3]].map(|(_, options)| {
            let outcome = run::run(Sources::from_text(&name, &source), options, run::unloading_after_a_fault);
            outcome.unwrap_or_else(|problem| panic!("seed {seed}: {problem}"))
        });
        assert_eq!(expected.difference(&found), None, "seed {seed}, in {folder:?}");
        let program = chasm::compile(Sources::from_text(&name, &source), &configurations[1].1).expect("it has run");
        vectorised += program.show_loops().matches(": vectorised").count() as u64;
    }
    assert!(vectorised >= count / 2, "only {vectorised} loops were vectorised");
    for lanes in ["2", "4"].into_iter().filter(|_| std::env::var_os("CHASM_LANES").is_none()) {
        let mut again = std::process::Command::new(std::env::current_exe().expect("it is running"));
        assert!(again.arg("vector_loops_agree").env("CHASM_LANES", lanes).status().expect("it starts").success());
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn check(source: &str, twin: &str, configurations: &[(&str, Options)]) -> Result<Outcome, String> {
    let alone = |source| Sources::from_text("random.chasm", source);
    let run = |sources, name: &str, options| {
        run::run(sources, options, run::some_frames).map_err(|problem| format!("{name}: {problem}"))
    };
    let mut outcomes = configurations.iter().map(|(name, options)| run(alone(source), name, options));
    let expected = outcomes.next().expect("there is a configuration")?;
    for (outcome, (name, _)) in outcomes.zip(&configurations[1..]) {
        if let Some(difference) = expected.difference(&outcome?) {
            return Err(format!("{name}: {difference}"));
        }
    }
    for (name, other) in [("plain twin", Some(alone(twin))), ("sealed module", sealing::sealed(source))] {
        let Some(other) = other else { continue };
        let other = run(other, name, &configurations[0].1)?;
        if let Some(difference) = other.shared_by_twins().difference(&expected.shared_by_twins()) {
            return Err(format!("by its {name}: {difference}"));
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
