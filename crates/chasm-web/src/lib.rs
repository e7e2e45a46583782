//! The folder that plays a game in a browser. The crate's binaries are the player that goes into it, and its unpacker.

#![cfg(not(target_family = "wasm"))]

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use chasm_saves::fingerprint;
use lzma_rust2::{LzmaOptions, LzmaWriter};

const PAGE: &str = include_str!("../js/index.html");

/// Each comes after those that it imports. They go into the page as one module, so it can say why nothing else loads,
/// and no cache can mix those of two releases.
const SCRIPTS: [&str; 9] = [
    include_str!("../js/player.js"),
    include_str!("../js/storage.js"),
    include_str!("../js/gl.js"),
    include_str!("../js/sound.js"),
    include_str!("../js/gamepads.js"),
    include_str!("../js/keyboard.js"),
    include_str!("../js/pointers.js"),
    include_str!("../js/screen.js"),
    include_str!("../js/page.js"),
];

/// As it was built, or [`packed`].
pub const PLAYER_FILE: &str = "player.wasm";
const GAME_FILE: &str = "game.data";

/// The names and contents of the folder's files. The browser keeps the game's saves under `id`.
pub fn files(
    player: Vec<u8>,
    archive: Vec<u8>,
    title: &str,
    id: &str,
    icon_png: Option<Vec<u8>>,
) -> Vec<(&'static str, Vec<u8>)> {
    // Another build has other addresses, so a browser never pairs an old file with a new one.
    let address = |name, contents| format!("{name}?{}", fingerprint(contents));
    let value = |name| match name {
        "title" => escaped(title),
        "id" => escaped(id),
        "icon" => format!("data:image/png;base64,{}", BASE64_STANDARD.encode(icon_png.as_deref().unwrap_or_default())),
        "player" => address(PLAYER_FILE, &player),
        "game" => address(GAME_FILE, &archive),
        "bytes" => (player.len() + archive.len()).to_string(),
        "scripts" => scripts(),
        _ => unreachable!("the page has no other blank"),
    };
    // The page has its blanks between dollar signs.
    let parts = PAGE.split('$').enumerate().map(|(index, part)| if index % 2 == 1 { value(part) } else { part.into() });
    let page: String = parts.collect();
    vec![("index.html", page.into()), (PLAYER_FILE, player), (GAME_FILE, archive)]
}

/// The unpacker's module, with the player in a custom section at about a quarter of its size. That takes seconds.
pub fn packed(mut unpacker: Vec<u8>, player: &[u8]) -> io::Result<Vec<u8>> {
    // WebAssembly has no alignment, so only the byte before says anything of the next.
    let options = LzmaOptions { lc: 4, lp: 0, pb: 0, ..LzmaOptions::with_preset(6) };
    let mut writer = LzmaWriter::new_use_header(b"\x06player".to_vec(), &options, Some(player.len() as u64))?;
    writer.write_all(player)?;
    let section = writer.finish()?;
    // Its id, and its length in five groups of seven bits.
    unpacker.push(0);
    unpacker.extend((0..5).map(|group| (section.len() >> (7 * group)) as u8 & 0x7f | u8::from(group < 4) << 7));
    unpacker.extend(section);
    Ok(unpacker)
}

fn scripts() -> String {
    let lines = SCRIPTS.iter().flat_map(|script| script.lines()).filter(|line| !line.starts_with("import "));
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// For an element's text, or an attribute in double quotes.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

#[test]
fn a_title_stays_text() {
    let files = files(vec![1], vec![2, 3], "</title><script>\"&$id$", "a.b", None);
    let page = str::from_utf8(&files[0].1).unwrap();
    assert!(page.contains("<title>&lt;/title>&lt;script>&quot;&amp;$id$</title>") && page.contains("max=\"3\""));
    assert_eq!(["<script", "</script"].map(|tag| page.matches(tag).count()), [1, 1]);
}
