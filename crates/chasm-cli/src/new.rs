//! `chasm new`: a small game to start from.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use chasm_platform::files::real_path;
use chasm_project::{FILE, MAIN};

use crate::{Failed, fail, print};

const TEMPLATE: &[(&str, &[u8])] = &[
    (MAIN, include_bytes!("../template/main.chasm")),
    ("main_test.chasm", include_bytes!("../template/main_test.chasm")),
    ("assets/level.tmx", include_bytes!("../template/assets/level.tmx")),
    ("assets/tiles.png", include_bytes!("../template/assets/tiles.png")),
];

pub fn new(folder: &Path) -> Result<(), Failed> {
    let name = folder_name(folder);
    let id = chasm_game::named_id(name.as_bytes(), &chasm_platform::random::seed().to_le_bytes());
    let project = chasm_project::file_text(&name, &id, MAIN);
    let files = [TEMPLATE, &[(FILE, project.as_bytes())]].concat();
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.join(name)).collect();
    // A link that leads nowhere is in the way too.
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(fail(&format!("{} already exists, so nothing was written", taken.display())));
    }
    let mut created = Vec::new();
    for (path, (_, contents)) in paths.iter().zip(files) {
        let file = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| File::create_new(path));
        if let Err(error) = file.inspect(|_| created.push(path)).and_then(|mut file| file.write_all(contents)) {
            // Half a project would be in the way of the next try.
            created.iter().for_each(|path| _ = fs::remove_file(path));
            return Err(fail(&format!("cannot create {}: {error}", path.display())));
        }
    }
    print(&format!("Created a game in {}. In that folder:\n\n{NEXT_STEPS}", folder.display()));
    Ok(())
}

/// What a project in this folder is called at first.
pub fn folder_name(folder: &Path) -> String {
    real_path(&Path::new(".").join(folder)).file_name().map_or("game".into(), |name| name.to_string_lossy().into())
}

const NEXT_STEPS: &str = "  chasm run             plays it
  chasm watch           plays it, and reloads whatever you save
  chasm test            runs its tests
  chasm build -o game   makes one executable of it
";
