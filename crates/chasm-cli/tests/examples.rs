//! Plays the example games and the tutorial's steps, by the input files in `tests/examples`.

mod support;

use std::path::Path;

use support::{BACK_ENDS, Workspace, repository};

fn copy_folder(from: &Path, workspace: &Workspace, to: &str) {
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        // That one is there if someone has saved in the painter.
        if entry.file_name() != "world.tmj" {
            workspace.write(&format!("{to}/{}", entry.file_name().display()), std::fs::read(entry.path()).unwrap());
        }
    }
}

/// A copy, so that what the game writes stays out of the repository.
fn example(name: &str) -> Workspace {
    let workspace = Workspace::new();
    copy_folder(&repository().join("examples").join(name), &workspace, "game");
    workspace
}

/// What the game prints. It has to end without a warning or a leak.
#[track_caller]
fn play(workspace: &Workspace, input: &str, flags: &[&str]) -> String {
    let input = repository().join(format!("tests/examples/{input}.txt"));
    let run = ["run", "game/main.chasm", "--headless", "--debug-heap", "--input", input.to_str().unwrap()];
    let finished = workspace.chasm(&[&run, flags].concat());
    assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""), "{flags:?}");
    finished.stdout
}

/// Every back end prints this, and ends on the same picture. Gives the last one's folder.
#[track_caller]
fn check(name: &str, expected: &str) -> Workspace {
    let back_ends = BACK_ENDS.iter().filter(|flags| !flags.contains(&"--no-optimise"));
    let mut runs: Vec<Workspace> = Vec::new();
    for back_end in back_ends {
        let workspace = example(name);
        assert_eq!(play(&workspace, name, &[back_end, &["--screenshot", "end.png"][..]].concat()), expected);
        runs.push(workspace);
    }
    let picture = |workspace: &Workspace| std::fs::read(workspace.path("end.png")).unwrap();
    assert!(runs.iter().all(|run| picture(run) == picture(&runs[0])));
    runs.pop().unwrap()
}

#[test]
fn the_platformer_is_won_and_keeps_the_best_time() {
    let finish = "Finished in 30.08 s, with 13 coins missed\n";
    let workspace = check("platformer", &format!("{finish}A new best time!\n"));
    assert_eq!(play(&workspace, "platformer", &[]), finish);
}

#[test]
fn the_platformer_starts_in_front_of_its_mountains() {
    let workspace = example("platformer");
    workspace.succeed(&["run", "game/main.chasm", "--headless", "--frames", "30", "--screenshot", "start.png"]);
    let (pixels, width) = (workspace.pixels("start.png"), 960);
    let (sky, mountain) = ([143, 216, 242], [150, 195, 228]);
    assert_eq!([20, 220].map(|y| pixels[y * width + 300]), [sky, mountain]);
}

#[test]
fn the_roguelike_is_won() {
    check("roguelike", "The crown is yours, with 14 health left\n");
}

#[test]
fn the_painter_saves_a_road_and_loads_it_again() {
    let saved = "Saved world.tmj, with 20 cells of road\n";
    assert_eq!(play(&check("painter", saved), "painter_save", &[]), saved);
}

#[test]
fn the_digger_comes_home_through_its_own_tunnel() {
    check("digger", "5 gems, 13 cells from home\n");
}

#[test]
fn the_skirmish_is_won() {
    check("skirmish", "You win, with 2 left\n");
}

#[test]
fn the_rpg_is_won() {
    assert_eq!(play(&example("rpg"), "rpg", &[]), "The beacon burns again after 1:54\n");
}

#[test]
fn the_rpg_passes_its_own_tests() {
    let finished = example("rpg").chasm(&["test", "game", "--timeout", "0"]);
    assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""));
    assert!(finished.stdout.ends_with("4 passed, 0 failed\n"), "{}", finished.stdout);
}

#[test]
fn the_stress_test_passes_100_000_sprites() {
    check("sprites", "102000 sprites\n");
}

#[test]
fn each_step_of_the_tutorial_runs_and_the_last_is_won() {
    let tutorial = std::fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    let workspace = example("platformer");
    let run_step = |step: &str| {
        workspace.write("game/main.chasm", step.split("```").next().unwrap());
        play(&workspace, "tutorial", &[])
    };
    let printed: Vec<String> = tutorial.split("```chasm").skip(1).map(run_step).collect();
    assert_eq!(printed, ["", "", "", "", "", "You won with 23 coins\n"]);
}

#[test]
fn the_art_is_what_its_generator_makes() {
    let (workspace, examples) = (Workspace::new(), repository().join("examples"));
    let games = ["painter", "platformer", "roguelike", "rpg", "sprites"];
    games.iter().for_each(|game| std::fs::create_dir(workspace.path(game)).unwrap());
    let finished = workspace.chasm(&["run", examples.join("art/make.chasm").to_str().unwrap()]);
    assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""));
    for game in games {
        let art = |folder: &Path| {
            let files = ["png", "wav"].into_iter().flat_map(|extension| support::files_in(folder, extension));
            files.map(|file| std::fs::read(file).unwrap()).collect::<Vec<_>>()
        };
        assert!(art(&workspace.path(game)) == art(&examples.join(game)), "run `chasm art/make.chasm` in examples");
    }
}
