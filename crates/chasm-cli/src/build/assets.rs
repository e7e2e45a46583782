//! Chooses the assets to pack.
//!
//! A game can compute a path, so every asset in and below the main script's folder is taken. Outside that folder, only
//! what the source or a map names is. A name such as `.json` says little, so a map has to load to count as one.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use chasm::Assets;
use chasm_map_files::{LoadOptions, Source};
use chasm_runtime::tidy_path;
use chasm_tilemap::{Content, Properties, Property, Tilemap};
use walkdir::WalkDir;

use super::mentions::{Mention, Role};
use crate::search::{explain, has_extension, is_hidden};

const MEDIA: &[&str] = &["png", "jpg", "jpeg", "bmp", "gif", "wav", "ogg", "oga", "mp3", "ttf", "otf", "ttc"];
const MAPS: &[&str] = &["tmx", "tmj", "ldtk", "world"];
const PERHAPS_MAPS: &[&str] = &["json", "xml", "csv", "tsv"];
const PARTS_OF_MAPS: &[&str] = &["tsx", "tsj", "tx", "tj", "ldtkl"];

/// All paths are from the main script's folder.
#[derive(Default)]
pub struct Selection {
    folder: PathBuf,
    /// With the real path of each.
    pub packed: BTreeMap<PathBuf, PathBuf>,
    /// The files that were looked at, packed or not.
    pub seen: BTreeSet<PathBuf>,
    pub warnings: BTreeSet<String>,
}

pub fn is_named_like_one(path: &Path) -> bool {
    [MEDIA, MAPS, PERHAPS_MAPS, PARTS_OF_MAPS].iter().any(|extensions| has_extension(path, extensions))
}

/// `folder` is a real path.
pub fn select(folder: &Path, strings: &[Mention]) -> Selection {
    let mut selection = Selection { folder: folder.into(), ..Selection::default() };
    selection.search(Path::new(""), "", usize::MAX);
    strings.iter().for_each(|mention| selection.follow(mention));
    selection
}

impl Selection {
    /// Looks at the entries of a folder whose names start with `prefix`, and so many levels down.
    fn search(&mut self, start: &Path, prefix: &str, depth: usize) {
        let (root, home) = (self.folder.join(start), self.folder.clone());
        let walk = WalkDir::new(&root).follow_links(true).max_depth(depth).into_iter().filter_entry(|entry| {
            // A link to a folder above would take in everything around the game.
            let leads_back = || entry.path().canonicalize().is_ok_and(|real| home.starts_with(real));
            let has_prefix = entry.depth() != 1 || entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes());
            entry.depth() == 0 || has_prefix && !is_hidden(entry) && !(entry.path_is_symlink() && leads_back())
        });
        for entry in walk {
            match entry {
                Ok(entry) => self.consider(&start.join(entry.path().strip_prefix(&root).unwrap_or(entry.path()))),
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => _ = self.warnings.insert(explain(&error)),
            }
        }
    }

    fn follow(&mut self, Mention { text, role }: &Mention) {
        let path = tidy_path(Path::new(text));
        let goes_up = path.components().next() == Some(Component::ParentDir);
        match role {
            Role::Loaded => self.require(&path),
            Role::Other if self.folder.join(&path).is_file() => self.consider(&path),
            // Rows of an ASCII level can look like "..".
            Role::Other if goes_up && path.file_name().is_some() && self.folder.join(&path).is_dir() => {
                self.search(&path, "", usize::MAX);
            }
            Role::Start if goes_up && text.contains('/') => {
                let (folder, prefix) = text.rsplit_once('/').unwrap_or_default();
                let depth = if path.file_name().is_some() { usize::MAX } else { 1 };
                if self.folder.join(folder).is_dir() {
                    self.search(&tidy_path(Path::new(folder)), prefix, depth);
                }
            }
            _ => {}
        }
    }

    /// Packs what the program loads by name, whatever it is called.
    fn require(&mut self, path: &Path) {
        self.consider(path);
        if self.packed.contains_key(path) {
            return;
        }
        if !self.pack(path) {
            self.warnings.insert(format!("the program loads {}, but there is no such file", path.display()));
        } else if let Err(error) = self.pack_map(path)
            && has_extension(path, PERHAPS_MAPS)
        {
            self.warnings.insert(format!("cannot load {error}"));
        }
    }

    /// Packs a file if it is an asset.
    fn consider(&mut self, path: &Path) {
        let Some(real) = self.real_file(path).filter(|_| self.seen.insert(path.into())) else { return };
        // A link must not smuggle in something else under an asset's name.
        if !is_named_like_one(&real) || path.to_str().is_none() {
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
                    named_files(&map).iter().for_each(|file| self.consider(&tidy_path(Path::new(file))));
                }
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

    /// False if there is no such file.
    fn pack(&mut self, path: &Path) -> bool {
        self.real_file(path).map(|real| self.packed.insert(path.into(), real)).is_some()
    }

    fn real_file(&self, path: &Path) -> Option<PathBuf> {
        self.folder.join(path).canonicalize().ok().filter(|real| real.is_file())
    }
}

fn named_files(map: &Tilemap) -> Vec<&str> {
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
            Property::Class { members, .. } => pending.extend(members.values()),
            Property::List(items) => pending.extend(items),
            _ => {}
        }
    }
    files
}
