//! `--input`, `--record` and `--stats`.

mod support;

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use support::{BACK_ENDS, Finished, Workspace, repository};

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
fn a_recording_of_the_first_release_still_replays() {
    let [game, recording] =
        ["main.chasm", "run.txt"].map(|name| repository().join(format!("tests/recordings/released/{name}")));
    let workspace = Workspace::new();
    let printed = workspace.succeed(&[game.to_str().unwrap(), "--headless", "--input", recording.to_str().unwrap()]);
    assert_eq!(printed, "4506 é 4506 1798903256037 12\n");
    assert_eq!(fs::read_dir(workspace.path("")).unwrap().count(), 0);
}

const WRITER: &str = r##"
@map = if asset_exists("world.tmj") do tilemap_load("world.tmj") else tilemap_new(2, 1, 8) end

def on_draw() do
  @map.set(:terrain, 0, 0, @map.get(:terrain, 0, 0) + 1)
  @map.save("world.tmj")
  print("#{args()} #{file_exists("log")} #{file_read("log").len} #{file_read("./game/../game/world.tmj").len > 0}")
  file_write("log", file_read("log") + "+")
  file_write("game/level.csv", "#{@map.get(:terrain, 0, 0)}")
  print(tilemap_load("level.csv").get(:terrain, 0, 0))
  if time() > 0 do file_write("absent/fails", "") end
end
"##;

#[test]
fn a_replay_finds_files_as_they_were_and_changes_none() {
    let workspace = Workspace::new();
    workspace.write("game/main.chasm", WRITER);
    let files = || ["log", "game/world.tmj", "game/level.csv"].map(|name| fs::read(workspace.path(name)).ok());
    let record = |name| workspace.chasm(&["game", "a \"b\"", "--headless", "--record", name]);
    let first = record("first");
    workspace.write("log", b"\xff\r\n");
    let second = record("second");
    assert!(
        first.stdout.starts_with("[\"a \\\"b\\\"\"] false 0 true\n1\n") && second.stdout.ends_with("true 4 true\n4\n"),
        "{first:?} {second:?}"
    );
    assert!(first.stderr.contains("its folder does not exist"));
    let before = files();
    fs::create_dir(workspace.path("absent")).unwrap();
    for (recording, original) in [("first", first), ("second", second)] {
        assert_eq!(workspace.chasm(&["game", "--headless", "--input", recording, "--record", "copy"]), original);
        assert_eq!(workspace.chasm(&["game", "--headless", "--input", "copy"]), original);
        assert_eq!(files(), before);
    }
}

#[test]
fn a_replay_says_when_a_file_that_it_only_reads_has_changed() {
    let workspace = Workspace::with_main("print(file_read(\"words\"))\ndef on_draw() do quit() end");
    workspace.write("words", "secret");
    let original = headless(&workspace, &["--record", "run.txt"]);
    assert!(!workspace.read("run.txt").contains("secret"));
    assert_eq!(headless(&workspace, &["--input", "run.txt"]), original);
    workspace.write("words", "other");
    assert!(headless(&workspace, &["--input", "run.txt"]).stderr.contains("words has changed since it was recorded"));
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
