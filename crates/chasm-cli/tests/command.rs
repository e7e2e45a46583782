//! The command line: subcommands, exit codes, streams and files.

mod support;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use support::Workspace;

#[track_caller]
fn assert_fails(workspace: &Workspace, arguments: &[&str], code: i32, message: &str) {
    let finished = workspace.chasm(arguments);
    assert_eq!(finished.code, Some(code), "{finished:?}");
    assert!(
        finished.stderr.contains(message)
            && !finished.stderr.contains(['\x1b'])
            && !finished.stderr.contains("panicked"),
        "{finished:?}"
    );
}

#[test]
fn a_file_alone_is_run() {
    let workspace = Workspace::with_main("#!/usr/bin/env chasm\nprint(args())");
    assert_eq!(workspace.chasm(&["main.chasm", "--", "a b", "--seed"]).stdout, "[\"a b\", \"--seed\"]\n");
    assert_eq!(workspace.chasm(&["--seed", "1", "main.chasm"]).stdout, "[]\n");
}

#[test]
fn words_after_the_script_are_its_arguments() {
    let workspace = Workspace::with_main("print(args())");
    workspace.write("tool", "#!/usr/bin/env chasm\nprint(args())");
    for (line, expected) in [
        ("main.chasm a b", "a b"),
        ("run . a -n -5 --seed 1 --other -- --stats --", "a -n -5 --other --stats --"),
        ("--seed=1 main.chasm test --backend vm run", "test run"),
        ("tool --seed 1 --help a --seed -- b", "--help a --seed -- b"),
    ] {
        let expected = format!("{:?}\n", Vec::from_iter(expected.split(' ')));
        assert_eq!(workspace.succeed(&Vec::from_iter(line.split(' '))), expected);
    }
    assert_fails(&workspace, &["main.chasm", "--sede", "1"], 2, "--seed");
}

#[test]
fn version_is_shown() {
    assert_eq!(Workspace::new().chasm(&["version"]).stdout, format!("chasm {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn wrong_usage_exits_with_2() {
    let workspace = Workspace::with_main("print(1)");
    assert_fails(&Workspace::new(), &["run"], 2, "<FILE>");
    assert_fails(&workspace, &["chekc", "main.chasm"], 2, "check");
    assert_fails(&workspace, &["run", "main.chasm", "--frames", "many"], 2, "--frames");
}

#[test]
fn unreadable_files_are_named() {
    let workspace = Workspace::new();
    workspace.write("latin1.chasm", b"print(1)\nprint(\"caf\xe9\")");
    workspace.write("folder.chasm/inner", "");
    assert_fails(&workspace, &["missing.chasm"], 1, "cannot read missing.chasm");
    assert_fails(&workspace, &["run", "folder.chasm"], 1, "cannot read folder.chasm");
    assert_fails(&workspace, &["run", "latin1.chasm"], 1, "line 2 is not UTF-8");
}

#[test]
fn a_file_with_nothing_to_run_says_so() {
    assert_fails(&Workspace::with_main("def helper() do end"), &["main.chasm"], 0, "nothing to run");
}

#[test]
fn check_reads_every_file_and_runs_none() {
    let workspace = Workspace::with_main("print(1)");
    workspace.write("bad.chasm", "print(x)");
    workspace.write("worse.chasm", "f()");
    let finished = workspace.chasm(&["check", "main.chasm"]);
    assert_eq!((finished.code, finished.stdout.as_str(), finished.stderr.as_str()), (Some(0), "", ""));
    assert_fails(&workspace, &["check", "bad.chasm", "worse.chasm", "main.chasm"], 1, "worse.chasm:1:1");
}

#[test]
fn exit_gives_its_code_after_flushing() {
    for (given, code) in [(0, 0), (3, 3), (256, 1), (-1, 255)] {
        let finished = Workspace::with_main(&format!("print(1) exit({given}) print(2)")).chasm(&["main.chasm"]);
        assert_eq!((finished.code, finished.stdout.as_str()), (Some(code), "1\n"));
    }
}

#[test]
fn a_seed_fixes_the_random_numbers() {
    let workspace = Workspace::with_main("print(rand_int(0, 1000000000000))");
    let run = |seed| workspace.chasm(&["main.chasm", "--seed", seed]).stdout;
    assert_eq!(run("7"), run("7"));
    assert_ne!(run("7"), run("-7"));
}

#[test]
fn lines_are_read_and_a_closed_pipe_ends_the_run_quietly() {
    let workspace = Workspace::with_main("name = read_line()\nwhile true do print(\"hi #{name}!\") end");
    let mut child = workspace
        .command(&["main.chasm"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(b"Ada\r\nrest").unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "hi Ada!");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn imports_follow_their_file_through_spaces_and_accents() {
    let workspace = Workspace::with_main("import \"mes jeux/été\"\nprint(answer())");
    workspace.write("mes jeux/été.chasm", "\u{feff}import \"base\"\r\ndef answer() :: int do base() * 2 end\r\n");
    workspace.write("mes jeux/base.chasm", "import \"../main\"\ndef base() :: int do 21 end");
    workspace.assert_prints(&[], "42\n");
}

#[test]
fn every_kind_of_line_ending_ends_a_comment_and_a_statement() {
    for ending in ["\n", "\r\n", "\r"] {
        Workspace::with_main(&["# note", "x = 2", "y = x", "(print(1))", "print(y)"].join(ending))
            .assert_prints(&[], "1\n2\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_game_without_a_display_suggests_headless() {
    assert_fails(&Workspace::with_main("def on_draw() do end"), &["main.chasm"], 1, "--headless");
}

#[test]
fn the_engine_flag_forces_a_game() {
    let workspace = Workspace::with_main("def on_tick(dt :: float) do print(time()) end");
    workspace.assert_prints(&["--engine", "raylib", "--headless", "--frames", "2"], "0\n0.0166667\n");
}

/// A screenshot's width, height and the colour at each point.
fn screenshot(workspace: &Workspace, game: &str, points: &[(usize, usize)]) -> (u32, u32, Vec<[u8; 3]>) {
    let finished = workspace.chasm(&[game, "--headless", "--frames", "30", "--screenshot", "shot.png"]);
    assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""));
    let mut reader = png::Decoder::new(BufReader::new(std::fs::File::open(workspace.path("shot.png")).unwrap()))
        .read_info()
        .unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    let color = |&(x, y)| *pixels[y * frame.line_size + x * frame.color_type.samples()..].first_chunk().unwrap();
    (frame.width, frame.height, points.iter().map(color).collect())
}

#[test]
fn a_screenshot_shows_the_last_frame() {
    let workspace = Workspace::with_main(
        "@x = 0  @tint = :sky_blue
        def on_init() do set_window_size(64, 32) end
        def on_tick(dt :: float) do if key_up(:left) do @x += 1 end end
        def on_draw() do
          draw_rectangle(@x, 0, 2, 2, :dark_gray)
          draw_rect(0, 10, 2, 2, @tint)
          draw_circle(50, 20, 5, 0x102030ff)
        end",
    );
    let colors = vec![[0, 0, 0], [80, 80, 80], [102, 191, 255], [16, 32, 48]];
    assert_eq!(screenshot(&workspace, "main.chasm", &[(29, 0), (30, 0), (1, 11), (50, 20)]), (64, 32, colors));
}

#[test]
fn all_standard_modules_can_be_imported_together() {
    let imports: String = chasm_stdlib::MODULES.iter().map(|(name, _)| format!("import \"{name}\"\n")).collect();
    Workspace::with_main(&format!("{imports}print(1)")).assert_prints(&[], "1\n");
}
