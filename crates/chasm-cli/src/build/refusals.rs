//! Why a game would not work once it was built. Each message ends with its fix.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use chasm::Sources;
use chasm_project::{FILE, quoted};
use chasm_runtime::tidy_path;

use super::selection::Selection;
use crate::home::Home;
use crate::uses::{Spelling, Uses, place};

pub fn missing_id(home: &Home) -> String {
    let project_folder = home.project.as_ref().map(|project| Path::new(".").join(&project.folder));
    let target = project_folder.unwrap_or_else(|| home.file.clone()).display().to_string();
    let is_plain = target.chars().all(|character| character.is_alphanumeric() || "./_-".contains(character));
    let target = if is_plain { target } else { format!("'{}'", target.replace('\'', r"'\''")) };
    let problem = "saves, but has no id by which its players' saves are found";
    format!("{} {problem}. Run: chasm init {target}", home.file.display())
}

/// One for each string that leads a computed path out of the game's folder, to where `include` gives nothing.
pub fn unknown_paths(home: &Home, sources: &Sources, uses: &Uses, selection: &Selection) -> BTreeSet<String> {
    let pieces = || {
        uses.of_assets_and_data().filter_map(|spelling| match spelling {
            Spelling::Piece { text, is_first, span } => Some((text, *is_first, *span)),
            _ => None,
        })
    };
    let mut refusals = BTreeSet::new();
    for (text, is_first, span) in pieces() {
        let start = tidy_path(Path::new(if is_first { text.as_str() } else { text.trim_start_matches('/') }));
        let is_given = |file: &PathBuf| !is_first || file.to_string_lossy().starts_with(&*start.to_string_lossy());
        let mut outside = selection.included.iter().filter(|file| selection.rules.is_outside(file));
        if !selection.rules.is_outside(&start) || outside.any(is_given) {
            continue;
        }
        let endings = pieces().filter(|piece| !piece.1).map(|piece| piece.0.as_str());
        let entry = selection.rules.for_project(&suggestion(&home.folder(), text, &start, endings));
        let file = home.project.as_ref().map_or_else(|| home.file.with_file_name(FILE), |project| project.file());
        let entry = quoted(&entry.to_string_lossy().replace('\\', "/"));
        let fix = match home.project.as_ref().is_some_and(|project| !project.include.is_empty()) {
            true => format!("Add to `include` in {}: {entry}", file.display()),
            false => format!("Add to {}: include = [{entry}]", file.display()),
        };
        let problem = format!("a path that is put together from {} leads out of the game's folder", quoted(text));
        refusals.insert(format!("{}: {problem}, so its files are not known. {fix}", place(sources, span)));
    }
    refusals
}

/// The least that is likely to hold the files. `..` alone would be all that is around the game.
fn suggestion<'a>(folder: &Path, text: &str, start: &Path, endings: impl Iterator<Item = &'a str>) -> PathBuf {
    if start.file_name().is_some() {
        return if folder.join(start).is_dir() { start.into() } else { format!("{}*", start.display()).into() };
    }
    let mut folders = endings.map(|ending| tidy_path(&Path::new(&format!("{text}{ending}x")).with_file_name("")));
    folders
        .find(|found| found.file_name().is_some() && folder.join(found).is_dir())
        .unwrap_or_else(|| start.join("FOLDER"))
}
