//! A program that `chasm build` has packed.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use chasm::{Assets, Options, Sources};
use chasm_canvas::Icon;
use chasm_game::Script;
use chasm_platform::console;
use chasm_platform::files::{self, File};
use chasm_runtime::tidy_path;
use clap::{Args, Command, FromArgMatches};

use crate::archive::Archive;
use crate::faults::Reporter;
use crate::flags::{RunFlags, with_script_arguments_last};
use crate::outputs::Inputs;
use crate::{Failed, Identity, Launch, color, fail, options, print, tell, title_of};

const LICENCES: &str = "--licences";

/// Nothing if this executable has no game at its end, which costs one small read to find out.
pub fn run_if_built() -> Option<Result<(), Failed>> {
    let executable = std::env::current_exe().ok()?;
    let archive = Archive::open(File::open(&executable).ok()?).transpose()?;
    console::attach();
    Some(open_built(archive, &executable, std::env::args_os().skip(1).collect()).and_then(Launch::run))
}

/// `file` is the one that has the archive, and `words` follow its name on the command line.
pub fn open_built(archive: io::Result<Archive>, file: &Path, words: Vec<OsString>) -> Result<Launch, Failed> {
    let opened = archive.map(Arc::new).and_then(|archive| Ok((sources(&archive)?, archive)));
    let (sources, archive) = opened.map_err(|error| fail(&format!("{} is damaged: {error}", file.display())))?;
    if words.first().is_some_and(|word| word == LICENCES) {
        let notices = archive.index.notices.as_ref().and_then(|place| archive.read(place).ok());
        print(&String::from_utf8_lossy(&notices.unwrap_or_default()));
        return Err(Failed(0));
    }
    let (index, mut flags) = (&archive.index, parse_flags(file, words)?);
    let usual = || chasm_game::saves_folder(&index.id).unwrap_or_else(|| file.with_added_extension("saves"));
    let saves = flags.saves.get_or_insert_with(usual).clone();
    let assets = assets(archive.clone(), saves.join("maps"));
    // Warnings are for the author, who has seen them.
    let program =
        chasm::compile(sources, &Options { backend: flags.backend.into(), ..options() }).map_err(|report| {
            tell(&report.render(color()));
            Failed(1)
        })?;
    let title = index.title.clone().unwrap_or_else(|| title_of(file));
    let icon = index.icon.as_ref().and_then(|place| Icon::decode(&archive.read(place).ok()?).ok()).map(Rc::new);
    let identity = Identity { id: index.id.clone(), title, icon, is_shipped: true };
    let mut inputs = Inputs::default();
    inputs.add([file], "that is the program itself");
    let mut launch = Launch::new(program, identity, |_| inputs, assets, flags)?;
    if !index.included.is_empty() {
        launch.script.game().set_working_files(working_files(archive));
    }
    // Whoever replays a fault has its report already.
    if launch.is_game && !launch.setup.input.is_recording() {
        launch.script.reporter = Some(Reporter::new(&launch.setup, saves, launch.script.game()));
    }
    Ok(launch)
}

pub fn parse_flags(file: &Path, words: Vec<OsString>) -> Result<RunFlags, Failed> {
    let command = RunFlags::augment_args(Command::new("chasm")).about("A program made with Chasm");
    let command = command.after_help(format!("{LICENCES} shows the licences of Chasm and its libraries."));
    let words = [vec![file.into()], with_script_arguments_last(&command, words, false)].concat();
    let matches = command.version(env!("CARGO_PKG_VERSION")).try_get_matches_from(words);
    matches.and_then(|matches| RunFlags::from_arg_matches(&matches)).map_err(|error| {
        let say = if error.use_stderr() { tell } else { print };
        say(&error.to_string());
        Failed(error.exit_code() as u8)
    })
}

/// The working directory, and failing that what `include` has packed.
fn working_files(archive: Arc<Archive>) -> Assets {
    let listed = archive.clone();
    let list = move |folder: &Path| entries(listed.index.included.iter(), &tidy_path(folder), folder);
    let read = move |disk: &Assets, path: &Path| {
        let included = archive.index.included.get(&tidy_path(path)).and_then(|path| archive.index.assets.get(path));
        included.filter(|_| !files::exists(path)).map_or_else(|| disk.read(path), |place| archive.read(place))
    };
    Assets::in_folder("").through(read, Assets::write).with_listing(list)
}

/// The compiler asks for exactly the paths that it asked for during the build.
fn sources(archive: &Arc<Archive>) -> io::Result<Sources> {
    let (reading, identifying) = (archive.clone(), archive.clone());
    Sources::from_linked_reader(
        &archive.index.main,
        move |path| reading.read(reading.index.scripts.get(path).ok_or(ErrorKind::NotFound)?),
        move |path| identifying.index.scripts.get(path).map(|place| format!("{place:?}").into()),
    )
}

/// A map that the game saves goes into the folder `saved`, and from then on wins over the packed one.
fn assets(archive: Arc<Archive>, saved: PathBuf) -> Assets {
    let (disk, reading) = (Assets::in_folder(""), saved.clone());
    let (index, listed) = (archive.clone(), saved.clone());
    let list = move |folder: &Path| {
        let folder = tidy_path(folder);
        let is_known = index.index.listed.contains(&folder);
        entries(index.index.assets.keys(), &folder, &within(&listed, &folder))
            .or_else(|_| if is_known { Ok(Vec::new()) } else { Err(not_packed()) })
    };
    let source = move |path: &Path| {
        let (path, packed) = (tidy_path(path), &archive.index.assets);
        // The author's disk may have ignored letter case.
        let in_any_case =
            || packed.iter().find(|(own, _)| own.as_os_str().eq_ignore_ascii_case(&path)).map(|one| one.1);
        let on_disk = within(&reading, &path);
        match packed.get(&path).or_else(in_any_case) {
            Some(place) if path.has_root() || !files::is_file(&on_disk) => archive.read(place),
            None if !files::exists(&on_disk) => Err(not_packed()),
            _ => disk.read(&on_disk),
        }
    };
    Assets::from_source_and_sink("", source, move |path, bytes| {
        let path = within(&saved, path);
        files::create_folder(path.with_file_name("")).and_then(|()| files::replace(&path, bytes))
    })
    .with_listing(list)
}

fn not_packed() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "it was not packed into the game")
}

/// What a folder has among packed files, and in its place on the disk.
fn entries<'a>(packed: impl Iterator<Item = &'a PathBuf>, folder: &Path, on_disk: &Path) -> io::Result<Vec<String>> {
    let name = |path: &PathBuf| {
        let mut rest = path.strip_prefix(folder).ok()?.components();
        let Component::Normal(name) = rest.next()? else { return None };
        Some([name.to_str()?, if rest.next().is_some() { "/" } else { "" }].concat())
    };
    let names: Vec<String> = packed.filter_map(name).collect();
    match files::entries(on_disk) {
        Err(error) if names.is_empty() => Err(error),
        others => Ok([names, others.unwrap_or_default()].concat()),
    }
}

/// A relative path stays inside the folder, even if it starts by going up.
fn within(folder: &Path, path: &Path) -> PathBuf {
    let parts =
        path.components().map(|part| if part == Component::ParentDir { "_up".as_ref() } else { part.as_os_str() });
    folder.join(parts.collect::<PathBuf>())
}
