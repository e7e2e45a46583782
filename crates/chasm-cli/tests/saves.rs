//! Saves across runs: where they are, what happens to bad ones, and recordings of games that use them.

mod support;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;

use support::running::Running;
use support::{BACK_ENDS, Finished, Workspace, repository};

const COUNTER: &str = r#"
runs = load_value("runs", 0) + 1
save_value("runs", runs)
print(runs)
"#;

/// Runs a script with its saves in `saves`.
fn run(workspace: &Workspace, source: &str) -> Finished {
    workspace.write("main.chasm", source);
    workspace.chasm(&["main.chasm", "--saves", "saves", "--debug-heap"])
}

fn with_save(name: &str, contents: impl AsRef<[u8]>) -> Workspace {
    let workspace = Workspace::new();
    workspace.write(&format!("saves/{name}.json"), contents);
    workspace
}

fn listing(folder: PathBuf) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The contents of the files that have been set aside for this reason.
fn set_aside(workspace: &Workspace, why: &str) -> Vec<Vec<u8>> {
    let has_reason = |path: &PathBuf| path.extension().unwrap().to_str().unwrap().starts_with(why);
    listing(workspace.path("saves")).into_iter().filter(has_reason).map(|path| fs::read(path).unwrap()).collect()
}

#[test]
fn each_game_has_its_own_folder_however_its_path_is_spelt() {
    let workspace = Workspace::new();
    ["one/game/main.chasm", "two/game/main.chasm"].iter().for_each(|path| workspace.write(path, COUNTER));
    let absolute = workspace.path("one/game/main.chasm");
    let paths =
        ["one/game/main.chasm", "two/game/main.chasm", "two/../one/game/main.chasm", absolute.to_str().unwrap()];
    assert_eq!(paths.map(|path| workspace.chasm(&[path]).stdout), ["1\n", "1\n", "2\n", "3\n"]);
    let folders = listing(workspace.path("data/chasm/saves"));
    assert!(folders.len() == 2 && folders.iter().all(|folder| folder.join("runs.json").exists()), "{folders:?}");
}

#[test]
fn loading_makes_no_folder() {
    let workspace = Workspace::with_main(r#"print(load_value("runs", 0))"#);
    workspace.assert_prints(&[], "0\n");
    assert!(!workspace.path("data").exists());
}

#[test]
fn a_later_version_of_a_game_matches_by_name() {
    let workspace = Workspace::new();
    let old = r#"
        enum Job { Thief, Mage(int) }
        defstruct Hero do  name :: string  gold :: int  job :: Job  pose :: atom  end
        save_value("party", [Hero{ name: "Ada", gold: 3, job: Job.Mage(4), pose: :sitting }])"#;
    let new = r##"
        enum Role { Knight, Mage(float, int), Thief }
        defstruct Member do  pose :: atom = :other  bag :: []int = [7]  job :: Role  gold :: float  name :: string  end
        m = load_value("party", [Member{}])[0]
        print("#{m.name} #{m.gold / 2} #{m.job == Role.Mage(4.0, 0)} #{m.pose} #{m.bag[0]}")"##;
    run(&workspace, old);
    let expected = Finished { code: Some(0), stdout: "Ada 1.5 true sitting 7\n".into(), stderr: String::new() };
    assert_eq!(run(&workspace, new), expected);
}

#[test]
fn what_no_longer_fits_is_reported_and_kept() {
    let types = "enum Job { Thief, Mage }\ndefstruct Hero do gold :: int = 5  job :: Job end\n";
    let game = format!(
        "{types}for i in 0..2 do print(load_value(:hero, Hero{{ gold: 9 }}).gold) end  save_value(:hero, Hero{{}})"
    );
    for (value, gold, report) in [
        (r#""text""#, 9, "the saved value does not fit `Hero`, so the default is used"),
        (r#"{"gold": 1.5}"#, 5, "`Hero.gold` cannot hold its old value"),
        (r#"{"gold": 9223372036854775808}"#, 5, "`Hero.gold` cannot hold its old value"),
        (r#"{"gold": {"$float": "nan"}}"#, 5, "`Hero.gold` cannot hold its old value"),
        (r#"{"gold": 1, "gems": 2}"#, 1, "`Hero` has no field `gems`"),
        (r#"{"gold": 1, "job": {"$variant": ["Bard"]}}"#, 1, "`Hero.job` cannot hold its old value"),
        (r#"{"gold": 1, "job": {"$variant": ["Mage", 3]}}"#, 1, "`Job.Mage` has a shorter payload"),
    ] {
        let file = format!(r#"{{"chasm_save": 1, "value": {value}}}"#);
        let workspace = with_save("hero", &file);
        let finished = run(&workspace, &game);
        assert_eq!((finished.code, &finished.stdout), (Some(0), &format!("{gold}\n{gold}\n")), "{finished:?}");
        assert_eq!(finished.stderr.matches(report).count(), 1, "{finished:?}");
        assert_eq!(set_aside(&workspace, "old"), [file.as_bytes()]);
        assert_eq!(run(&workspace, &game).stderr, "");
    }
}

#[test]
fn what_a_reload_drops_is_reported_and_the_save_copied_first() {
    let file = r#"{"chasm_save": 1, "value": {"gold": 500, "gems": 2}}"#;
    let game = "defstruct Hero do gold :: int  gems :: int end  @hero :: persistent = load_value(:hero, Hero{})
        @spare :: persistent = @hero.gems  def on_draw() do end  def on_reload_migrate() do save_value(:hero, @hero) end";
    for (old, new, report) in [
        ("gold", "coins", "`Hero` has no field `gold`"),
        ("gold :: int", "gold :: string", "`Hero.gold` cannot hold its old value"),
        ("@spare", "@other", "`@spare` is no longer kept"),
    ] {
        let workspace = with_save("hero", file);
        workspace.write("main.chasm", format!("{game}  print(1)"));
        let running = Running::start(workspace.command(&["watch", "main.chasm", "--headless", "--saves", "saves"]));
        running.stdout.until("1");
        workspace.write("main.chasm", game.replace(old, new));
        [report, "a whole copy is kept", "Reloaded"].iter().for_each(|part| _ = running.stderr.until(part));
        assert_eq!(set_aside(&workspace, "old"), [file.as_bytes()]);
    }
}

#[test]
fn a_corrupt_save_is_set_aside_whether_it_is_loaded_or_not() {
    let deep = format!(r#"{{"chasm_save": 1, "value": {}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    let files: [(&[u8], &str); 9] = [
        (b"", "cut short"),
        (br#"{"chasm_save": 1, "val"#, "cut short"),
        (b"\xff\x00\x01", "not UTF-8"),
        (b"41", "an object with `chasm_save`"),
        (br#"{"chasm_save": 1}"#, "missing field `value`"),
        (b"{\"chasm_save\": 1,\n\"value\": nil}", "line 2"),
        (br#"{"chasm_save": 1, "value": {"$shared": 0}, "shared": [{"$shared": 0}]}"#, "entry 0 of `shared`"),
        (br#"{"chasm_save": 1, "value": {"$fixed": [1, [1, 2]]}}"#, "`$fixed` takes"),
        (deep.as_bytes(), "recursion limit"),
    ];
    for (file, cause) in files {
        for game in [COUNTER, "save_value(:runs, 1)  print(1)"] {
            let workspace = with_save("runs", file);
            let finished = run(&workspace, game);
            assert_eq!((finished.code, finished.stdout.as_str()), (Some(0), "1\n"), "{finished:?}");
            assert!(
                ["runs.json", cause, "set aside"].iter().all(|part| finished.stderr.contains(part)),
                "{finished:?}"
            );
            assert_eq!(set_aside(&workspace, "corrupt"), [file]);
            assert_eq!(run(&workspace, COUNTER).stdout, "2\n");
        }
    }
}

#[test]
fn a_newer_save_stays_until_it_would_be_replaced() {
    let file = r#"{"chasm_save": 3, "contents": {"$new": 1}}"#;
    let workspace = with_save("runs", file);
    let finished = run(&workspace, "print(load_value(:runs, 0))");
    assert!(finished.stdout == "0\n" && finished.stderr.contains("needs a newer release"), "{finished:?}");
    assert_eq!(fs::read_to_string(workspace.path("saves/runs.json")).unwrap(), file);
    assert_eq!(run(&workspace, COUNTER).stdout, "1\n");
    assert_eq!(set_aside(&workspace, "newer"), [file.as_bytes()]);
}

#[test]
fn a_save_as_an_editor_leaves_it_means_the_same() {
    let file = "\u{feff}{\r\n\t\"value\": 41.0,\r\n\r\n\t\"chasm_save\": 1.0\r\n}";
    for bytes in [file.into(), file.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()] {
        let finished = run(&with_save("runs", bytes), COUNTER);
        assert_eq!((finished.stdout.as_str(), finished.stderr.as_str()), ("42\n", ""));
    }
}

#[test]
fn a_save_that_cannot_be_read_or_written_is_a_fault() {
    for (obstacle, message) in [("saves", "cannot save saves"), ("saves/runs.json/file", "cannot load saves")] {
        let workspace = Workspace::new();
        workspace.write(obstacle, "mine");
        let finished = run(&workspace, COUNTER);
        assert!(finished.code == Some(1) && finished.stderr.contains(message), "{finished:?}");
        assert_eq!(fs::read_to_string(workspace.path(obstacle)).unwrap(), "mine");
    }
}

#[test]
fn killing_the_process_leaves_a_whole_value() {
    let workspace = Workspace::new();
    let saver = "def on_draw() do save_value(:big, array_filled(50000, rand_int(1, 1000000)))  print(1) end";
    workspace.write("saver.chasm", saver);
    for pause in 0..12 {
        let mut command = workspace.command(&["saver.chasm", "--headless", "--saves", "saves"]);
        let mut game = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(game.stdout.take().unwrap());
        output.read_line(&mut String::new()).unwrap();
        std::thread::sleep(std::time::Duration::from_micros(pause * 700));
        game.kill().and_then(|()| game.wait()).unwrap();
        let finished = run(&workspace, "a = load_value(:big, [0])  print(a.len)  print(a[0] == a[a.len - 1])");
        assert_eq!((finished.stdout.as_str(), finished.stderr.as_str()), ("50000\ntrue\n", ""));
    }
}

#[test]
fn a_replay_has_the_recorded_saves_and_clock_and_leaves_the_players_alone() {
    let game = r##"
        @runs = load_value("Runs", 0)
        def on_draw() do
          @runs += 1
          save_value("Runs", @runs)
          print("#{load_value("Runs", 0)} #{load_value("late", "none")} #{time_ms()} #{float_to_fixed(time_now(), 9)}")
        end
        def on_unload() do
          print(load_value("last", ["first\nrun"]))
          save_value("last", ["  again\n", "é"])
          save_value("late", "some")
        end"##;
    let workspace = Workspace::with_main(game);
    let play = |flags: &[&str]| workspace.chasm(&[&["main.chasm", "--headless", "--saves", "saves"], flags].concat());
    let originals = ["first.txt", "second.txt"].map(|file| (file, play(&["--frames", "3", "--record", file])));
    assert!(
        originals[0].1.stdout.starts_with("1 none") && originals[1].1.stdout.starts_with("4 some"),
        "{originals:?}"
    );
    let saves = || listing(workspace.path("saves")).iter().map(|path| fs::read(path).unwrap()).collect::<Vec<_>>();
    let before = saves();
    for (file, original) in &originals {
        for back_end in BACK_ENDS {
            assert_eq!(&play(&[&["--input", file, "--record", "copy.txt"], *back_end].concat()), original);
        }
        assert_eq!(&play(&["--input", "copy.txt"]), original);
        // Without its first line, a recording is played on from.
        workspace.write("on.txt", fs::read_to_string(workspace.path(file)).unwrap().replace("recording 1", ""));
        assert_eq!(play(&["--input", "on.txt", "--frames", "5"]).stdout[..50], original.stdout[..50]);
    }
    assert_eq!(saves(), before);
}

#[test]
fn a_save_of_version_1_opens_whole() {
    let sample = repository().join("tests/saves/version_1");
    let file = fs::read_to_string(sample.join("everything.json")).unwrap();
    let (workspace, game) = (with_save("everything", &file), sample.join("main.chasm"));
    let finished = workspace.chasm(&[game.to_str().unwrap(), "--saves", "saves", "--headless", "--frames", "1"]);
    assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""));
    assert!(finished.stdout.lines().eq(fs::read_to_string(sample.join("output.txt")).unwrap().lines()), "{finished:?}");
    assert!(fs::read_to_string(workspace.path("saves/again.json")).unwrap().lines().eq(file.lines()));
}

#[test]
fn a_save_of_version_2_opens_whole() {
    let read = |name| fs::read_to_string(repository().join("tests/saves/version_2").join(name)).unwrap();
    let game = read("main.chasm").replace("all = everything()", "exit(1)");
    let finished = run(&with_save("everything", read("everything.json")), &game);
    assert!(finished.stdout.lines().eq(read("output.txt").lines()) && finished.stderr.is_empty(), "{finished:?}");
}

#[test]
fn a_game_that_only_loads_runs_its_own_code_for_saved_functions() {
    let workspace = Workspace::new();
    let game = |fields, factor, sum, last| {
        format!(
            "defstruct S do {fields} end  def scaled(x :: int) :: int do x * {factor} end
            def make() :: fn(int) -> int do s = S{{ a: 1 }}  fn(x) -> {sum} end end
            none :: []fn(int) -> int = []  {last}"
        )
    };
    run(&workspace, &game("a :: int", 2, "x + s.a", "save_value(:all, [scaled, make()])"));
    let load = "print(load_value(:all, none).map(fn(f) -> f(3) end))";
    let later = game("a :: int  b :: int = 100", 20, "x + s.a + s.b", load);
    assert_eq!(
        run(&workspace, &later),
        Finished { code: Some(0), stdout: "[60, 104]\n".into(), stderr: String::new() }
    );
    let finished = run(&workspace, &later.replace("make", "build").replace("scaled", "times"));
    let is_told =
        ["the function `scaled` has no match", "a closure from `make`"].map(|part| finished.stderr.contains(part));
    assert!(finished.stdout == "[0, 0]\n" && is_told == [true; 2], "{finished:?}");
    assert_eq!(set_aside(&workspace, "old").len(), 1);
}

#[test]
fn a_game_that_only_pops_a_loaded_heap_keeps_its_order() {
    let workspace = Workspace::new();
    run(
        &workspace,
        r#"import "collections"  h = Heap[int]{}  for n in [3, 1, 4, 2] do h.push(n) end  save_value(:h, h)"#,
    );
    let finished =
        run(&workspace, r#"import "collections"  h = load_value(:h, Heap[int]{})  while n = h.pop() do print(n) end"#);
    assert_eq!((finished.stdout.as_str(), finished.stderr.as_str()), ("1\n2\n3\n4\n", ""));
}

#[test]
fn a_map_from_a_save_can_be_written_for_tiled() {
    let sample = repository().join("tests/saves/version_1");
    let workspace = with_save("everything", fs::read(sample.join("everything.json")).unwrap());
    for name in ["art/tiles.png", "tile sets/tiles.tsx"] {
        workspace.write(name, fs::read(repository().join("tests/map_files/maps").join(name)).unwrap());
    }
    let game = r#"
        defstruct Some do maps :: []Tilemap end
        maps = load_value("everything", Some{}).maps
        for index in [2, 3] do
          maps[index].save("map.tmj")
          again = tilemap_load("map.tmj")
          print(again == maps[index] and again.objects()[0] == maps[index].objects()[0])
          print(file_read("map.tmj").contains("hexagonal"))
        end"#;
    let finished = run(&workspace, game);
    assert_eq!(finished.stdout, "true\ntrue\ntrue\nfalse\n", "{finished:?}");
}

#[test]
fn a_value_that_could_not_be_loaded_again_is_refused() {
    let nested = |depth: usize| {
        let types: String = (1..=depth).map(|level| format!("enum E{level} {{ Holds(E{}) }}\n", level - 1)).collect();
        let value = (1..=depth).fold("E0.End".to_owned(), |inner, level| format!("E{level}.Holds({inner})"));
        format!("enum E0 {{ End }}\n{types}v = {value}\nsave_value(:runs, v)\nprint(load_value(:runs, v) == v)")
    };
    let finished = run(&Workspace::new(), &nested(60));
    assert_eq!((finished.stdout.as_str(), finished.stderr.as_str()), ("true\n", ""));
    for (game, cause) in [(&*nested(61), "too deep"), (r#"save_value(:runs, "x".repeat(70000000))"#, "64 MB")] {
        let workspace = Workspace::new();
        run(&workspace, COUNTER);
        let finished = run(&workspace, game);
        assert!(finished.code == Some(1) && finished.stderr.contains(cause), "{finished:?}");
        assert_eq!(run(&workspace, COUNTER).stdout, "2\n");
    }
}

#[test]
fn a_waiting_task_goes_on_from_a_save_on_any_back_end() {
    let read = |name| fs::read_to_string(repository().join("tests/saves/tasks").join(name)).unwrap();
    let (game, output) = (read("main.chasm"), read("output.txt"));
    let chasm = |workspace: &Workspace, back_end: &[&str]| {
        workspace.write("main.chasm", &game);
        workspace.chasm(&[&["main.chasm", "--saves", "saves", "--debug-heap"], back_end].concat())
    };
    let expected = Finished { code: Some(0), stdout: output, stderr: String::new() };
    for (saving, loading) in BACK_ENDS.iter().zip(BACK_ENDS.iter().rev()) {
        let workspace = Workspace::new();
        assert_eq!(chasm(&workspace, saving).stderr, "");
        assert_eq!(chasm(&workspace, loading), expected);
        assert_eq!(chasm(&with_save("everything", read("everything.json")), loading), expected);
    }
    let workspace = with_save("everything", read("everything.json"));
    let finished = run(&workspace, &game.replace("rest(", "nap("));
    assert!(finished.code == Some(0) && finished.stderr.contains("the task started at main.chasm:"), "{finished:?}");
    assert_eq!(set_aside(&workspace, "old"), [read("everything.json").as_bytes()]);
}

#[test]
fn a_task_that_saves_itself_is_done_in_the_save() {
    let workspace = Workspace::new();
    let game =
        "@t = Task{}  @t = task_new(fn() -> save_value(:t, @t)  print(load_value(:t, @t).done) end)  @t.update(1)";
    let finished = run(&workspace, game);
    assert!(finished.stdout == "true\n" && finished.stderr.contains("running when it was saved"), "{finished:?}");
}
