//! Renaming, formatting and quick fixes.

use serde_json::{Value, json};

use crate::editor::Editor;

/// The error's message, if the server refuses.
fn rename(editor: &mut Editor, marked: &str, name: &str) -> Option<String> {
    let answer = editor.try_ask("rename", "main", marked, json!({ "newName": name }));
    answer.map(|edit| editor.apply_all(&edit)).err().map(|error| error.message)
}

#[test]
fn renaming_changes_only_what_the_name_means() {
    for (marked, name, expected) in [
        (
            "$a = 1  print(\"😀 a #{(a)}\") # a\ndef f(a :: int) do end",
            "b",
            "b = 1  print(\"😀 a #{(b)}\") # a\ndef f(a :: int) do end",
        ),
        ("@a = 1\ndef a() do a = $@a  @a += a end", "b", "@b = 1\ndef a() do a = @b  @b += a end"),
        (
            "def $f(n :: int) :: int do n end  f = 1.f() |> f()",
            "g",
            "def g(n :: int) :: int do n end  f = 1.g() |> g()",
        ),
        (
            "defstruct P do $x :: int end  [P{x:1}].sort_by(:x)",
            "y",
            "defstruct P do y :: int end  [P{y:1}].sort_by(:y)",
        ),
        ("enum $E { A }  all :: []E = array_new(E, 1)  E.A", "F", "enum F { A }  all :: []F = array_new(F, 1)  F.A"),
        ("enum E { A }  match E.$A { A => 1  E.A => 2 }", "B", "enum E { B }  match E.B { B => 1  E.B => 2 }"),
        ("def $str_a(s :: str) do end  \"\".a()", "b", "def b(s :: str) do end  \"\".b()"),
    ] {
        let mut editor = Editor::with_main(&marked.replace('$', ""));
        assert_eq!(rename(&mut editor, marked, name), None, "{marked}");
        assert_eq!(editor.text("main"), expected);
    }
}

#[test]
fn renaming_reaches_files_that_are_not_open() {
    let user = "import \"lib\"\nhop()";
    let mut editor =
        Editor::new(&[("main", user), ("lib", "def hop() do end\r\n"), ("sub/two", &user.replace("lib", "../lib"))]);
    assert_eq!(rename(&mut editor, "hop", "jump"), None);
    assert_eq!([editor.text("lib"), editor.text("sub/two")], ["def jump() do end\r\n", "import \"../lib\"\njump()"]);
}

#[test]
fn a_rename_that_would_change_the_program_is_refused() {
    for (marked, name, reason) in [
        ("$a = 1", "end", "is a keyword"),
        ("$a = 1", "2 b", "is not a name"),
        ("$a = 1", "", "is not a name"),
        ("a = 1  $b = 2  print(a)", "a", "would clash"),
        ("def $f() do end  def g() do end", "g", "would clash"),
        ("def $f(x :: int) do end  print(1)", "print", "would clash"),
        ("def $f(all :: []int) do end  all = [1]  all.f()", "clear", "would clash"),
        ("def $on_tick() do end", "update", "the runtime calls"),
        ("def $set_up() do end", "main", "the runtime calls"),
        ("$print(1)", "show", "is built in"),
        ("import \"math\"  print($@PI)", "@PIE", "standard library"),
        ("extern fn $roll()", "toss", "of the host"),
        ("$a = 1\nprint(a + * 2)", "b", "what `a` means at main.chasm:2"),
    ] {
        let refusal = rename(&mut Editor::with_main(&marked.replace('$', "")), marked, name);
        assert!(refusal.as_ref().is_some_and(|refusal| refusal.contains(reason)), "{marked}: {refusal:?}");
    }
}

#[test]
fn formatting_keeps_the_mark_and_line_ends_and_leaves_broken_code() {
    let options = json!({ "options": { "tabSize": 8, "insertSpaces": false } });
    let mut editor = Editor::with_main("\u{feff}x=\"😀\"\r\n\r\n\r\nif true do\r\nprint(x)\r\nend");
    let edits = editor.try_ask("formatting", "main", "", options.clone()).unwrap();
    editor.apply("main", &edits);
    assert_eq!(editor.text("main"), "\u{feff}x = \"😀\"\r\n\r\nif true do\r\n  print(x)\r\nend\r\n");
    assert_eq!(editor.try_ask("formatting", "main", "", options.clone()).unwrap(), json!([]));
    editor.set_text("main", "x=(");
    assert_eq!(editor.try_ask("formatting", "main", "", options).unwrap(), Value::Null);
}

#[test]
fn quick_fixes_mend_their_errors() {
    let start = "# A game.\n\nenum Dir { Up }\ndefstruct P do speed :: int end\n@score = 0\n@v :: frame = 1\n";
    for (broken, mended) in [
        ("@score = @v + @v", "@score = copy_to_script(@v + @v)"),
        ("@best :: persistent = @score", "@best :: persistent = persist_copy(@score)"),
        ("pritn(\"😀\")", "print(\"😀\")"),
        ("print(score)", "print(@score)"),
        ("@scroe += 1", "@score += 1"),
        ("score = 1", "@score = 1"),
        ("print(P{}.sped)", "print(P{}.speed)"),
        ("print(Up)", "print(Dir.Up)"),
        ("x :: flaot = 1", "x :: float = 1"),
        ("array_filled(1, 1).revrse()", "array_filled(1, 1).reverse()"),
        ("key_down(:lfet)", "key_down(:left)"),
        ("color(RED)", "color(:red)"),
        ("array_new(P, 1).sort_by(:sped)", "array_new(P, 1).sort_by(:speed)"),
        ("print(@PI)", "print(@PI)"),
    ] {
        let [broken, mended] = [broken, mended].map(|line| [start, line].concat());
        let mut editor = Editor::with_main(&broken);
        let actions = editor.ask_at("codeAction", "main", broken.len(), json!({ "context": { "diagnostics": [] } }));
        let [action] = &actions.as_ref().unwrap().as_array().unwrap()[..] else { panic!("{broken}: {actions:?}") };
        editor.apply_all(&action["edit"]);
        let import = if broken == mended { "\n\nimport \"math\"\n" } else { "\n\n" };
        assert_eq!((editor.text("main"), editor.problems("main")), (mended.replace("\n\n", import), Vec::new()));
    }
}
