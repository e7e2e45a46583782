//! Designers' files, and the folders that hold them.

use std::io::Write;
use std::path::{Path, PathBuf};

use chasm_data::{Format, text};
use chasm_platform::files;
use chasm_runtime::{Assets, List, NewString, Restored, Runtime, Stop, Wanted, quoted};

use crate::Game;
use crate::events::Origin;

chasm_runtime::builtins! {
    pub static DATA;

    /// A `.json`, `.toml`, `.csv` or `.tsv` file, as the type that is expected. Objects fill structs, classes and maps,
    /// and rows under a header an array of those. What does not fit is a fault.
    ///
    ///   @items :: []Item = load_data("items.csv")
    fn load_data(runtime: &mut Runtime, path: &[u8], wanted: Wanted<'_, false>) -> Result<Restored, Stop> {
        let (path, bytes) = read(runtime, path)?;
        let format = Format::of(&path);
        let format = format.ok_or_else(|| cannot_load(&path, "its name must end in .json, .toml, .csv or .tsv"))?;
        let text = text::decode(&bytes).map_err(|cause| cannot_load(&path, &cause))?;
        let (value, doubts) = wanted.load(runtime, (&path.to_string_lossy(), format), &text)?;
        for doubt in doubts {
            // Once, since a game may load in every frame.
            if game(runtime)?.reported_doubts.insert(doubt.clone()) {
                runtime.flush()?;
                _ = writeln!(chasm_platform::process::stderr(), "chasm: {doubt}");
            }
        }
        Ok(value)
    }

    /// A text file, without a byte-order mark and with LF line ends. A file that is missing, or is not text, is a fault.
    fn load_text(runtime: &mut Runtime, path: &[u8]) -> Result<NewString, Stop> {
        let (path, bytes) = read(runtime, path)?;
        let text = text::decode(&bytes).map_err(|cause| cannot_load(&path, &cause))?;
        NewString::new(&mut runtime.heap, text::with_lf(text).as_bytes())
    }

    /// The names of a folder's files, sorted, without folders and hidden files. A missing folder is a fault.
    fn asset_list(runtime: &mut Runtime, path: &[u8]) -> Result<List<String>, Stop> {
        let game = game(runtime)?;
        let (assets, folder) = (&game.canvas.assets, game.canvas.assets.locate(path));
        let names = game.stream.entries(Origin::Asset, assets, &folder);
        let names = names.map_err(|error| Stop::fault(format!("cannot list {}: {}", quoted(path), files::reworded(error))))?;
        List::collect(&mut runtime.heap, names.into_iter().filter(|name| Assets::is_listed(name)))
    }
}

chasm_runtime::builtins! {
    pub static FOLDERS;

    /// The names in a folder, sorted, or `nil` if there is none or it cannot be read. A folder's name ends in `/`.
    fn folder_list(runtime: &mut Runtime, path: &[u8]) -> Result<Option<List<String>>, Stop> {
        let (Ok(()), Ok(path)) = (runtime.need_system_access("files"), str::from_utf8(path)) else { return Ok(None) };
        let game = game(runtime)?;
        let files = game.working_files.as_ref().map_or_else(|| Assets::in_folder(""), |files| files.0.clone());
        let names = game.stream.entries(Origin::File, &files, Path::new(path));
        names.ok().map(|names| List::collect(&mut runtime.heap, names)).transpose()
    }
}

pub(super) fn game(runtime: &mut Runtime) -> Result<&mut Game, Stop> {
    runtime.host().ok_or_else(|| Stop::fault("the host has not set this function up"))
}

fn read(runtime: &mut Runtime, path: &[u8]) -> Result<(PathBuf, Vec<u8>), Stop> {
    let assets = &game(runtime)?.canvas.assets;
    let path = assets.locate(path);
    let bytes = assets.read(&path).map_err(|error| cannot_load(&path, &files::reworded(error).to_string()))?;
    Ok((path, bytes))
}

fn cannot_load(path: &Path, cause: &str) -> Stop {
    Stop::fault(format!("cannot load {:.400}: {cause}", path.to_string_lossy()))
}
