//! The repository's examples, whole and half typed.

use std::path::{Path, PathBuf};

use chasm_syntax::{FileId, Kind};
use serde_json::json;

use crate::editor::{Editor, options};

fn examples() -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let paths = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let scripts = paths.filter(|path| path.extension().is_some_and(|ending| ending == "chasm"));
    let examples: Vec<_> = scripts.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect();
    assert!(examples.len() >= 5);
    examples
}

/// Renaming relies on this.
#[test]
fn every_name_is_understood() {
    for (path, text) in examples() {
        let mut sources = chasm::Sources::from_file(&path).unwrap();
        if chasm::check(sources.clone(), &options()).has_errors() {
            // It is a part of another example.
            continue;
        }
        let analysis = chasm::assist::analyse(&mut sources, &options());
        for token in chasm::on_compiler_stack(|| chasm_syntax::parse_with_tokens(&text, FileId(0)).1.list) {
            let name = &text[token.span.range()];
            let is_word = ["frame", "script", "persistent", "map", "_", "as", "fn", "nil", "ref"].contains(&name);
            if matches!(token.kind, Kind::Name | Kind::Attribute) && !is_word {
                let found = analysis.reference_at(FileId(0), token.span.start as usize).map(|found| found.span);
                assert_eq!(found, Some(token.span), "`{name}` in {}", path.display());
            }
        }
    }
}

/// A panic would come back as an error. `CHASM_PREFIX_STEP=1` tries every prefix, as `.ci/checks/prefixes` does.
#[test]
fn every_request_is_answered_while_an_example_is_typed() {
    let step = std::env::var("CHASM_PREFIX_STEP").map_or(211, |step| step.parse().unwrap());
    let rest = json!({
        "context": { "triggerKind": 1, "isRetrigger": false, "includeDeclaration": true, "diagnostics": [] },
        "options": { "tabSize": 2, "insertSpaces": true },
        "newName": "renamed",
    });
    let type_example = |(path, text): &(PathBuf, String)| {
        let mut editor = Editor::with_main("");
        for (count, (length, _)) in text.char_indices().chain([(text.len(), ' ')]).step_by(step).enumerate() {
            editor.set_text("main", &text[..length]);
            let rare = ["definition", "references", "formatting", "rename"].into_iter().filter(|_| count % 7 == 0);
            for method in
                ["completion", "signatureHelp", "hover", "documentSymbol", "codeAction"].into_iter().chain(rare)
            {
                let error = editor.ask_at(method, "main", length, rest.clone()).err();
                let failure = error.filter(|error| !error.message.starts_with("cannot rename"));
                assert!(failure.is_none(), "{method} after {length} bytes of {}: {failure:?}", path.display());
            }
        }
    };
    let examples = examples();
    std::thread::scope(|threads| examples.iter().for_each(|example| _ = threads.spawn(|| type_example(example))));
}
