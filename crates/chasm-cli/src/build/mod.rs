//! `chasm build`: a copy of this executable, with a program's scripts and assets at its end.

mod archive;
mod assets;
mod built;
mod mentions;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use chasm::{Backend, Sources};
use clap::Args;

use crate::arguments::Compilation;
use crate::search::{MAIN, has_extension, is_same_file};
use crate::{Failed, compile, fail, options, print, tell};
use archive::Index;
use assets::Selection;
pub use built::run_if_built;

/// How many of the files that are left out are named.
const MOST_NAMED: usize = 10;

#[derive(Args)]
pub struct Build {
    /// The program's main file, or a folder that has a main.chasm
    file: PathBuf,
    /// The executable to write
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// The name of the folder for players' saves [default: one that follows from the main file's path]
    #[arg(long, value_name = "NAME", value_parser = parse_id)]
    id: Option<String>,
}

impl Build {
    pub fn run(&self) -> Result<(), Failed> {
        let file = if self.file.is_dir() { self.file.join(MAIN) } else { self.file.clone() };
        let program = compile(&Compilation { file: file.clone(), no_optimise: false }, Backend::Vm)?;
        if !program.is_game() && !program.has_script() {
            let reason = "no top-level statements, `main` or `on_draw`";
            return Err(fail(&format!("{} has nothing to run: {reason}", file.display())));
        }
        let unreadable = |error| fail(&format!("cannot read {}: {error}", file.display()));
        let folder = Path::new(".").join(&file).with_file_name("").canonicalize().map_err(unreadable)?;
        let main = PathBuf::from(file.file_name().unwrap_or_default());
        let scripts = scripts(&folder, &main).map_err(unreadable)?;
        let mentions = mentions::in_program(program.report.sources());
        let Selection { packed, seen, mut warnings, .. } =
            if mentions.loads_assets { assets::select(&folder, &mentions.strings) } else { Selection::default() };
        if mentions.reads_files {
            warnings.insert("what `file_read` reads is not packed: it is looked for in the working directory".into());
        }
        warnings.iter().for_each(|warning| tell(&format!("chasm: warning: {warning}\n")));

        // Not the id that `chasm run` uses, so that the author's saves stay apart from the built game's.
        let id = self.id.clone().unwrap_or_else(|| chasm_game::game_id(&file) + "-built");
        let index = Index { id, main, scripts, assets: packed };
        let mut output = self.output.clone();
        if output.extension().is_none() {
            output.set_extension(std::env::consts::EXE_EXTENSION);
        }
        let bytes = write(&self.output, &output, &index)
            .map_err(|error| fail(&format!("cannot write {}: {error}", self.output.display())))?;
        print(&summary(&index, seen.iter().filter(|path| !is_same_file(&folder.join(path), &output))));
        print(&format!("Wrote {} ({})\n", output.display(), size(bytes)));
        Ok(())
    }
}

fn parse_id(text: &str) -> Result<String, &'static str> {
    let is_plain = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-');
    let is_id = (1..=64).contains(&text.len()) && text.bytes().all(is_plain);
    if is_id { Ok(text.into()) } else { Err("an id is 1 to 64 lower-case letters, digits, `_` and `-`") }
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
fn write(asked: &Path, output: &Path, index: &Index<PathBuf>) -> io::Result<u64> {
    let runtime = std::env::current_exe()?;
    let output = output.canonicalize().or_else(|_| std::path::absolute(output))?;
    let refusal = match () {
        () if output.is_dir() || asked.to_string_lossy().ends_with(std::path::is_separator) => "it is a folder",
        () if output.exists() && !output.is_file() => "it is not a file",
        () if is_same_file(&output, &runtime) => "that is the `chasm` command itself",
        () if index.scripts.values().chain(index.assets.values()).any(|source| *source == output) => {
            "that is one of the program's own files"
        }
        () if has_extension(&output, &["chasm"]) || assets::is_named_like_one(&output) => {
            "that is the name of a script or an asset"
        }
        () => "",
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
    io::copy(&mut File::open(runtime)?, file.as_file_mut())?;
    archive::append(file.as_file_mut(), index)?;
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
