//! `chasm build`: a player, with a program's scripts and assets at its end or beside it.

mod data;
mod output;
mod players;
mod refusals;
mod rules;
pub mod selection;
mod serve;
mod sources;
mod target;
mod toolchain;
mod windows;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use chasm::{Backend, Optimisation, Sources};
use chasm_canvas::Icon;
use chasm_platform::files::{self, real_path};
use chasm_player::archive::{self, Archive, Contents};
use chasm_player::file_names::has_extension;
use chasm_player::title_of;
use chasm_runtime::MAX_ASSET_BYTES;
use clap::Args;

use crate::home::{Home, built_id};
use crate::uses::{Purpose, Spelling, Uses};
use crate::{Failed, compile, fail, options, print, tell};
use output::{NOTICES, NOTICES_FILE, Output, Product};
use rules::Rules;
use selection::Selection;
use target::Target;

/// The side of the icon that a window or a page is given.
const ICON_SIDE: u32 = 64;

/// How many of the files that are left out are named.
const MOST_NAMED: usize = 10;

#[derive(Args)]
pub struct Build {
    /// The program's main file, or its folder
    #[arg(default_value = ".")]
    file: PathBuf,
    /// The executable to write, or the folder for the web. A name that ends in .zip gives a zip file of either
    #[arg(long, short, value_name = "OUT", required_unless_present = "serve")]
    output: Option<PathBuf>,
    /// Where the game is to run. Its player is built on first use [default: this system, with a copy of this command]
    #[arg(long)]
    target: Option<Target>,
    /// Pack the game onto this player, in place of one that is built
    #[arg(long, value_name = "FILE")]
    runtime: Option<PathBuf>,
    /// Build for the web, and show the game at a loopback address
    #[arg(long)]
    serve: bool,
    /// The name of the folder for players' saves [default: the project's id, and `-built`]
    #[arg(long, value_name = "NAME", value_parser = chasm_project::parse_id)]
    id: Option<String>,
}

impl Build {
    pub fn run(&self) -> Result<(), Failed> {
        let runtime = self.runtime.as_deref().map(read_player).transpose().map_err(|message| fail(&message))?;
        let target = self.target(runtime.as_deref()).map_err(|message| fail(&message))?;
        let home = Home::of(&self.file)?;
        let file = &home.file;
        let program = compile(file, Optimisation::Full, Backend::Vm)?;
        if !program.is_game() && !program.has_script() {
            let reason = "no top-level statements, `main` or `on_draw`";
            return Err(fail(&format!("{} has nothing to run: {reason}", file.display())));
        }
        let (folder, sources) = (home.folder(), program.report.sources());
        let main = PathBuf::from(file.file_name().unwrap_or_default());
        let scripts =
            scripts(&folder, &main).map_err(|error| fail(&format!("cannot read {}: {error}", file.display())))?;
        let Selection { packed, seen, included, listed, .. } = self.select(&home, sources, &scripts)?;
        let icon = home.icon().map_err(|message| fail(&message))?;
        let contents = Contents {
            id: self.id.clone().unwrap_or_else(|| built_id(&home.id())),
            title: home.project.as_ref().and_then(|project| project.name.clone()),
            icon: icon.as_ref().map(|icon| icon.png(ICON_SIDE)),
            notices: Some(NOTICES.into()),
            main,
            scripts,
            assets: packed,
            included,
            listed,
        };

        let mut inputs = home.inputs(sources);
        inputs.add(std::env::current_exe(), "that is the `chasm` command itself");
        inputs.add(&self.runtime, "that is the file of `--runtime`");
        inputs.add(contents.assets.values(), "that is one of the program's assets");
        let is_site = target == Some(Target::Web);
        let cannot_write = |path: &Path, cause: String| fail(&format!("cannot write {}: {cause}", path.display()));
        let path = self.output.as_deref().map(|path| with_usual_extension(path, target));
        let output =
            path.as_deref().map(|path| Output::new(path, is_site, &inputs).map_err(|cause| cannot_write(path, cause)));
        let output = output.transpose()?;

        let own = path.as_deref().map(real_path);
        let is_worth_naming = |path: &&PathBuf| {
            let real = real_path(&folder.join(path));
            let is_icon = home.project.iter().filter_map(|project| project.icon()).any(|icon| real_path(&icon) == real);
            !is_icon && !own.iter().any(|own| real.starts_with(own)) && !path.ends_with(chasm_project::FILE)
        };
        let summary = summary(&contents, seen.iter().filter(is_worth_naming));
        let player = runtime.map_or_else(|| self.usual_player(target), Ok).map_err(|message| fail(&message))?;
        let product = self.product(target, player, contents, icon.as_ref(), program.is_game());
        let product = product.map_err(|message| fail(&message))?;
        print(&summary);
        if let Some((path, output)) = path.zip(output) {
            let bytes = output.write(&product).map_err(|error| cannot_write(&path, error.to_string()))?;
            print(&format!("Wrote {} ({})\n", path.display(), size(bytes)));
        }
        match product {
            Product::Site(files) if self.serve => serve::serve(&files).map_err(|message| fail(&message)),
            _ => Ok(()),
        }
    }

    /// What all the flags agree on. Nothing for a system that is not among the targets.
    fn target(&self, runtime: Option<&[u8]>) -> Result<Option<Target>, String> {
        let signs = [
            ("--target", self.target),
            ("--serve", self.serve.then_some(Target::Web)),
            (
                "an .exe file",
                self.output.as_ref().filter(|path| has_extension(path, &["exe"])).map(|_| Target::Windows),
            ),
            ("the file of --runtime", runtime.and_then(Target::of_player)),
        ];
        let mut signs = signs.into_iter().filter_map(|(sign, target)| Some((sign, target?)));
        let Some((first, target)) = signs.next() else { return Ok(Target::own()) };
        match signs.find(|other| other.1 != target) {
            Some((second, other)) => {
                Err(format!("{first} is for {}, but {second} is for {}", target.name(), other.name()))
            }
            None => Ok(Some(target)),
        }
    }

    /// This command itself, unless a target is asked for.
    fn usual_player(&self, target: Option<Target>) -> Result<Vec<u8>, String> {
        match target.filter(|_| self.target.is_some() || target != Target::own()) {
            Some(target) => read_player(&players::player(target)?),
            None => {
                let command = std::env::current_exe().and_then(fs::read);
                command.map_err(|error| format!("cannot read the `chasm` command itself: {error}"))
            }
        }
    }

    fn product(
        &self,
        target: Option<Target>,
        mut player: Vec<u8>,
        mut contents: Contents,
        icon: Option<&Icon>,
        is_game: bool,
    ) -> Result<Product, String> {
        let stem = title_of(&real_path(self.output.as_ref().unwrap_or(&contents.main)));
        let title = contents.title.clone().unwrap_or(stem.clone());
        if target == Some(Target::Web) {
            // The page has these, and the archive's own name says nothing.
            let (icon, notices) = (contents.icon.take(), contents.notices.take());
            contents.title = Some(title.clone());
            let mut packed = Vec::new();
            archive::append(&mut packed, 0, &contents).map_err(|error| format!("cannot read {error}"))?;
            let mut files = chasm_web::files(player, packed, &title, &contents.id, icon);
            files.insert(1, (NOTICES_FILE, notices.unwrap_or_default()));
            return Ok(Product::Site(files));
        }
        if target == Some(Target::Windows) {
            player = windows::dressed(player, &title, icon, is_game)
                .map_err(|error| format!("the player is not a sound executable for Windows: {error}"))?;
        }
        let name = if target == Some(Target::Windows) { format!("{stem}.exe") } else { stem };
        Ok(Product::Executable { name, player, contents: contents.into() })
    }

    /// Chooses the assets, and tells what is wrong with the game.
    fn select(
        &self,
        home: &Home,
        sources: &Sources,
        scripts: &BTreeMap<PathBuf, PathBuf>,
    ) -> Result<Selection, Failed> {
        let (folder, uses) = (home.folder(), Uses::of(sources));
        let rules = home.project.as_ref().map(|project| Rules::new(project, &folder)).transpose();
        let mut selection =
            Selection::for_build(&folder, &uses, rules.map_err(|message| fail(&message))?.unwrap_or_default());
        let mut refusals: Vec<String> = refusals::unknown_paths(home, sources, &uses, &selection).into_iter().collect();
        let withheld = scripts.keys().filter(|script| selection.rules.excludes(script)).chain(&selection.withheld);
        refusals.extend(withheld.map(|path| format!("the game needs {}. Take it out of `exclude`", path.display())));
        if uses.saves && self.id.is_none() && home.own_id().is_none() {
            refusals.push(refusals::missing_id(home));
        }
        selection.warnings.extend(unpacked_reads(&uses, &selection.included));
        selection.warnings.iter().for_each(|warning| tell(&format!("chasm: warning: {warning}\n")));
        refusals.iter().fold(None, |_, refusal| Some(fail(refusal))).map_or(Ok(selection), Err)
    }
}

/// A warning if the program may count on a file of the working directory that it does not write itself.
fn unpacked_reads(uses: &Uses, included: &BTreeSet<PathBuf>) -> Option<String> {
    let is_written = |path: &String| {
        uses.for_purpose(Purpose::WriteFile)
            .any(|written| matches!(written, Spelling::Whole(written) if written == path))
    };
    let is_left_out = |spelling: &Spelling| match spelling {
        Spelling::Whole(path) => !is_written(path) && !included.contains(&chasm_runtime::tidy_path(Path::new(path))),
        _ => included.is_empty(),
    };
    let warning =
        "what `file_read` reads is not packed unless `include` has it: it is looked for in the working directory";
    uses.for_purpose(Purpose::ReadFile).any(is_left_out).then(|| warning.into())
}

/// The real path of each file that the compiler asks for, by the path that it asks with.
fn scripts(folder: &Path, main: &Path) -> io::Result<BTreeMap<PathBuf, PathBuf>> {
    let found = Arc::new(Mutex::new(BTreeMap::new()));
    let (reading, identifying, noting) = (folder.to_owned(), folder.to_owned(), found.clone());
    let identify = move |path: &Path| {
        let real = identifying.join(path).canonicalize().ok()?;
        noting.lock().ok()?.insert(path.to_owned(), real.clone());
        Some(real)
    };
    chasm::check(Sources::from_linked_reader(main, move |path| fs::read(reading.join(path)), identify)?, &options());
    Ok(found.lock().map(|found| found.clone()).unwrap_or_default())
}

fn read_player(path: &Path) -> Result<Vec<u8>, String> {
    let unusable = |cause: &str| format!("cannot use {} as the player: {cause}", path.display());
    let bytes = files::read(path, MAX_ASSET_BYTES).map_err(|error| unusable(&files::reworded(error).to_string()))?;
    if Target::of_player(&bytes).is_none() && Target::own().is_some() {
        return Err(unusable("it is not an executable for the web, Windows or Linux"));
    }
    match Archive::open(Cursor::new(bytes.clone())) {
        Ok(Some(_)) => Err(unusable("it has a game in it already")),
        _ => Ok(bytes),
    }
}

/// Windows runs only what is called .exe. A name that ends in a slash is left to be refused.
fn with_usual_extension(path: &Path, target: Option<Target>) -> PathBuf {
    let is_settled = has_extension(path, &["exe", "zip"]) || path.to_string_lossy().ends_with(std::path::is_separator);
    if target == Some(Target::Windows) && !is_settled { path.with_added_extension("exe") } else { path.into() }
}

fn summary<'a>(index: &Contents, seen: impl Iterator<Item = &'a PathBuf>) -> String {
    let packed = index.scripts.iter().chain(&index.assets).map(|(path, real)| (chasm_runtime::tidy_path(path), real));
    let packed: BTreeMap<PathBuf, &PathBuf> = packed.collect();
    let mut text = String::from("Packed:\n");
    for (path, real) in &packed {
        text += &format!("{:>10}  {}\n", size(real.metadata().map_or(0, |file| file.len())), path.display());
    }
    let mut others: Vec<String> =
        seen.filter(|path| !packed.contains_key(*path)).map(|path| path.display().to_string()).collect();
    if others.len() > MOST_NAMED {
        let more = format!("and {} more", others.len() - MOST_NAMED);
        others.splice(MOST_NAMED.., [more]);
    }
    if !others.is_empty() {
        text += &format!("Left out: {}\n", others.join(", "));
    }
    text
}

fn size(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
