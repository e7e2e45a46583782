//! The REPL and the console through a pipe. How lines build on each other is tested in the `chasm` crate.

mod support;

use support::running::Running;
use support::{Finished, Workspace};

const GAME: &str = "@speed = 1  @x :: persistent = 0
    def on_init() do print(\"init\") end
    def on_tick() do @x += @speed  if key_down(:space) do @x += 1000 end  assert(@speed >= 0) end
    def on_draw() do draw_rect(0, 0, 4, 4, :red) end
    def on_unload() do print(\"left at #{@x}\") end";

fn piped(workspace: &Workspace, arguments: &[&str], input: impl AsRef<[u8]>) -> Finished {
    workspace.write("typed", input);
    Finished::of(workspace.command(arguments).stdin(std::fs::File::open(workspace.path("typed")).unwrap()))
}

#[track_caller]
fn assert_answers(workspace: &Workspace, arguments: &[&str], input: &str, stdout: &str) {
    let expected = Finished { code: Some(0), stdout: stdout.into(), stderr: String::new() };
    assert_eq!(piped(workspace, arguments, input), expected);
}

#[test]
fn only_values_are_printed() {
    let input =
        "x = 2\n\n# a comment\ndef twice(n :: int) :: int do\n  n * 2\nend\ntwice(\n  x)\n:left\n[1] ==\n [1]\n\"é\"";
    for input in [input.into(), format!("\u{feff}{}", input.replace('\n', "\r\n")), input.replace('\n', "\r")] {
        assert_answers(&Workspace::new(), &[], &input, "4\nleft\ntrue\n\"é\"\n");
    }
    assert_answers(&Workspace::new(), &["--seed", "1"], "name = read_line()\nAda (\nname\n:quit\n1\n", "\"Ada (\"\n");
}

#[test]
fn mistakes_are_told_and_lose_nothing() {
    let input = "x = 1\nx + y\n[x][3]\n:lod a\n:load absent (1).chasm\n:tick -1\n:type\nx\nif true do\n";
    let finished = piped(&Workspace::new(), &[], input);
    assert_eq!((finished.code, finished.stdout.as_str()), (Some(0), "1\n"));
    let parts =
        ["E001", "out of range", "`:help`", "cannot read absent (1).chasm", "`:tick [N]`", "`:type CODE`", "E102"];
    parts.iter().for_each(|part| assert!(finished.stderr.contains(part), "{part}\n{}", finished.stderr));
    assert!(!finished.stderr.contains('\x1b'));
}

#[test]
fn the_session_ends_with_exit_or_unreadable_input() {
    assert_eq!(piped(&Workspace::new(), &[], "exit(5)\n1\n").code, Some(5));
    let finished = piped(&Workspace::new(), &[], b"1\n\xff\n2\n");
    assert!(finished.code == Some(1) && finished.stdout == "1\n" && finished.stderr.contains("UTF-8"), "{finished:?}");
}

#[test]
fn commands_look_into_the_session() {
    let workspace = Workspace::new();
    let input = "xs = [1.5]\n@best :: persistent = \"é\".repeat(99)\n:type xs\n:vars\n:reset\n:vars\n";
    let vars = format!("xs :: []float = [1.5]\n@best :: string = \"{}...  # persistent\n", "é".repeat(59));
    assert_answers(&workspace, &[], input, &format!("[]float\n{vars}"));
    let cases = [
        (":help", ":screenshot [FILE]"),
        (":time 6 *\n7", "42\n"),
        (":time 1", " ms\n"),
        ("def f() do print(1) end\n:dis f", "f: "),
        ("# Says hello.\ndef greet(times :: int) do end\n:doc greet", "greet(times :: int)"),
        (":doc sqrt", "The square root"),
        (":doc xs.push", "Adds an element at the end."),
        (":doc math", "inv_lerp("),
    ];
    for (input, part) in cases {
        let finished = piped(&workspace, &[], input);
        assert!(finished.stdout.contains(part), "{input}: {finished:?}");
    }
}

#[test]
fn several_results_do_not_become_the_last_value() {
    let input = "def two() :: (float, float) do return 1.5, 2.5 end\n7\ntwo()\n:reload\n_";
    assert_eq!(piped(&Workspace::new(), &[], input).stdout, "7\n1.5, 2.5\n7\n");
}

#[test]
fn the_last_value_stays_and_floats_have_all_their_digits() {
    let input = "0.1 + 0.2\n[_, 2.0, 1e300]\nx = _\n_ = 5\nfor _ in 0..2 do end\n[1][2]\n_.len\nf = fn() -> _ + 1 end\n\
        \"a\"\nf()\n:vars\nprint(1.0 / 3.0)";
    let values = "0.30000000000000004\n[0.30000000000000004, 2, 1e300]\n3\n\"a\"\n4\n";
    let variables = "x :: []float = [0.30000000000000004, 2, 1e300]\nf :: fn() -> int = fn\n";
    assert_eq!(piped(&Workspace::new(), &[], input).stdout, format!("{values}{variables}0.333333\n"));
}

#[test]
fn a_question_mark_describes_and_two_show_the_source() {
    let workspace =
        Workspace::with_main("\n# How far.\n@reach = 2\n\n# Twice.\ndef two(n :: int) :: int do\n  n * 2\nend\n");
    let cases = [
        ("two?", "def two(n :: int) :: int\nTwice.\n"),
        ("?@reach", "@reach :: int = 2  # script\nHow far.\n"),
        ("defstruct P do x :: int end  p = P{}\np?\np.x?", "p :: P = P{x: 0}\np.x :: int\n"),
        ("two??", "# main.chasm:6\n# Twice.\ndef two(n :: int) :: int do\n  n * 2\nend\n"),
        ("x = 1  def two(n :: int) :: int do 0 end\n:source two", "# <line 1>\ndef two(n :: int) :: int do 0 end\n"),
        (":source @reach", "# main.chasm:3\n# How far.\n@reach = 2\n"),
        ("x :: ?int = nil\nx ??\n4", "4\n"),
    ];
    for (input, answer) in cases {
        assert_answers(&workspace, &["repl", "main.chasm"], input, answer);
    }
    let finished = piped(&workspace, &[], "sqrt?\n:source inv_lerp\n:source sqrt\nsqrtt??");
    assert!(finished.stdout.contains("The square root") && finished.stdout.contains("def inv_lerp("), "{finished:?}");
    assert!(finished.stderr.contains("no source") && finished.stderr.contains("did you mean"), "{finished:?}");
}

#[test]
fn the_history_is_listed_and_saved_as_a_script_that_runs() {
    let workspace = Workspace::with_main("def base() :: int do 40 end");
    workspace.write("out/notes.txt", "mine");
    let input = ":load main.chasm\ndef f() :: int do oops end\ndef f() :: int do 1 end\n\
        def f(n :: int) :: int do n end\ndef f() :: int do\n  2\nend\nx = base()  x + f()\n_ * f(2)\n[1][x]\n\
        :history 3\n:save out/kept.chasm\n\"more\"\n:save out/kept.chasm\n:save out/notes.txt\n";
    let finished = piped(&workspace, &[], input);
    assert_eq!(finished.stdout, "42\n84\n   6  x = base()  x + f()\n   7  _ * f(2)\n   8  [1][x]\n\"more\"\n");
    assert!(finished.stderr.contains("holds something else") && !finished.stderr.contains("Note"), "{finished:?}");
    assert_eq!(workspace.succeed(&["run", "out/kept.chasm"]), "42\n84\nmore\n");
    assert_eq!(workspace.read("out/notes.txt"), "mine");
    let finished = piped(&workspace, &[], "x = 1\nx = \"a\"\n:save retyped.chasm");
    assert!(finished.stderr.contains("as a file it has errors"), "{finished:?}");
}

#[test]
fn any_part_of_a_tilemap_is_shown() {
    let workspace = Workspace::new();
    let input = "ms = [tilemap_new(200, 100, 8)]  ms[0].set(:terrain, 199, 98, 1234)  ms[0].set(:background, 0, 0, 1)\n\
        :map ms[0] 198 98\n:map ms[0] :background 0 0 2 1";
    let expected = "Tilemap(200 x 100)\nbackground: no tiles there\nterrain:\n        198  199\n  98 |    . 1234\n  99 |    .    .\n\
        Tilemap(200 x 100)\nbackground:\n      0 1\n  0 | 1 .\n";
    assert_answers(&workspace, &[], input, expected);
    let errors =
        piped(&workspace, &[], "m = tilemap_new(2, 2, 8)\n:map m :sky\n:map 1\n:map m 1\n:map m 0 0 501 1").stderr;
    for part in ["no layer \"sky\"", "`1` is not a tilemap", "write it as", "1 to 500"] {
        assert!(errors.contains(part), "{part}\n{errors}");
    }
}

#[test]
fn a_game_is_loaded_ticked_and_pictured_without_a_display() {
    let workspace = Workspace::new();
    workspace.write("my game/main.chasm", format!("@map = tilemap_load(\"level.csv\")\n{GAME}"));
    workspace.write("my game/level.csv", "1,2\n");
    let input = "import \"math\"\n:load my game/main.chasm\n:tick 3\n@x + @map.width\n:input down space\n:tick\n\
        draw_rect(1, 0, 1, 1, 0x0000ffff)\n:screenshot\n";
    assert_answers(&workspace, &[], input, "init\n5\nleft at 1004\n");
    let picture = std::fs::read(workspace.path("screenshot.png")).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(picture)).read_info().unwrap();
    assert_eq!(reader.next_row().unwrap().unwrap().data()[..6], [230, 41, 55, 0, 0, 255]);
}

#[test]
fn a_script_is_loaded_and_reloaded() {
    let workspace = Workspace::with_main("def answer() :: int do oops end");
    let mut running = Running::start(workspace.command(&["repl", "main.chasm"]));
    running.stderr.until("unknown variable `oops`");
    running.enter("mine = 100");
    for answer in 1..3 {
        workspace.write("main.chasm", format!("def answer() :: int do {answer} end"));
        running.enter(":reload\nmine + answer()");
        assert_eq!(running.stdout.next(), format!("10{answer}"));
    }
    assert_eq!(running.exit_code(), Some(0));
}

#[test]
fn the_console_pauses_steps_resumes_and_reloads() {
    let workspace = Workspace::with_main(GAME);
    let mut running = Running::start(workspace.command(&["repl", "main.chasm", "--headless"]));
    running.enter(":pause\n@x = 0\n@speed = 10\n:step 2\n@x");
    assert_eq!([running.stdout.next(), running.stdout.next()], ["init", "20"]);

    running.enter("@speed = -1\n:resume");
    running.stderr.until("assertion failed");
    running.enter("@x");
    assert_eq!(running.stdout.next(), "19");
    running.enter("def on_tick() do if @x < 50 do @x += 1  if @x == 50 do print(\"there\") end end end\n:resume");
    assert_eq!(running.stdout.next(), "there");

    running.enter(":pause\n1");
    assert_eq!(running.stdout.next(), "1");
    workspace.write("main.chasm", GAME.replace("@speed = 1", "@speed = 5"));
    assert_eq!(running.stdout.next(), "init");
    running.enter(":step\n@x\n:reset\n@x\n:quit");
    assert_eq!([(); 4].map(|()| running.stdout.next()), ["55", "init", "0", "left at 0"]);
    assert_eq!(running.exit_code(), Some(0));
}

#[test]
fn with_a_number_of_frames_the_game_outlasts_its_input() {
    let finished = piped(&Workspace::with_main(GAME), &["repl", "main.chasm", "--headless", "--frames", "9"], "");
    assert_eq!(finished.stdout, "init\nleft at 9\n");
}
