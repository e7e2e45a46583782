//! What a program's source says about the files that it will load.

use chasm::Sources;
use chasm_syntax::{FileId, Kind, Token};

/// The list of builtins whose paths are not those of assets.
const SYSTEM: &str = "SYSTEM";

#[derive(Default)]
pub struct Mentions {
    /// Whether it names any function that takes the path of an asset.
    pub loads_assets: bool,
    pub reads_files: bool,
    pub strings: Vec<Mention>,
}

/// A string, or the first piece of one with holes.
pub struct Mention {
    pub text: String,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It is the whole first argument of a function that loads an asset.
    Loaded,
    /// More is joined to its end.
    Start,
    Other,
}

pub fn in_program(sources: &Sources) -> Mentions {
    let builtins = crate::options().builtins;
    let takes_asset = |builtin: &&&chasm::Builtin| {
        builtin.signature.group != SYSTEM && builtin.signature.parameters().next().is_some_and(|one| one.name == "path")
    };
    let loaders: Vec<&str> = builtins.iter().filter(takes_asset).flat_map(|one| one.signature.names).copied().collect();
    let mut mentions = Mentions::default();
    for text in sources.texts() {
        let tokens = chasm::on_compiler_stack(|| chasm_syntax::parse_with_tokens(text, FileId(0)).1);
        let kind = |index: usize| tokens.list.get(index).map(|token| token.kind);
        let is_loader = |token: &Token| token.kind == Kind::Name && loaders.contains(&&text[token.span.range()]);
        let needs_file = |token: &Token| is_loader(token) && &text[token.span.range()] != "asset_exists";
        mentions.loads_assets |= tokens.list.iter().any(is_loader);
        mentions.reads_files |= tokens.list.iter().any(|token| &text[token.span.range()] == "file_read");
        for (index, token) in tokens.list.iter().enumerate() {
            let Kind::String(string) = token.kind else { continue };
            let role = match (kind(index.wrapping_sub(1)), kind(index + 1)) {
                (Some(Kind::HoleEnd | Kind::Import), _) => continue,
                (_, Some(Kind::HoleStart | Kind::Plus)) => Role::Start,
                (Some(Kind::OpenParen), Some(Kind::CloseParen | Kind::Comma))
                    if tokens.list.get(index.wrapping_sub(2)).is_some_and(needs_file) =>
                {
                    Role::Loaded
                }
                _ => Role::Other,
            };
            let text = String::from_utf8_lossy(&tokens.strings[string]).replace('\\', "/");
            mentions.strings.push(Mention { text, role });
        }
    }
    mentions
}
