//! `chasm.toml`, `chasm init`, and folders in place of files.

mod support;

use std::fs;

use support::{Finished, Workspace, repository};

const COUNTER: &str = "runs = load_value(:runs, 0) + 1\nsave_value(:runs, runs)\nprint(runs)";

fn play(workspace: &Workspace, executable: &str) -> String {
    Finished::of(&mut workspace.command_of(&workspace.path(executable), &[])).stdout
}

#[test]
fn saves_follow_a_game_and_not_its_path() {
    let workspace = Workspace::new();
    for moved in ["one", "two"] {
        workspace.succeed(&["new", "pong"]);
        workspace.write("pong/main.chasm", COUNTER);
        assert_eq!(workspace.succeed(&["pong"]), "1\n");
        fs::rename(workspace.path("pong"), workspace.path(moved)).unwrap();
        assert_eq!(workspace.succeed(&[moved]), "2\n");
    }
    workspace.write("one/tools/count.chasm", COUNTER);
    assert_eq!(workspace.succeed(&["one/tools/count.chasm"]), "3\n");
}

#[test]
fn init_keeps_the_saves_of_the_game_its_built_copies_and_its_other_scripts() {
    let workspace = Workspace::new();
    workspace.write("old/pong.chasm", COUNTER);
    workspace.write("old/editor.chasm", COUNTER.replace(":runs", ":edits"));
    for script in ["old/pong.chasm", "old/pong.chasm", "old/editor.chasm"] {
        workspace.succeed(&[script]);
    }
    let path_id = chasm_game::game_id(&workspace.path("old/pong.chasm"));
    workspace.succeed(&["build", "old/pong.chasm", "-o", "first", "--id", &format!("{path_id}-built")]);
    assert_eq!(play(&workspace, "first"), "1\n");

    workspace.refuse(&["init", "old"], "choose one, as in `chasm init old/editor.chasm`");
    workspace.succeed(&["init", "old/pong.chasm"]);
    workspace.refuse(&["init", "old"], "already has an id");
    fs::rename(workspace.path("old"), workspace.path("new")).unwrap();
    assert_eq!([workspace.succeed(&["new/"]), workspace.succeed(&["new/editor.chasm"])], ["3\n", "2\n"]);
    workspace.succeed(&["build", "new", "-o", "second"]);
    assert_eq!(play(&workspace, "second"), "2\n");
}

#[test]
fn init_finds_the_main_script_and_adds_a_missing_id() {
    let workspace = Workspace::new();
    workspace.refuse(&["init"], "has no script to run");
    workspace.write("src/start.chasm", format!("import \"helper\"\n{COUNTER}"));
    workspace.write("src/helper.chasm", "");
    workspace.succeed(&["init"]);
    assert_eq!(workspace.succeed(&["run"]), "1\n");
    workspace.write("chasm.toml", "# mine\r\nmain = 'src/start.chasm'");
    workspace.succeed(&["init"]);
    assert!(workspace.read("chasm.toml").starts_with("# mine\r\nmain = 'src/start.chasm'\r\n"));
    assert_eq!(workspace.succeed(&["src"]), "2\n");
}

#[test]
fn every_command_takes_a_folder() {
    let workspace = Workspace::new();
    workspace.write("game/chasm.toml", "main = 'src/start.chasm'");
    workspace.write("game/src/start.chasm", "@x = 7\nprint(@x)\ndef on_draw() do quit() end");
    workspace.write("game/src/level.csv", "1,2");
    workspace
        .write("game/tests/level.chasm", "def test_level() do assert_eq(tilemap_load(\"level.csv\").width, 2) end");
    for command in [&[][..], &["run"], &["watch"], &["repl"]] {
        assert_eq!(workspace.succeed(&[command, &["game", "--headless"]].concat()), "7\n");
    }
    assert!(workspace.succeed(&["test", "game"]).ends_with("1 passed, 0 failed\n"));
    workspace.succeed(&["check", "game"]);
    workspace.succeed(&["dis", "game"]);
}

#[test]
fn a_broken_project_file_stops_every_command() {
    let workspace = Workspace::with_main("def test_a() do end");
    workspace.write("chasm.toml", "name = 'a'\nidd = 'b'");
    for command in ["run", "check", "test", "init"] {
        workspace.refuse(&[command], "chasm.toml:2: unknown field `idd`");
    }
    workspace.write("chasm.toml", "main = 'gone.chasm'");
    for command in ["run", "check"] {
        workspace.refuse(&[command], "there is no file gone.chasm");
    }
}

#[test]
fn a_file_is_checked_as_part_of_its_project() {
    let workspace = Workspace::new();
    workspace.write("chasm.toml", "main = 'start.chasm'");
    workspace.write("start.chasm", "import \"src/deep/all\"\n@score = 0");
    workspace.write("src/deep/all.chasm", "import \"foes\"");
    workspace.write("src/deep/foes.chasm", "def hit() do @score += 1 end");
    workspace.write("start_test.chasm", "import \"start\"\nimport \"src/deep/helper\"");
    workspace.write("src/deep/helper.chasm", "def twice() do hit()  hit() end");
    for path in ["src/deep/foes.chasm", "src/deep/helper.chasm", "src", "."] {
        workspace.succeed(&["check", path]);
    }
    let inside = Finished::of(workspace.command(&["check", "foes.chasm"]).current_dir(workspace.path("src/deep")));
    assert_eq!((inside.code, inside.stderr.as_str()), (Some(0), ""));

    workspace.write("src/deep/foes.chasm", "def hit() do\n@score += 1\n@scroe += 1 end");
    for path in ["src/deep/foes.chasm", "."] {
        assert_eq!(workspace.refuse(&["check", path], "foes.chasm:").matches("foes.chasm:3").count(), 1);
    }
}

#[test]
fn each_file_of_the_examples_checks() {
    let scripts =
        walkdir::WalkDir::new(repository().join("examples")).into_iter().map(|entry| entry.unwrap().into_path());
    for script in scripts.filter(|path| path.extension().is_some_and(|ending| ending == "chasm")) {
        Workspace::new().succeed(&["check", script.to_str().unwrap()]);
    }
}
