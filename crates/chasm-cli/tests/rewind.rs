//! Going back in time from the console.

mod support;

use std::fmt::Write;

use support::running::Running;
use support::{Finished, Workspace, repository};

/// Its `@seen` depends on all that a game can observe, in every frame so far.
const EVERYTHING: &str = include_str!("games/everything.chasm");

const JUMP: &str = "@lift = 10  @y = 0  @top = 0
    def on_tick() do
      if key_pressed(:space) do @y += @lift end
      @top = max(@top, @y)
      @y = max(@y - 1, 0)
    end
    def on_draw() do end";

/// The game is loaded, not started, so that no frame runs by itself.
fn console(workspace: &Workspace, flags: &[&str], input: &str) -> Finished {
    workspace.write("typed", format!(":load game/main.chasm\n{input}"));
    let mut command = workspace.command(&[&["repl"], flags].concat());
    Finished::of(command.stdin(std::fs::File::open(workspace.path("typed")).unwrap()))
}

#[track_caller]
fn assert_answers(source: &str, input: &str, stdout: &str) {
    let workspace = Workspace::new();
    workspace.write("game/main.chasm", source);
    assert_eq!(
        console(&workspace, &[], input),
        Finished { code: Some(0), stdout: stdout.into(), stderr: String::new() }
    );
}

/// Goes back and forth to random frames, and compares every attribute and pixel there with a straight run's.
fn check_against_straight_run(prepare: impl Fn() -> Workspace, [input, backend]: [&str; 2], frames: u64) {
    let (mut random, flags) =
        (fastrand::Rng::with_seed(frames), ["--seed", "7", "--input", input, "--backend", backend, "--debug-heap"]);
    let attributes = console(&prepare(), &flags, ":vars").stdout;
    let names = attributes.lines().filter(|line| line.starts_with('@')).filter_map(|line| line.split(' ').next());
    // A save has all of a value, which printing a map, a closure or a task does not.
    let names: Vec<&str> = names.collect();
    let fields: String = names.iter().map(|name| format!("save_value(\"FRAME {}\", {name})  ", &name[1..])).collect();
    let look = |frame: u64| {
        let observed = format!("{fields} save_value(\"FRAME\", \"#{{time()}} #{{fps()}} #{{mouse_x()}}\")");
        format!(":screenshot {frame}.png\n{}\n", observed.replace("FRAME", &frame.to_string()))
    };
    let mut targets: Vec<u64> = (0..4).map(|_| random.u64(1..frames)).collect();
    let (mut rewound, mut now) = (format!(":tick {frames}\n"), frames);
    for &target in targets.iter().chain([&frames]) {
        let (command, count) = if target < now { ("rewind", now - target) } else { ("tick", target - now) };
        _ = write!(rewound, ":{command} {count}\n{}", look(target));
        now = target;
    }
    targets.push(frames);
    targets.sort();
    let steps = targets.iter().zip([0].iter().chain(&targets));
    let straight: String = steps.map(|(&target, now)| format!(":tick {}\n{}", target - now, look(target))).collect();

    let [straight, rewound] = [straight, rewound].map(|typed| {
        let workspace = prepare();
        let finished = console(&workspace, &[&flags[..], &["--saves", "saves"]].concat(), &typed);
        assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""));
        workspace
    });
    let saves = support::files_in(&straight.path("saves"), "json");
    let saves: Vec<_> = saves.iter().map(|path| format!("saves/{}", path.file_name().unwrap().display())).collect();
    assert!(saves.len() > names.len() && !names.is_empty());
    saves.iter().for_each(|save| assert_eq!(straight.read(save), rewound.read(save), "{save}"));
    for picture in targets.iter().map(|frame| format!("{frame}.png")) {
        assert!(straight.pixels(&picture) == rewound.pixels(&picture), "{picture}");
    }
}

fn check_example(name: &str, frames: u64) {
    let prepare = || {
        let workspace = Workspace::new();
        for entry in std::fs::read_dir(repository().join("examples").join(name)).unwrap().map(Result::unwrap) {
            workspace.write(&format!("game/{}", entry.file_name().display()), std::fs::read(entry.path()).unwrap());
        }
        workspace
    };
    check_against_straight_run(
        prepare,
        [repository().join(format!("tests/examples/{name}.txt")).to_str().unwrap(), "vm"],
        frames,
    );
}

#[test]
fn the_platformer_goes_back_exactly() {
    check_example("platformer", 600);
}

#[test]
fn the_digger_goes_back_exactly() {
    check_example("digger", 90);
}

#[test]
fn the_rpg_goes_back_exactly() {
    check_example("rpg", 700);
}

#[test]
fn the_roguelike_goes_back_exactly() {
    check_example("roguelike", 60);
}

#[test]
fn the_skirmish_goes_back_exactly() {
    check_example("skirmish", 50);
}

#[test]
fn all_that_a_game_can_observe_goes_back_exactly() {
    let prepare = || {
        let workspace = Workspace::new();
        workspace.write("game/main.chasm", EVERYTHING);
        let mut random = fastrand::Rng::with_seed(3);
        let events = ["down a", "up a", "text é", "mouse 9 3", "mouse 2 8", "wheel 1", "dt 0.03", "clipboard \"x\""];
        let lines = (0..150).map(|frame| format!("{frame} {}\n", random.choice(events).unwrap()));
        workspace.write("input.txt", lines.collect::<String>());
        workspace
    };
    [50, 150].into_iter().for_each(|frames| check_against_straight_run(prepare, ["input.txt", "auto"], frames));
}

#[test]
fn repeated_frames_print_and_write_nothing_and_get_what_they_got() {
    let workspace = Workspace::new();
    let game = "@n = 0  @clock = 0.0  @line = \"\"
        def on_tick() do
          @n += 1
          print(@n)  eprint(@n)  file_write(\"/dev/stderr\", \".\")
          file_write(\"n.txt\", \"#{@n}\")  save_value(\"n\", @n)
          if @n == 2 do @clock = time_now()  @line = read_line()  file_write(\"clock.txt\", \"#{@clock - 1e9:.6}\") end
        end
        def on_draw() do end";
    workspace.write("game/main.chasm", game);
    let input = ":tick 5\nread\n:rewind 2\n[@n, load_value(\"n\", 0), str_to_int(file_read(\"n.txt\"))]\n@line\n\
        file_read(\"clock.txt\") == \"#{@clock - 1e9:.6}\"\n:rewind 9\n[save_exists(\"n\"), file_exists(\"n.txt\")]";
    let finished = console(&workspace, &["--saves", "saves"], input);
    assert_eq!(finished.stdout, "1\n2\n3\n4\n5\n[3, 3, 3]\n\"read\"\ntrue\n[false, false]\n");
    assert_eq!(finished.stderr, "1.2.3.4.5.Note: went back 3 frames, which is all there are\n");
    assert!(workspace.read("n.txt") == "5" && workspace.read("saves/n.json").contains('5'));
}

#[test]
fn typed_changes_go_back_but_variables_and_definitions_stay() {
    let input = ":tick 5\n@y = 100\n:tick 5\nmine = @y\n@late = 7\ndef f() :: int do @y + @late end\n\
        :rewind 3\n[@y, mine, f()]\n:rewind 2\n@y\n:rewind\n@y";
    assert_answers(JUMP, input, "[98, 95, 105]\n100\n0\n");
}

#[test]
fn running_on_takes_new_input_and_a_replay_the_old() {
    let input = ":tick 5\n:input down space\n:tick 5\n:rewind 5\n@lift = 30\n:replay\n@top\n:replay 4\n@y\n:rewind 5\n:tick 5\n@top";
    assert_answers(JUMP, input, "30\n25\n0\n");
}

#[test]
fn a_replay_that_faults_keeps_the_input_after_the_fault() {
    let source = JUMP.replace("@y += @lift end", "@y += @lift end  assert(@lift > 0 or time() < 0.04)");
    let workspace = Workspace::new();
    workspace.write("game/main.chasm", source);
    let input =
        ":tick 8\n:input down space\n:tick 2\n:rewind 9\n@lift = 0\n:replay\n:rewind 2\n@lift = 30\n:replay\n@top";
    let finished = console(&workspace, &[], input);
    assert!(finished.stdout == "30\n" && finished.stderr.contains("assertion failed"), "{finished:?}");
}

#[test]
fn a_fault_is_left_behind_and_comes_again() {
    let workspace = Workspace::new();
    workspace.write("game/main.chasm", "@n = 0  def on_tick() do @n += 1  assert(@n != 4) end  def on_draw() do end");
    let finished = console(
        &workspace,
        &[],
        ":rewind\n:tick 9\n:rewind 2\n@n\n:replay\n@n\n:tick 3\n:rewind 2\n@n\n:reset\n:rewind",
    );
    assert_eq!(finished.stdout, "2\n4\n5\n");
    let count = |part| finished.stderr.matches(part).count();
    assert_eq!([count("Fault: assertion failed"), count("no frame has run")], [2, 2], "{}", finished.stderr);
}

#[test]
fn the_past_takes_on_edited_code_and_types() {
    let with_type = |fields| format!("defstruct S do {fields} end  @s :: persistent = [S{{}}]\n{JUMP}");
    let workspace = Workspace::with_main(&with_type("a :: int = 1"));
    let mut running = Running::start(workspace.command(&["repl"]));
    running.enter(":load main.chasm\n:tick 5\n:input down space\n:tick 5\n@top");
    assert_eq!(running.stdout.next(), "10");
    workspace.write("main.chasm", with_type("a :: int = 1  b :: int = 2").replace("@lift = 10", "@lift = 20"));
    running.enter(":reload\n@top\n:rewind 2\n[@y, @lift, @s[0].b]\n:rewind 5\n:replay\n@top");
    assert_eq!([(); 3].map(|()| running.stdout.next()), ["0", "[7, 20, 2]", "20"]);
}

#[test]
fn a_loop_is_tuned_by_lines_and_by_saves() {
    let game = JUMP.replace("@top = max", "if @y > @top do print(\"top #{@y}\") end  @top = max");
    let workspace = Workspace::with_main(&game);
    let mut running = Running::start(workspace.command(&["repl", "main.chasm", "--headless"]));
    running.enter(":pause\n:step 3\n:input down space\n:step 3\n:loop 5");
    assert_eq!([(); 3].map(|()| running.stdout.next()), ["top 10"; 3]);
    running.enter("@lift = 15");
    running.stdout.until("top 15");
    assert_eq!(running.stdout.next(), "top 15");
    workspace.write("main.chasm", game.replace("@lift = 10", "@lift = 25"));
    running.stdout.until("top 25");
    assert_eq!(running.stdout.next(), "top 25");
}

#[test]
fn the_past_has_limits() {
    let workspace = Workspace::new();
    workspace.write("game/main.chasm", "@xs = [0]  def on_draw() do end");
    let finished = console(&workspace, &[], ":tick 60000\n:rewind 36000\n:rewind 24000");
    assert_eq!(finished.stderr.matches("all there are").count(), 1, "{finished:?}");
    let input = ":tick\n@xs = array_fixed(17_000_000, 0)\n:tick\n:rewind";
    assert!(console(&workspace, &[], input).stderr.contains("over 128 MB"));
    let input = ":tick\n@xs = array_fixed(17_000_000, 0)\n:tick\n@xs = []\n:tick 2\n:rewind";
    assert_eq!(console(&workspace, &[], input).stderr, "");
    let finished = console(&workspace, &["--record", "run.txt"], ":tick 3\n:rewind\n:tick 5");
    assert!(finished.stderr.contains("recording ends") && workspace.read("run.txt").matches(" dt ").count() == 3);
}
