//! Each script in `tests/diagnostics/` beside the errors, warnings or fault that it gives.
//!
//! After changing a message, run with `INSTA_UPDATE=always` and read the difference in the snapshots.

use std::path::{Path, PathBuf};

use chasm::{Color, Instance, Optimisation, Options, Output, Settings, Sources};

#[test]
fn messages_match_their_snapshots() {
    // Messages show paths as they were given. This is the only test here, so it may change the directory.
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/diagnostics");
    std::env::set_current_dir(&folder).unwrap();
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(folder.join("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let _bound = settings.bind_to_scope();

    let names = std::fs::read_dir(".").unwrap().map(|entry| PathBuf::from(entry.unwrap().file_name()));
    let mut scripts: Vec<PathBuf> = names.filter(|name| name.extension().is_some_and(|end| end == "chasm")).collect();
    scripts.sort();
    assert!(!scripts.is_empty());
    for script in scripts {
        let name = script.file_stem().unwrap().to_str().unwrap();
        let [plain, optimised] = [Optimisation::None, Optimisation::Full].map(|level| messages(&script, level));
        assert_eq!(without_counts(&plain), without_counts(&optimised), "the optimiser changes what {name} says");
        assert_eq!(plain.is_empty(), name.starts_with("accepted_"), "{name} says:\n{plain}");
        if !plain.is_empty() {
            let source = std::fs::read_to_string(&script).unwrap().replace('\r', "");
            insta::assert_snapshot!(name, format!("{source}\n----- messages -----\n\n{}", without_counts(&plain)));
        }
    }
}

fn messages(script: &Path, optimisation: Optimisation) -> String {
    let mut options = Options { optimisation, ..Options::default() };
    options.builtins.extend(chasm_game::builtins());
    let program = match chasm::compile(Sources::from_file(script).unwrap(), &options) {
        Ok(program) => program,
        Err(report) => return report.render(Color::Never),
    };
    let warnings = program.report.render(Color::Never);
    let settings = Settings { output: Output::buffered(std::io::sink()), system_access: true, ..Settings::default() };
    let outcome = Instance::new(program, settings).and_then(|mut instance| instance.start());
    warnings + outcome.as_ref().map_or_else(|stopped| stopped.render(Color::Never), |()| "")
}

/// How many calls runaway recursion gets through depends on what was inlined.
fn without_counts(messages: &str) -> String {
    let is_count = |word: &str| word.trim_start_matches('(').parse::<u32>().is_ok_and(|count| count > 10_000);
    let hide = |line: &str| {
        let words =
            line.split(' ').map(|word| if is_count(word) { word.replace(char::is_numeric, "N") } else { word.into() });
        words.collect::<Vec<_>>().join(" ")
    };
    let counts_calls = |line: &str| line.ends_with(" times)") || line.ends_with(" more calls");
    messages.lines().map(|line| if counts_calls(line) { hide(line) } else { line.into() } + "\n").collect()
}
