//! Editors name files by URI.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A buffer that is not a file gets a relative path of its own, which is never looked for on disk.
pub fn path(uri: &str) -> PathBuf {
    let Some(rest) = uri.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("file:")).map(|_| &uri[5..]) else {
        return utf8_percent_encode(uri, NON_ALPHANUMERIC).to_string().into();
    };
    let local = rest.strip_prefix("//localhost/").or(rest.strip_prefix("///"));
    let text =
        percent_decode_str(&local.map_or(rest.into(), |local| format!("/{local}"))).decode_utf8_lossy().into_owned();
    // Editors differ in the case of a drive's letter.
    let text = match text.as_bytes() {
        [b'/', drive, b':', ..] if cfg!(windows) => format!("{}{}", drive.to_ascii_uppercase() as char, &text[2..]),
        _ => text,
    };
    chasm_runtime::tidy_path(Path::new(&text))
}

/// For an absolute path.
pub fn uri(path: &Path) -> Uri {
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let start = ["file:///", "file://", "file:"][text.bytes().take(2).take_while(|&byte| byte == b'/').count()];
    format!("{start}{}", utf8_percent_encode(&text, ESCAPED)).into()
}
