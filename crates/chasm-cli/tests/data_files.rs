//! Data files as people save them, their faults, and their way through `build`, `watch` and replays.

mod support;

use std::fs;

use support::running::Running;
use support::{Finished, Workspace};

const ITEM: &str = "enum Kind { Sword, Shield }
defstruct Item do  name :: string  max_hp :: int = 9  weight :: float  rare :: bool  kind :: Kind  end";

fn loading(ty: &str, name: &str, contents: impl AsRef<[u8]>) -> Finished {
    let workspace = Workspace::with_main(&format!("{ITEM}\nprint(to_json(load_data[{ty}](\"{name}\")))"));
    workspace.write(name, contents);
    workspace.chasm(&["run", "main.chasm", "--debug-heap"])
}

#[test]
fn a_sheet_gives_the_clean_result_however_it_is_saved() {
    let clean = "name,max_hp,weight,rare\nÉpée,1200,1.125,true\nCap,,0.5,false\n";
    let expected = loading("[]Item", "a.csv", clean);
    assert!(
        expected.stdout.starts_with(r#"[{"name":"Épée","max_hp":1200,"weight":1.125,"rare":true,"#),
        "{expected:?}"
    );
    let sheets = [
        "\u{feff}Items, by name;;;\r\n;;;\r\nName;Max HP;Weight;Rare\r\nÉpée;1.200;1,125;WAHR\r\n;;;\r\nCap;;0,5;FALSCH\r\n",
        "```csv\nｎａｍｅ,max_hp,weight,rare\nÉpée,１２００,1.125,true\nCap,,0.5,false\n```\n",
        "name,max_hp,weight,rare\nÉpée,1200,1.125,true\nCap,,0.5,false\nTotal,1200,1.63,\n,,,\n",
        "sep=;\nNAME;MAX_HP;WEIGHT;RARE;\nÉpée;1 200;1.125;TRUE;\nCap;;0.5;FALSE;",
        "Name\n\n,name, \"maxHp\" ,weight,rare,notes\r,\"Épée\" , \"1,200\",1.125,yes,\"a\rb\"\r,Cap, ,.5\r\r",
        "name\tmax hp\tweight\trare\nÉpée\t1.2E+03\t1.125\t1\nname\tmax hp\tweight\trare\nCap\t\t0.5\t0\n",
    ];
    for sheet in sheets {
        assert_eq!(loading("[]Item", "a.CSV", sheet), expected, "{sheet:?}");
    }
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    assert_eq!(loading("[]Item", "a.tsv", utf16), expected);
    let accounts = loading("[]map[string]float", "a.csv", "Totals\na;b\n(1,5);2-\n");
    assert_eq!(accounts.stdout, "[{\"a\":-1.5,\"b\":-2.0}]\n");
    assert!(loading("[]Item", "a.csv", "name,weight\nCap,1\nTotal,2").stdout.contains("Total"));
    assert_eq!(loading("[]Item", "a.csv", "name,weight\n").stdout, "[]\n");
}

#[test]
fn a_fault_names_the_file_line_field_and_value() {
    let wide = format!("name\n{}", ",".repeat(16_384));
    let large = " ".repeat((16 << 20) + 1);
    let cases = [
        (
            "[]Item",
            "a.csv",
            "T\r\nname,Max HP\r\n\"a\r\nb\",1\r\nc,lots",
            "a.csv: line 5, field `[1].max_hp`: `lots` does not fit `int`",
        ),
        ("[]Item", "a.csv", "name;weight\na;1.250", "line 2, field `[0].weight`: 1.250 could mean 1.25 or 1250"),
        ("[]Item", "a.csv", "name;weight;version\na;1,250;1.5", "1,250 could mean 1.25 or 1250"),
        ("[]Item", "a.csv", "name,weight\na,1,5", "line 2: `5` is beyond the header's 2 columns"),
        ("[]Item", "a.csv", "name,weight\n\"a,1\nb,2", "line 2: the quote that opens the cell `\"a,1` is not closed"),
        ("[]Item", "a.csv", "name,kind\na,Axe", "`Axe` does not fit `Kind`, which takes one of Sword, Shield"),
        ("[]Item", "a.csv", "name,Name\na,b", "line 1, field `[0].name`: it is given twice"),
        ("[]Item", "a.csv", "a,1\nb,2", "it has no header: no row names any of `name`, `max_hp`"),
        ("[]Item", "a.csv", &wide, "more than 16384 cells"),
        ("Item", "a.csv", "name\na", "its rows fill an array"),
        (
            "map[string]Item",
            "a.json",
            "{\"x\": {\n\"max_hp\":\n1.5}}",
            "a.json: line 3, field `[\"x\"].max_hp`: `1.5` does not fit",
        ),
        ("map[int]int", "a.json", "{\"1\": 1,\n\"b\": 2}", "line 2: the key \"b\" does not fit `int`"),
        ("[]Item", "a.json", "\n{}", "line 2: an object does not fit `[]Item`, which takes a list"),
        ("[]int", "a.json", "[1,\n2,\n]", "line 3: this is not JSON: trailing comma"),
        ("[]int", "a.json", "[\n// one\n1]", "JSON has no comments"),
        ("Item", "a.toml", "name = 'a'\n\nrare = 'no'", "a.toml: line 3, field `rare`: `'no'` does not fit `bool`"),
        ("Item", "a.toml", "name = 'a'\nname = 'b'", "line 2: this is not TOML: duplicate key"),
        ("Item", "a.toml", &large, "the limit of 16 MB"),
        ("Item", "a.yaml", "", "its name must end in .json"),
    ];
    for (ty, name, contents, message) in cases {
        let finished = loading(ty, name, contents);
        assert!(finished.code == Some(1) && finished.stderr.contains(message), "{message}: {finished:?}");
    }
    assert!(loading("[]Item", "a.csv", b"name\n\xe9p\xe9e").stderr.contains("a.csv: line 2 is not valid UTF-8"));
}

#[test]
fn only_a_near_miss_of_an_absent_field_is_reported_and_only_once() {
    let finished = loading(
        "[]Item",
        "a.json",
        r#"[{"name": "a", "names": 1, "id": 2},
        {"wieght": 1}, {"wieght": 2}]"#,
    );
    let report = "chasm: a.json: line 2: `Item` has no field \"wieght\", so that is ignored. Did you mean `weight`?\n";
    assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), report));
}

#[test]
fn text_is_decoded_and_lines_end_with_nil() {
    let workspace = Workspace::new();
    workspace.write("game/main.chasm", r#"print([load_text("a.txt")])  while line = next_line() do print([line]) end"#);
    workspace.write("game/a.txt", "\u{feff}é\r\nb");
    workspace.write("typed", "one\r\n\nlast");
    let typed = fs::File::open(workspace.path("typed")).unwrap();
    let finished = Finished::of(workspace.command(&["run", "game/main.chasm"]).stdin(typed));
    assert_eq!(finished.stdout, "[\"é\\nb\"]\n[\"one\"]\n[\"\"]\n[\"last\"]\n");
}

#[test]
fn a_built_game_has_its_data_and_nothing_else() {
    let sources = Workspace::with_main(
        r#"print(load_data[[]int]("a.json"))
        for name in asset_list("notes") do print(load_text("notes/" + name)) end
        print(asset_list("empty"))
        language = "fr"
        print(load_data[map[string]string]("words/#{language}.toml")["hi"])
        print(load_data[int](load_data[[]string]("index.json")[0]))
        print(load_text("talk/LANGUAGE.txt".replace("LANGUAGE", language)))
        for name in "ONE.txt".split(",") do print(load_text(name.lower())) end"#,
    );
    let needed = [
        ("a.json", "[1]"),
        ("index.json", "[\"scenes/b.json\"]"),
        ("one.txt", "un"),
        ("talk/fr.txt", "oui"),
        ("notes/a.md", "A"),
        ("notes/b", "B"),
        ("scenes/b.json", "2"),
        ("words/fr.toml", "hi = 'salut'"),
    ];
    let others = [("secrets.json", "SECRET"), ("notes/.env", "SECRET"), ("words/todo.txt", "SECRET")];
    let others = others.into_iter().chain([("e.txt", "SECRET"), ("talk/plot.md", "SECRET")]);
    needed.into_iter().chain(others).for_each(|(name, contents)| sources.write(name, contents));
    fs::create_dir(sources.path("empty")).unwrap();
    let (expected, elsewhere) = (sources.succeed(&["run", "main.chasm"]), Workspace::new());
    assert_eq!(expected, "[1]\nA\nB\n[]\nsalut\n2\noui\nun\n");
    let report = sources.succeed(&["build", "main.chasm", "-o", elsewhere.path("game").to_str().unwrap()]);
    assert_eq!(report.lines().filter(|line| line.starts_with(' ')).count(), needed.len() + 1, "{report}");
    drop(sources);
    assert_eq!(Finished::of(&mut elsewhere.command_of(&elsewhere.path("game"), &[])).stdout, expected);
}

#[test]
fn watch_follows_files_and_folders() {
    let workspace = Workspace::with_main(
        r##"@numbers :: []int = load_data("a.json")
        def on_init() do print("#{@numbers} #{load_text("b.txt")} #{asset_list("levels")}") end
        def on_draw() do end"##,
    );
    [("a.json", "[1]"), ("b.txt", "x"), ("levels/1", "")].iter().for_each(|(name, text)| workspace.write(name, text));
    let running = Running::start(workspace.command(&["watch", "main.chasm", "--headless"]));
    running.stdout.until("[1] x [\"1\"]");
    workspace.write("a.json", "[true]");
    running.stderr.until("`true` does not fit `int`");
    workspace.write("a.json", "[2]");
    running.stdout.until("[2] x [\"1\"]");
    workspace.write("b.txt", "y");
    running.stdout.until("[2] y [\"1\"]");
    workspace.write("levels/2", "");
    running.stdout.until("[2] y [\"1\", \"2\"]");
    fs::remove_file(workspace.path("levels/1")).unwrap();
    running.stdout.until("[2] y [\"2\"]");
}

#[test]
fn a_replay_finds_the_folders_and_saves_of_its_recording() {
    let workspace = Workspace::with_main(
        r##"print("#{asset_list("levels")} #{folder_list("mods")} #{folder_list("out")} #{save_exists("slot")}")
        file_write("out/log", "")
        save_delete("slot")
        print("#{folder_list("out")} #{save_exists("slot")} #{load_text("levels/1")}")
        def on_draw() do end"##,
    );
    workspace.write("save.chasm", "save_value(\"slot\", 1)");
    ["levels/1", "out/old/a"].iter().for_each(|name| workspace.write(name, "one"));
    let run =
        |file, flags: &[&str]| workspace.chasm(&[&["run", file, "--saves", "saves", "--headless"], flags].concat());
    run("save.chasm", &[]);
    let recorded = run("main.chasm", &["--frames", "1", "--record", "run.txt"]);
    assert_eq!(recorded.stdout, "[\"1\"] nil [\"old/\"] true\n[\"log\", \"old/\"] false one\n");
    assert!(!workspace.path("saves/slot.json").exists());
    ["levels/2", "mods/a"].iter().for_each(|name| workspace.write(name, ""));
    run("save.chasm", &[]);
    assert_eq!(run("main.chasm", &["--input", "run.txt"]), recorded);
    assert!(workspace.path("saves/slot.json").exists());
    workspace.write("levels/1", "two");
    assert!(run("main.chasm", &["--input", "run.txt"]).stderr.contains("has changed since it was recorded"));
}
