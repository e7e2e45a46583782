//! `chasm new` and `chasm build`: from an empty folder to an executable that needs nothing else.

mod support;

use std::fs;
use std::path::Path;

use support::{Finished, Workspace, repository};

const PICTURE: &[u8] = include_bytes!("../template/assets/tiles.png");

/// A folder that holds nothing but the executable `game`, with the paths that were packed. The sources are deleted.
#[track_caller]
fn ship(sources: Workspace, main: &str) -> (Workspace, Vec<String>) {
    let elsewhere = Workspace::new();
    let report = sources.succeed(&["build", main, "-o", elsewhere.path("game").to_str().unwrap()]);
    let packed =
        report.lines().filter(|line| line.starts_with(' ')).map(|line| line.rsplit("  ").next().unwrap().into());
    (elsewhere, packed.collect())
}

#[track_caller]
fn play(elsewhere: &Workspace, flags: &[&str]) -> String {
    let finished = Finished::of(&mut elsewhere.command_of(&elsewhere.path("game"), flags));
    assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""));
    finished.stdout
}

/// The built game must draw what its sources do, after running right and jumping.
#[track_caller]
fn assert_ships(sources: Workspace, main: &str) -> Vec<String> {
    const KEYS: &str = "0 down right\n20 down space";
    let flags = ["--headless", "--frames", "45", "--seed", "1", "--input", "keys.txt", "--screenshot", "shot.png"];
    sources.write("keys.txt", KEYS);
    sources.succeed(&[&["run", main], &flags[..]].concat());
    let expected = fs::read(sources.path("shot.png")).unwrap();
    let (elsewhere, packed) = ship(sources, main);
    play(&elsewhere, &["--headless", "--frames", "45", "--seed", "1", "--screenshot", "idle.png"]);
    elsewhere.write("keys.txt", KEYS);
    play(&elsewhere, &flags);
    assert!(fs::read(elsewhere.path("shot.png")).unwrap() == expected, "the built game draws something else");
    assert!(fs::read(elsewhere.path("idle.png")).unwrap() != expected, "the keys changed nothing");
    packed
}

fn copy_folder(from: &Path, workspace: &Workspace) {
    for file in walkdir::WalkDir::new(from).into_iter().map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        let name = file.path().strip_prefix(from).unwrap().to_str().unwrap();
        workspace.write(name, fs::read(file.path()).unwrap());
    }
}

#[test]
fn from_new_to_shipped() {
    let workspace = Workspace::new();
    workspace.succeed(&["new", "games/my game"]);
    workspace.succeed(&["check", "games/my game/main.chasm", "games/my game/main_test.chasm"]);
    workspace.succeed(&["fmt", "--check"]);
    assert!(workspace.succeed(&["test"]).ends_with("\n3 passed, 0 failed\n"));
    let packed = assert_ships(workspace, "games/my game/main.chasm");
    assert_eq!(packed, ["assets/level.tmx", "assets/tiles.png", "main.chasm"]);
}

#[test]
fn the_platformer_ships_with_its_map_and_sounds() {
    let workspace = Workspace::new();
    copy_folder(&repository().join("examples/platformer"), &workspace);
    let packed = assert_ships(workspace, "main.chasm").join(" ");
    assert!(packed.contains(".tm") && packed.contains(".wav"), "{packed}");
}

#[test]
fn new_overwrites_nothing() {
    let workspace = Workspace::new();
    workspace.write("assets/tiles.png", "mine");
    let finished = workspace.chasm(&["new", "."]);
    assert!(finished.code == Some(1) && finished.stderr.contains("tiles.png already exists"), "{finished:?}");
    assert_eq!(fs::read(workspace.path("assets/tiles.png")).unwrap(), b"mine");
    assert!(!workspace.path("main.chasm").exists());

    fs::rename(workspace.path("assets/tiles.png"), workspace.path("notes.txt")).unwrap();
    workspace.succeed(&["new", "."]);
    assert_eq!(workspace.chasm(&["new", "notes.txt"]).code, Some(1));
}

#[test]
fn only_scripts_assets_and_maps_are_packed() {
    let workspace = Workspace::with_main("print(texture_w(load_texture(args()[0].replace(\"?\", \"art/é 1.PNG\"))))");
    for picture in ["art/é 1.PNG", ".secret.png", ".git/a.png"] {
        workspace.write(picture, PICTURE);
    }
    workspace.write("level.csv", "1,2\n3,4");
    for other in [".env", "notes.txt", "unused.chasm", "page.tsx", "accounts.csv", "keys.json"] {
        workspace.write(other, r#"{"private": true}"#);
    }
    let (elsewhere, packed) = ship(workspace, "main.chasm");
    assert_eq!(packed, ["art/é 1.PNG", "level.csv", "main.chasm"]);
    assert_eq!(play(&elsewhere, &["?"]), "64\n");
    let finished = Finished::of(&mut elsewhere.command_of(&elsewhere.path("game"), &["--", "absent"]));
    assert!(finished.code == Some(1) && finished.stderr.contains("not packed"), "{finished:?}");
    assert!(finished.stderr.contains("main.chasm:1:"));
}

#[test]
fn a_program_that_loads_nothing_takes_no_assets() {
    let workspace = Workspace::with_main("import \"math\"\nprint(@PI)\nexit(7)");
    workspace.write("holiday.png", PICTURE);
    let (elsewhere, packed) = ship(workspace, ".");
    assert_eq!(packed, ["main.chasm"]);
    let finished = Finished::of(&mut elsewhere.command_of(&elsewhere.path("game"), &[]));
    assert_eq!((finished.code, finished.stdout.as_str()), (Some(7), "3.14159\n"));
}

#[test]
fn what_is_named_outside_the_folder_comes_along() {
    let workspace = Workspace::new();
    let main = r#"import "../lib/a"  import "config"
        m = tilemap_load("../maps/one.tmx")
        print(texture_w(load_texture(m.property("sky", ""))) + texture_w(load_texture("../art/hero#{@n}.png")))
        m.draw()
        print("..")"#;
    workspace.write("game/main.chasm", main);
    workspace.write("game/chasm.toml", "include = ['../art/hero*']");
    workspace.write("game/config.chasm", "@n = 1\ndef twice() do end");
    workspace.write("lib/a.chasm", "import \"../game/config\"");
    workspace.write(
        "maps/one.tmx",
        r#"<map orientation="orthogonal" width="1" height="1" tilewidth="16" tileheight="16">
        <properties><property name="sky" type="file" value="../art/sky.png"/><property name="sun" value="../art/sun.png"/></properties>
        <tileset firstgid="1" source="../sets/a.tsx"/>
        <layer name="a" width="1" height="1"><data encoding="csv">1</data></layer></map>"#,
    );
    workspace
        .write("sets/a.tsx", r#"<tileset name="a" tilewidth="16" tileheight="16"><image source="a.png"/></tileset>"#);
    for picture in ["sets/a.png", "art/sky.png", "art/sun.png", "art/hero1.png", "art/private.png", "private.png"] {
        workspace.write(picture, PICTURE);
    }
    let (elsewhere, packed) = ship(workspace, "game/main.chasm");
    let outside = "../art/hero1.png ../art/sky.png ../art/sun.png ../game/config.chasm ../lib/a.chasm ../maps/one.tmx ../sets/a.png";
    assert_eq!(packed.join(" "), format!("{outside} ../sets/a.tsx config.chasm main.chasm"));
    assert_eq!(play(&elsewhere, &[]), "128\n..\n");
    fs::create_dir(elsewhere.path("art")).unwrap();
    let mut command = elsewhere.command_of(&elsewhere.path("game"), &[]);
    command.current_dir(elsewhere.path("art"));
    assert_eq!(Finished::of(&mut command).stdout, "128\n..\n", "the working directory must not matter");
}

/// A game in `game`, with pictures in and around it.
fn among_pictures(main: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("game/main.chasm", main);
    for picture in ["art/hero", "art/foe", "holiday", "game/holiday", "game/art/a", "game/art/drafts/b"] {
        workspace.write(&format!("{picture}.png"), PICTURE);
    }
    workspace
}

#[test]
fn a_whole_path_is_followed_to_its_loader_and_no_other_string_is() {
    let ways = [
        r#"@path = "../art/hero.png"  t = load_texture(@path)"#,
        r#"def pick() :: string do if true do "../art/" + "hero.png" else "" end end  t = pick() |> load_texture()"#,
        r#"import "animation"  t = animation.sheet_load("../art/hero.png", 8, 8).texture"#,
        r#"extern fn picture(path: str) -> int = "load_texture"  t = picture("..\\art\\hero.png")"#,
        r#"defstruct Foe do look :: string = "../art/hero.png" end  t = load_texture(Foe{}.look)"#,
        r#"paths = [""]  paths.push("../art/hero.png")  t = 0  for path in paths.slice(1, 2) do t = load_texture(path) end"#,
    ];
    for (index, way) in ways.into_iter().enumerate() {
        let main =
            format!("{way}\nothers = [\"../holiday.png\", \"../art\", \"..\"]\nprint(texture_w(t) + others.len)");
        let (elsewhere, packed) = ship(among_pictures(&main), "game");
        let inside = if index < 4 { "" } else { "art/a.png art/drafts/b.png holiday.png " };
        assert_eq!(packed.join(" "), format!("../art/hero.png {inside}main.chasm"), "{way}");
        assert_eq!(play(&elsewhere, &[]), "67\n");
    }
}

#[test]
fn a_path_is_followed_through_functions_of_every_kind() {
    // Each with whether nothing else can reach the loader.
    let ways = [
        ("t = load_texture(path: HERO)", true),
        (
            "def art(name :: str, path :: str = HERO, n :: int = 1) :: int do load_texture(path) end  t = art(OTHER)",
            true,
        ),
        ("def art(a :: str, b :: str) :: int do load_texture(a) end  t = art(b: OTHER, a: HERO)", true),
        (
            "def art(a :: str) :: int do load_texture(a) end  def art(a :: str, b :: str) do end  art(OTHER, OTHER)  t = art(HERO)",
            true,
        ),
        (
            "def pick(p :: ref string) do p = HERO end  def set_up(p :: ref string) do pick(p) end  p = NONE  set_up(p)  t = load_texture(p)",
            true,
        ),
        ("import \"lib\" as q  t = q.art(HERO)", true),
        ("import \"lib\" as q  q.@path = HERO  t = q.own()", true),
        ("def same[T](a :: T) :: T do a end  t = load_texture(same[string](HERO))", true),
        ("def str_art(a :: str) :: int do load_texture(a) end  t = HERO.art()", true),
        ("p :: ?string = nil  a, b = OTHER, p ?? HERO  t = load_texture(b)", true),
        ("defstruct L do end  def /(l :: L, p :: str) :: int do load_texture(p) end  t = L{} / HERO", true),
        ("def add(all :: []str) do all.push(HERO) end  ps = []  add(ps)  t = load_texture(ps[0])", false),
        (
            "def pick(p :: ref str) do p = HERO end  ps = [NONE]  for p in ps do pick(p) end  t = load_texture(ps[0])",
            false,
        ),
        ("load = load_texture  t = load(HERO)", false),
        ("import \"lib\" as q  @f = q.art  t = @f(HERO)", false),
        ("pick = fn() -> return HERO end  t = load_texture(pick())", false),
        (
            "defclass L do load :: fn(str) -> int end  l = L{ load: fn(p) -> load_texture(p) end }  t = l.load(HERO)",
            false,
        ),
        ("def run(f :: fn(str) -> int) :: int do HERO |> f() end  t = run(load_texture)", false),
        ("n = [OTHER].map(fn(p) -> p.len end)  t = [HERO].map(fn(p) -> load_texture(p) end)[0]", false),
        ("n = [OTHER].first()  t = load_texture([HERO].filter(fn(p) -> true end).first() ?? NONE)", false),
        (
            "import \"collections\"  s = Signal[string]{}  t = 0  s.connect(fn(p) -> t = load_texture(p) end)  s.emit(HERO)",
            false,
        ),
    ];
    for (way, is_exact) in ways {
        let way =
            way.replace("HERO", "\"../art/hero.png\"").replace("OTHER", "\"../holiday.png\"").replace("NONE", "\"\"");
        let workspace = among_pictures(&format!("{way}\nprint(texture_w(t))"));
        let library =
            "@path = \"\"\ndef art(path :: str) :: int do load_texture(path) end\ndef own() :: int do art(@path) end";
        workspace.write("game/lib.chasm", library);
        let (elsewhere, mut packed) = ship(workspace, "game");
        packed.retain(|path| path.ends_with(".png"));
        let inside = if is_exact { "" } else { " art/a.png art/drafts/b.png holiday.png" };
        assert_eq!(packed.join(" "), format!("../art/hero.png{inside}"), "{way}");
        assert_eq!(play(&elsewhere, &[]), "64\n");
    }
}

#[test]
fn a_computed_path_outside_the_folder_needs_include() {
    let paths = [r##""../#{name}.png""##, r#"@ART + "/" + name.slice(4, 8) + ".png""#];
    for path in paths {
        let load = format!("def art(name :: string) :: int do load_texture({path}) end");
        let workspace = among_pictures(&format!("@ART = \"../art\"\n{load}\nprint(texture_w(art(\"art/hero\")))"));
        let fix = "Add to game/chasm.toml: include = [\"../art\"]\n";
        assert!(workspace.refuse(&["build", "game", "-o", "out"], fix).starts_with("chasm: game/main.chasm:"));
        workspace.write("game/chasm.toml", "include = ['art']");
        workspace.refuse(&["build", "game", "-o", "out"], "Add to `include` in game/chasm.toml: \"../art\"");
        assert!(!workspace.path("out").exists());
        workspace
            .write("game/chasm.toml", "include = ['../art']\nexclude = ['foe.*', 'drafts', 'a.png', 'holiday.png']");
        let (elsewhere, packed) = ship(workspace, "game");
        assert_eq!((packed.join(" "), play(&elsewhere, &[])), ("../art/hero.png main.chasm".into(), "64\n".into()));
    }
}

#[test]
fn a_projects_folder_is_the_games_wherever_its_main_script_is() {
    let workspace = among_pictures("");
    let main = r##"print(texture_w(load_texture("../art/#{args()[0]}.png")))  print(file_read("words.txt"))"##;
    workspace.write("game/src/start.chasm", main);
    workspace.write("game/src/words.txt", "packed");
    let project = |rest: &str| workspace.write("game/chasm.toml", format!("main = 'src/start.chasm'\n{rest}"));
    project("include = ['wrods.txt']");
    workspace.refuse(&["build", "game", "-o", "out"], "`wrods.txt` is in `include`, but matches no file");
    project("exclude = ['src']");
    workspace.refuse(&["build", "game", "-o", "out"], "the game needs start.chasm");
    project("include = ['**/*.txt']\nexclude = ['art/drafts/']");
    let (elsewhere, packed) = ship(workspace, "game");
    assert_eq!(packed, ["../art/a.png", "start.chasm", "words.txt"]);
    assert_eq!(play(&elsewhere, &["a"]), "64\npacked\n");
    elsewhere.write("words.txt", "the player's");
    assert_eq!(play(&elsewhere, &["a", "--seed", "1"]), "64\nthe player's\n");
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    let workspace = Workspace::new();
    let main = "import \"lib/a\"  import \"../shared/a\"\nprint(texture_w(load_texture(\"lib/#{name()}.png\")))";
    workspace.write("game/main.chasm", main);
    workspace.write("shared/a.chasm", "def name() :: string do \"hero\" end");
    workspace.write("shared/hero.png", PICTURE);
    workspace.write("private.png", PICTURE);
    workspace.write("secret", "text");
    let links = [("../shared", "game/lib"), ("..", "game/up"), (".", "shared/again"), ("../secret", "game/secret.png")];
    links.iter().for_each(|(target, link)| std::os::unix::fs::symlink(target, workspace.path(link)).unwrap());
    let (elsewhere, packed) = ship(workspace, "game/main.chasm");
    assert_eq!(packed, ["../shared/a.chasm", "lib/a.chasm", "lib/hero.png", "main.chasm"]);
    assert_eq!(play(&elsewhere, &[]), "64\n");
}

#[test]
fn a_built_game_keeps_the_maps_that_it_saves() {
    let workspace = Workspace::with_main("tilemap_new(2, 2, 8).save(\"maps/level.tmj\")");
    fs::create_dir(workspace.path("maps")).unwrap();
    workspace.succeed(&["main.chasm"]);
    let main = "m = tilemap_load(\"maps/level.tmj\")\nprint(m.get(:terrain, 0, 0))\nm.set(:terrain, 0, 0, 5)";
    workspace.write("main.chasm", format!("{main}\nm.save(\"maps/level.tmj\")"));
    workspace.refuse(&["build", "-o", "game"], "Run: chasm init main.chasm");
    workspace.succeed(&["init"]);
    let (elsewhere, _) = ship(workspace, "main.chasm");
    assert_eq!([play(&elsewhere, &[]), play(&elsewhere, &[])], ["0\n", "5\n"]);
}

#[test]
fn saves_outlast_a_new_build_and_a_move() {
    let workspace = Workspace::with_main("runs = load_value(:runs, 0) + 1\nsave_value(:runs, runs)\nprint(runs)");
    workspace.succeed(&["main.chasm"]);
    workspace.refuse(&["build", "main.chasm", "-o", "game"], "has no id");
    workspace.succeed(&["init", "main.chasm"]);
    workspace.succeed(&["build", "main.chasm", "-o", "game"]);
    assert_eq!(play(&workspace, &[]), "1\n");
    workspace.succeed(&["build", "main.chasm", "-o", "dist/new"]);
    assert_eq!(Finished::of(&mut workspace.command_of(&workspace.path("dist/new"), &[])).stdout, "2\n");
    workspace.succeed(&["build", "main.chasm", "-o", "game", "--id", "other"]);
    assert_eq!(play(&workspace, &[]), "1\n");
    assert_eq!(workspace.chasm(&["build", "main.chasm", "-o", "game", "--id", "../up"]).code, Some(2));
}

#[test]
fn the_output_replaces_an_earlier_build_but_no_source() {
    let source = "print(texture_w(load_texture(\"sprite\")))";
    let workspace = Workspace::with_main(source);
    workspace.write("sprite", PICTURE);
    workspace.write("other.chasm", "# mine");
    for output in ["chasm.toml", "main.chasm", "./sprite", "other.chasm", ".", "dist/", env!("CARGO_BIN_EXE_chasm")] {
        let finished = workspace.chasm(&["build", "main.chasm", "-o", output]);
        assert!(finished.code == Some(1) && finished.stderr.contains("cannot write"), "{output}: {finished:?}");
    }
    assert_eq!(fs::read_to_string(workspace.path("main.chasm")).unwrap(), source);
    let build = || workspace.succeed(&["build", "main.chasm", "-o", "game"]);
    assert_eq!(build(), build());
    assert_eq!(play(&workspace, &[]), "64\n");
}

#[test]
fn problems_are_told_before_shipping() {
    let cases = [
        ("print(nothing)", 1, "E001"),
        ("def f() do end", 1, "nothing to run"),
        ("load_sound(\"gone.wav\")", 0, "warning: the program loads gone.wav"),
        ("tilemap_load(\"broken.tmx\")", 0, "warning: cannot load broken.tmx"),
        ("print(file_read(\"words.txt\"))", 0, "warning: what `file_read` reads is not packed"),
    ];
    for (source, code, message) in cases {
        let workspace = Workspace::with_main(source);
        workspace.write("broken.tmx", "<map");
        let finished = workspace.chasm(&["build", "main.chasm", "-o", "dist/game"]);
        assert!(finished.code == Some(code) && finished.stderr.contains(message), "{finished:?}");
        assert_eq!(workspace.path("dist/game").exists(), code == 0);
    }
}
