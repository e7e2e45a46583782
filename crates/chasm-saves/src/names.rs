//! What a save's file and a game's folder are called. Players' saves are found by these names, so they never change.

use std::fmt;
use std::hash::Hasher;
use std::path::{Path, PathBuf};

use chasm_platform::files;

/// The most of a name that its file's name shows.
const MAX_SHOWN: usize = 64;

/// The name of a save's file, without its extension. No two differ only in letter case, and none leaves its folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(String);

impl Key {
    /// A plain lower-case name is its own key. Any other gets a hash.
    pub fn new(name: &[u8]) -> Key {
        let shown = simplified(name);
        let is_plain = shown.as_bytes() == name && !shown.is_empty() && !is_windows_device(&shown);
        Key(if is_plain { shown } else { format!("{shown}~{}", fingerprint(name)) })
    }

    /// The key that is written like this, in any letter case.
    pub fn of_file(stem: &str) -> Option<Key> {
        let stem = stem.to_ascii_lowercase();
        stem.splitn(2, '~').all(|part| simplified(part.as_bytes()) == part).then_some(Key(stem))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The name of the folder for the saves of a script that has no id of its own. It follows from its real path.
pub fn game_id(script: &Path) -> String {
    let script = files::real_path(script);
    let name = match script.file_stem().unwrap_or_default() {
        stem if stem == "main" => script.parent().and_then(Path::file_name).unwrap_or(stem),
        stem => stem,
    };
    named_id(name.as_encoded_bytes(), script.as_os_str().as_encoded_bytes())
}

/// An id that shows a game's name, and differs for each `mark`.
pub fn named_id(name: &[u8], mark: &[u8]) -> String {
    format!("{}-{}", simplified(name), fingerprint(mark))
}

/// Chasm's part of the user's data folder, if the user has one.
pub fn data_folder() -> Option<PathBuf> {
    Some(files::user_data_folder()?.join("chasm"))
}

/// Where the game with this id keeps its saves.
pub fn saves_folder(id: &str) -> Option<PathBuf> {
    Some(data_folder()?.join("saves").join(id))
}

/// The same in every release and on every machine.
pub fn fingerprint(bytes: &[u8]) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(bytes);
    format!("{:016x}", hasher.finish())
}

fn simplified(name: &[u8]) -> String {
    let simple = |&byte: &u8| if byte.is_ascii_alphanumeric() || byte == b'-' { byte as char } else { '_' };
    name.iter().take(MAX_SHOWN).map(simple).collect::<String>().to_ascii_lowercase()
}

/// Windows takes these for devices, whatever their extension.
fn is_windows_device(name: &str) -> bool {
    matches!(name, "con" | "prn" | "aux" | "nul")
        || matches!(name.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_as_they_were_released() {
        let key = |name: &str| Key::new(name.as_bytes()).to_string();
        assert_eq!(key("best_time-2"), "best_time-2");
        assert_eq!([key(""), key("A")], ["~cbf29ce484222325", "a~af63fc4c860222ec"]);
        for name in ["../up", "con", "com1", "Slot 1", "é", &"x".repeat(1000)] {
            assert!(key(name).contains('~') && key(name).len() < 100 && !key(name).contains(['/', '.']), "{name}");
            assert_eq!(Key::of_file(&key(name)), Some(Key::new(name.as_bytes())));
        }
        assert_eq!(Key::of_file("../up"), None);
    }

    #[test]
    #[cfg(unix)]
    fn a_game_is_named_after_its_script_or_else_its_folder() {
        assert_eq!(game_id(Path::new("/no such/Pong.chasm")), "pong-af8d5e6ed806efbf");
        assert_eq!(game_id(Path::new("/no such/main.chasm")), "no_such-b051add70bef1c94");
    }
}
