//! Limits that a script under `tests/limits/` cannot show: those met between frames, and the system's own.

mod support;

use support::{Finished, Workspace};

#[track_caller]
fn assert_refused(finished: Finished, reason: &str) {
    assert!(
        finished.code == Some(1) && finished.stderr.contains(reason) && finished.stderr.len() < 2000,
        "{finished:?}"
    );
}

#[test]
fn what_a_frame_draws_counts_as_memory() {
    let workspace = Workspace::with_main("def on_draw() do for i in 0..100000 do draw_rect(0, 0, 1, 1, :red) end end");
    let run = |limit| workspace.chasm(&["main.chasm", "--headless", "--frames", "2", "--max-memory", limit]);
    assert_eq!(run("9").code, Some(0));
    assert_refused(run("7"), "would pass the limit of 7 MB");
}

#[test]
fn a_fault_is_short_however_long_the_names() {
    let name = "f".repeat(1 << 20);
    let workspace = Workspace::with_main(&format!("def {name}() do todo() end\n{name}()"));
    assert_refused(workspace.chasm(&["main.chasm"]), "not written yet");
}

#[test]
fn an_error_is_short_in_json_too() {
    let finished = Workspace::with_main(&"x".repeat(1 << 20)).chasm(&["check", "--json", "main.chasm"]);
    assert!(finished.stdout.contains("E001") && finished.stdout.len() < 2000);
}

#[cfg(target_os = "linux")]
fn run_in_address_space(megabytes: usize, source: &str) -> Finished {
    let (workspace, mut command) = (Workspace::with_main(source), std::process::Command::new("sh"));
    let line = format!(r#"ulimit -v {} && exec "$0" "$1" --max-memory 99999"#, megabytes << 10);
    let output =
        command.args(["-c", &line, env!("CARGO_BIN_EXE_chasm")]).arg(workspace.path("main.chasm")).output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Finished { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_that_the_system_refuses_is_an_error_and_not_an_abort() {
    assert_refused(run_in_address_space(3000, "a = array_filled(1000000000, 0)"), "Fault: out of memory");
    let layers =
        "m = tilemap_new(8192, 8192, 1)\nfor i in 0..99 do m.add_layer(\"#{i}\")  m.set(\"#{i}\", 0, 0, 1) end";
    assert_refused(run_in_address_space(3000, layers), "chasm: out of memory");
}

/// The allocator reserves a gigabyte if it can, so a little over that leaves the least room for the compiler's stack.
#[cfg(target_os = "linux")]
#[test]
fn a_program_runs_in_a_small_address_space() {
    for megabytes in [128, 256, 512, 1024, 1100, 1150, 1500] {
        let finished = run_in_address_space(megabytes, "for i in 0..args().len + 1 do print(i) end");
        assert_eq!(finished, Finished { code: Some(0), stdout: "0\n".into(), stderr: String::new() }, "{megabytes}");
    }
}
