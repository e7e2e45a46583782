//! A host's calls into a script, a script's calls into the host, and the limits that a host sets.

mod support;

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use chasm::{AtomName, Exposure, Instance, Keep, Options, Settings, Sources, Stop};
use support::{Capture, assert_says, instance, on_each_back_end, sources};

chasm::records! {
    #[derive(Debug, PartialEq)]
    struct Foe { name: String, hp: f64, loot: Vec<i64> }
}

const FOE: &str = "defstruct Foe do name :: string  hp :: float  loot :: []int end\n";

fn bat() -> Foe {
    Foe { name: "bat".into(), hp: 2.5, loot: vec![1, 2] }
}

#[test]
fn values_pass_both_ways_and_none_leaks() {
    let source = FOE.to_owned()
        + r##"@party :: []Foe = []
        def describe(name :: string, n :: int, x :: float, b :: bool, mood :: atom) :: string do "#{name} #{n} #{x} #{b} #{mood}" end
        def halves(foe :: Foe) :: (Foe, atom) do return foe with { hp: foe.hp / 2 }, :hurt end
        def words(lines :: []string) :: [][]string do
          all = []
          for line in lines do all.push(line.split(" ")) end
          all
        end
        def third(a :: Foe, b :: Foe, c :: Foe) :: Foe do c end
        def join(foe :: Foe) do @party.push(foe) end"##;
    on_each_back_end(|options| {
        let mut script = instance(&source, &options, Capture::default().settings());
        let text: String = script.call("describe", ("é", -3, 0.5, true, AtomName("new".into()))).unwrap();
        assert_eq!(text, "é -3 0.5 true new");
        let halved: (Foe, AtomName) = script.call("halves", (bat(),)).unwrap();
        assert_eq!(halved, (Foe { hp: 1.25, ..bat() }, AtomName("hurt".into())));
        let words: Vec<Vec<String>> = script.call("words", (vec!["a b", "c"],)).unwrap();
        assert_eq!(words, [vec!["a", "b"], vec!["c"]]);
        let third: Foe = script.call("third", (bat(), bat(), Foe { loot: vec![9], ..bat() })).unwrap();
        assert_eq!(third, Foe { loot: vec![9], ..bat() });
        script.set("@party", vec![bat()]).unwrap();
        script.call::<_, ()>("join", (bat(),)).unwrap();
        assert_eq!(script.get::<Vec<Foe>>("@party").unwrap(), [bat(), bat()]);
        assert_eq!(script.count_leaks(), 0);
    });
}

chasm::enums! {
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
    enum Side { Left, Right }

    #[derive(Clone, Debug, PartialEq)]
    enum Order { Wait, Say(String, AtomName), Move(f64, Side, Vec<i64>, String), Maybe(Option<String>) }
}

#[test]
fn maps_enums_and_optionals_pass_both_ways() {
    let source = "enum Side { Left, Right }  enum Order { Wait, Say(string, atom), Move(float, Side, []int, string), Maybe(?string) }
        extern fn reverse(orders: []?Order) -> []?Order
        @plans :: map[Side][]?Order = map_new()
        def turn(side :: Side) do @plans[side] = reverse(@plans[side]) end
        def count(stock :: map[atom]int, of :: ?atom) :: (?int, map[atom]int) do
          stock.del(:gone)
          if name = of do return stock[name], stock end
          return nil, stock
        end";
    let atom = |name: &str| AtomName(name.into());
    on_each_back_end(|options| {
        let options = options.function("reverse", |all: Vec<Option<Order>>| all.into_iter().rev().collect::<Vec<_>>());
        let mut script = instance(source, &options, Capture::default().settings());
        let orders = [
            Order::Say("hi".into(), atom("loud")),
            Order::Move(0.5, Side::Right, vec![1], "far".into()),
            Order::Wait,
            Order::Maybe(None),
        ];
        let mut orders: Vec<_> = [None].into_iter().chain(orders.map(Some)).collect();
        script.set("@plans", BTreeMap::from([(Side::Right, orders.clone())])).unwrap();
        script.call::<_, ()>("turn", (Side::Right,)).unwrap();
        let shown = r#"{Right: [Maybe(nil), Wait, Move(0.5, Right, [1], "far"), Say("hi", loud), nil]}"#;
        assert_eq!(script.show("@plans").unwrap(), shown);
        orders.reverse();
        assert_eq!(script.get::<BTreeMap<Side, Vec<Option<Order>>>>("@plans").unwrap()[&Side::Right], orders);
        for (of, expected) in [(Some(atom("gold")), Some(3)), (None, None)] {
            let stock = HashMap::from([(atom("gone"), 1), (atom("gold"), 3)]);
            let counted: (Option<i64>, HashMap<AtomName, i64>) = script.call("count", (stock, of)).unwrap();
            assert_eq!(counted, (expected, HashMap::from([(atom("gold"), 3)])));
        }
        assert_eq!(script.count_leaks(), 0);
    });
}

#[test]
fn a_type_that_only_has_the_same_name_is_refused() {
    for side in ["enum Side { Right, Left }", "enum Side { Left, Right(int) }", "enum Side { Left, Right, Up }"] {
        let mut script = instance(&format!("{side}  @side = Side.Left"), &Options::default(), Settings::default());
        assert_says(script.get::<Side>("@side"), "other members than Rust's");
    }
    let source = FOE.replace("defstruct", "defclass") + "@foe = Foe{}  @n :: ?int = 1";
    let mut script = instance(&source, &Options::default(), Settings::default());
    assert_says(script.get::<Foe>("@foe"), "is a class");
    assert_says(script.get::<Option<Option<i64>>>("@n"), "is `?int`, not `??int`");
}

#[test]
fn a_name_means_the_function_with_rusts_types() {
    let main = r#"import "plain"  import "sealed" as sealed
        def f(n :: int) :: int do 1 end  def f(s :: string) :: int do 2 end  def f() do print("none") end
        def f[T](all :: []T) :: int do 3 end  defp own() :: int do 4 end
        def first[T](all :: []T) :: T do all[0] end  def bump(n :: ref int) do n += 1 end"#;
    let read = move |path: &Path| match path.to_str() {
        Some("plain.chasm") => Ok("defp own() :: int do 5 end".into()),
        Some("sealed.chasm") => Ok("def hidden() do end".into()),
        _ => Ok(main.into()),
    };
    let program = chasm::compile(Sources::from_reader(Path::new("main.chasm"), read).unwrap(), &Options::default());
    let printed = Capture::default();
    let mut script = Instance::new(program.unwrap(), printed.settings()).unwrap();
    let results = [script.call::<_, i64>("f", (0,)), script.call("f", ("",)), script.call("own", ())];
    assert_eq!(results.map(Result::unwrap), [1, 2, 4]);
    script.call_for_effect("f").unwrap();
    assert_eq!(printed.take(), "none");
    assert_says(script.call::<_, i64>("f", (true,)), "`(int) :: int` or `(string) :: int` or `() :: void`, not");
    assert_says(script.call::<_, i64>("first", (vec![1],)), "is generic");
    assert_says(script.call::<_, ()>("bump", (1,)), "takes a ref");
    assert_says(script.call_for_effect("hidden"), "is in a sealed module");
}

#[test]
fn an_attribute_that_only_the_host_writes_is_not_a_constant() {
    let source =
        "@speed = 1  @cells = array_fixed(4, 0)  def sum() :: int do n = 0  for c in @cells do n += @speed end  n end";
    on_each_back_end(|options| {
        let mut script = instance(source, &options, Settings::default());
        script.set("@speed", 10).unwrap();
        script.set("@cells", vec![0; 2]).unwrap();
        assert_eq!(script.call::<_, i64>("sum", ()).unwrap(), 20);
    });
}

#[test]
fn wrong_names_and_types_are_refused() {
    let source =
        "defstruct Foe do name :: string end  @n = 1  def f(x :: float) :: int do 1 end  def g(foe :: Foe) do end";
    let mut script = instance(source, &Options::default(), Settings::default());
    assert_says(script.call::<_, i64>("f", (1,)), "`f` is `(float) :: int`, not `(int) :: int`");
    assert_says(script.call::<_, ()>("f", (1.0,)), "not `(float) :: void`");
    assert_says(script.call::<_, i64>("f", ()), "not `() :: int`");
    assert_says(script.call::<_, ()>("g", (bat(),)), "`g` is");
    assert_says(script.call::<_, ()>("h", ()), "no function `h`");
    assert_says(script.get::<f64>("@n"), "`@n` is `int`, not `float`");
    assert_says(script.set("n", 1), "starts with `@`");
    let mut closed =
        instance(source, &Options { exposure: Exposure::Hooks, ..Options::default() }, Settings::default());
    assert_says(closed.set("@n", 2), "Exposure::Everything");
    assert_eq!(closed.get::<i64>("@n").unwrap(), 1);
}

#[test]
fn a_function_handle_follows_a_reload() {
    let mut script = instance("def f(n :: int) :: int do n + 1 end", &Options::default(), Settings::default());
    let mut f = script.function::<(i64,), i64>("f").unwrap();
    assert_eq!(f.call(&mut script, (1,)).unwrap(), 2);
    script.reload(sources("def g() do end  def f(n :: int) :: int do n * 10 end"), Keep::Persistent).unwrap();
    assert_eq!(f.call(&mut script, (1,)).unwrap(), 10);
    script.reload(sources("def f(n :: string) :: int do n.len end"), Keep::Persistent).unwrap();
    assert_says(f.call(&mut script, (1,)), "`f` is `(string) :: int`");
}

#[test]
fn scripts_call_closures() {
    let source = FOE.to_owned()
        + r#"extern fn count(by: int)
        extern fn strongest(foes: []Foe) -> Foe = "pick"
        extern fn divide(a: int, b: int) -> (int, int)
        for i in 0..5 do count(i) end
        print(strongest([Foe{ name: "a" }, Foe{ name: "b", loot: [7] }]))
        q, r = divide(7, 2)
        print(q * 10 + r)
        divide(1, 0)"#;
    on_each_back_end(|options| {
        let (total, printed) = (Rc::new(Cell::new(0)), Capture::default());
        let counter = total.clone();
        let options = options
            .function("count", move |by: i64| counter.set(counter.get() + by))
            .function("pick", |mut foes: Vec<Foe>| foes.remove(1))
            .function(
                "divide",
                |a: i64, b: i64| if b == 0 { Err(Stop::fault("not by zero")) } else { Ok((a / b, a % b)) },
            );
        let stopped = instance(&source, &options, printed.settings()).start().unwrap_err().to_string();
        assert!(stopped.contains("not by zero") && stopped.contains("test.chasm:9:9"), "{stopped}");
        assert_eq!((total.get(), printed.take().as_str()), (10, r#"Foe{name: "b", hp: 0, loot: [7]}|31"#));
    });
}

#[test]
fn an_extern_must_agree_with_the_host() {
    let options = Options::default().function("roll", |sides: i64| sides);
    let compile = |text| chasm::compile(sources(text), &options);
    assert_says(compile("extern fn roll(sides: float) -> int  roll(1)"), "it takes `(int)` and gives `int`");
    assert_says(compile("extern fn roll(sides: int)  roll(1)"), "has other types");
    assert_says(compile("extern fn rol(sides: int) -> int  rol(1)"), "did you mean `roll`");
}

#[test]
fn a_hosts_function_wins_over_a_builtin_of_its_name() {
    let options = Options::default().function("hash", |n: i64| n + 1);
    instance("extern fn hash(n: int) -> int  assert_eq(hash(1), 2)", &options, Settings::default()).start().unwrap();
}

#[test]
fn a_closure_that_panics_is_a_fault() {
    on_each_back_end(|options| {
        let options = options.function("boom", |n: i64| assert!(n < 0));
        assert_says(instance("extern fn boom(n: int)  boom(1)", &options, Settings::default()).start(), "panicked");
    });
}

#[test]
fn the_system_is_out_of_reach_unless_granted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("note").display().to_string().replace('\\', "/");
    let calls =
        [r#"file_write("P", "x")"#, r#"file_read("P")"#, r#"file_exists("P")"#, r#"getenv("PATH")"#, "read_line()"];
    for call in calls.map(|call| call.replace("\"P\"", &format!("{path:?}"))) {
        assert_says(instance(&call, &Options::default(), Settings::default()).start(), "no access");
    }
    assert!(!Path::new(&path).exists());
    let granted = Settings { system_access: true, ..Settings::default() };
    instance(&format!("file_write({path:?}, \"x\")"), &Options::default(), granted).start().unwrap();
    std::fs::rename(&path, path.clone() + ".chasm").unwrap();
    assert_says(chasm::compile(sources(&format!("import {path:?}")), &Options::default()), "cannot find");
}

#[test]
fn imports_can_come_from_memory() {
    let read = |path: &Path| match path.to_str() {
        Some("main.chasm") => Ok(b"import \"lib/a\"  import \"math\"  print(twice(max_int(1, 2)))".into()),
        Some("lib/a.chasm") => Ok(b"import \"../main\"  def twice(n :: int) :: int do n * 2 end".into()),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    };
    let program = chasm::compile(Sources::from_reader(Path::new("main.chasm"), read).unwrap(), &Options::default());
    let printed = Capture::default();
    Instance::new(program.unwrap(), printed.settings()).unwrap().start().unwrap();
    assert_eq!(printed.take(), "4");
}

#[test]
fn a_call_that_takes_too_long_faults_and_the_next_one_runs() {
    let source = "@turns = 0  def spin() do while true do @turns += 1 end end  def has_spun() :: bool do for i in 0..9 do end  @turns > 0 end";
    on_each_back_end(|options| {
        let mut script =
            instance(source, &options, Settings { max_time: Some(Duration::from_millis(200)), ..Settings::default() });
        assert_says(script.call::<_, ()>("spin", ()), "out of time: the host allows 200ms");
        assert!(script.call::<_, bool>("has_spun", ()).unwrap());
    });
}

#[test]
fn what_faults_abandon_does_not_add_up() {
    let source = r#"@kept = ["a"]  @alias = @kept
        def fail(n :: int) do waste = array_filled(100000, n)  @kept.push("b")  assert(waste[0] < 0)  print(waste) end"#;
    on_each_back_end(|options| {
        let mut script = instance(source, &options, Settings { max_memory: 4 << 20, ..Settings::default() });
        (0..100).for_each(|n| assert_says(script.call::<_, ()>("fail", (n,)), "assertion failed"));
        assert_eq!(script.get::<Vec<String>>("@alias").unwrap().len(), 101);
    });
}

#[test]
fn memory_is_counted_by_lifetime() {
    let source = "@a :: persistent = array_filled(1000, 0)  @b = [@a, array_filled(100, 0)]  @c :: frame = 1";
    let mut script = instance(source, &Options::default(), Settings::default());
    script.start().unwrap();
    assert_eq!(script.memory().map(|(_, bytes)| bytes / 100), [80, 9, 0]);
}

#[test]
fn the_general_modules_need_no_game() {
    for module in ["collections", "io", "math", "random", "string", "timer", "tween", "vector"] {
        let report = chasm::check(sources(&format!("import \"{module}\"")), &Options::default());
        assert!(!report.has_errors(), "{report}");
    }
}
