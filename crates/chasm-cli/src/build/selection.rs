//! Chooses the assets to pack.
//!
//! A path that the source has whole is taken wherever it leads. For one that the game puts together, each asset of the
//! game's folder that could be meant is. A name such as `.json` says little, so a map has to load to count as one.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use chasm::Assets;
use chasm_map_files::{LoadOptions, Source};
use chasm_player::file_names::{MAPS, MEDIA, PERHAPS_MAPS, has_extension, is_named_like_an_asset};
use chasm_runtime::tidy_path;
use chasm_tilemap::{Content, Properties, Property, Tilemap};
use walkdir::WalkDir;

use super::rules::Rules;
use crate::search::{explain, is_hidden};
use crate::uses::{Purpose, Spelling, Uses};

/// All paths are from the main script's folder.
#[derive(Default)]
pub struct Selection {
    pub(super) folder: PathBuf,
    /// With the real path of each.
    pub packed: BTreeMap<PathBuf, PathBuf>,
    /// The files that were looked at, packed or not.
    pub seen: BTreeSet<PathBuf>,
    /// The folders that the game lists, which may be empty.
    pub listed: BTreeSet<PathBuf>,
    /// Those that `include` gives.
    pub included: BTreeSet<PathBuf>,
    /// Those that `exclude` keeps out, though the game needs them.
    pub withheld: BTreeSet<PathBuf>,
    pub warnings: BTreeSet<String>,
    pub rules: Rules,
    considered: BTreeSet<PathBuf>,
    /// Whether some path comes from where the source does not show, such as a map's property.
    loads_any_string: bool,
}

impl Selection {
    /// All that a built game needs. `folder` is a real path.
    pub fn for_build(folder: &Path, uses: &Uses, rules: Rules) -> Selection {
        let mut selection = Selection { folder: folder.into(), rules, ..Selection::default() };
        let is_open =
            |one: &Spelling| matches!(one, Spelling::Between { start, end } if start.is_empty() && end.is_empty());
        selection.loads_any_string = uses.of_assets().any(is_open);
        selection.take_whole_paths(uses);
        for start in std::mem::take(&mut selection.rules.included) {
            selection.files_in(&start).iter().for_each(|file| selection.include(file));
        }
        if uses.of_assets_and_data().next().is_some() {
            let files: Vec<PathBuf> = selection.rules.levels().flat_map(|level| selection.files_in(&level)).collect();
            selection.take_computed_paths(uses, &files);
            selection.take_computed_data(uses, &files);
        }
        selection
    }

    /// The assets that the source points to: those that it names, and those whose paths it gives the start of.
    pub fn named_by(folder: &Path, uses: &Uses) -> Selection {
        let mut selection = Selection { folder: folder.into(), ..Selection::default() };
        selection.take_whole_paths(uses);
        for spelling in uses.of_assets() {
            let Spelling::Between { start, end } = spelling else { continue };
            if let Some((inner, _)) = start.rsplit_once('/').filter(|(inner, _)| Path::new(inner).file_name().is_some())
            {
                let files = selection.files_in(&tidy_path(Path::new(inner)));
                files.iter().filter(|file| fits(file, start, end)).for_each(|file| selection.consider(file));
            }
        }
        selection
    }

    /// A map with all its levels.
    pub fn of_map(map: &Path) -> Selection {
        let mut selection = Selection::default();
        selection.require(map);
        selection
    }

    fn take_whole_paths(&mut self, uses: &Uses) {
        self.take_whole_data(uses);
        let whole = |purpose| -> BTreeSet<PathBuf> {
            uses.whole_paths(purpose).into_iter().filter(|path| !self.folder.join(path).is_dir()).collect()
        };
        let optional = whole(Purpose::ExpectAsset);
        for path in whole(Purpose::LoadAsset).union(&optional) {
            if !optional.contains(path) || self.real_file(path).is_some() && !self.rules.excludes(path) {
                self.require(path);
            }
        }
    }

    fn take_computed_paths(&mut self, uses: &Uses, files: &[PathBuf]) {
        self.seen.extend(files.iter().cloned());
        for (start, end) in uses.ends(uses.of_assets()) {
            files.iter().filter(|file| fits(file, start, end)).for_each(|file| self.consider(file));
            let is_inside = !(start.is_empty() && end.is_empty() || self.rules.is_outside(Path::new(start)));
            if is_inside && !self.packed.keys().any(|file| fits(file, start, end)) {
                self.warnings.insert(format!("the program loads {start}*{end}, but no such file is packed"));
            }
        }
    }

    /// The files at and below a path, but for hidden ones and the main script's own folder.
    fn files_in(&mut self, start: &Path) -> Vec<PathBuf> {
        let (root, home) = (self.folder.join(start), &self.folder);
        let walk = WalkDir::new(&root).follow_links(true).into_iter().filter_entry(|entry| {
            // A link to a folder above would take in everything around the game.
            let leads_back = || entry.path().canonicalize().is_ok_and(|real| home.starts_with(real));
            entry.depth() == 0 || !(is_hidden(entry) || entry.file_type().is_dir() && leads_back())
        });
        let mut files = Vec::new();
        for entry in walk {
            match entry {
                Ok(entry) if !entry.file_type().is_file() => {}
                Ok(entry) => {
                    files.push(tidy_path(&start.join(entry.path().strip_prefix(&root).unwrap_or(entry.path()))))
                }
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => _ = self.warnings.insert(explain(&error)),
            }
        }
        files
    }

    fn include(&mut self, path: &Path) {
        self.consider(path);
        if path.to_str().is_some() && !self.rules.excludes(path) && self.pack(path) {
            self.included.insert(path.into());
        }
    }

    /// Packs what the program loads by name, whatever it is called.
    fn require(&mut self, path: &Path) {
        self.consider(path);
        if self.packed.contains_key(path) {
            return;
        }
        if self.pack_or_warn(path)
            && let Err(error) = self.pack_map(path)
            && has_extension(path, PERHAPS_MAPS)
        {
            self.warnings.insert(format!("cannot load {error}"));
        }
    }

    pub(super) fn pack_or_warn(&mut self, path: &Path) -> bool {
        let is_packed = self.pack(path);
        let warning = || format!("the program loads {}, but there is no such file", path.display());
        self.warnings.extend((!is_packed).then(warning));
        is_packed
    }

    /// Packs a file if it is an asset.
    pub(super) fn consider(&mut self, path: &Path) {
        let Some(real) = self.real_file(path).filter(|_| self.considered.insert(path.into())) else { return };
        self.seen.insert(path.into());
        // A link must not smuggle in something else under an asset's name.
        if !is_named_like_an_asset(&real) || path.to_str().is_none() || self.rules.excludes(path) {
            return;
        }
        if has_extension(path, MEDIA) {
            self.pack(path);
        } else if has_extension(path, PERHAPS_MAPS) {
            _ = self.pack_map(path);
        } else if has_extension(path, MAPS)
            && let Err(error) = self.pack_map(path)
        {
            self.warnings.insert(format!("cannot load {error}"));
        }
    }

    /// Packs the files that loading each level reads, and considers those that its properties name.
    fn pack_map(&mut self, path: &Path) -> Result<(), chasm_map_files::Error> {
        let (disk, folder, requested) = (Assets::in_folder(""), self.folder.clone(), RefCell::new(Vec::new()));
        let read =
            |path: &Path| disk.read(&folder.join(path)).inspect(|_| requested.borrow_mut().push(tidy_path(path)));
        let source = Source::new(read, |path| disk.list(&folder.join(path)));
        let levels =
            chasm_map_files::levels(path, &source).map_or(vec![None], |names| names.into_iter().map(Some).collect());
        let mut outcome = Ok(());
        for level in levels {
            let map = chasm_map_files::load(path, &LoadOptions { level }, &source);
            let parts = requested.take();
            match map {
                Ok(map) => {
                    parts.iter().for_each(|part| _ = self.pack(part));
                    let named = named_files(&map, self.loads_any_string);
                    named.iter().for_each(|file| self.consider(&tidy_path(Path::new(file))));
                }
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

    /// False if there is no such file.
    pub(super) fn pack(&mut self, path: &Path) -> bool {
        let Some(real) = self.real_file(path) else { return false };
        if self.rules.excludes(path) {
            self.withheld.insert(path.into());
        }
        self.packed.insert(path.into(), real);
        true
    }

    pub(super) fn real_file(&self, path: &Path) -> Option<PathBuf> {
        self.folder.join(path).canonicalize().ok().filter(|real| real.is_file())
    }
}

/// Whether a path with this start and end could lead to the file, on a disk that may ignore letter case.
pub fn fits(file: &Path, start: &str, end: &str) -> bool {
    let plain = |path: &Path| path.to_string_lossy().replace('\\', "/").to_lowercase();
    let (file, tidied) = (plain(file), plain(&tidy_path(Path::new(start))));
    let slash = if start.ends_with('/') && !tidied.is_empty() { "/" } else { "" };
    let has_start = file.starts_with(&(tidied + slash));
    has_start && file.ends_with(&end.rsplit('/').next().unwrap_or(end).to_lowercase())
}

fn named_files(map: &Tilemap, with_strings: bool) -> Vec<&str> {
    let layers = map.layers.iter().flat_map(|layer| {
        let objects: &[_] = if let Content::Objects { objects, .. } = &layer.content { objects } else { &[] };
        [&layer.properties].into_iter().chain(objects.iter().map(|object| &object.properties))
    });
    let tilesets = map.tilesets.iter().flat_map(|tileset| {
        [&tileset.properties].into_iter().chain(tileset.tiles.values().map(|tile| &tile.properties))
    });
    let mut pending: Vec<&Property> =
        layers.chain(tilesets).chain([&map.properties]).flat_map(Properties::values).collect();
    let mut files = Vec::new();
    while let Some(property) = pending.pop() {
        match property {
            Property::File(path) => files.push(path.as_str()),
            Property::String(text) if with_strings => files.push(text.as_str()),
            Property::Class { members, .. } => pending.extend(members.values()),
            Property::List(items) => pending.extend(items),
            _ => {}
        }
    }
    files
}
