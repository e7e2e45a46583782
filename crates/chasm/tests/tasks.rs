//! Tasks across reloads and faults, and their size.

mod support;

use chasm::{Exposure, Instance, Keep, Options, Settings};
use support::{Capture, instance, on_each_back_end, sources};

const GAME: &str = "@tasks :: persistent []Task = []
def on_init() do @tasks.start(scene) end
def on_tick(dt :: float) do @tasks.update(dt) end
def on_draw() do print(\"#{@tasks.len} left\") end
";

fn tick(game: &mut Instance, times: usize) {
    (0..times).for_each(|_| game.tick(1.0).unwrap_or_else(|stopped| panic!("{stopped}")));
}

/// Updates `scene` twice, makes the edits, and compares what the rest of it prints. Without that, it must end with a report.
#[track_caller]
fn check(scene: &str, edits: &[(&str, &str)], expected: Option<&str>) {
    let edited = edits.iter().fold(scene.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    on_each_back_end(|options| {
        let (printed, options) = (Capture::default(), Options { exposure: Exposure::Reload, ..options });
        let mut game = instance(&format!("{GAME}{scene}"), &options, printed.settings());
        game.init().unwrap();
        tick(&mut game, 2);
        let next = sources(&format!("{GAME}{edited}"));
        let losses = game.reload(next, Keep::Persistent).unwrap_or_else(|error| panic!("{error}")).losses;
        printed.take();
        tick(&mut game, 20);
        game.draw().unwrap();
        assert_eq!(printed.take(), expected.map_or("0 left".into(), |lines| format!("{lines}|0 left")));
        let is_told = losses.len() == 1 && losses[0].contains("the task started at test.chasm:2:18 ends");
        assert!(if expected.is_some() { losses.is_empty() } else { is_told }, "{losses:?}");
        assert_eq!(game.count_leaks(), 0);
    });
}

const WALK: &str = "def walk(steps :: int) :: string do
  unused = \"kept\"
  gone = 0
  while gone < steps do
    gone += 1
    next_frame()
    print(gone)
  end
  \"there\"
end
def scene() do
  name = \"Ada\"
  print(name.upper() + \" is \" + walk(3))
  wait(2)
  print(\"over\")
end";

#[test]
fn a_task_goes_on_in_the_new_code_with_its_variables() {
    check(WALK, &[], Some("2|3|ADA is there|over"));
    let edits = [("print(gone)", "print(\"#{unused} #{-gone}\")"), ("Ada", "Bo"), ("\"over\"", "name")];
    check(WALK, &edits, Some("kept -2|kept -3|ADA is there|Ada"));
    check(
        WALK,
        &[("gone = 0", "gone = 0.0  idle = [1]"), ("print(gone)", "print(gone / 2)")],
        Some("1|1.5|ADA is there|over"),
    );
}

#[test]
fn a_call_is_matched_by_its_text_and_else_by_its_position() {
    check(WALK, &[("name = ", "wait(9)  wait(9)  name = ")], Some("2|3|ADA is there|over"));
    check(WALK, &[("walk(3)", "walk(9)")], Some("2|3|ADA is there|over"));
    check(WALK, &[("walk(3)", "walk(9)"), ("wait(2)", "wait(2)  wait(3)")], None);
    check("def scene() do wait(1)  print(1)  wait(1)  print(2) end", &[("print(2)", "wait(5)  print(3)")], Some("3"));
    check("def scene() do wait(1)  print(1)  wait(1)  print(2) end", &[("print(2)", "wait(1)  print(3)")], None);
}

#[test]
fn a_task_without_a_match_ends() {
    check(WALK, &[("walk", "stroll")], None);
    check(WALK, &[("gone", "taken")], None);
    check(WALK, &[("next_frame()", "")], None);
    check(WALK, &[("unused = \"kept\"", "unused = 1"), ("print(gone)", "print(unused)")], None);
    let maybe = "def scene() do  x :: ?[]int = nil  if true do wait(5)  print(1) end end";
    check(maybe, &[("if true", "if x != nil"), ("print(1)", "print(x[0])")], None);
}

#[test]
fn structs_closures_and_inner_tasks_follow_too() {
    let scene = "defstruct Foe do hp :: int end
    def scene() do
      foe, total = Foe{ hp: 7 }, 0
      print([1, 2, 3].map(fn(n) ->
        wait_all([fn() -> wait(1)  total += n end, fn() -> wait(0.5) end])
        n * 10
      end))
      print(\"#{foe} #{total}\")
    end";
    let edits = [("hp :: int", "mana :: int = 5  hp :: float"), ("n * 10", "n * 100"), ("+= n", "+= 2 * n")];
    check(scene, &edits, Some("[10, 200, 300]|Foe{mana: 5, hp: 7} 11"));
}

#[test]
fn loops_keep_their_places_and_their_elements() {
    let scene = "defstruct Foe do hp :: int end
    @foes :: persistent = [Foe{ hp: 1 }, Foe{ hp: 2 }, Foe{ hp: 3 }]
    def scene() do
      for foe in @foes do
        next_frame()
        # change
        foe.hp += 10
      end
      print(@foes.map(fn(foe) -> foe.hp end))
    end";
    check(scene, &[], Some("[11, 12, 13]"));
    check(scene, &[("# change", "if foe.hp == 2 do @foes.remove(0) end")], Some("[12, 13]"));
    let scene = "defstruct Foe do hp :: int end
    def scene() do
      foes :: map[int]Foe = map_new()
      for key in 0..9 do foes[key] = Foe{ hp: key } end
      for key in [0, 1, 3, 5, 7] do foes.del(key) end
      for key, foe in foes do
        foes.del(2)
        foes[key + 100] = Foe{}
        next_frame()
        foe.hp += 10
      end
      print(foes.values().map(fn(foe) -> foe.hp end))
    end";
    check(scene, &[], Some("[14, 16, 18, 0, 0, 0, 0]"));
    check("def scene() do for i in 0..4 do wait(1)  print(i) end end", &[("0..4", "0..3")], Some("1|2"));
}

#[test]
fn a_fault_shows_where_its_tasks_were_started_and_ends_them() {
    let scene = "def divide(n :: int) do wait(1)  print(1 / n) end
def scene() do
  @tasks.start(fn() -> wait(5)  print(\"other\") end)
  wait_all([fn() -> divide(0) end])
end";
    on_each_back_end(|options| {
        let printed = Capture::default();
        let mut game = instance(&format!("{GAME}{scene}"), &options, printed.settings());
        game.init().unwrap();
        tick(&mut game, 1);
        let fault = game.tick(1.0).unwrap_err().to_string();
        let calls: Vec<_> = fault.lines().skip_while(|line| !line.starts_with("Call stack")).skip(1).collect();
        let expected = [
            "  in divide at test.chasm:5:40",
            "  in a closure in scene at test.chasm:8:21",
            "  in a task started at test.chasm:8:3",
            "  in scene at test.chasm:8:3",
            "  in a task started at test.chasm:2:18",
            "  in on_tick at test.chasm:3:29",
        ];
        assert_eq!(calls, expected);
        tick(&mut game, 9);
        game.draw().unwrap();
        assert_eq!(printed.take(), "other|0 left");
    });
}

#[test]
fn a_simple_waiting_task_takes_under_200_bytes() {
    let source = "@tasks :: []Task = []
    def patrol(post :: int) do while true do wait(1)  print(post) end end
    for post in 0..50000 do @tasks.start(fn() -> patrol(post) end) end
    @tasks.update(0)";
    let mut script = instance(source, &Options::default(), Settings::default());
    script.start().unwrap();
    let bytes: usize = script.memory().iter().map(|lifetime| lifetime.1).sum();
    assert!((50_000 * 50..50_000 * 160).contains(&bytes), "{bytes}");
}

#[test]
fn a_program_that_does_not_wait_has_none_of_this() {
    let program = chasm::compile(sources("# wait for it\nprint(1)"), &Options::default()).unwrap();
    assert!(!program.show_ir().contains("task"));
}
