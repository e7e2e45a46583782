//! Runs the scripts under `tests/` and `examples/` on every back end, with the heap's debug mode looking for leaks.
//!
//! A script says what it should do in comments:
//!
//! - `# flags: A B` gives more flags for `chasm run`. `$DIR` in them is the script's folder.
//! - `# expect: TEXT` is the next line of output.
//! - `# expect error: E008` means exit code 1 with that error, or any if the code is left out.
//! - `# expect fault` means exit code 1 with a fault on this line.

mod support;

use std::path::Path;

use support::{BACK_ENDS, Finished, Workspace, files_in, repository};

fn problem(script: &Path) -> Option<String> {
    let source = std::fs::read_to_string(script).unwrap();
    let comments =
        |marker| source.lines().zip(1..).filter_map(move |(line, number)| Some((line.split_once(marker)?.1, number)));
    let flags = comments("# flags:").flat_map(|(flags, _)| flags.split_whitespace());
    let flags: Vec<String> =
        flags.map(|flag| flag.replace("$DIR", script.parent().unwrap().to_str().unwrap())).collect();
    let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
    let output: Vec<&str> = comments("# expect:").map(|(line, _)| line.strip_prefix(' ').unwrap_or(line)).collect();
    let error = comments("# expect error:")
        .map(|(code, _)| format!("[{}", if code.trim().is_empty() { "E" } else { code.trim() }));
    let fault =
        comments("# expect fault").map(|(_, line)| format!("{}:{line}:", script.file_name().unwrap().display()));
    let message = error.chain(fault).next();
    let run = |back_end: &[&str]| {
        Workspace::new().chasm(&[&["run", script.to_str().unwrap(), "--debug-heap"], back_end, &flags].concat())
    };
    let runs: Vec<Finished> = BACK_ENDS.iter().map(|back_end| run(back_end)).collect();
    runs.iter().zip(BACK_ENDS).find_map(|(finished, back_end)| {
        // With the optimiser off, runaway recursion stops a few calls sooner or later.
        let may_differ = back_end.contains(&"--no-optimise") && finished.stderr.contains("recursion too deep");
        let is_right = finished.code == Some(message.is_some().into())
            && finished.stdout.lines().eq(output.iter().copied())
            && message.as_ref().is_none_or(|message| finished.stderr.contains(message))
            && (may_differ || finished.stderr == runs[0].stderr);
        (!is_right).then(|| {
            format!("{} {back_end:?}\nexpected {output:?} and {message:?}\ngot {finished:#?}", script.display())
        })
    })
}

fn run_all(scripts: &[std::path::PathBuf]) {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let share = |first| scripts.iter().skip(first).step_by(threads).filter_map(|script| problem(script)).collect();
    let problems: Vec<String> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|first| scope.spawn(move || -> Vec<String> { share(first) })).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(!scripts.is_empty() && problems.is_empty(), "{}", problems.join("\n\n"));
}

#[test]
fn scripts() {
    // `CHASM_SCRIPTS=tilemap` runs only those whose path holds that text.
    let wanted = std::env::var("CHASM_SCRIPTS").unwrap_or_default();
    // The diagnostics are compared with snapshots, in the `chasm` crate.
    let folders = files_in(&repository().join("tests"), "").into_iter().filter(|path| !path.ends_with("diagnostics"));
    let scripts = folders.flat_map(|folder| files_in(&folder, "chasm"));
    run_all(&scripts.filter(|script| script.to_string_lossy().contains(&wanted)).collect::<Vec<_>>());
}

#[test]
fn script_examples() {
    let mut examples = files_in(&repository().join("examples"), "chasm");
    examples.retain(|example| !std::fs::read_to_string(example).unwrap().contains("def on_draw"));
    run_all(&examples);
}

#[test]
fn each_example_of_an_error_gets_its_code() {
    let page = std::fs::read_to_string(repository().join("docs/errors.md")).unwrap();
    let rows = page.lines().filter_map(|row| Some((row.get(2..6)?, row.rsplit_once(" | `")?.1.split('`').next()?)));
    let examples: Vec<_> = rows.collect();
    assert!(!examples.is_empty());
    for (code, example) in examples {
        let finished = Workspace::with_main(example).chasm(&["check", "main.chasm"]);
        assert!(finished.stderr.starts_with(&format!("[{code}]")), "{example}: {finished:?}");
    }
}

#[test]
fn the_manuals_samples_compile() {
    let mut pages = files_in(&repository().join("docs"), "md");
    pages.push(repository().join("README.md"));
    let mut samples = 0;
    for page in pages {
        for sample in std::fs::read_to_string(&page).unwrap().split("```chasm").skip(1) {
            let finished = Workspace::with_main(sample.split("```").next().unwrap()).chasm(&["check", "main.chasm"]);
            assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""), "in {page:?}");
            samples += 1;
        }
    }
    assert!(samples > 0);
}
