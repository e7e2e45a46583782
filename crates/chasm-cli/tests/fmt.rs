//! `chasm fmt` and files. The style itself is tested in `chasm-format`.

mod support;

use std::fs;

use support::{Finished, Workspace};

const MESSY: &str = "x=1";
const TIDY: &str = "x = 1\n";

fn read(workspace: &Workspace, name: &str) -> String {
    fs::read_to_string(workspace.path(name)).unwrap()
}

fn finished(code: i32, stdout: &str) -> Finished {
    Finished { code: Some(code), stdout: stdout.into(), stderr: String::new() }
}

#[test]
fn folders_are_searched_for_scripts_that_are_not_hidden() {
    let workspace = Workspace::new();
    let names = ["a.chasm", "src/deep/b.CHASM", ".git/c.chasm", ".d.chasm", "notes.txt"];
    names.iter().for_each(|name| workspace.write(name, MESSY));
    assert_eq!(workspace.chasm(&["fmt"]), finished(0, ""));
    assert_eq!(names.map(|name| read(&workspace, name)), [TIDY, TIDY, MESSY, MESSY, MESSY]);
    assert_eq!(workspace.chasm(&["fmt", ".git", ".d.chasm", "notes.txt"]), finished(0, ""));
    assert_eq!(names.map(|name| read(&workspace, name)), [TIDY; 5]);
}

#[test]
fn check_names_the_files_and_changes_nothing() {
    let workspace = Workspace::with_main(MESSY);
    workspace.write("tidy.chasm", TIDY);
    workspace.write("windows.chasm", "\u{feff}x = 1\r\n");
    assert_eq!(workspace.chasm(&["fmt", "--check", "."]), finished(1, "main.chasm\n"));
    assert_eq!(read(&workspace, "main.chasm"), MESSY);
    assert_eq!(workspace.chasm(&["fmt", "--check", "tidy.chasm"]), finished(0, ""));
}

#[test]
fn standard_input() {
    let run = |source, arguments: &[&str]| {
        let workspace = Workspace::with_main(source);
        let input = fs::File::open(workspace.path("main.chasm")).unwrap();
        let output = workspace.command(arguments).stdin(input).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(run(MESSY, &["fmt", "-"]), (0, TIDY.into()));
    assert_eq!(run("x = (", &["fmt", "-"]), (1, String::new()));
    assert_eq!(run(MESSY, &["fmt", "--check", "-"]), (1, "<stdin>\n".into()));
    assert_eq!(run(TIDY, &["fmt", "--check", "-"]), (0, String::new()));
}

#[test]
fn bad_files_are_reported_and_left_alone_while_the_rest_are_formatted() {
    let broken = "\u{feff}# é\r\nx=1\r\nif x==1 do\r\n";
    let workspace = Workspace::with_main(MESSY);
    workspace.write("broken.chasm", broken);
    workspace.write("latin.chasm", b"# \xe9");
    let usual = workspace.chasm(&["check", "broken.chasm"]);
    assert!(usual.stderr.contains("E102"), "{usual:?}");
    assert_eq!(workspace.chasm(&["fmt", "broken.chasm"]), usual);
    let all = workspace.chasm(&["fmt", "absent.chasm", "."]);
    assert_eq!(all.code, Some(1));
    assert!(all.stderr.contains("cannot read absent.chasm"), "{all:?}");
    assert!(all.stderr.contains("cannot read latin.chasm: it is not UTF-8"), "{all:?}");
    assert_eq!([read(&workspace, "broken.chasm"), read(&workspace, "main.chasm")], [broken, TIDY]);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept_and_a_tidy_file_is_not_rewritten() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    let workspace = Workspace::new();
    workspace.write("tool", MESSY);
    fs::set_permissions(workspace.path("tool"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("tool", workspace.path("link.chasm")).unwrap();
    symlink(".", workspace.path("loop")).unwrap();
    let metadata = || fs::metadata(workspace.path("tool")).unwrap();
    assert_eq!(workspace.chasm(&["fmt"]), finished(0, ""));
    assert_eq!(read(&workspace, "tool"), TIDY);
    assert!(workspace.path("link.chasm").is_symlink());
    assert_eq!(metadata().mode() & 0o777, 0o750);
    let inode = metadata().ino();
    assert_eq!(workspace.chasm(&["fmt"]), finished(0, ""));
    assert_eq!(metadata().ino(), inode);
}
