//! `--input`, `--record` and `--stats`.

mod support;

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use support::{BACK_ENDS, Finished, Workspace};

const GAME: &str = r##"
@x = rand()

def on_tick(dt :: float) do
  if key_down(:right) do @x += rand() * dt end
  if key_pressed(:f) do assert(false) end
  if key_pressed(:e) do exit(7) end
  if key_pressed(:q) do quit() end
end

def on_draw() do
  draw_rect(mouse_x(), 0, 5, 5, :red)
  print("#{to_int(@x * 1e15)} #{time()} #{fps()} #{mouse_x()}")
end

def on_unload() do print("unloaded at #{time()}") end
"##;

fn headless(workspace: &Workspace, flags: &[&str]) -> Finished {
    workspace.chasm(&[&["main.chasm", "--headless"], flags].concat())
}

fn with_input(input: &str) -> Workspace {
    let workspace = Workspace::with_main(GAME);
    workspace.write("keys.txt", input);
    workspace
}

#[test]
fn a_recording_replays_to_the_same_end_on_every_back_end() {
    for (ending, code) in [("9 down q", 0), ("9 quit", 0), ("9 down f", 1), ("9 down e", 7), ("", 0)] {
        let workspace = with_input(&format!("2 down right\n3 dt 0.3\n4 mouse 1.5 2\n{ending}"));
        let original = headless(&workspace, &["--input", "keys.txt", "--record", "run.txt", "--frames", "12"]);
        assert_eq!(original.code, Some(code), "{original:?}");
        for back_end in BACK_ENDS {
            assert_eq!(headless(&workspace, &[&["--input", "run.txt"], *back_end].concat()), original, "{ending}");
        }
    }
}

#[test]
fn the_seed_is_the_flags_or_the_files_or_a_new_one() {
    let workspace = with_input("seed -5");
    let seed = |flags: &[&str]| {
        headless(&workspace, &[&["--frames", "1", "--record", "run.txt"], flags].concat());
        let recording = fs::read_to_string(workspace.path("run.txt")).unwrap();
        let seed = recording.strip_prefix("recording 1\nseed ").unwrap().strip_suffix("\n0 dt 0.016666666666666666\n");
        seed.unwrap().to_owned()
    };
    assert_eq!([seed(&["--input", "keys.txt"]), seed(&["--input", "keys.txt", "--seed", "3"])], ["-5", "3"]);
    assert_ne!(seed(&[]), seed(&[]));
}

#[test]
fn a_recording_survives_the_death_of_the_process() {
    let workspace = Workspace::with_main(GAME);
    let mut command = workspace.command(&["main.chasm", "--headless", "--record", "run.txt"]);
    let mut game = command.stdout(Stdio::piped()).spawn().unwrap();
    let (mut output, mut printed) = (BufReader::new(game.stdout.take().unwrap()), String::new());
    (0..50).for_each(|_| _ = output.read_line(&mut printed).unwrap());
    game.kill().and_then(|()| game.wait()).unwrap();
    output.read_to_string(&mut printed).unwrap();

    let replay = headless(&workspace, &["--input", "run.txt"]);
    let frames = replay.stdout.split("unloaded").next().unwrap();
    assert!(printed.strip_prefix(frames).unwrap().lines().count() <= 1, "{replay:?}");
}

#[test]
fn bad_files_are_refused_before_anything_runs() {
    let workspace = with_input("0 down a\n\n5 down spaec\n");
    workspace.write("main.chasm", "print(1)\ndef on_draw() do quit() end");
    for (flags, message) in [
        (["--input", "keys.txt"], "chasm: keys.txt:3: expected a key's name or code"),
        (["--input", "missing.txt"], "chasm: cannot read missing.txt: "),
        (["--record", "missing/run.txt"], "chasm: cannot record to missing/run.txt: "),
        (["--record", "./main.chasm"], "chasm: cannot record to ./main.chasm: that is the program itself"),
    ] {
        let finished = headless(&workspace, &flags);
        assert!(finished.code == Some(1) && finished.stdout.is_empty(), "{finished:?}");
        assert!(finished.stderr.starts_with(message), "{finished:?}");
    }
}

#[test]
fn a_resize_after_the_last_frame_does_not_reach_the_screenshot() {
    let workspace = with_input("0 resize 30 20\n1 resize 9 9\n1 quit");
    headless(&workspace, &["--input", "keys.txt", "--screenshot", "shot.png"]);
    let reader = png::Decoder::new(BufReader::new(fs::File::open(workspace.path("shot.png")).unwrap())).read_info();
    assert_eq!(reader.unwrap().info().size(), (30, 20));
}

#[test]
fn stats_go_to_standard_error_even_after_a_fault() {
    for (input, frames) in [("5 quit", "5"), ("3 down f", "4")] {
        let finished = headless(&with_input(input), &["--input", "keys.txt", "--stats"]);
        let row = |name: &str| -> Vec<&str> {
            finished.stderr.lines().find_map(|line| line.strip_prefix(name)).unwrap().split_whitespace().collect()
        };
        assert_eq!(row("frames:")[0], frames);
        assert_eq!([row("draw calls"), row("quads")], [["1", "1", "1", "0"]; 2]);
        assert_eq!(row("tick ")[1], "ms");
    }
}
