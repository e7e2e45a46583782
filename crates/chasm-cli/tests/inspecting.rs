//! Profiles, and the locals of a fault. Only what has nearly all of the time is asserted, so a busy machine changes nothing.

mod support;

use support::running::Running;
use support::{BACK_ENDS, Workspace};

/// `busy` takes about that many seconds, nearly all of them in `mix`, which is inlined.
const BUSY: &str = "\
def mix(x :: int, by :: int) :: int do
  ((x * 31 + 7) % by * 17 + 3) % by * 13 % by
end
def busy(seconds :: float) :: int do
  total = 1
  until = clock() + seconds
  while clock() < until do
    for _ in 0..20000 do total = mix(total, 1000003 + to_int(seconds)) end
  end
  total
end
";

/// The own and total shares of the row with this name.
#[track_caller]
fn shares(report: &str, name: &str) -> [f64; 2] {
    let mut rows = report.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    let row = rows.find(|row| row.get(2) == Some(&name) && row[1].ends_with('%'));
    let row = row.unwrap_or_else(|| panic!("no row for {name} in:\n{report}"));
    [row[0], row[1]].map(|share| share.strip_suffix('%').unwrap().parse().unwrap())
}

fn repl(workspace: &Workspace, arguments: &[&str], input: &str) -> support::Finished {
    workspace.write("typed", input);
    support::Finished::of(workspace.command(arguments).stdin(std::fs::File::open(workspace.path("typed")).unwrap()))
}

#[test]
fn a_profile_names_inlined_functions_and_their_lines() {
    let workspace = Workspace::with_main(&format!("{BUSY}def main() do\n  print(busy(0.3) > -1)\nend\n"));
    for back_end in ["auto", "vm"] {
        let finished = workspace.chasm(&["run", "main.chasm", "--backend", back_end, "--flamegraph", "stacks.txt"]);
        let report = &finished.stderr;
        assert_eq!((finished.code, finished.stdout.as_str()), (Some(0), "true\n"), "{report}");
        assert!(shares(report, "mix")[0] > 40.0 && shares(report, "main.chasm:2")[0] > 40.0, "{report}");
        assert!(shares(report, "main")[0] < 20.0 && shares(report, "main")[1] > 80.0, "{report}");
        assert!(shares(report, "main.chasm:13")[1] > 80.0, "{report}");
        let stacks = std::fs::read_to_string(workspace.path("stacks.txt")).unwrap();
        assert!(stacks.contains("main (main.chasm);busy (main.chasm);mix (main.chasm) "), "{stacks}");
    }
}

#[test]
fn a_builtin_has_its_own_row_and_a_fault_keeps_the_profile() {
    let workspace = Workspace::with_main(
        "def shout(text :: string) :: int do str_upper(text).len end
         text = str_repeat(\"é\", 100000)
         until = clock() + 0.2
         while clock() < until do text += str_repeat(\"a\", 1 + shout(text) % 2) end
         assert(false)",
    );
    for back_end in ["auto", "vm"] {
        let finished = workspace.chasm(&["run", "main.chasm", "--profile", "--backend", back_end]);
        let report = &finished.stderr;
        assert!(finished.code == Some(1) && report.starts_with("Fault: assertion failed"), "{report}");
        assert!(shares(report, "str_upper")[0] > 50.0 && shares(report, "shout")[1] > 50.0, "{report}");
    }
}

#[test]
fn the_worst_frame_is_explained_by_the_command_and_by_the_console() {
    let game = "@frame = 0\n@sum = 0\ndef on_tick() do\n  if @frame == 7 do @sum = busy(0.4) end\n  @frame += 1\nend\ndef on_draw() do end";
    let workspace = Workspace::with_main(&format!("{BUSY}{game}"));
    let run = workspace.chasm(&["run", "main.chasm", "--profile", "--headless", "--frames", "20"]).stderr;
    let console = repl(&workspace, &["repl", "main.chasm", "--headless"], ":step 2\n:profile 20\n@frame\n").stdout;
    assert!(console.ends_with("\n22\n"), "{console}");
    for report in [run, console] {
        let worst = Vec::from_iter(report.split_once("The worst frames of 20,").expect(&report).1.lines().skip(1));
        assert!(
            worst[0].starts_with("  frame 7: ") && worst[1].ends_with("on_tick > busy > mix  main.chasm:2"),
            "{report}"
        );
    }
}

#[test]
fn the_repl_profiles_and_times_code() {
    let workspace = Workspace::with_main(BUSY);
    let finished = repl(&workspace, &["repl", "main.chasm"], ":profile busy(0.2)\n:time busy(0.05)\n:profile\n");
    assert!(shares(&finished.stdout, "mix")[0] > 40.0, "{finished:?}");
    let running = finished.stdout.split_once(" ms, ran in ").unwrap().1.strip_suffix(" ms\n").unwrap();
    assert!(running.parse::<f64>().unwrap() >= 50.0, "{finished:?}");
    assert!(finished.stderr.contains("`:profile CODE`"), "{finished:?}");
}

#[test]
fn a_flame_graph_replaces_only_another() {
    let workspace = Workspace::with_main("print(1)");
    workspace.write("notes.txt", "buy 2\n");
    for (name, why) in [("main.chasm", "the program itself"), ("notes.txt", "not a profile"), ("no/f", "its folder")] {
        let finished = workspace.chasm(&["run", "main.chasm", "--flamegraph", name]);
        assert!(
            finished.code == Some(1) && finished.stdout.is_empty() && finished.stderr.contains(why),
            "{finished:?}"
        );
    }
}

#[test]
fn the_clock_moves_within_a_frame_and_stays_out_of_a_recording() {
    let game = "def on_draw() do\n  began = clock()\n  while clock() == began do end\nend";
    let record = |source| {
        let workspace = Workspace::with_main(source);
        workspace.succeed(&["run", "main.chasm", "--headless", "--frames", "3", "--seed", "1", "--record", "run.txt"]);
        std::fs::read_to_string(workspace.path("run.txt")).unwrap()
    };
    assert_eq!(record(game), record("def on_draw() do end"));
}

const AGENTS: &str = "\
defstruct Agent do
  id :: int
  speed :: float
end
defclass Leader do name :: string end
def think(agent :: ref Agent, costs :: []int, leader :: ?Leader) do
  unused = \"agent #{agent.id}\"
  if found = leader do
    print(found.name)
  else
    agent.speed += to_float(costs[agent.id])
  end
end
def on_tick() do
  agents = [Agent{ id: 0, speed: 0.5 }, Agent{ id: 7, speed: 1.5 }]
  for turn in 0..agents.len do
    gone = turn
    if turn >= 0 do inner = gone  assert(inner >= 0) end
    think(agents[turn], [4], nil)
  end
end
def on_draw() do end
";

const AGENTS_LOCALS: &str = "  in think at main.chasm:11:29
    agent = Agent{id: 7, speed: 1.5}
    costs = [4]
    leader = nil
    unused = \"agent 7\"
  in on_tick at main.chasm:19:5
    agents = [Agent{id: 0, speed: 4.5}, Agent{id: 7, speed: 1.5}]
    turn = 1
    gone = 1
";

#[test]
fn a_fault_lists_the_same_locals_on_every_back_end_and_only_if_asked() {
    let workspace = Workspace::with_main(AGENTS);
    for back_end in BACK_ENDS {
        let finished = workspace.chasm(&[&["run", "main.chasm", "--headless", "--debug"], *back_end].concat());
        assert!(finished.stderr.ends_with(AGENTS_LOCALS), "{back_end:?}: {}", finished.stderr);
    }
    assert!(!workspace.chasm(&["run", "main.chasm", "--headless"]).stderr.contains("turn = "));
}

#[test]
fn a_local_that_a_call_is_changing_is_never_listed_with_its_old_value() {
    let workspace = Workspace::with_main(
        "def bump(n :: ref int, by :: int) do n += 1  print(n / by) end
        count, other = 0, 7
        bump(count, 1)
        bump(other, 0)",
    );
    for back_end in BACK_ENDS {
        let finished = workspace.chasm(&[&["run", "main.chasm", "--debug"], *back_end].concat());
        let locals = Vec::from_iter(finished.stderr.lines().filter_map(|line| line.strip_prefix("    ")));
        assert_eq!(locals, ["n = 8", "by = 0", "count = 1", "other = (not known)"], "{back_end:?}");
    }
}

#[test]
fn watch_and_the_console_list_locals() {
    let workspace = Workspace::with_main(AGENTS);
    let console = repl(&workspace, &["repl", "main.chasm", "--headless"], ":tick\n");
    assert!(console.stderr.contains(AGENTS_LOCALS), "{}", console.stderr);
    Running::start(workspace.command(&["watch", "main.chasm", "--headless"]))
        .stderr
        .until("    agent = Agent{id: 7, speed: 1.5}");
}

#[test]
fn the_calls_of_a_task_and_of_a_recursion_have_their_own_locals() {
    let workspace = Workspace::with_main(
        "def down(n :: int) :: int do if n == 0 do 1 / n else down(n - 1) end end
def walk(steps :: int) do
  for step in 0..steps do
    next_frame()
    if step == 1 do print(down(2)) end
  end
end
def patrol(name :: string) do
  walk(3)
end
task = task_new(fn() -> patrol(\"guard\") end)
for _ in 0..5 do task.update(1.0) end",
    );
    for back_end in BACK_ENDS {
        let finished = workspace.chasm(&[&["run", "main.chasm", "--debug"], *back_end].concat());
        let locals = Vec::from_iter(finished.stderr.lines().filter_map(|line| line.strip_prefix("    ")));
        let expected =
            ["n = 0", "n = 1", "n = 2", "steps = 3", "step = 1", "name = \"guard\"", "task = Task{done: false}"];
        assert_eq!(locals, expected, "{back_end:?}: {}", finished.stderr);
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_sum_is_vectorised_though_each_turn_stores_it() {
    let source = "@shown = 0  sum = 0  for x in array_fixed(100 + args().len, 2) do sum += x * 8 + 1  @shown = sum end  print(@shown)";
    let workspace = Workspace::with_main(source);
    assert!(workspace.succeed(&["dis", "main.chasm"]).ends_with(": vectorised\n"));
    assert_eq!(workspace.succeed(&["run", "main.chasm"]), "1700\n");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn dis_says_which_loops_are_vectorised() {
    let source = "\
xs = array_fixed(100 + args().len, 1.5)
for i in 0..xs.len do
  xs[i] = xs[i] * xs[i] + 2.0
end
for x in xs do
  print(x)
end
";
    let listing = Workspace::with_main(source).succeed(&["dis", "main.chasm"]);
    let verdicts = Vec::from_iter(listing.lines().filter_map(|line| line.strip_prefix("loop in ")?.split_once(" at ")));
    assert_eq!(verdicts.len(), 2, "{listing}");
    assert!(verdicts[0].1.starts_with("main.chasm:2:") && verdicts[0].1.ends_with(": vectorised"), "{listing}");
    assert!(
        verdicts[1].1.starts_with("main.chasm:5:") && verdicts[1].1.contains("not vectorised, because"),
        "{listing}"
    );
}
