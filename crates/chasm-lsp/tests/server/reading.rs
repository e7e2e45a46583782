//! Hover, definitions, references, symbols, and help at the cursor.

use serde_json::{Value, json};

use crate::editor::{Editor, bytes, each};

const MAIN: &str = r##"import "foes"
import "math"
@slimes = []
@best :: persistent = 0 # the record
def on_tick(dt :: float) do
  speed :: frame = 2.0 * dt
  for slime in @slimes do print("😀" + "#{( slime ).hp}") end
  @slimes.push(foes.hurt(Slime{ hp: 3 }, min_int(1, 2)))
  @slimes.sort_by(:hp)
  case @slimes[0].mood do when Chasing(boost) -> print(sqrt(boost * speed)) end
end
"##;

const FOES: &str = "enum Mood { Calm, Chasing(float) }
defstruct Slime do
  hp :: int
  mood :: Mood
end

# Takes `a * b`, or <all> * 2.
def hurt(slime :: Slime, by :: int) :: Slime do slime with { hp: slime.hp - by } end
";

fn editor() -> Editor {
    Editor::new(&[("main", MAIN), ("foes", FOES), ("other", "import \"foes\"\nprint(Slime{}.hp)")])
}

#[test]
fn hover_gives_types_lifetimes_and_comments() {
    let mut editor = editor();
    for (marked, expected) in [
        ("* $speed", "speed :: float\n```\n\nLifetime: `frame`."),
        ("@slimes$ = []", "@slimes :: script []Slime\n```\n\nLifetime: `script`."),
        ("@best", "@best :: persistent int\n```\n\nthe record\n\nLifetime: `persistent`."),
        ("( $slime )", "slime :: Slime\n"),
        ("$boost)", "boost :: float\n"),
        ("hurt(", "def hurt(slime :: Slime, by :: int) :: Slime\n```\n\nTakes `a * b`, or \\<all> \\* 2."),
        ("push(", "push(value :: Slime)\n```\n\nAdds"),
        ("sqrt(", "sqrt(x :: float) :: float\n```\n\n"),
        ("frame =", "@name :: frame = value\n```\n\nInitialised again"),
        ("float)", "float\n```\n\nA 64-bit"),
        ("Chasing", "Mood.Chasing(float)\n"),
    ] {
        let page = editor.ask("hover", marked)["contents"]["value"].as_str().expect(marked).to_owned();
        assert!(page.starts_with(&format!("```chasm\n{expected}")), "{marked}: {page}");
    }
    assert_eq!(editor.ask("hover", "2$.0"), Value::Null);
}

#[test]
fn hover_works_in_a_function_that_lacks_its_end() {
    let mut editor = Editor::with_main("def f(n :: int) do\n  half = n / 2.0\n  if half > (\ndef g() do end");
    assert!(editor.ask("hover", "half")["contents"]["value"].as_str().unwrap().contains("half :: float"));
}

#[test]
fn definitions_are_found_across_imports() {
    let mut editor = editor();
    for (marked, expected) in [
        ("* $speed", "main: <speed> :: frame = 2.0 * dt"),
        ("@slimes.push", "main: <@slimes> = []"),
        (").$hp", "foes: <hp> :: int"),
        (":$hp)", "foes: <hp> :: int"),
        ("Slime{", "foes: defstruct <Slime> do"),
        ("Chasing", "foes: enum Mood { Calm, <Chasing>(float) }"),
        ("\"fo$es\"", "foes: <>enum Mood { Calm, Chasing(float) }"),
        ("foes.hurt", "foes: <>enum Mood { Calm, Chasing(float) }"),
        ("min_int", "math: def <min_int>(a :: int, b :: int) :: int do"),
    ] {
        let location = editor.ask("definition", marked);
        assert_eq!(editor.show(&location), expected);
    }
    assert_eq!(editor.ask("definition", "sqrt"), Value::Null);
}

#[test]
fn references_come_from_every_program_that_imports_the_definition() {
    let mut editor = editor();
    let mut files = |marked, with_declaration: bool| {
        let context = json!({ "context": { "includeDeclaration": with_declaration } });
        let found = editor.try_ask("references", "main", marked, context).unwrap();
        let files = found.as_array().unwrap().iter().map(|one| editor.show(one).split(':').next().unwrap().to_owned());
        files.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(files("hp: 3", true), "foes foes foes main main main other");
    assert_eq!(files("hp: 3", false), "foes foes main main main other");
    assert_eq!(files("slime in", true), "main main");
    assert_eq!(editor.ask("documentHighlight", "hp: 3").as_array().unwrap().len(), 3);
}

#[test]
fn symbols_cover_their_definitions() {
    let text = format!("{FOES}@n = 1\n@n = 2\nextern fn roll(sides: int) -> int\ndef open(a :: int) do\n  if a");
    let symbols = Editor::with_main(&text).ask("documentSymbol", "");
    assert_eq!(each(&symbols, "name"), ["Mood", "Slime", "hurt", "@n", "roll", "open"]);
    assert_eq!(each(&symbols[1]["children"], "name"), ["hp", "mood"]);
    assert_eq!(symbols[2]["detail"], "(slime :: Slime, by :: int) :: Slime");
    let whole = |position: usize| &text[bytes(&text, &symbols[position]["range"])];
    assert_eq!(whole(0), "enum Mood { Calm, Chasing(float) }");
    assert_eq!(whole(1), "defstruct Slime do\n  hp :: int\n  mood :: Mood\nend");
    assert_eq!(whole(4), "extern fn roll(sides: int) -> int");
}

/// Asks at the `$` of a line that is being typed in the middle of `on_tick`.
fn ask_while_typing(editor: &mut Editor, method: &str, line: &str, more: Value) -> Value {
    let marked = MAIN.replace("  @slimes.sort_by", &format!("  {line}\n  @slimes.sort_by"));
    editor.set_text("main", &marked.replace('$', ""));
    editor.ask_at(method, "main", marked.find('$').unwrap(), more).unwrap()
}

#[test]
fn completion_reads_unfinished_lines() {
    let mut editor = editor();
    for (line, first) in [
        ("if @slimes[0].$", "hp"),
        ("x = 1.0 + sp$", "speed"),
        ("hurt($, 1", "Slime"),
        ("foes.$", "hurt"),
        ("@slimes[0].mood = $", "Mood.Calm"),
        ("while @slimes.pop().$ > do", "hp"),
        ("draw_text(\"😀\", 0, 0, 10, :$", ":light_gray"),
        ("if key_down(:$) do", ":space"),
        ("x = [Slime{ hp: 1, $", "mood"),
        ("for i in 0..min(1, @slimes[0].$\n    print(i)\n  end", "hp"),
        ("x = [\n    Slime{ $\n    Slime{},\n  ]", "hp"),
        ("print(match $", "speed"),
    ] {
        let items = ask_while_typing(&mut editor, "completion", line, json!({}));
        assert_eq!(items[0]["label"], first, "{line}");
    }
    let items = ask_while_typing(&mut editor, "completion", "print(@slimes[0] w$", json!({}));
    assert_eq!(each(&items, "label"), ["in", "do", "with", "and", "or"]);
    let items = ask_while_typing(&mut editor, "completion", "print(\"😀\", @b$)", json!({}));
    editor.apply("main", &json!([items[0]["textEdit"]]));
    assert!(editor.text("main").contains("print(\"😀\", @best)"));
    editor.set_text("main", "import \"\"");
    assert_eq!(each(&editor.ask("completion", "\"$\""), "label")[..2], ["foes", "other"]);
}

#[test]
fn only_a_dot_or_a_sign_opens_completion_unasked() {
    let mut editor = editor();
    for (line, opens) in [("speed.$", true), ("@$", true), ("for i in 0..$", false), ("x ::$", false), ("# a.$", false)]
    {
        let items = ask_while_typing(&mut editor, "completion", line, json!({ "context": { "triggerKind": 2 } }));
        assert_eq!(items != json!([]), opens, "{line}");
    }
}

#[test]
fn signature_help_marks_the_parameter() {
    let mut editor = editor();
    for (line, parameter) in [
        ("hurt($", Some("slime :: Slime")),
        ("hurt(Slime{ hp: 1, mood: Mood.Calm$ }, 2)", Some("slime :: Slime")),
        ("hurt(Slime{}, $", Some("by :: int")),
        ("hurt(Slime{}, min_int(1, 2)$", Some("by :: int")),
        ("hurt(Slime{}, min_int(1, 2$", Some("b :: int")),
        ("foes.hurt($)", Some("slime :: Slime")),
        ("@slimes[0].hurt($)", Some("by :: int")),
        ("@slimes[0] |> hurt($)", Some("by :: int")),
        ("@slimes.insert(0, $", Some("value :: Slime")),
        ("x = \"a\".split(\",$,\")", Some("separator :: string")),
        ("Mood.Chasing($", Some("float")),
        ("array_filled(3, $", Some("value :: T")),
        ("sqrt(2.0)$", None),
    ] {
        let help = ask_while_typing(&mut editor, "signatureHelp", line, json!({}));
        let [form, position] =
            ["activeSignature", "activeParameter"].map(|key| help[key].as_u64().unwrap_or(0) as usize);
        assert_eq!(help["signatures"][form]["parameters"][position]["label"].as_str(), parameter, "{line}");
    }
}
