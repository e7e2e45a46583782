//! `chasm watch`. What a reload keeps is tested in the `chasm` crate.

mod support;

use support::Workspace;
use support::running::Running;

fn watch(workspace: &Workspace, flags: &[&str]) -> Running {
    Running::start(workspace.command(&[&["watch", "main.chasm", "--headless"], flags].concat()))
}

/// A game that says what the expression gives whenever that changes.
fn game(definitions: &str, expression: &str) -> String {
    format!(
        "{definitions}\n@shown :: persistent = \"\"
        def on_draw() do
          now = \"#{{{expression}}}\"
          if now != @shown do print(now)  @shown = persist_copy(now) end
        end"
    )
}

fn png(width: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, width, 1).write_header().unwrap().write_image_data(&vec![0; width as usize]).unwrap();
    bytes
}

#[test]
fn a_reload_keeps_what_the_lifetimes_and_the_flag_say() {
    let version = |number: u8| {
        let attributes = "@kept :: persistent = 0  @level = 0  def on_init() do print(\"init\") end";
        let tick = if number == 1 { "@kept = 7  @level = 3" } else { "" };
        game(&format!("{attributes}  def on_tick() do {tick} end"), &format!("[{number}, @kept, @level]"))
    };
    for (flags, expected) in [(&[][..], &["init", "[2, 7, 0]"][..]), (&["--keep-state"], &["[2, 7, 3]"])] {
        let workspace = Workspace::with_main(&version(1));
        let running = watch(&workspace, flags);
        running.stdout.until("[1, 7, 3]");
        workspace.write("main.chasm", version(2));
        expected.iter().for_each(|&line| assert_eq!(running.stdout.next(), line));
        running.stderr.until("Reloaded main.chasm in ");
    }
}

#[test]
fn a_reload_takes_the_actions_that_on_init_binds() {
    let binding = |action: &str, key: &str| {
        let definitions = format!("import \"actions\"  def on_init() do action_bind({action}, keys: [{key}]) end");
        game(&definitions, &format!("action_label({action})"))
    };
    let workspace = Workspace::with_main(&binding(":jump", ":space"));
    let running = watch(&workspace, &[]);
    running.stdout.until("Space");
    for (action, key, label) in [(":jump", ":w", "W"), (":fire", ":f", "F")] {
        workspace.write("main.chasm", binding(action, key));
        assert_eq!(running.stdout.next(), label);
    }
}

#[test]
fn errors_faults_and_endless_loops_wait_for_the_next_good_save() {
    let workspace = Workspace::with_main(&game("", "unknown"));
    let running = watch(&workspace, &[]);
    running.stderr.until("unknown variable `unknown`");
    workspace.write("main.chasm", game("def on_init() do assert(false) end", "0"));
    running.stderr.until("assertion failed");
    let mistakes = [
        ("def on_tick( do", "E10"),
        ("@bad = [1][1]", "out of range"),
        ("def on_tick() do assert(false) end", "assertion failed"),
        ("def on_tick() do while true do end end", "Reloaded"),
    ];
    let good = |number: usize| {
        game("@first :: persistent = NUMBER", "[@first, NUMBER]").replace("NUMBER", &number.to_string())
    };
    workspace.write("main.chasm", good(0));
    running.stdout.until("[0, 0]");
    running.stderr.until("Reloaded");
    for (number, (mistake, message)) in mistakes.into_iter().enumerate() {
        workspace.write("main.chasm", good(number) + "\n" + mistake);
        running.stderr.until(message);
        workspace.write("main.chasm", good(number + 1));
        assert_eq!(running.stdout.next(), format!("[0, {}]", number + 1));
        running.stderr.until("Reloaded");
    }
}

#[test]
fn imports_are_followed_however_they_are_saved() {
    let workspace = Workspace::with_main(&game("import \"lib/deep/rules\"", "rule()"));
    let running = watch(&workspace, &[]);
    running.stderr.until("cannot find `lib/deep/rules`");
    let rules = |number: u8| format!("def rule() :: int do {number} end");
    let rename = |from: &str, to: &str| std::fs::rename(workspace.path(from), workspace.path(to)).unwrap();
    let file = "lib/deep/rules.chasm";
    workspace.write("new/deep/rules.chasm", rules(1));
    rename("new", "lib");
    assert_eq!(running.stdout.next(), "1");

    workspace.write("lib/deep/.temporary", rules(2));
    rename("lib/deep/.temporary", file);
    assert_eq!(running.stdout.next(), "2");

    rename(file, "lib/deep/backup");
    workspace.write(file, rules(3));
    assert_eq!(running.stdout.next(), "3");

    std::fs::remove_dir_all(workspace.path("lib")).unwrap();
    workspace.write(file, rules(4));
    assert_eq!(running.stdout.next(), "4");
    workspace.write(file, rules(5));
    assert_eq!(running.stdout.next(), "5");

    for (number, folder, fresh) in [(6, "lib/deep", "new/rules.chasm"), (8, "lib", "new/deep/rules.chasm")] {
        workspace.write(fresh, rules(number));
        rename(folder, &format!("old{number}"));
        rename("new", folder);
        assert_eq!(running.stdout.next(), number.to_string());
        workspace.write(file, rules(number + 1));
        assert_eq!(running.stdout.next(), (number + 1).to_string());
    }
}

#[test]
fn a_file_that_is_empty_for_a_moment_loses_nothing() {
    let version = |number: u8| game(&format!("@first :: persistent = {number}"), &format!("[@first, {number}]"));
    let workspace = Workspace::with_main(&version(1));
    let running = watch(&workspace, &[]);
    running.stdout.until("[1, 1]");
    workspace.write("main.chasm", "");
    running.stderr.until("main.chasm is empty");
    workspace.write("main.chasm", version(2));
    assert_eq!(running.stdout.next(), "[1, 2]");
}

#[test]
fn a_map_that_a_persistent_attribute_keeps_is_not_said_to_be_reloaded() {
    for holder in [
        "@map :: persistent = tilemap_load(\"level.csv\")",
        "@map :: persistent = tilemap_new(1, 1, 1)  def on_init() do @map = tilemap_load(\"level.csv\") end",
    ] {
        let workspace = Workspace::with_main(&game(holder, "@map.width"));
        workspace.write("level.csv", "1,2\n");
        let running = watch(&workspace, &[]);
        running.stdout.until("2");
        workspace.write("level.csv", "1,2,3\n");
        assert!(running.stderr.next().starts_with("Note: level.csv has changed, but "));
        workspace.write("main.chasm", game(holder, "[@map.width]"));
        assert!(running.stderr.until("Reloaded").starts_with("Reloaded main.chasm in"));
        assert_eq!(running.stdout.next(), "[2]");
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_to_its_file() {
    let workspace = Workspace::new();
    workspace.write("elsewhere/real.chasm", game("", "1"));
    std::os::unix::fs::symlink("elsewhere/real.chasm", workspace.path("main.chasm")).unwrap();
    let running = watch(&workspace, &[]);
    assert_eq!(running.stdout.next(), "1");
    workspace.write("elsewhere/real.chasm", game("", "2"));
    assert_eq!(running.stdout.next(), "2");
}

#[test]
fn textures_change_in_place_and_maps_are_loaded_again() {
    let loads = "@art = 0  @map = tilemap_new(1, 1, 1)
        def on_init() do print(\"init\")  @art = load_texture(\"art/a b.png\")  @map = tilemap_load(\"level.csv\") end";
    let workspace = Workspace::with_main(&game(loads, "[texture_w(@art), @map.width]"));
    workspace.write("level.csv", "1,2\n");
    let running = watch(&workspace, &["--keep-state"]);
    running.stderr.until("a b.png");
    workspace.write("art/a b.png", png(3));
    running.stdout.until("[3, 2]");
    workspace.write("art/a b.png", "damaged");
    running.stderr.until("Reloaded");
    running.stderr.until("Error: cannot load");
    workspace.write("art/a b.png", png(5));
    assert_eq!(running.stdout.next(), "[5, 2]");
    workspace.write("level.csv", "1,2,3,4\n");
    assert_eq!([running.stdout.next(), running.stdout.next()], ["init", "[5, 4]"]);
}

#[test]
fn what_the_game_writes_itself_is_no_change() {
    let definitions = "@art = load_texture(\"a.png\")
        def on_init() do
          print(\"init\")
          tilemap_new(2, 2, 8).save(\"m.tmj\")
          map = tilemap_load(\"m.tmj\")
          map.set(:terrain, 0, 0, 1)
          map.save(\"m.tmj\")
        end";
    let workspace = Workspace::with_main(&game(definitions, "texture_w(@art)"));
    workspace.write("a.png", png(1));
    let running = watch(&workspace, &[]);
    assert_eq!([running.stdout.next(), running.stdout.next()], ["init", "1"]);
    workspace.write("a.png", png(2));
    assert_eq!(running.stdout.next(), "2");
}

#[test]
fn a_script_is_run_again_and_may_become_a_game() {
    let workspace = Workspace::with_main("print(1)  exit(3)");
    let running = Running::start(workspace.command(&["run", "--watch", "main.chasm", "--headless", "--frames", "2"]));
    assert_eq!(running.stdout.next(), "1");
    running.stderr.until("Waiting for a change to main.chasm");
    workspace.write("main.chasm", "print(\"2\\n\".repeat(40000))  while true do end");
    assert_eq!(running.stdout.next(), "2");
    workspace.write("main.chasm", "def on_draw() do print(\"frame\") end  def on_unload() do exit(4) end");
    running.stdout.until("frame");
    assert_eq!(running.exit_code(), Some(4));
}

#[test]
fn wrong_usage_is_refused() {
    let workspace = Workspace::with_main("");
    assert_eq!(workspace.chasm(&["run", "main.chasm", "--keep-state"]).code, Some(2));
    let finished = workspace.chasm(&["watch", "absent.chasm"]);
    assert!(finished.code == Some(1) && finished.stderr.contains("cannot read absent.chasm"), "{finished:?}");
}
