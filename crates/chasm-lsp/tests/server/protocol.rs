//! The conversation's rules, and diagnostics.

use serde_json::{Value, json};

use crate::editor::{Editor, each};

const NONE: [&str; 0] = [];

#[test]
fn bad_requests_get_their_errors_and_the_server_goes_on() {
    let mut editor = Editor::with_main("x = 1\n");
    let mut code = |method, parameters| editor.request(method, parameters).err().map(|error| error.code);
    assert_eq!(code("textDocument/nothing", json!({})), Some(-32601));
    assert_eq!(code("textDocument/hover", json!({ "position": 3 })), Some(-32602));
    assert_eq!(code("initialize", json!({})), Some(-32600));
    let far = json!({ "line": 99, "character": 99 });
    assert_eq!(code("textDocument/hover", json!({ "textDocument": { "uri": "é" }, "position": far })), None);
    let past_the_end = json!({ "textDocument": editor.document("main"), "position": far });
    assert!(each(&editor.request("textDocument/completion", past_the_end).unwrap(), "label").contains(&"x"));
    assert_eq!(editor.request("shutdown", Value::Null).unwrap(), Value::Null);
    assert_eq!(editor.request("textDocument/hover", json!({})).unwrap_err().code, -32600);
    assert_eq!(editor.exit(), Ok(()));
}

#[test]
fn an_exit_without_a_shutdown_is_an_error() {
    assert!(Editor::with_main("").exit().is_err());
}

#[test]
fn positions_hold_after_wide_characters_a_mark_and_crlf() {
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let text = format!("{mark}print(\"é😀\" + one){line_end}{line_end}print(\"😀\")  print(two){line_end}");
        let mut editor = Editor::with_main(&text);
        assert_eq!(editor.problems("main"), ["E001 one", "E001 two"]);
        let ranges: Vec<Value> = editor.diagnostics("main").iter().map(|one| one["range"].clone()).collect();
        let edit = |range, text| json!({ "range": range, "newText": text });
        let lines = format!("{line_end}\"\"");
        editor.apply("main", &json!([edit(&ranges[0], lines.as_str()), edit(&ranges[1], "three")]));
        assert_eq!(editor.problems("main"), ["E001 three"]);
    }
}

#[test]
fn a_diagnostic_has_its_help_and_causes() {
    let mut editor = Editor::with_main("@v :: frame = 1\n@kept = 0\ndef f() do @kept = @v end\n1 + 2");
    let [error, warning] = &editor.diagnostics("main")[..] else { panic!() };
    assert!(error["message"].as_str().unwrap().ends_with("\nhelp: copy it: `copy_to_script(...)`"));
    assert_eq!(editor.show(&error["relatedInformation"][0]["location"]), "main: <@v :: frame> = 1");
    assert_eq!([&error["severity"], &warning["severity"]], [1, 2]);
}

#[test]
fn importers_follow_an_unsaved_buffer_until_it_is_closed() {
    let mut editor = Editor::new(&[("main", "import \"./foes\"\nspawn()"), ("foes", "def spawn() do end")]);
    assert_eq!(editor.problems("main"), NONE);
    editor.open("foes", "def spawn() do end");
    editor.set_text("foes", "def summon() do end");
    assert_eq!(editor.problems("main"), ["E005 spawn"]);
    editor.close("foes");
    assert_eq!(editor.problems("main"), NONE);
}

#[test]
fn an_imported_file_is_checked_as_part_of_its_program() {
    let mut editor = Editor::new(&[
        ("src/deep/foes", "def hit() do @score += 1  @scroe = 2 end"),
        ("src/all", "import \"deep/foes\""),
        ("main", "import \"src/all\"\n@score = 0\ndef on_draw() do oops() end"),
        ("a_test", "import \"main\"\n@scroe = 0"),
    ]);
    assert_eq!(editor.problems("src/deep/foes"), ["E001 @scroe"]);
    assert_eq!(editor.problems("main"), ["E005 oops"]);
    editor.close("src/deep/foes");
    assert_eq!([editor.problems("src/deep/foes"), editor.problems("main")], [NONE; 2]);
}

#[test]
fn a_projects_main_script_wins_over_other_importers() {
    let mut editor = Editor::new(&[
        ("game/src/foes", "def hit() do @score += 1 end"),
        ("game/src/a_tool", "import \"foes\"\ndef main() do end"),
        ("game/start", "import \"src/foes\"\n@score = 0"),
    ]);
    assert_eq!(editor.problems("game/src/foes"), ["E001 @score"]);
    std::fs::write(editor.path("game/start").with_file_name("chasm.toml"), "main = './start.chasm'").unwrap();
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.problems("game/src/foes"), NONE);
}

#[test]
fn a_missing_import_is_found_once_it_is_there() {
    let mut editor = Editor::with_main("import \"later\"");
    assert_eq!(editor.problems("main"), ["E012 \"later\""]);
    editor.write("later", "import \"main\"");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.problems("main"), NONE);
}

#[cfg(unix)]
#[test]
fn a_file_with_two_names_is_imported_once() {
    let mut editor = Editor::new(&[("main", ""), ("real", "def once() do end")]);
    std::os::unix::fs::symlink(editor.path("real"), editor.path("link")).unwrap();
    editor.set_text("main", "import \"real\"\nimport \"link\"\nonce()");
    assert_eq!([editor.problems("main"), editor.problems("link")], [NONE; 2]);
}

#[test]
fn a_buffer_needs_no_file() {
    let mut editor = Editor::new(&[]);
    editor.open("untitled:Untitled-1", "import \"math\"\nprint(@PI + tau)");
    assert_eq!(editor.problems("untitled:Untitled-1"), ["E001 tau"]);
}

#[test]
fn a_plain_client_gets_plain_answers() {
    let mut editor = Editor::with_capabilities(&[("main", "# a * b\nenum Dir { Up }")], json!([]));
    assert_eq!(
        editor.ask("hover", "Dir")["contents"],
        json!({ "kind": "plaintext", "value": "enum Dir { Up }\n\na * b" })
    );
    assert_eq!(editor.ask("documentSymbol", "")[1]["containerName"], "Dir");
}
