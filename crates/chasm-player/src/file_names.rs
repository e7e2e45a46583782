//! What a file's name says of it.

use std::path::Path;

pub const MEDIA: &[&str] = &["png", "jpg", "jpeg", "bmp", "gif", "wav", "ogg", "oga", "mp3", "ttf", "otf", "ttc"];
pub const MAPS: &[&str] = &["tmx", "tmj", "ldtk", "world"];
pub const PERHAPS_MAPS: &[&str] = &["json", "xml", "csv", "tsv"];
const PARTS_OF_MAPS: &[&str] = &["tsx", "tsj", "tx", "tj", "ldtkl"];

pub fn is_named_like_an_asset(path: &Path) -> bool {
    [MEDIA, MAPS, PERHAPS_MAPS, PARTS_OF_MAPS].iter().any(|extensions| has_extension(path, extensions))
}

/// Whether a file of this name could only be part of a game.
pub fn is_named_like_a_part(path: &Path) -> bool {
    let is_source = has_extension(path, &["chasm"]) || path.ends_with(chasm_project::FILE);
    is_source || is_named_like_an_asset(path) && !has_extension(path, PERHAPS_MAPS)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
}
