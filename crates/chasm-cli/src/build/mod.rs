//! `chasm build`: a copy of this executable, with a program's scripts and assets at its end.

mod data;
mod refusals;
mod rules;
pub mod selection;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use chasm::{Backend, Optimisation, Sources};
use chasm_platform::files::{is_same_file, real_path};
use chasm_player::archive::{self, Index};
use chasm_player::file_names::{is_named_like_a_part, is_named_like_an_asset};
use chasm_player::outputs::Inputs;
use clap::Args;

use crate::home::{Home, built_id};
use crate::uses::{Purpose, Spelling, Uses};
use crate::{Failed, compile, fail, options, print, tell};
use rules::Rules;
use selection::Selection;

/// How many of the files that are left out are named.
const MOST_NAMED: usize = 10;

#[derive(Args)]
pub struct Build {
    /// The program's main file, or its folder
    #[arg(default_value = ".")]
    file: PathBuf,
    /// The executable to write
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// The name of the folder for players' saves [default: the project's id, and `-built`]
    #[arg(long, value_name = "NAME", value_parser = chasm_project::parse_id)]
    id: Option<String>,
}

impl Build {
    pub fn run(&self) -> Result<(), Failed> {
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
        let id = self.id.clone().unwrap_or_else(|| built_id(&home.id()));
        let title = home.project.as_ref().and_then(|project| project.name.clone());
        let index = Index { id, title, main, scripts, assets: packed, included, listed };
        let mut output = self.output.clone();
        if output.extension().is_none() {
            output.set_extension(std::env::consts::EXE_EXTENSION);
        }
        let bytes = write(&self.output, &output, &index, home.inputs(sources))
            .map_err(|error| fail(&format!("cannot write {}: {error}", self.output.display())))?;
        let is_worth_naming =
            |path: &&PathBuf| !is_same_file(&folder.join(path), &output) && !path.ends_with(chasm_project::FILE);
        print(&summary(&index, seen.iter().filter(is_worth_naming)));
        print(&format!("Wrote {} ({})\n", output.display(), size(bytes)));
        Ok(())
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

/// Replaces the output in one step, and gives its size.
fn write(asked: &Path, output: &Path, index: &Index<PathBuf>, mut inputs: Inputs) -> io::Result<u64> {
    let runtime = std::env::current_exe()?;
    let output = real_path(output);
    inputs.add([&runtime], "that is the `chasm` command itself");
    inputs.add(index.assets.values(), "that is one of the program's assets");
    let refusal = match () {
        () if output.is_dir() || asked.to_string_lossy().ends_with(std::path::is_separator) => "it is a folder",
        () if output.exists() && !output.is_file() => "it is not a file",
        () if is_named_like_a_part(&output) || is_named_like_an_asset(&output) => {
            "that is the name of a script or an asset"
        }
        () => inputs.check(&output).err().unwrap_or_default(),
    };
    if !refusal.is_empty() {
        return Err(io::Error::other(format!("{refusal}; give the executable a name of its own")));
    }
    let folder = output.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
    let mut file = tempfile::Builder::new().make_in(folder, |path| options.write(true).create_new(true).open(path))?;
    let start = io::copy(&mut File::open(runtime)?, file.as_file_mut())?;
    archive::append(file.as_file_mut(), start, index)?;
    file.as_file().sync_all()?;
    Ok(file.persist(&output)?.metadata()?.len())
}

fn summary<'a>(index: &Index<PathBuf>, seen: impl Iterator<Item = &'a PathBuf>) -> String {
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
