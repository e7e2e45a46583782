//! Chooses the data files, texts and listed folders to pack. Any file can be one of those, so only the source says which are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use chasm::Assets;
use chasm_data::Format;
use chasm_player::file_names::{has_extension, is_named_like_an_asset};
use chasm_runtime::tidy_path;

use super::selection::{Selection, fits};
use crate::uses::{Purpose, Spelling, Uses};

impl Selection {
    pub(super) fn take_whole_data(&mut self, uses: &Uses) {
        let optional = uses.whole_paths(Purpose::ExpectAsset);
        for path in uses.whole_paths(Purpose::LoadData).union(&uses.whole_paths(Purpose::LoadText)) {
            let is_left_out = self.folder.join(path).is_dir()
                || optional.contains(path) && (self.real_file(path).is_none() || self.rules.excludes(path));
            if !is_left_out {
                self.pack_or_warn(path);
            }
        }
        for folder in uses.whole_paths(Purpose::ListAssets) {
            self.take_folder(&folder);
        }
    }

    /// `files` are all that the game's folder has.
    pub(super) fn take_computed_data(&mut self, uses: &Uses, files: &[PathBuf]) {
        let mut unclaimed = Vec::new();
        for purpose in [Purpose::LoadData, Purpose::LoadText] {
            let candidates = files.iter().filter(|file| purpose == Purpose::LoadText || Format::of(file).is_some());
            for (start, end) in self.patterns(uses, purpose) {
                match (start, end) {
                    ("", "") => unclaimed.extend(candidates.clone()),
                    _ => candidates.clone().filter(|file| fits(file, start, end)).for_each(|file| self.offer(file)),
                }
            }
        }
        for (start, end) in self.patterns(uses, Purpose::ListAssets).into_iter().filter(|&ends| ends != ("", "")) {
            let folders: BTreeSet<&Path> = files.iter().flat_map(|file| file.ancestors().skip(1)).collect();
            let end = end.trim_end_matches('/');
            folders.into_iter().filter(|folder| fits(folder, start, end)).for_each(|folder| self.take_folder(folder));
        }
        let pieces = uses.for_purpose(Purpose::LoadData).chain(uses.for_purpose(Purpose::LoadText));
        for piece in pieces {
            let Spelling::Piece { text, .. } = piece else { continue };
            let is_pattern = !self.folder.join(text.trim()).exists();
            let is_meant = |file: &mut &PathBuf| is_listed(text, file) || is_pattern && is_of_its_kind(text, file);
            unclaimed.extract_if(.., is_meant).for_each(|file| self.offer(file));
        }
        self.take_mentioned(unclaimed);
    }

    /// The starts and ends of the paths that are put together. If one has neither, it may start with a folder's name.
    fn patterns<'a>(&self, uses: &'a Uses, purpose: Purpose) -> BTreeSet<(&'a str, &'a str)> {
        let mut patterns = uses.ends(uses.for_purpose(purpose));
        if patterns.contains(&("", "")) {
            patterns.extend(uses.for_purpose(purpose).filter_map(|spelling| match spelling {
                Spelling::Piece { text, is_first: true, .. } if Path::new(text).file_name().is_some() => {
                    self.folder.join(text).is_dir().then_some((text.as_str(), ""))
                }
                _ => None,
            }));
        }
        patterns
    }

    /// For a path of which the source says nothing: the files that a packed text names, as one scene does the next.
    fn take_mentioned(&mut self, mut unclaimed: Vec<&PathBuf>) {
        let (disk, mut searched) = (Assets::in_folder(""), BTreeSet::new());
        while let Some(real) =
            self.packed.values().find(|real| !unclaimed.is_empty() && !searched.contains(*real)).cloned()
        {
            let bytes = disk.read(&real).unwrap_or_default();
            let text = chasm_data::text::decode(&bytes).unwrap_or_default();
            let is_named = |file: &mut &PathBuf| text.contains(&*file.to_string_lossy().replace('\\', "/"));
            unclaimed.extract_if(.., is_named).for_each(|file| self.offer(file));
            searched.insert(real);
        }
    }

    fn take_folder(&mut self, folder: &Path) {
        let Ok(names) = chasm_platform::files::entries(&self.folder.join(folder)) else {
            self.warnings.insert(format!("the program lists {}, but there is no such folder", folder.display()));
            return;
        };
        self.listed.insert(folder.into());
        for file in names.iter().filter(|name| Assets::is_listed(name)).map(|name| tidy_path(&folder.join(name))) {
            // Beside the scripts lie the game's earlier builds, and whatever else its author keeps.
            let is_plain =
                is_named_like_an_asset(&file) || Format::of(&file).is_some() || has_extension(&file, &["txt"]);
            if is_plain || folder.file_name().is_some() {
                self.consider(&file);
                self.offer(&file);
            }
        }
    }

    /// Packs a file that could be meant, unless it is a link to something of another kind.
    fn offer(&mut self, file: &Path) {
        let is_same_kind = self.real_file(file).is_some_and(|real| real.extension() == file.extension());
        if is_same_kind && file.to_str().is_some() && !self.rules.excludes(file) {
            self.pack(file);
        }
    }
}

/// Whether `split`, `trim` or `lower` could make the file's path of a string.
fn is_listed(text: &str, file: &Path) -> bool {
    let path = file.to_string_lossy().replace('\\', "/");
    text.split([',', ';', '|', ' ', '\t', '\n']).any(|word| word.eq_ignore_ascii_case(&path))
}

/// Whether `replace` could: the file is in the string's folder, and has its extension.
fn is_of_its_kind(text: &str, file: &Path) -> bool {
    let pattern = Path::new(text);
    let is_in_folder = pattern.parent().is_some_and(|folder| folder != Path::new("") && file.starts_with(folder));
    is_in_folder && pattern.extension().is_some_and(|kind| file.extension() == Some(kind))
}
