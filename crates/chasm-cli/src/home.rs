//! A program's main file, and the project that it is in.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use chasm::{Assets, Sources};
use chasm_canvas::Icon;
use chasm_platform::files::{self, real_path};
use chasm_player::outputs::Inputs;
use chasm_player::{Identity, title_of};
use chasm_project::{FILE, MAIN, Project};
use chasm_runtime::MAX_ASSET_BYTES;

use crate::build::selection::Selection;
use crate::uses::{Purpose, Spelling, Uses};
use crate::{Failed, fail, tell};

#[derive(Clone)]
pub struct Home {
    pub file: PathBuf,
    pub project: Option<Project>,
    /// The window's title until the game sets one.
    pub title: String,
}

impl Home {
    /// From a script, or from a folder that stands for its main file.
    pub fn of(path: &Path) -> Result<Home, Failed> {
        let file = if path.is_dir() { main_file(path)? } else { path.into() };
        let project = project_of(&file).map_err(|message| fail(&message))?;
        let name = project.as_ref().and_then(|project| project.name.clone());
        let home = Home::alone(&file);
        Ok(Home { project, title: name.unwrap_or(home.title), ..home })
    }

    pub fn alone(file: &Path) -> Home {
        Home { file: file.into(), project: None, title: title_of(file) }
    }

    pub fn own_id(&self) -> Option<&str> {
        self.project.as_ref()?.id.as_deref()
    }

    /// The name of the folder for its saves.
    pub fn id(&self) -> String {
        self.own_id().map_or_else(|| chasm_game::game_id(&self.file), String::from)
    }

    pub fn identity(&self) -> Identity {
        let icon = self.icon().inspect_err(|message| tell(&format!("chasm: warning: {message}\n"))).unwrap_or_default();
        Identity { id: self.id(), title: self.title.clone(), icon: icon.map(Rc::new), is_shipped: false }
    }

    /// An error is a finished sentence.
    pub fn icon(&self) -> Result<Option<Icon>, String> {
        let Some((project, path)) = self.project.as_ref().and_then(|project| Some((project, project.icon()?))) else {
            return Ok(None);
        };
        let bytes = files::read(&path, MAX_ASSET_BYTES).map_err(|error| files::reworded(error).to_string());
        let unusable =
            |cause| format!("{}: cannot use {} as the icon: {cause}", project.file().display(), path.display());
        bytes.and_then(|bytes| Icon::decode(&bytes)).map(Some).map_err(unusable)
    }

    /// The files that an output must spare. `sources` are the program's, with its imports.
    pub fn inputs(&self, sources: &Sources) -> Inputs {
        let uses = Uses::of(sources);
        let mut inputs = Inputs::default();
        inputs.add([&self.file], "that is the program itself");
        inputs.add(sources.paths(), "that is one of the program's scripts");
        inputs.add(self.project.iter().map(|project| project.file()), "that is the project's file");
        inputs.add(self.project.iter().filter_map(Project::icon), "that is the project's icon");
        inputs.add(Selection::named_by(&self.folder(), &uses).packed.values(), "that is one of the program's assets");
        let files = uses.for_purpose(Purpose::ReadFile).chain(uses.for_purpose(Purpose::WriteFile));
        let named = files.filter_map(|path| if let Spelling::Whole(path) = path { Some(path) } else { None });
        inputs.add(named, "the program uses that file");
        inputs
    }

    /// The same, from the sources as they are now.
    pub fn inputs_on_disk(&self) -> Option<Inputs> {
        Some(self.inputs(chasm::check(Sources::from_file(&self.file).ok()?, &crate::options()).sources()))
    }

    /// The real path of the folder that its assets' paths start from.
    pub fn folder(&self) -> PathBuf {
        real_folder(&self.file)
    }
}

pub fn assets_beside(file: &Path) -> Assets {
    Assets::in_folder(file.parent().unwrap_or(file))
}

/// The saves of a game's built copies stay apart from the author's own.
pub fn built_id(id: &str) -> String {
    format!("{id}-built")
}

/// The nearest project at or above a script, or else above the file that it is a link to.
pub fn project_of(script: &Path) -> Result<Option<Project>, String> {
    let around = |folder: PathBuf| Project::around(&folder).transpose();
    let project = around(real_folder(script)).or_else(|| around(real_path(script).with_file_name(""))).transpose()?;
    Ok(project.map(|mut project| {
        if script.is_relative() {
            project.folder = from_here(&project.folder);
        }
        project
    }))
}

/// A real path as messages should show it.
pub fn from_here(path: &Path) -> PathBuf {
    chasm_map_files::relative_path(Path::new("."), path).into()
}

fn real_folder(file: &Path) -> PathBuf {
    real_path(&Path::new(".").join(file).with_file_name(""))
}

fn main_file(folder: &Path) -> Result<PathBuf, Failed> {
    let plain = folder.strip_prefix(".").unwrap_or(folder).join(MAIN);
    if plain.exists() && !folder.join(FILE).exists() {
        return Ok(plain);
    }
    match project_of(&plain).map_err(|message| fail(&message))? {
        Some(project) => existing_main(&project).map_err(|message| fail(&message)),
        None if folder == Path::new(".") => {
            fail(&format!("there is no {FILE} or {MAIN} here, so give the <FILE> of a script"));
            Err(Failed(2))
        }
        None => Err(fail(&format!("cannot read {}: that folder has no {FILE} or {MAIN}", folder.display()))),
    }
}

pub fn existing_main(project: &Project) -> Result<PathBuf, String> {
    let (main, file) = (project.main(), project.file());
    match main.is_file() {
        true => Ok(main),
        false => Err(format!(
            "there is no file {}; name the main script with `main = \"FILE\"` in {}",
            main.display(),
            file.display()
        )),
    }
}
