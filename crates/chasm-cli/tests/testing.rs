//! `chasm test`.

mod support;

use support::{Finished, Workspace};

#[track_caller]
fn assert_report(workspace: &Workspace, arguments: &[&str], code: i32, report: &str) -> String {
    let Finished { code: actual, stdout, stderr } = workspace.chasm(&[&["test"], arguments].concat());
    assert_eq!((actual, stdout.as_str()), (Some(code), report), "{stderr}");
    stderr
}

#[test]
fn a_test_plays_the_game() {
    let workspace = Workspace::with_main(include_str!("played_game.chasm"));
    for backend in [
        "vm",
        "auto",
        #[cfg(feature = "jit")]
        "jit",
    ] {
        let finished = workspace.chasm(&["test", "--backend", backend]);
        assert!(finished.stdout.ends_with("\n7 passed, 0 failed\n"), "{finished:#?}");
        assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""));
    }
}

#[test]
fn each_failure_is_explained_and_stops_no_other_test() {
    let workspace = Workspace::with_main(
        "def test_sides() do assert_eq([1, 2].len * 21, 43) end
        def test_false() :: bool do false end
        def test_exit() do exit(0) end
        def test_endless() do while true do end end
        def test_negative() do run_frames(-1) end
        def test_nested() do run_frames(1) end
        def on_tick() do run_frames(1) end
        def test_helper(n :: int) do end
        def test_good() :: string do print(\"hello\")  \"#{rand()}\" end",
    );
    let report = "main.chasm\n  FAIL test_sides\n  FAIL test_false\n  FAIL test_exit\n  FAIL test_endless\n  \
        FAIL test_negative\n  FAIL test_nested\nhello\n  ok   test_good\n\n1 passed, 6 failed\n";
    let errors = assert_report(&workspace, &["--timeout", "1"], 1, report);
    for part in
        ["42", "main.chasm:1:", "gave `false`", "exit(0)", "-1 frames", "not for `on_tick`", "`test_helper` is not"]
    {
        assert!(errors.contains(part), "{part}: {errors}");
    }
}

#[test]
fn filters_choose_by_name() {
    let workspace =
        Workspace::with_main("def test_jump() do end\ndef test_run() do end\ndef test_fall() do todo() end");
    let report = "main.chasm\n  ok   test_jump\n  ok   test_run\n\n2 passed, 0 failed, 1 filtered out\n";
    assert_report(&workspace, &["--filter", "jump", "-f", "run"], 0, report);
    assert!(assert_report(&workspace, &["-f", "swim"], 1, "").contains("no tests found with `swim`"));
}

#[test]
fn nothing_to_test() {
    let workspace = Workspace::with_main("print(\"not run\")");
    workspace.write(".hidden/a.chasm", "def test_a() do todo() end");
    assert!(assert_report(&workspace, &[], 0, "").contains("no tests found"));
    assert!(assert_report(&workspace, &["absent.chasm"], 1, "").contains("cannot read absent.chasm"));
}

#[test]
fn a_file_that_does_not_compile_fails() {
    let workspace = Workspace::new();
    workspace.write("a.chasm", "def test_a() do unknown() end");
    workspace.write("b.chasm", "def test_b( do");
    workspace.write("c.chasm", "\u{feff}def test_c() do\r\nend\r\ndef main() do exit(3) end");
    let finished = workspace.chasm(&["test"]);
    assert!(finished.stdout.contains("c.chasm\n  ok   test_c\n\n1 passed, 0 failed, "), "{finished:#?}");
    assert!(finished.code == Some(1) && finished.stderr.contains("E005") && finished.stderr.contains("b.chasm:1"));
}

#[test]
fn tests_in_several_files_each_run_once() {
    let workspace =
        Workspace::with_main("import \"src/foes\"\n@level = tilemap_load(\"level.csv\")\ndef test_main() do end");
    workspace.write("level.csv", "1,2,3");
    workspace.write("src/foes.chasm", "def test_leaning_on_main() do assert_eq(@level.width, 3) end");
    workspace.write("tests/level.chasm", "import \"../main\"\ndef test_assets() do assert_eq(@level.height, 1) end");
    let main = "main.chasm\n  ok   test_main\nsrc/foes.chasm\n  ok   test_leaning_on_main\n";
    let all = format!("{main}tests/level.chasm\n  ok   test_assets\n\n3 passed, 0 failed\n");
    assert_report(&workspace, &[], 0, &all);
    assert_report(&workspace, &[".", "tests/level.chasm"], 0, &all);
    assert_report(&workspace, &["main.chasm"], 0, &format!("{main}\n2 passed, 0 failed\n"));
}

#[test]
fn only_a_test_can_press_keys() {
    let finished = Workspace::with_main("tap_key(:a)").chasm(&["main.chasm"]);
    assert!(finished.code == Some(1) && finished.stderr.contains("`tap_key` works only in a `test_` function"));
}

#[test]
fn overloads_generics_and_other_files_helpers_are_no_tests() {
    let workspace = Workspace::with_main(
        "import \"lib\"
        def test_jump(height :: int) do assert(height == 2) end
        def test_jump() do test_jump(2) end
        def test_any[T]() do assert(false) end
        defp test_own() do print(\"main\") end",
    );
    workspace.write("lib.chasm", "defp test_own() do print(\"lib\") end");
    let report =
        "main.chasm\n  ok   test_jump\nmain\n  ok   test_own\nlib.chasm\nlib\n  ok   test_own\n\n3 passed, 0 failed\n";
    let told = assert_report(&workspace, &["main.chasm"], 0, report);
    assert_eq!(told, "chasm: main.chasm: `test_any` is not run as a test, since it has type parameters\n");
}

#[test]
fn menus_and_actions_can_be_played() {
    let finished = Workspace::with_main(include_str!("menus.chasm")).chasm(&["test"]);
    assert!(finished.stdout.ends_with("\n7 passed, 0 failed\n"), "{finished:#?}");
}
