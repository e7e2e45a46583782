//! Hot reload: what is kept, how it is matched, and what runs afterwards.

mod support;

use std::path::Path;

use chasm::{Exposure, Instance, Keep, Options, Sources};
use support::{Capture, instance, on_each_back_end, sources};

fn started(source: &str, options: Options, printed: &Capture) -> Instance {
    let mut game = instance(source, &Options { exposure: Exposure::Reload, ..options }, printed.settings());
    game.start().and_then(|()| game.init()).and_then(|()| game.tick(0.0)).unwrap();
    game
}

/// Runs a frame of `before`, reloads, and compares what `on_draw` then prints, and part of each loss.
#[track_caller]
fn check(before: &str, after: &str, keep: Keep, expected: &str, losses: &[&str]) {
    on_each_back_end(|options| {
        let printed = Capture::default();
        let mut game = started(before, options, &printed);
        printed.take();
        let remarks = game.reload(sources(after), keep).unwrap_or_else(|error| panic!("{error}"));
        game.draw().unwrap();
        assert_eq!(printed.take(), expected);
        let is_each_told = remarks.losses.iter().zip(losses).all(|(loss, part)| loss.contains(part));
        assert!(remarks.losses.len() == losses.len() && is_each_told, "{:?}", remarks.losses);
        assert_eq!(game.count_leaks(), 0);
    });
}

/// `@x` is persistent, and has a value of the first types before the reload and the second's zero as its initialiser.
#[track_caller]
fn check_value([old_types, new_types]: [&str; 2], ty: &str, value: &str, expected: &str, losses: &[&str]) {
    let before = format!("{old_types}\n@x :: persistent {ty} = {value}");
    let after = format!(
        "{new_types}\ndefstruct Zero do of :: {ty} end\n@x :: persistent = Zero{{}}.of\ndef on_draw() do print(@x) end"
    );
    check(&before, &after, Keep::Persistent, expected, losses);
}

#[test]
fn attributes_are_matched_by_name() {
    check(
        "@a :: persistent = 1  @gone :: persistent = [\"x\"]  @b :: persistent = 2  @s = 3  @t :: persistent = 4  @f :: persistent = 5
        def on_tick() do @a = 10  @b = 20  @s = 30  @t = 40 end",
        "@new :: persistent = 7  @b :: persistent = 0  @a :: persistent = 0  @s = @a + 1  @t :: persistent = \"t\"  @f :: persistent = 0.5
        def on_draw() do print(\"#{@new} #{@a} #{@b} #{@s} #{@t} #{@f / 2}\") end",
        Keep::Persistent,
        "7 10 20 11 t 2.5",
        &["`@t` is initialised afresh, since its old value does not fit `string`"],
    );
}

#[test]
fn a_kept_attribute_is_no_constant_and_its_initialiser_does_not_run() {
    let after = "@grid :: persistent = array_fixed(64, noisy())  def noisy() :: int do print(\"ran\")  1 end
        def on_draw() do n = 0  for i in 0..@grid.len do n += @grid[i] end  print(n) end";
    check("@grid :: persistent = array_fixed(2, 5)", after, Keep::Persistent, "10", &[]);
}

#[test]
fn fields_are_added_removed_reordered_and_retyped() {
    let types = [
        "defstruct In do a :: int  s :: string end  defstruct P do x :: int  gone :: []int  name :: string  inner :: In  k :: int end",
        "defstruct In do b :: []int = [9]  s :: string end
        defstruct P do inner :: In  k :: string = \"k\"  name :: string  x :: float  hp :: int = 3 end",
    ];
    let old = "P{ x: 1, gone: [2], name: \"n\", inner: In{ a: 4, s: \"s\" }, k: 5 }";
    let new = r#"P{inner: In{b: [9], s: "s"}, k: "k", name: "n", x: 1, hp: 3}"#;
    let loss = ["`P.k` cannot hold its old value"];
    check_value(types, "P", old, new, &loss);
    check_value(types, "[][]P", &format!("[[{old}], [], [{old}]]"), &format!("[[{new}], [], [{new}]]"), &loss);
    let [old_types, new_types] = types;
    let old_types = format!("{old_types}  def make() :: map[atom][]P do m = map_new()  m[:one] = [{old}]  m end");
    check_value([&old_types, new_types], "map[atom][]P", "make()", &format!("{{one: [{new}]}}"), &loss);
}

#[test]
fn variants_are_added_removed_reordered_and_retyped() {
    let types = [
        "enum M { Calm, Gone, Chase(int, string), Flee(string), Carry([]int) }
        def make() :: map[K]int do m = map_new()  m[K.A] = 1  m[K.B] = 2  m[K.C] = 3  m end  enum K { A, B, C }
        defstruct F do m :: M end",
        "enum M { New, Carry([]float), Flee(bool), Chase(float, string, int), Calm }  enum K { C, A }
        defstruct F do m :: M = M.Calm end",
    ];
    let all = "[M.Calm, M.Chase(2, \"a\"), M.Carry([1, 2])]";
    check_value(types, "[]M", all, r#"[Calm, Chase(2, "a", 0), Carry([1, 2])]"#, &[]);
    check_value(
        types,
        "[]M",
        "[M.Gone, M.Flee(\"s\")]",
        "[New, Flee(false)]",
        &["becomes `New`", "`M.Flee` cannot hold"],
    );
    check_value(types, "M", "M.Gone", "New", &["`@x` is initialised afresh"]);
    check_value(types, "F", "F{ m: M.Gone }", "F{m: Calm}", &["`F.m` cannot hold"]);
    check_value(types, "map[K]int", "make()", "{A: 1, C: 3}", &["loses the entries"]);
}

#[test]
fn an_incompatible_container_or_struct_starts_afresh() {
    let shown = |declaration| format!("{declaration}  def on_draw() do print(@x) end");
    let afresh = ["initialised afresh"];
    check("@x :: persistent = [[1]]", &shown("@x :: persistent = [[\"a\"]]"), Keep::Persistent, r#"[["a"]]"#, &afresh);
    let other = shown("defstruct A do n :: int end  defstruct B do n :: int end  @x :: persistent = B{ n: 2 }");
    check("defstruct A do n :: int end  @x :: persistent = A{ n: 1 }", &other, Keep::Persistent, "B{n: 2}", &afresh);
}

#[test]
fn a_renamed_type_keeps_its_values() {
    let before =
        "enum E { X, Y(int) }  defstruct A do n :: float  e :: []E end  @x :: persistent = [A{ n: 1, e: [E.Y(2)] }]";
    let after = |fields| {
        format!(
            "enum F {{ Y(int) }}  defstruct B do {fields} end  @x :: persistent []B = []  def on_draw() do print(@x) end"
        )
    };
    check(before, &after("n :: int  e :: []F"), Keep::Persistent, "[B{n: 1, e: [Y(2)]}]", &[]);
    check(before, &after("other :: int"), Keep::Persistent, "[]", &["initialised afresh"]);
}

#[test]
fn what_on_init_aliased_is_the_kept_value() {
    for init in [
        "@here = @world.floors[0]  @here[0] = 50",
        "@world.floors = [[50]]  @here = @world.floors[0]",
        "@world = World{}  @here = @world.floors[0]",
        "@world.floors.insert(0, [50])  @here = @world.floors.pop()  @world.floors = [@here]",
        "@world.named[:a] = [50]  @here = @world.named[:a]  @world.floors = [@here]",
        "@here = @first  @first.clear()  @first.push(50)",
    ] {
        let source = format!(
            "defstruct World do floors :: [][]int = [[0]]  named :: map[atom][]int end
            @world :: persistent = World{{}}  @first = @world.floors[0]  @here = [0]  @all = [[0]]
            def on_init() do {init}  @all = [@here] end
            def on_tick() do @here[0] = 1 end
            def on_draw() do @here.push(2)  @all[0].push(3)  @first.push(4)  print(@world.floors) end"
        );
        check(&source, &source, Keep::Persistent, "[[1, 2, 3, 4]]", &[]);
    }
}

#[test]
fn copies_of_a_cycle_are_freed() {
    let source = "defstruct Node do next :: []Node end  @ring :: persistent = Node{}  @alias = Node{}
        def on_init() do @alias = @ring end  def on_tick() do @ring.next.push(@ring) end
        def on_draw() do @alias.next.clear()  print(@ring) end";
    check(source, source, Keep::Persistent, "Node{next: []}", &[]);
}

#[test]
fn atoms_builders_sharing_and_fixed_sizes_survive() {
    let after = "@first = :other  @mood :: persistent = :none  @a :: persistent = [0]  @b :: persistent = [[0]]
        @text :: persistent = str_builder_new()  @room :: persistent = array_fixed(1)  @view = @a
        def on_init() do @a.push(99) end
        def on_draw() do @a.push(2)  print(\"#{@mood == :calm} #{@b} #{@view} #{@text} #{@room.cap}\") end";
    let before = "@mood :: persistent = :calm  @a :: persistent = [1]  @b :: persistent = [@a, @a]
        @text :: persistent = str_builder_new()  @room :: persistent = array_fixed(5)  @text.append(\"hi\")";
    check(before, after, Keep::Persistent, "true [[1, 2], [1, 2]] [1, 2] hi 5", &[]);
}

#[test]
fn a_long_chain_and_a_cycle_survive() {
    let source = "defstruct Node do next :: []Node end  @head :: persistent = Node{}  @ring :: persistent = Node{}
        def on_tick() do for i in 0..200000 do @head = Node{ next: [@head] } end  @ring.next.push(@ring) end
        def on_draw() do
          n = 0  at = @head
          while at.next.len > 0 do at = at.next[0]  n += 1 end
          print(\"#{n} #{@ring}\")
          @ring.next.clear()
        end";
    check(source, source, Keep::Persistent, "200000 Node{next: [Node{next: [...]}]}", &[]);
}

#[test]
fn each_element_gets_its_own_default_even_from_a_later_attribute() {
    let after =
        "defstruct P do x :: int  speed :: int = @speed  bag :: []int end  @all :: persistent []P = []  @view = @all
        @speed = 7  def on_draw() do @view[0].bag.push(1)  print(@all) end";
    let expected = "[P{x: 1, speed: 7, bag: [1]}, P{x: 2, speed: 7, bag: []}]";
    check(
        "defstruct P do x :: int end  @all :: persistent = [P{ x: 1 }, P{ x: 2 }]",
        after,
        Keep::Persistent,
        expected,
        &[],
    );
}

#[test]
fn what_runs_afterwards() {
    let base = "@best :: persistent = [1]  @level = 0  @lives = 3  print(\"top\")
        def on_init() do print(\"init #{@best}\")  @best.clear()  @best.push(5)  @level = 1 end
        def on_tick() do @best.push(6)  @level = 2  @lives = 1 end
        def on_draw() do print(\"#{@best} #{@level} #{@lives}\") end";
    check(base, base, Keep::Persistent, "top|init [5, 6]|[5, 6] 1 3", &[]);
    for hook in ["on_reload_migrate", "reload_migrate"] {
        check(base, &format!("{base}  def {hook}() do @best.push(7) end"), Keep::Persistent, "[5, 6, 7] 0 3", &[]);
    }
    check(base, &base.replace("@lives = 3", "@lives = 4"), Keep::State, "[5, 6] 2 4", &[]);
}

#[test]
fn a_failed_reload_changes_nothing() {
    let base = "@n :: persistent = [0]  @s = \"\"  def on_tick() do @n[0] += 1  @s += \"x\" end  def on_draw() do print(\"#{@n} #{@s}\") end";
    let failures = [
        "def broken( do",
        "@late = spoil()  def spoil() :: int do @n[0] = 99  1 / (@n[0] - 99) end",
        "def on_init() do @n[0] = 99  todo() end",
        "def on_reload_migrate() do @n[0] = 99  exit(1) end",
    ];
    on_each_back_end(|options| {
        let printed = Capture::default();
        let mut game = started(base, options, &printed);
        for failure in failures {
            assert!(game.reload(sources(&format!("{base}\n{failure}")), Keep::Persistent).is_err());
            game.tick(0.0).unwrap();
        }
        game.draw().unwrap();
        assert_eq!((printed.take().as_str(), game.count_leaks()), ("[5] xxxxx", 0));
    });
}

#[test]
fn a_reload_mends_initialisers_that_faulted() {
    let printed = Capture::default();
    let mut game =
        instance("@a :: persistent = 1  @b :: persistent = 1 / (@a - 1)", &Options::default(), printed.settings());
    game.start().unwrap_err();
    game.reload(sources("@a :: persistent = 5  @b :: persistent = 2  print(@a + @b)"), Keep::Persistent).unwrap();
    assert_eq!(printed.take(), "3");
}

#[test]
fn a_value_fits_its_optional_and_back() {
    let same = |ty, value, expected| check_value(["defstruct P do s :: string end"; 2], ty, value, expected, &[]);
    same("[]?P", "[P{ s: \"a\" }, nil]", r#"[P{s: "a"}, nil]"#);
    same("?[]int", "nil", "nil");
    let field = |old, new, value, expected, losses| {
        let types = [old, new].map(|ty| format!("defstruct P do x :: {ty} end"));
        check_value([&types[0], &types[1]], "P", &format!("P{{ x: {value} }}"), expected, losses);
    };
    field("int", "?float", "3", "P{x: 3}", &[]);
    field("[]int", "[]?int", "[1, 2]", "P{x: [1, 2]}", &[]);
    field("?string", "string", "\"s\"", "P{x: \"s\"}", &[]);
    field("?int", "int = 5", "nil", "P{x: 5}", &["`P.x` cannot hold"]);
    field("[]?int", "[]int", "[1, nil]", "P{x: [1, 0]}", &["a `nil` becomes the zero of `int`"]);
    field("?int", "?string", "1", "P{x: nil}", &["`P.x` cannot hold"]);
}

#[test]
fn instances_stay_shared_and_stay_keys() {
    let source = |fields| {
        format!(
            "defclass U do {fields} end  @a :: persistent = U{{ hp: 1 }}  @all :: persistent = [@a, U{{}}, @a]
            @ranks :: persistent map[U]int = map_new()  @seen :: map[U]int = map_new()  @alias = U{{}}
            def on_init() do @a = U{{}}  @alias = @a  @seen[@a] = 5  @seen[@all[1]] = 6 end
            def on_tick() do @a = @all[0]  @a.friend = @a  @ranks[@a] = 7  @ranks[@all[1]] = 8 end
            def on_draw() do
              @alias.hp += 1
              print(\"#{{@all[2].hp}} #{{@a.friend == @a}} #{{@ranks[@a]}} #{{@ranks[@all[1]]}} #{{@seen[@a]}} #{{@seen[@all[1]]}}\")
              @a.friend = nil
            end"
        )
    };
    let [before, after] = ["hp :: int  friend :: ?U", "friend :: ?U  tags :: []int = [1]  hp :: float"].map(source);
    check(&before, &after, Keep::Persistent, "2 true 7 8 5 6", &[]);
}

#[test]
fn a_struct_becomes_a_class_and_back() {
    let source = |kind| {
        format!(
            "{kind} P do x :: int end  @one :: persistent = P{{ x: 1 }}  @two :: persistent = [@one, @one]
            def on_draw() do @two[0].x += 1  print(\"#{{@one}} #{{@two}}\") end"
        )
    };
    let [value, shared] = ["defstruct", "defclass"].map(source);
    check(&value, &shared, Keep::Persistent, "P{x: 1} [P{x: 2}, P{x: 1}]", &[]);
    check(&shared, &value, Keep::Persistent, "P{x: 1} [P{x: 2}, P{x: 1}]", &[]);
}

#[test]
fn long_chains_of_instances_and_closures_survive() {
    let source = |[link, node]: [&str; 2]| {
        format!(
            "{link} Link do to :: ?Node end  {node} Node do link :: Link end  defclass Step do next :: ?fn() -> Step end
            @head :: persistent ?Node = nil  @step :: persistent = Step{{}}
            def on_tick() do
              for _ in 0..30000 do @head = Node{{ link: Link{{ to: @head }} }}  last = @step  @step = Step{{ next: fn() -> last end }} end
            end
            def on_draw() do
              n = 0  at = @head  step = @step
              while node = at do at = node.link.to  n += 1 end
              while next = step.next do step = next()  n += 1 end
              print(n)
            end"
        )
    };
    let [before, after] = [["defstruct", "defclass"], ["defclass", "defstruct"]].map(source);
    check(&before, &after, Keep::Persistent, "60000", &[]);
}

#[test]
fn a_generic_type_keeps_its_values_when_its_arguments_change() {
    let source = |ty, value| {
        format!(
            "defclass Box[T] do of :: T end  @x :: persistent = Box[{ty}]{{ of: {value} }}  def on_draw() do print(@x.of) end"
        )
    };
    check(&source("int", "3"), &source("float", "0.5"), Keep::Persistent, "3", &[]);
}

/// `make` has these statements, which push closures to `all`. They are called after the reload.
#[track_caller]
fn check_closures(before: &str, after: &str, expected: &str, losses: &[&str]) {
    let source = |body| {
        format!(
            "def make() :: []fn() -> int do all :: []fn() -> int = []\n{body}\nall end  @all :: persistent = make()
            def on_tick() do for f in @all do f() end end  def on_draw() do print(@all.map(fn(f) -> f() end)) end"
        )
    };
    check(&source(before), &source(after), Keep::Persistent, expected, losses);
}

#[test]
fn a_closure_is_matched_by_text_and_then_by_position() {
    let pushing =
        |bodies: &[&str]| bodies.iter().map(|body| format!("all.push(fn() -> {body} end)\n")).collect::<String>();
    let check = |before, after, expected, losses| check_closures(&pushing(before), &pushing(after), expected, losses);
    let lost = ["a closure from `make` has no match"];
    check(&["1", "2"], &["3", "2", "1"], "[1, 2]", &[]);
    check(&["1", "2"], &["10", "20"], "[10, 20]", &[]);
    check(&["1", "2"], &["10", "2", "3"], "[0, 2]", &lost);
    check(&["1", "2"], &["2", "10"], "[0, 2]", &lost);
    check(&["1 + 1"], &["3", "1+1  # moved\n"], "[2]", &[]);
    check(&["\"a b\".len", "\"ab\".len"], &["\"ab\" .len", "9", "\"a b\".len  # moved\n"], "[3, 2]", &[]);
}

#[test]
fn captures_are_matched_by_name_and_stay_shared() {
    let before = "n = 5  step = 1  all.push(fn() -> n += step  n end)  all.push(fn() -> n end)";
    let after = "step = 100  n = 0  all.push(fn() -> n += step * 2  n end)  all.push(fn() -> -n end)";
    check_closures(before, after, "[8, -8]", &[]);
    check_closures(before, "n = 0  all.push(fn() -> n + 1 end)  all.push(fn() -> n end)", "[7, 6]", &[]);
    let lost = ["no match"];
    check_closures("n = 5  all.push(fn() -> n end)", "n = 0  all.push(fn() -> n += 1  n end)", "[6]", &[]);
    check_closures("n = 5  all.push(fn() -> n end)", "m = 1  all.push(fn() -> m end)", "[0]", &lost);
    check_closures("n = 5  all.push(fn() -> n end)", "n = \"\"  all.push(fn() -> n.len end)", "[0]", &lost);
    let narrowed = "xs :: ?[]int = [1]  if xs != nil do all.push(fn() -> xs.len end) end";
    check_closures("xs :: ?[]int = nil  all.push(fn() -> (xs ?? [1]).len end)", narrowed, "[0]", &lost);
    check_closures("xs :: ?[]int = [1, 2]  all.push(fn() -> (xs ?? [1]).len end)", narrowed, "[2]", &[]);
}

#[test]
fn a_function_is_kept_by_name_even_if_nothing_makes_it_a_value_any_more() {
    let source = |functions, first| {
        format!("{functions}  def b() :: int do 2 end  @f :: persistent = {first}  def on_draw() do print(@f()) end")
    };
    let before = source("def a() :: int do 1 end", "a");
    check(&before, &source("def a() :: int do 10 end", "b"), Keep::Persistent, "10", &[]);
    check(&before, &source("", "b"), Keep::Persistent, "2", &["`@f` is initialised afresh"]);
}

#[test]
fn the_types_and_closures_of_sealed_modules_are_told_apart() {
    let version = |folder: &str, [first, second]: [&str; 2]| {
        let main = format!(
            "import \"a\" as a  import \"b\" as b  @x :: persistent = {first}.Box{{ n: {first}.make()() }}
            @f :: persistent = {first}.make()  @g :: persistent = {second}.make()  def on_draw() do print([@x.n, @f(), @g()]) end"
        );
        let library = |n| format!("defstruct Box do n :: int end  def make() :: fn() -> int do fn() -> {n} end end");
        let read = move |path: &Path| match path.file_stem().and_then(|stem| stem.to_str()) {
            Some("a") => Ok(library(1).into()),
            Some("b") => Ok(library(2).into()),
            _ => Ok(main.clone().into()),
        };
        Sources::from_reader(&Path::new(folder).join("main.chasm"), read).unwrap()
    };
    let (program, printed) = (chasm::compile(version("", ["a", "b"]), &Options::default()), Capture::default());
    let mut game = Instance::new(program.unwrap(), printed.settings()).unwrap();
    game.start().unwrap();
    let losses = game.reload(version("./moved", ["b", "a"]), Keep::Persistent).unwrap().losses;
    game.draw().unwrap();
    assert!(printed.take() == "[2, 1, 2]" && losses.len() == 1 && losses[0].contains("`@x`"), "{losses:?}");
}

#[test]
fn a_closure_outlasts_the_last_use_of_its_generic() {
    let source = |tick| {
        format!(
            "import \"collections\"  defstruct Job do name :: string end  def constant[T](x :: T) :: fn() -> T do fn() -> x end end
            @names :: persistent = Heap[string]{{}}  @jobs :: persistent = Heap[Job]{{}}  @f :: persistent ?fn() -> int = nil
            def on_tick() do {tick} end  def on_draw() do if f = @f do print([@names.pop(), @names.pop(), \"#{{f()}}\"]) end end"
        )
    };
    let before = source("for name in [\"c\", \"a\", \"d\", \"b\"] do @names.push(name) end  @f = constant(5)");
    check(&before, &source(""), Keep::Persistent, r#"["a", "b", "5"]"#, &[]);
}
