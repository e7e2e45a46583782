//! A script writes nothing unless its host has said that it may.

mod support;

use std::path::Path;

use chasm::{Assets, Instance, Options, Settings};
use chasm_game::{Game, Saves};
use support::{Capture, instance};

/// One that may read its assets from the folder.
fn game(source: &str, folder: &Path, settings: Settings) -> Instance {
    let mut options = Options::default();
    options.builtins.extend(chasm_game::builtins());
    let mut game = instance(source, &options, settings);
    game.host::<Game>().set_assets(Assets::in_folder(folder));
    game
}

#[test]
fn assets_give_no_right_to_write() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.TMJ");
    let writes = [
        r#"tilemap_new(2, 1, 8).save("level.TMJ")  print(tilemap_load("level.TMJ").width)"#.into(),
        format!("tilemap_new(2, 1, 8).save({path:?})  print(2)"),
        format!("file_write({path:?}, \"2\")  print(file_read({path:?}))"),
    ];
    for source in writes {
        let stopped = game(&source, folder.path(), Settings::default()).start().unwrap_err();
        assert!(stopped.to_string().contains("no access to files") && !path.exists(), "{stopped}");

        let printed = Capture::default();
        game(&source, folder.path(), Settings { system_access: true, ..printed.settings() }).start().unwrap();
        assert_eq!(printed.take(), "2");
        std::fs::remove_file(&path).unwrap();
    }
}

#[test]
fn saves_stay_in_memory_unless_the_host_gives_a_folder() {
    let (folder, printed) = (tempfile::tempdir().unwrap(), Capture::default());
    let counter = "save_value(:runs, load_value(:runs, 0) + 1)  print(load_value(:runs, 0))";
    for has_folder in [false, false, true, true] {
        let mut game = game(counter, folder.path(), printed.settings());
        if has_folder {
            game.host::<Game>().saves = Saves::in_folder(folder.path());
        }
        game.start().unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), usize::from(has_folder));
    }
    assert_eq!(printed.take(), "1|1|1|2");
}
