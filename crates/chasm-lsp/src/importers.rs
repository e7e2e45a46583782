//! Which files import which.
//!
//! A program's files share one namespace, so an imported file may use what its importer defines. It has to be checked
//! as a part of that program, even while the program's main file is not open.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chasm::assist::Links;
use walkdir::{DirEntry, WalkDir};

use crate::workspace::read_script;

/// A search stops after this many files and folders, so that opening a home folder does not stall the editor.
const MOST_ENTRIES: usize = 20_000;

#[derive(Default)]
pub struct Importers(BTreeMap<PathBuf, Script>);

struct Script {
    /// When it was changed on disk, and its length. An open document has none.
    stamp: Option<(SystemTime, u64)>,
    imports: Vec<PathBuf>,
    is_program: bool,
}

impl Importers {
    /// Forgets all but the scripts in these folders, down to each one's depth.
    pub fn search<'p>(&mut self, folders: impl Iterator<Item = (&'p Path, usize)>) {
        let mut known = std::mem::take(&mut self.0);
        for entry in folders.flat_map(|(folder, depth)| scripts_in(folder, depth)) {
            let path = entry.into_path();
            let stamp = path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok();
            if !self.0.contains_key(&path) {
                let unchanged = known.remove(&path).filter(|script| script.stamp == stamp);
                let read = || Some(Script::new(&path, &String::from_utf8(read_script(&path).ok()?).ok()?, stamp));
                self.0.extend(unchanged.or_else(read).map(|script| (path, script)));
            }
        }
    }

    /// For an open document.
    pub fn update(&mut self, path: &Path, text: &str) {
        self.0.insert(path.into(), Script::new(path, text, None));
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    /// The main files of the programs that this file is part of, the likeliest first. There is at least one.
    pub fn main_files(&self, path: &Path) -> Vec<PathBuf> {
        let (mut reaching, mut next, mut mains) = (vec![path], 0, Vec::new());
        while let Some(&file) = reaching.get(next) {
            let importers = self.0.iter().filter(|(_, script)| script.imports.iter().any(|import| import == file));
            let importers: Vec<&Path> = importers.map(|(importer, _)| importer.as_path()).collect();
            let is_program = self.0.get(file).is_some_and(|script| script.is_program);
            if is_program || importers.iter().all(|&importer| importer == file) {
                mains.push((!is_program, file));
            }
            let new: Vec<&Path> = importers.into_iter().filter(|importer| !reaching.contains(importer)).collect();
            reaching.extend(new);
            next += 1;
        }
        mains.sort_by_key(|&(is_other, _)| is_other);
        if mains.is_empty() { vec![path.into()] } else { mains.into_iter().map(|(_, main)| main.into()).collect() }
    }
}

impl Script {
    fn new(path: &Path, text: &str, stamp: Option<(SystemTime, u64)>) -> Script {
        let Links { imports, is_program } = Links::of(text);
        let beside = |name: &String| chasm_runtime::tidy_path(&path.with_file_name("").join(format!("{name}.chasm")));
        Script { stamp, imports: imports.iter().map(beside).collect(), is_program }
    }
}

fn scripts_in(folder: &Path, depth: usize) -> impl Iterator<Item = DirEntry> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || ["target", "node_modules"].contains(&&*name))
    };
    // Files before folders, so that the limit cuts off what is far away.
    let walk = WalkDir::new(folder).max_depth(depth).sort_by_key(|entry| entry.file_type().is_dir());
    let entries = walk.into_iter().filter_entry(is_searched).take(MOST_ENTRIES).flatten();
    entries.filter(|entry| entry.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("chasm")))
}
