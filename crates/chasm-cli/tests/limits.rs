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

#[cfg(target_os = "linux")]
#[test]
fn memory_that_the_system_refuses_is_an_error_and_not_an_abort() {
    let in_the_heap = "a = array_filled(1000000000, 0)";
    let outside_it =
        "m = tilemap_new(8192, 8192, 1)\nfor i in 0..99 do m.add_layer(\"#{i}\")  m.set(\"#{i}\", 0, 0, 1) end";
    for (source, reason) in [(in_the_heap, "Fault: out of memory"), (outside_it, "chasm: out of memory")] {
        let workspace = Workspace::with_main(source);
        let mut command = std::process::Command::new("sh");
        command.args(["-c", r#"ulimit -v 3000000 && exec "$0" "$1" --max-memory 99999"#, env!("CARGO_BIN_EXE_chasm")]);
        let output = command.arg(workspace.path("main.chasm")).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into();
        assert_refused(Finished { code: output.status.code(), stdout: String::new(), stderr }, reason);
    }
}
