//! The commands that editors run: `check --json` and `lsp`.

mod support;

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use support::Workspace;

fn check(workspace: &Workspace, files: &[&str]) -> (Option<i32>, Value) {
    let finished = workspace.chasm(&[&["check", "--json"], files].concat());
    assert_eq!(finished.stderr, "");
    (finished.code, serde_json::from_str(&finished.stdout).unwrap())
}

#[test]
fn a_problem_has_its_place_and_its_fix() {
    let workspace = Workspace::with_main("\u{feff}speed = 1\r\nprint(\"é😀\" + \"#{sped}\")\r\n");
    let at = |mut entry: Value| {
        let place = json!({ "file": "main.chasm", "line": 2, "column": 17, "end_line": 2, "end_column": 21 });
        entry.as_object_mut().unwrap().extend(place.as_object().unwrap().clone());
        entry
    };
    let expected = at(json!({
        "severity": "error",
        "code": "E001",
        "message": "unknown variable `sped`",
        "help": "did you mean `speed`?",
        "labels": [at(json!({ "message": "not declared" }))],
        "fix": [at(json!({ "text": "speed" }))],
    }));
    assert_eq!(check(&workspace, &["main.chasm"]), (Some(1), json!([expected])));
}

#[test]
fn several_files_make_one_array_and_only_errors_fail() {
    let workspace = Workspace::with_main("import \"lib\"");
    workspace.write("lib.chasm", "1 + 2");
    workspace.write("clean.chasm", "");
    assert_eq!(check(&workspace, &["clean.chasm"]), (Some(0), json!([])));
    let (code, found) = check(&workspace, &["main.chasm", "lib.chasm"]);
    assert_eq!((code, found.as_array().unwrap().len(), &found[0]["severity"]), (Some(0), 1, &json!("warning")));
    let (code, found) = check(&workspace, &["gone.chasm", "main.chasm"]);
    assert_eq!((code, &found[0]["code"], &found[1]["file"]), (Some(1), &Value::Null, &json!("lib.chasm")));
}

#[test]
fn the_server_speaks_on_the_standard_streams() {
    let document = json!({ "uri": "untitled:1", "languageId": "chasm", "version": 1, "text": "draw_fps(x, 0)" });
    let messages = [
        json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }),
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
        json!({ "id": 2, "method": "shutdown" }),
        json!({ "method": "exit" }),
    ];
    let workspace = Workspace::new();
    // With fewer messages, the editor has died.
    for (count, code) in [(4, 0), (2, 1)] {
        let mut command = workspace.command(&["lsp", "--stdio"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        for message in messages[..count].iter().map(Value::to_string) {
            write!(server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{message}", message.len()).unwrap();
        }
        drop(server.stdin.take());
        let output = server.wait_with_output().unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert!(said.starts_with("Content-Length: ") && said.contains("E001") && !said.contains("E005"), "{said}");
    }
}

#[test]
fn the_server_answers_what_it_cannot_read_and_lives_on() {
    let opening = r#"{"method": "textDocument/didOpen", "params": {"textDocument":
        {"uri": "untitled:1", "languageId": "chasm", "version": 1, "text": "print(\"\ud83d \\\\ud83d \ud83d\ude00\" + x)"}}}"#;
    let messages: [&[u8]; 10] = [
        b"{not json",
        br#"{"id": 1, "method": "initialize", "params": {"capabilities": {}}}"#,
        br#"{"id": 2, "method": "textDocument/hover", "params": "\udc00"}"#,
        b"\xff",
        b"",
        b"[1]",
        br#"{"id": 1.5, "method": "shutdown"}"#,
        opening.as_bytes(),
        br#"{"id": 3, "method": "shutdown"}"#,
        br#"{"method": "exit"}"#,
    ];
    let workspace = Workspace::new();
    let framed = messages.map(|body| [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    workspace.write("input", framed.concat());
    let input = std::fs::File::open(workspace.path("input")).unwrap();
    let finished = support::Finished::of(workspace.command(&["lsp"]).stdin(input));
    let bodies = finished.stdout.split("Content-Length: ").skip(1).map(|part| part.split_once("\r\n\r\n").unwrap().1);
    let answers: Vec<Value> = bodies.map(|body| serde_json::from_str(body).unwrap()).collect();
    let errors = answers.iter().filter_map(|answer| Some(format!("{} {}", answer["id"], answer.get("error")?["code"])));
    let expected = "null -32700, 2 -32700, null -32700, null -32700, null -32600, null -32600, null -32700";
    assert_eq!((errors.collect::<Vec<_>>().join(", ").as_str(), finished.code), (expected, Some(0)));
    let unknown = answers.iter().find_map(|answer| answer.pointer("/params/diagnostics/0/range/start/character"));
    assert_eq!(unknown, Some(&json!(23)));
}
