//! No output flag destroys what a run needs, and `file_write` does what a shell would.

#![cfg(unix)]

mod support;

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};

use support::{Finished, Workspace};

fn all_files(workspace: &Workspace) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let entries = walkdir::WalkDir::new(workspace.path("")).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.map(|entry| (entry.path().into(), fs::read(entry.path()).ok())).collect()
}

#[test]
fn outputs_spare_inputs_under_every_name() {
    let workspace = Workspace::new();
    workspace.succeed(&["new", "."]);
    let loads = "@extra = load_texture(args()[0])  @words = file_read(args()[1])";
    workspace.write(
        "game.chasm",
        format!("import \"main\"\n{loads}\ndef later() do load_texture(\"assets/boss#{{1}}.png\") end"),
    );
    workspace.write("keys.txt", "recording 1\n0 dt 0.1");
    workspace.write("words", "text");
    for copy in ["computed.png", "assets/boss1.png"] {
        fs::copy(workspace.path("assets/tiles.png"), workspace.path(copy)).unwrap();
    }
    symlink("main.chasm", workspace.path("script.png")).unwrap();
    symlink("assets", workspace.path("linked")).unwrap();
    fs::hard_link(workspace.path("assets/tiles.png"), workspace.path("twin.png")).unwrap();
    let before = all_files(&workspace);
    let run = ["game.chasm", "computed.png", "words", "--headless", "--input", "keys.txt"];
    let of_the_map = ["assets/level.tmx", "assets/../assets/tiles.png", "linked/tiles.png", "twin.png"];
    let others = ["main.chasm", "main_test.chasm", "script.png", "chasm.toml", "./keys.txt", "words", "new.tmj"];
    for output in of_the_map.iter().chain(&others) {
        workspace.refuse(&["render", "assets/level.tmx", "-o", output], "cannot write");
    }
    for output in of_the_map.iter().chain(&others).chain(&["computed.png", "assets/boss1.png"]) {
        workspace.refuse(&[&run[..], &["--screenshot", output]].concat(), "cannot write the screenshot to");
        workspace.refuse(&[&run[..], &["--record", output]].concat(), "cannot record to");
    }
    workspace.refuse(&[&run[..], &["--record", "both", "--screenshot", "both"]].concat(), "the file of `--record`");
    assert!(all_files(&workspace) == before);
    let lines = ":screenshot main.chasm\n:screenshot computed.png\n";
    let errors =
        in_shell(&workspace, &format!("printf '{lines}' | chasm repl game.chasm computed.png words --headless 2>&1"));
    assert!(errors.matches("cannot write the screenshot").count() == 2 && all_files(&workspace) == before, "{errors}");

    for _ in 0..2 {
        workspace.succeed(&[&run[..], &["--record", "run.txt", "--screenshot", "shot.png"]].concat());
        workspace.succeed(&["render", "assets/level.tmx", "-o", "assets/level.png"]);
    }
}

fn in_shell(workspace: &Workspace, line: &str) -> String {
    let script = format!("chasm() {{ \"$0\" \"$@\"; }}; {line}");
    Finished::of(&mut workspace.command_of(Path::new("sh"), &["-c", &script, env!("CARGO_BIN_EXE_chasm")])).stdout
}

#[test]
fn a_redirected_stream_is_added_to() {
    let workspace =
        Workspace::with_main("print(1)  file_write(args()[0], \"2\\n\")  file_write(args()[0], \"3\\n\")  print(4)");
    symlink("/dev/stdout", workspace.path("link")).unwrap();
    for target in ["/dev/stdout", "/dev/stderr", "/dev/fd/3", "link", "log"] {
        let line = format!(
            "{{ echo 0; chasm . {target}; echo 5; }} >log 2>&1 3>&1; chasm . {target} >>log 2>&1 3>&1; cat log"
        );
        assert_eq!(in_shell(&workspace, &line).replace('\n', ""), "0123451234", "{target}");
    }
    assert_eq!(in_shell(&workspace, "echo 0 >log; chasm . /dev/fd/3 3>>log >/dev/null; cat log"), "0\n2\n3\n");
    assert_eq!(in_shell(&workspace, "chasm . /dev/stdout | cat; chasm . /dev/null"), "1\n2\n3\n4\n1\n4\n");
    workspace.write("main.chasm", "def on_draw() do quit() end");
    assert!(
        in_shell(&workspace, "echo 0 >log; chasm . --headless --record /dev/stdout >>log; cat log")
            .starts_with("0\nrec")
    );
}

#[test]
fn links_owners_and_permissions_outlast_a_write() {
    let workspace = Workspace::with_main("for path in args() do file_write(path, \"new\") end");
    ["first", "private"].iter().for_each(|name| workspace.write(name, "old and longer"));
    fs::hard_link(workspace.path("first"), workspace.path("second")).unwrap();
    symlink("target", workspace.path("dangling")).unwrap();
    symlink("private", workspace.path("link")).unwrap();
    fs::set_permissions(workspace.path("private"), Permissions::from_mode(0o640)).unwrap();
    // Only root can give a file away.
    _ = chown(workspace.path("private"), Some(12345), Some(12345));
    let about = || fs::metadata(workspace.path("private")).map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
    let before = about();
    workspace.succeed(&[".", "first", "dangling", "link"]);
    assert_eq!(["second", "target", "private"].map(|name| workspace.read(name)), ["new"; 3]);
    assert!(about() == before && workspace.path("dangling").is_symlink() && workspace.path("link").is_symlink());
}

#[test]
fn a_failed_write_names_its_cause() {
    let workspace = Workspace::with_main("file_write(args()[0], \"new\")");
    symlink("circle", workspace.path("circle")).unwrap();
    for (path, cause) in [
        ("absent/file", "its folder does not exist"),
        ("main.chasm/file", "not a directory"),
        (".", "is a directory"),
        ("new/", "is a directory"),
        ("", "the path is empty"),
        ("circle", "too many levels of symbolic links"),
        (&"long".repeat(99), "file name too long"),
        #[cfg(target_os = "linux")]
        ("/dev/full", "no space left on device"),
    ] {
        workspace.refuse(&[".", path], cause);
    }
}
