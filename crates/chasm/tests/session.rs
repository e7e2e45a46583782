//! Code that is evaluated line by line.

mod support;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use chasm::{Error, Keep, Options, Reason, Session, Settings};
use support::{Capture, on_each_back_end};

fn session(options: Options, printed: &Capture) -> Session {
    let builtins = options.builtins.iter().copied().chain(chasm_game::builtins()).collect();
    Session::new(Options { builtins, ..options }, Settings { system_access: true, ..printed.settings() }).unwrap()
}

/// Each line is code, and after `=>` what it prints and gives, or after `!>` a part of its error.
#[track_caller]
fn converse(session: &mut Session, printed: &Capture, transcript: &str) {
    for line in transcript.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (code, expected) = line.split_once(" => ").or(line.split_once(" !> ")).unwrap_or((line, ""));
        match session.evaluate(code) {
            Ok(evaluated) => {
                assert!(!line.contains(" !> "), "`{code}` should fail");
                assert_eq!(
                    printed.take() + &evaluated.value.unwrap_or_default().replace('\n', "|"),
                    expected,
                    "{code}"
                );
            }
            Err(error) => assert!(line.contains(" !> ") && error.to_string().contains(expected), "{code}\n{error}"),
        }
    }
}

#[track_caller]
fn check(transcript: &str) {
    on_each_back_end(|options| {
        let printed = Capture::default();
        converse(&mut session(options, &printed), &printed, transcript);
    });
}

#[test]
fn values_are_shown_and_lines_run_once() {
    check(
        r##"
        1 + 2 => 3
        print("once") => once
        x = 2  y = "#{x}"  y + "!" => "2!"
        if x > 1 do print(1) end => 1
        if x > 1 do :yes else :no end => yes
        def two() :: (int, string) do return 1, "b" end
        two() => 1, "b"
        a, b = two()
        for i in 0..3 do x += i  b += "c" end
        "#{x} #{a} #{b}" => "5 1 bccc"
        i !> unknown variable `i`
        def sees() :: int do x end !> make it an attribute, `@x`
        def main() do print("main") end
        main() => main
        m = min(1, 2)
        m / 2 => 0.5
        "##,
    );
}

#[test]
fn names_can_be_declared_again() {
    check(
        r##"
        x = 1
        x = "#{x}!"
        x => "1!"
        x = 1.5  x = 2  x / 4 => 0.5
        x :: int = 2
        x / 4 => 0
        x += "s" !> E002
        @speed :: persistent = 1
        @speed = 2.5
        @other = 1
        @speed = @other !> E008
        @sum = @speed + x
        @sum => 4.5
        "##,
    );
}

#[test]
fn a_new_definition_changes_its_callers() {
    check(
        r##"
        def base() :: int do 1 end
        def twice() :: int do base() * 2 end
        def base() :: int do 21 end
        twice() => 42
        def base() :: int do oops end !> unknown variable
        twice() => 42
        def base() :: string do "s" end
        twice() !> E002
        def twice() :: string do base() + base() end
        twice() => "ss"
        def f() do end  def f() do end !> defined twice
        "##,
    );
}

#[test]
fn values_follow_a_type_that_is_defined_anew() {
    check(
        r##"
        defstruct P do x :: int end
        enum Mood { Calm, Wild }
        ps = [P{ x: 1 }]  alias = ps  mood = Mood.Wild  @tag = :kept
        defstruct Q do p :: P end
        q = Q{}
        defstruct P do y :: string = "new"  x :: float end
        alias.push(P{})
        ps => [P{y: "new", x: 1}, P{y: "new", x: 0}]
        enum Mood { Wild, Calm }
        "#{q} #{mood} #{@tag}" => "Q{p: P{y: \"new\", x: 0}} Wild kept"
        enum Mood { Odd }
        mood => Odd
        "##,
    );
}

#[test]
fn an_empty_container_takes_its_type_from_a_later_line() {
    check(
        r##"
        names = []
        names => []
        names.push(oops) !> unknown variable
        names.push("a")
        @seen = map_new()
        def see(name :: string) do @seen[name] = true end
        see("x")
        a = []
        b = a
        b.push(1)
        c = array_new(4)
        d = map_new()
        "c and d" => "c and d"
        c = ["kept"]
        d[c[0]] = c
        f = []
        @g = f !> a top-level variable
        @e = []
        @e = ["e"]
        "#{c} #{d} #{@e}" => "[\"kept\"] {\"kept\": [\"kept\"]} [\"e\"]"
        "#{names} #{@seen} #{a}" => "[\"a\"] {\"x\": true} [1]"
        "##,
    );
}

#[test]
fn errors_and_faults_lose_nothing() {
    check(
        r##"
        n = 0  text = ""  @list = [1]
        for i in 0..5 do n += 1  text += "#{i}"  assert(i < 2) end !> assertion failed
        "#{n} #{text}" => "3 012"
        early = [1]  n = "now text"  late = [early[5]] !> out of range
        "#{early} #{n}" => "[1] now text"
        late !> unknown variable
        @list :: []string = ["x"]  @bad = [1][2]  def reads() :: int do @bad end !> out of range
        @list => [1]
        reads() !> unknown function
        n = ( !> E10
        n => "now text"
        "##,
    );
}

#[test]
fn an_interrupt_keeps_what_the_loop_has_done() {
    on_each_back_end(|options| {
        let printed = Capture::default();
        let flag = Rc::new(OnceCell::<Arc<AtomicBool>>::new());
        let pressed = flag.clone();
        let press = move || pressed.get().unwrap().store(true, Ordering::Relaxed);
        let mut session = session(options.function("press", press), &printed);
        flag.set(session.instance().interrupt_flag()).unwrap();
        let outcome =
            session.evaluate("extern fn press()  n = 0  while true do n += 1  if n == 1000 do press() end end");
        assert!(matches!(outcome, Err(Error::Stopped(stopped)) if stopped.reason == Reason::Interrupted));
        converse(&mut session, &printed, "for i in 0..3 do end  n >= 1000 => true");
    });
}

#[test]
fn long_values_are_cut_short_and_maps_are_grids() {
    let printed = Capture::default();
    let mut session = session(Options::default(), &printed);
    let mut show = |code| session.evaluate(code).unwrap().value.unwrap();
    let numbers = show("array_filled(1000000, 7)");
    assert!(
        numbers.starts_with("[\n  7, 7, ")
            && numbers.ends_with("7, ... 999900 more\n]")
            && numbers.lines().count() == 6,
        "{numbers}"
    );
    assert!(show("\"ab\".repeat(5000)").ends_with("ab\"... 8000 more bytes"));
    let foes = show("defstruct Foe do name :: string  hp :: int end  array_filled(5, Foe{ name: \"a, [b\" })");
    assert_eq!(foes, format!("[\n{}\n]", ["  Foe{name: \"a, [b\", hp: 0}"; 5].join(",\n")));
    let map = show("m = tilemap_new(3, 2, 16)  m.set(:terrain, 1, 0, 11)  m.set(:terrain, 2, 1, 99)  m");
    assert_eq!(map, "Tilemap(3 x 2), tiles of 16 x 16\nterrain:\n  .b.\n  ..#");
}

#[test]
fn types_and_bytecode_are_shown_without_running() {
    let printed = Capture::default();
    let mut session = session(Options::default(), &printed);
    converse(
        &mut session,
        &printed,
        "def noisy(n :: int) :: []int do print(1)  return [n] end\nx = 1  @y :: frame = 2.0",
    );
    assert_eq!(session.type_of("noisy(x)").unwrap(), "[]int");
    assert!(session.disassemble("noisy").unwrap().starts_with("noisy: "));
    assert!(session.disassemble("x * 3").unwrap().starts_with("the top level: "));
    let variables: Vec<_> = session.variables().into_iter().map(|one| (one.name, one.type_name)).collect();
    assert_eq!(format!("{variables:?} {}", printed.take()), r#"[("@y", "float"), ("x", "int")] "#);
}

#[test]
fn a_variable_follows_a_renamed_type_and_is_not_dropped_in_silence() {
    let (folder, printed) = (tempfile::tempdir().unwrap(), Capture::default());
    let (path, mut session) = (folder.path().join("types.chasm"), session(Options::default(), &printed));
    let load = |session: &mut Session, text: &str| {
        std::fs::write(&path, text).unwrap();
        session.load(&path).map(|remarks| remarks.losses)
    };
    load(&mut session, "defstruct A do n :: int end").unwrap();
    converse(&mut session, &printed, "all = [A{ n: 4 }]");
    load(&mut session, "\n").unwrap_err();
    assert_eq!(load(&mut session, "defstruct B do n :: int end").unwrap(), [""; 0]);
    converse(&mut session, &printed, "all => [B{n: 4}]");
    assert_eq!(load(&mut session, "# Nothing.").unwrap(), ["`all` is dropped, since its type is gone"]);
}

#[test]
fn a_console_changes_a_running_game() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let game = "import \"rules\"  @speed = 1  @x :: persistent = 0  @seen :: frame = array_fixed(9, 0)
        def on_init() do print(\"init\") end
        def on_tick() do @x += step()  @seen.push(@x) end
        def on_draw() do print(@seen) end";
    on_each_back_end(|options| {
        write("game.chasm", game);
        write("rules.chasm", "def step() :: int do @speed end");
        let printed = Capture::default();
        let mut session = session(options, &printed);
        let frame = |session: &mut Session| {
            session.instance().tick(0.0).and_then(|()| session.instance().draw()).unwrap();
            printed.take()
        };
        session.load(&folder.path().join("game.chasm")).unwrap();
        session.instance().init().unwrap();
        assert_eq!(frame(&mut session), "init|[1]");
        converse(
            &mut session,
            &printed,
            "@speed = 10\nmine = [@x]  @note = \"kept\"\ndef helper() :: int do step() end",
        );
        assert_eq!(frame(&mut session), "[11]");
        converse(&mut session, &printed, "def step() :: int do 100 end\ndef step() do end !> E002");
        assert_eq!(frame(&mut session), "[111]");

        write("rules.chasm", "def step( do");
        session.reload(Keep::Persistent).unwrap_err();
        assert_eq!(frame(&mut session), "[211]");
        write("game.chasm", &game.replace("import \"rules\"", "def step() :: int do @speed * 2 end"));
        session.reload(Keep::Persistent).unwrap();
        assert_eq!(frame(&mut session), "init|[213]");
        converse(&mut session, &printed, "\"#{mine} #{@note} #{helper()}\" => \"[1] kept 2\"");
        assert_eq!(session.sources().paths().count(), 1);
    });
}

#[test]
fn closures_outlast_their_lines_and_new_definitions() {
    check(
        "n = 1
        bump = fn() -> n += 1  n end
        n = 10
        [bump(), n] => [11, 11]
        def next(x :: int) :: int do x + 1 end
        all = [next, fn(x :: int) -> next(x) * 10 end]
        def next(x :: int) :: int do x + 2 end
        def next(x :: string) :: string do x + x end
        all.map(fn(f) -> f(1) end) => [3, 30]
        defclass Unit do hp :: int  pal :: ?Unit end
        a = Unit{ hp: 3 }  a.pal = a
        hit = fn() -> a.hp -= 1 end
        defclass Unit do hp :: int  pal :: ?Unit  mp :: int = 7 end
        hit()  a.pal => Unit{hp: 2, pal: Unit{...}, mp: 7}
        [bump(), n, all[1](1)] => [12, 12, 30]
        def next(x :: int) :: bool do true end
        all[1](1) !> no longer compiles",
    );
}

#[test]
fn generics_operators_and_optionals_are_typed_in() {
    check(
        r#"defstruct Pair[T] do a :: T  b :: ?T end
        p = Pair[string]{ a: "x" }
        p.b => nil
        square = fn(x) -> x * x end
        square(1.5) => 2.25
        p.b = "y"
        defstruct Pair[T] do b :: ?T  a :: T end
        p => Pair[string]{b: "y", a: "x"}
        def +[T](p :: Pair[T], q :: Pair[T]) :: Pair[T] do Pair[T]{ a: p.a + q.a } end
        (p + p).a => "xx"
        def same[T](x :: T) :: T do x end
        same !> depends on its arguments"#,
    );
}

#[test]
fn a_task_goes_on_across_lines_and_in_new_definitions() {
    check(
        r##"
        defstruct P do x :: int end
        def count(p :: P) do for i in [1, 2, 3, 4, 5, 6, 7] do wait(1)  print(i + p.x) end end
        t = task_new(fn() -> [10].map(fn(x) -> count(P{ x })  x end) end)
        t.update(1)
        t.update(1) => 11
        other = task_new(fn() -> wait(1)  print(1 / 0) end)  other.update(1)
        t.update(1) => 12
        def count(p :: P) do for i in [1] do wait(1)  print(-i - p.x) end end
        t.update(1) => -13
        defstruct P do y :: int = 3  x :: int end
        t.update(1) => -14
        other.update(1) !> in a task started at <line 6>:1:9
        other.done => true
        t.update(1) => -15
        wait(1) !> only a task can wait
        def count(p :: P) do end
        t.done => true
        "##,
    );
}
