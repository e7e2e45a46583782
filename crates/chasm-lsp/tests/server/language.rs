//! Closures, classes, generics, overloads, named arguments and sealed modules.

use serde_json::{Value, json};

use crate::editor::{Editor, each};

const DEFINITIONS: &str = r#"import "lib/queue" as q
import "collections"
enum Suit { Hearts, Spades }
enum Maybe[T] { None, Some(T) }
# A foe.
defclass Unit do
  hp     :: int = 3
  on_hit :: fn(int) -> bool
end
defstruct Stack[T] do items :: []T end
def top[T](stack :: Stack[T]) :: ?T do stack.items.last() end
def hit(unit :: ref Unit, damage :: int = 1, cry :: string = "é", tint :: colour = :red) do end
def area(side :: int) :: int do side end
def area(w :: float, h :: float) :: float do w * h end
def +(a :: Suit, b :: Suit) :: Suit do a end
@units = [Unit{}]
"#;

const QUEUE: &str = "defclass Queue[T] do waiting :: []T end
@made = 0
def make() :: Queue[int] do Queue[int]{} end
def offer[T](queue :: Queue[T], item :: T) do end
defp secret() do end
";

/// Asks at the `$` of code that follows the definitions.
fn ask(editor: &mut Editor, method: &str, code: &str) -> Value {
    editor.set_text("main", &[DEFINITIONS, &code.replace('$', "")].concat());
    editor.ask_at(method, "main", DEFINITIONS.len() + code.find('$').unwrap(), json!({})).unwrap()
}

/// Each case is code and what `read` must make of the answer.
#[track_caller]
fn check(method: &str, cases: &[(&str, &str)], read: impl Fn(&Editor, Value, &str) -> String) {
    let mut editor = Editor::new(&[("main", ""), ("lib/queue", QUEUE)]);
    let found = cases.iter().map(|&(code, expected)| {
        let answer = ask(&mut editor, method, code);
        (code, expected, if answer.is_null() { String::new() } else { read(&editor, answer, expected) })
    });
    let wrong: Vec<_> = found.filter(|(_, expected, found)| found != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn hover_shows_definitions_as_they_are_written() {
    let cases = [
        ("$Unit{}", "defclass Unit do\n  hp :: int = 3\n  on_hit :: fn(int) -> bool\nend"),
        ("$Stack[int]{}", "defstruct Stack[T] do\n  items :: []T\nend"),
        ("$Maybe.Some(1)", "enum Maybe[T] { None, Some(T) }"),
        ("Maybe.$Some(1)", "Maybe.Some(T)"),
        ("Suit.$all", "Suit.all :: []Suit"),
        ("Stack[int]{}.$top()", "def top[T](stack :: Stack[T]) :: ?T"),
        ("$area(1, 2)", "def area(w :: float, h :: float) :: float"),
        ("[1].map($area)", "def area(side :: int) :: int"),
        ("hit(@units[0], $damage: 2)", "damage :: int = 1"),
        ("sqrt($x: 2)", "x :: float"),
        ("@units.$filter(fn(u) -> true end)", "def filter[T](items :: []T, test :: fn(T) -> bool) :: []T"),
        ("@units.map(fn(u) -> $u.hp end)", "u :: Unit"),
        ("if u = @units.first() do print($u) end", "u :: Unit"),
        ("$f = fn(n :: int) -> n > 0 end", "f :: fn(int) -> bool"),
        ("x :: $q.Queue[int] = q.make()", "import \"lib/queue\" as q"),
        ("def unused[E](all :: ref []E) do print($all) end", "all :: ref []E"),
        ("def unused[E](s :: Stack[E]) do print(s.$items) end", "items :: []T"),
        ("def unused[E](s :: Stack[$E]) do end", "E"),
        ("x :: ?int = $nil", "nil"),
        ("for i in 0..9 $by 2 do end", "for i in from..to by step"),
    ];
    check("hover", &cases, |_, answer, _| {
        answer["contents"]["value"].as_str().unwrap().split("\n```").next().unwrap().replace("```chasm\n", "")
    });
}

#[test]
fn definitions_are_found() {
    let cases = [
        ("$area(1, 2)", "main: def <area>(w :: float, h :: float) :: float do w * h end"),
        ("area(h: 1, $w: 2)", "main: def area(<w> :: float, h :: float) :: float do w * h end"),
        ("$q.make()", "main: import \"lib/queue\" as <q>"),
        ("print(q.$@made)", "queue: <@made> = 0"),
        ("q.make().$offer(1)", "queue: def <offer>[T](queue :: Queue[T], item :: T) do end"),
        ("def f[T](a :: T) do b :: $T = a end", "main: def f[<T>](a :: T) do b :: T = a end"),
        ("def f[T](a :: T, b :: T = $a) do end", "main: def f[T](<a> :: T, b :: T = a) do end"),
        ("@units.$first()", "arrays: def <first>[T](items :: []T) :: ?T do"),
    ];
    check("definition", &cases, |editor, answer, _| editor.show(&answer));
}

#[test]
fn completion_offers_each_kind_of_name() {
    // Of the names given, those without a `!` must be offered, in this order, and the others must not.
    let cases = [
        ("@units.$", "push sort_by map filter !best_by !top"),
        ("@units[0].$", "hp on_hit hit !map"),
        ("@units.map(fn(u) -> u.$", "hp on_hit"),
        ("@units.map(fn(u) -> u.$)", "hp on_hit"),
        ("@units.filter(fn(u) ->\n  u.$\nend)", "hp on_hit"),
        ("def f(n :: int) do @units.any(fn(u) -> $", "u n fn nil !+"),
        ("Stack[int]{}.$", "items top"),
        ("Heap[int]{}.$", "push pop !_entries !enqueue !connect"),
        ("q.$", "make offer Queue @made !secret"),
        ("q.@$", "@made !@units !make"),
        ("x :: q.$", "Queue !make !int"),
        ("q.make().$", "waiting offer"),
        ("$", "q !make !queue"),
        ("import \"math\" a$", "as !by"),
        ("for i in 0..9 b$ do end", "by !as"),
        ("Suit.$", "Hearts Spades all"),
        ("x :: ?Suit = $", "Suit.Hearts"),
        ("x :: Maybe[int] = $", "Maybe.None"),
        ("hit(@units[0], $", "@units damage: cry: !unit:"),
        ("hit(@units[0], cry: \"\", $)", "damage: tint: !cry: !@units"),
        ("hit(@units[0], dam$: 2)", "damage !@units"),
        ("hit(@units[0], tint: :$", ":red !:space"),
        ("@units[0].hit($)", "damage: !unit:"),
        ("hp = 1  Unit{ hp, $", "on_hit !hp"),
        ("m = %{ 1 => @units[0].$", "hp"),
        ("m = %{ @units[0].$", "hp"),
        ("@units.sort_by(:$", ":hp"),
        ("def unused[E](s :: Stack[E]) do s.$ end", "items top"),
        ("def unused[E](all :: []E) do all.$ end", "push map"),
        ("def unused[E](all :: []E) do x :: $ end", "E Stack"),
        ("def unused[E](all :: $", "E ref"),
        ("case @units.first() do when $", "nil"),
    ];
    check("completion", &cases, |_, answer, expected| {
        let mut labels = each(&answer, "label");
        labels.retain(|label| expected.split(' ').any(|name| name.trim_start_matches('!') == *label));
        labels.into_iter().chain(expected.split(' ').filter(|name| name.starts_with('!'))).collect::<Vec<_>>().join(" ")
    });
}

#[test]
fn a_sealed_module_is_offered_only_its_own_names() {
    let mut editor = Editor::new(&[("main", DEFINITIONS), ("lib/queue", QUEUE)]);
    editor.open("lib/queue", &format!("{QUEUE}x"));
    let answer = editor.ask_at("completion", "lib/queue", QUEUE.len() + 1, json!({})).unwrap();
    let labels = each(&answer, "label");
    assert_eq!(["secret", "make", "hit"].map(|name| labels.contains(&name)), [true, true, false]);
}

#[test]
fn signature_help_follows_names_overloads_and_function_values() {
    let cases = [
        ("hit($", "1: unit :: ref Unit"),
        ("hit(@units[0], tint: $", "1: tint :: colour = :red"),
        ("@units[0].hit(damage: 1, $", "1: cry :: string = \"é\""),
        ("area($", "2: side :: int"),
        ("area(1, $", "2: h :: float"),
        ("area(h: $", "2: h :: float"),
        ("top[int]($", "1: stack :: Stack[T]"),
        ("@units.reduce(0, $", "1: combine :: fn(Total, T) -> Total"),
        ("@units.map(fn(u) -> sqrt($", "1: x :: float"),
        ("@units[0].on_hit($", "1: int"),
        ("f = fn(a :: int, b :: Suit) -> a end  f(1, $", "1: Suit"),
        ("Maybe.Some($", "1: T"),
        ("def unused[E](s :: Stack[E]) do top($) end", "1: stack :: Stack[T]"),
        ("def top[E]($", ""),
    ];
    check("signatureHelp", &cases, |_, help, _| {
        let [form, position] = ["activeSignature", "activeParameter"].map(|key| help[key].as_u64().unwrap() as usize);
        let label = help["signatures"][form]["parameters"][position]["label"].as_str().unwrap_or_default();
        format!("{}: {label}", help["signatures"].as_array().unwrap().len())
    });
}

#[test]
fn the_outline_has_classes_generics_and_operators() {
    let symbols = Editor::with_main(DEFINITIONS).ask("documentSymbol", "");
    let lines =
        each(&symbols, "name").into_iter().zip(each(&symbols, "detail")).map(|(name, detail)| [name, detail].concat());
    let lines: Vec<String> = lines.collect();
    assert_eq!(lines[..5], ["Suit", "Maybe[T]", "Unit", "Stack[T]", "top[T](stack :: Stack[T]) :: ?T"]);
    assert_eq!((lines[8].as_str(), &symbols[2]["kind"]), ("+(a :: Suit, b :: Suit) :: Suit", &json!(5)));
}

#[test]
fn renaming_reaches_every_kind_of_use() {
    // A `$` marks the cursor, and `a` becomes `z`.
    let generic = "defstruct P do $a :: int end  def get[T](p :: T) :: int do p.a end";
    for (marked, expected) in [
        (
            "defstruct P do $a :: int end  a = 1  p = P{ a } with { a }",
            "defstruct P do z :: int end  a = 1  p = P{ z: a } with { z: a }",
        ),
        ("defclass P do a :: int end  a = 1  p = P{ $a }", "defclass P do a :: int end  z = 1  p = P{ a: z }"),
        (
            "def f($a :: int, b :: int = a) do end  a = 1  f(a: a)",
            "def f(z :: int, b :: int = z) do end  a = 1  f(z: a)",
        ),
        ("def f[T](a :: T) do end  f($a: 1)", "def f[T](z :: T) do end  f(z: 1)"),
        (
            "$a = 1  f = fn(b :: int) -> a += b end  g = fn(a :: int) -> a end",
            "z = 1  f = fn(b :: int) -> z += b end  g = fn(a :: int) -> a end",
        ),
        (
            "def f[a](x :: $a) :: a do a{} end  def g[a](x :: []a) do end",
            "def f[z](x :: z) :: z do z{} end  def g[a](x :: []a) do end",
        ),
        ("defstruct S[$a] do x :: ?a end  s = S[int]{}", "defstruct S[z] do x :: ?z end  s = S[int]{}"),
        (
            "def $a(n :: int) do end  def a(s :: str) do end  a(1)  a(\"\")  f :: fn(int) = a",
            "def z(n :: int) do end  def a(s :: str) do end  z(1)  a(\"\")  f :: fn(int) = z",
        ),
        (
            "import \"lib/queue\" as $a  x :: a.Queue[int] = a.make()  a.offer[int](x, a.@made)",
            "import \"lib/queue\" as z  x :: z.Queue[int] = z.make()  z.offer[int](x, z.@made)",
        ),
        (
            "enum E { A(int), B(int) }  match E.A(1) { A($a), B(a) if a > 0 => a  _ => 0 }",
            "enum E { A(int), B(int) }  match E.A(1) { A(z), B(z) if z > 0 => z  _ => 0 }",
        ),
        ("if $a = [1].first() do print(\"#{a:03}\") end", "if z = [1].first() do print(\"#{z:03}\") end"),
        (
            &format!("{generic}  get(P{{}})"),
            "defstruct P do z :: int end  def get[T](p :: T) :: int do p.z end  get(P{})",
        ),
        (&format!("{generic}  defstruct Q do a :: int end  get(P{{}})  get(Q{{}})"), "cannot rename: `z` would clash"),
        (generic, "cannot rename: what `a` means at main.chasm:1 depends"),
        (
            "def a(n :: int) do end  def $a(s :: str) do end  def f[T](x :: T) do a(x) end",
            "cannot rename: what `a` means",
        ),
        ("defstruct V do end  def $+(a :: V, b :: V) do end", "cannot rename: `+` is an operator"),
    ] {
        let mut editor = Editor::new(&[("main", &marked.replace('$', "")), ("lib/queue", QUEUE)]);
        match editor.try_ask("rename", "main", marked, json!({ "newName": "z" })) {
            Ok(edit) => {
                editor.apply_all(&edit);
                assert_eq!(editor.text("main"), expected);
            }
            Err(error) => assert!(error.message.starts_with(expected), "{marked}: {}", error.message),
        }
    }
}

#[test]
fn renaming_goes_through_a_seal() {
    let main = "import \"lib/queue\" as q  def make() do end  make()  f = q.make  q.make()";
    let mut editor = Editor::new(&[("main", main), ("lib/queue", QUEUE)]);
    let edit = editor.try_ask("rename", "main", "q.$make()", json!({ "newName": "new" })).unwrap();
    editor.apply_all(&edit);
    assert_eq!(
        [editor.text("main"), editor.text("lib/queue")],
        [main.replace("q.make", "q.new"), QUEUE.replace("make", "new")]
    );
}
