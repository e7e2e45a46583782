//! `chasm init`: a project file for a game that has none, with the id that its saves have so far.

use std::fs;
use std::path::{Path, PathBuf};

use chasm::Sources;
use chasm_game::saves_folder;
use chasm_platform::files::{self, is_same_file, real_path};
use chasm_project::{FILE, MAIN, Project};

use crate::home::{Home, built_id};
use crate::new::folder_name;
use crate::programs::{files_of, links};
use crate::search::readable_scripts_in;
use crate::{Failed, fail, options, print, read, tell};

pub fn init(path: &Path) -> Result<(), Failed> {
    let (folder, script) = match path.is_dir() {
        true => (path.strip_prefix(".").unwrap_or(path).to_owned(), None),
        false => (path.with_file_name(""), Some(read(path).map(|_| path.to_owned())?)),
    };
    let (file, project) = (folder.join(FILE), Project::in_folder(&folder).map_err(|message| fail(&message))?);
    if project.as_ref().is_some_and(|project| project.id.is_some()) {
        return Err(fail(&format!("{} already has an id, so nothing was written", file.display())));
    }
    let main = script.or(project.as_ref().map(Project::main)).map_or_else(|| main_script(&folder), Ok)?;
    let id = Home::of(&main)?.id();
    let text = match project {
        Some(_) => fs::read_to_string(&file).map(|old| with_id(&old, &id)),
        None => {
            let main = main.strip_prefix(&folder).unwrap_or(&main).to_string_lossy().replace('\\', "/");
            Ok(chasm_project::file_text(&folder_name(&folder), &id, &main))
        }
    };
    let others: Vec<Home> = readable_scripts_in(&folder).map(|script| Home::of(&script)).collect::<Result<_, _>>()?;
    let written = text.and_then(|text| files::write(&file, text.as_bytes()));
    written.map_err(|error| fail(&format!("cannot write {}: {error}", file.display())))?;
    print(&format!("Wrote {}. The saves of {} now follow it wherever it goes.\n", file.display(), main.display()));
    let joining =
        others.iter().filter(|other| other.id() != id && Home::of(&other.file).is_ok_and(|now| now.id() == id));
    joining.for_each(|other| adopt_saves(other, &id));
    Ok(())
}

/// With the line ends that the file has.
fn with_id(old: &str, id: &str) -> String {
    let gap = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
    let added = format!("{gap}{}", chasm_project::id_lines(id));
    old.to_owned() + &if old.contains("\r\n") { added.replace('\n', "\r\n") } else { added }
}

/// A main.chasm, or else the one script that no other imports, or the one of those that defines `main` or `on_draw`.
fn main_script(folder: &Path) -> Result<PathBuf, Failed> {
    if folder.join(MAIN).is_file() {
        return Ok(folder.join(MAIN));
    }
    let read = |path: PathBuf| Some((Sources::from_file(&path).ok()?, path));
    let mut scripts: Vec<(Sources, PathBuf)> = readable_scripts_in(folder).filter_map(read).collect();
    if scripts.iter().any(|(sources, _)| links(sources).is_program) {
        scripts.retain(|(sources, _)| links(sources).is_program);
    } else {
        let reports: Vec<_> = scripts.iter().map(|(sources, _)| chasm::check(sources.clone(), &options())).collect();
        let imported: Vec<PathBuf> = reports.iter().flat_map(|one| files_of(one).skip(1)).map(real_path).collect();
        scripts.retain(|(_, path)| !imported.iter().any(|other| is_same_file(other, path)));
    }
    match &scripts[..] {
        [(_, main)] => Ok(main.clone()),
        [] => Err(fail("that folder has no script to run; `chasm new DIR` starts a game")),
        [(_, first), (_, second), ..] => Err(fail(&format!(
            "both {0} and {1} could be the main script; choose one, as in `chasm init {0}`",
            first.display(),
            second.display()
        ))),
    }
}

/// A project's scripts share its saves, so another script's are copied there. Nothing is replaced.
fn adopt_saves(script: &Home, id: &str) {
    for (old, new) in [(script.id(), id.into()), (built_id(&script.id()), built_id(id))] {
        let Some((old, new)) = saves_folder(&old).zip(saves_folder(&new)) else { return };
        for saved in walkdir::WalkDir::new(&old).into_iter().flatten().filter(|entry| entry.path().is_file()) {
            let copy = new.join(saved.path().strip_prefix(&old).unwrap_or(saved.path()));
            let copied = match copy.exists() {
                true => Err(std::io::Error::other("the project has one of that name")),
                false => fs::create_dir_all(copy.with_file_name("")).and_then(|()| fs::copy(saved.path(), &copy)),
            };
            if let Err(error) = copied {
                let (script, saved) = (script.file.display(), saved.path().display());
                tell(&format!("chasm: warning: a save of {script} stays behind as {saved}: {error}\n"));
            }
        }
    }
}
