//! `chasm.toml`: what makes a folder a project. Knows nothing of what is in a script.

use std::path::{Path, PathBuf};

use chasm_platform::files;
use serde::{Deserialize, Deserializer};

/// The name of a project's file.
pub const FILE: &str = "chasm.toml";

/// The main file, unless the project names another.
pub const MAIN: &str = "main.chasm";

const MAX_FILE_BYTES: u64 = 1 << 20;

/// An id names a folder, with a few letters added for a built game.
const MAX_ID_BYTES: usize = 100;

/// Its paths start from `folder`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    #[serde(skip)]
    pub folder: PathBuf,
    pub name: Option<String>,
    #[serde(default, deserialize_with = "id")]
    pub id: Option<String>,
    main: Option<String>,
    icon: Option<String>,
    #[serde(default)]
    pub include: Vec<String>,
    #[serde(default)]
    pub exclude: Vec<String>,
}

impl Project {
    /// The nearest one at or above a folder, going by the path as it is written. An error is a finished sentence.
    pub fn around(folder: &Path) -> Result<Option<Project>, String> {
        folder.ancestors().find_map(|folder| Project::in_folder(folder).transpose()).transpose()
    }

    /// The one whose file is in this very folder.
    pub fn in_folder(folder: &Path) -> Result<Option<Project>, String> {
        let path = folder.join(FILE);
        let bytes = match files::read(&path, MAX_FILE_BYTES) {
            Ok(bytes) => bytes,
            Err(_) if path.symlink_metadata().is_err() => return Ok(None),
            Err(error) => return Err(format!("cannot read {}: {}", path.display(), files::reworded(error))),
        };
        let project = Project::parse(&bytes).map_err(|(line, cause)| format!("{}:{line}: {cause}", path.display()))?;
        Ok(Some(Project { folder: folder.into(), ..project }))
    }

    pub fn file(&self) -> PathBuf {
        self.folder.join(FILE)
    }

    pub fn main(&self) -> PathBuf {
        self.folder.join(self.main.as_deref().unwrap_or(MAIN).replace('\\', "/"))
    }

    pub fn icon(&self) -> Option<PathBuf> {
        self.icon.as_ref().map(|icon| self.folder.join(icon.replace('\\', "/")))
    }

    /// An error is a line's number and what is wrong with it.
    fn parse(bytes: &[u8]) -> Result<Project, (usize, String)> {
        let (text, is_damaged) = chasm_platform::text::decode(bytes);
        let line_at = |offset: usize| text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        if let Some(offset) = text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_damaged) {
            return Err((line_at(offset), "this is not UTF-8 text; save the file as UTF-8".into()));
        }
        toml::from_str(&text).map_err(|error| (line_at(error.span().unwrap_or_default().start), error.message().into()))
    }
}

/// The text of a new project's file.
pub fn file_text(name: &str, id: &str, main: &str) -> String {
    let main = if main == MAIN { String::new() } else { format!("main = {}\n", quoted(main)) };
    format!("name = {}\n{main}{}", quoted(name), id_lines(id))
}

pub fn id_lines(id: &str) -> String {
    format!("# Saves are found by the id, so keep it as it is.\nid = {}\n", quoted(id))
}

/// As a TOML string.
pub fn quoted(text: &str) -> String {
    let escaped = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if character.is_control() => format!("\\u{:04x}", u32::from(character)),
        _ => character.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

pub fn parse_id(text: &str) -> Result<String, String> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    match (1..=MAX_ID_BYTES).contains(&text.len()) && text.bytes().all(is_plain) && text.trim_matches('.') == text {
        true => Ok(text.into()),
        false => Err(format!("an id is 1 to {MAX_ID_BYTES} letters from a to z, digits, `_`, `-` and inner dots")),
    }
}

fn id<'de, Input: Deserializer<'de>>(input: Input) -> Result<Option<String>, Input::Error> {
    parse_id(&String::deserialize(input)?).map(Some).map_err(serde::de::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_file_gives_back_any_name_however_it_is_saved() {
        let name = "\"é\\\n\u{7f}\nid = 'other'";
        let text = file_text(name, "com.example.Hop-2", "src/my game.chasm");
        let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.clone().into(), format!("\u{feff}{}", text.replace('\n', "\r\n")).into(), wide] {
            let project = Project::parse(&bytes).unwrap();
            assert_eq!([project.name.as_deref(), project.id.as_deref()], [Some(name), Some("com.example.Hop-2")]);
            assert_eq!(project.main(), Path::new("src/my game.chasm"));
        }
    }

    #[test]
    fn a_mistake_has_its_line_and_cause() {
        let mistakes: [(&[u8], &str); 6] = [
            (b"inclde = []", "unknown field `inclde`"),
            (b"include = \"art\"", "expected a sequence"),
            (b"id = \"../up\"", "an id is"),
            (b"id = \"..\"", "an id is"),
            (b"name = \"again\"", "duplicate key"),
            (b"# caf\xe9", "not UTF-8"),
        ];
        for (line, expected) in mistakes {
            let (number, cause) = Project::parse(&[b"name = \"a\"\n", line].concat()).unwrap_err();
            assert!(number == 2 && cause.contains(expected), "{number}: {cause}");
        }
    }
}
