//! What has been entered in the REPL, as a list and as a script.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use chasm::assist::{self, Kind};
use chasm_platform::files;
use chasm_syntax::tree::Item;
use chasm_syntax::{Declaration, FileId, raw_tokens};

#[derive(Default)]
pub struct History {
    entries: Vec<String>,
    /// What has run to its end since the session began or was reset.
    steps: Vec<Step>,
    /// What `:save` last put in each file.
    saved: HashMap<PathBuf, String>,
}

enum Step {
    Code { text: String, has_value: bool },
    Load(PathBuf),
}

impl History {
    pub fn add_entry(&mut self, entry: &str) {
        self.entries.push(entry.into());
    }

    pub fn add_code(&mut self, text: &str, has_value: bool) {
        self.steps.push(Step::Code { text: text.into(), has_value });
    }

    pub fn add_load(&mut self, file: &Path) {
        self.steps.push(Step::Load(file.into()));
    }

    pub fn forget_code(&mut self) {
        self.steps.clear();
    }

    /// The latest entries, with their numbers.
    pub fn listing(&self, count: usize) -> String {
        let numbered = self.entries.iter().zip(1..).skip(self.entries.len().saturating_sub(count));
        numbered.map(|(entry, number)| format!("{number:>4}  {}\n", entry.replace('\n', "\n      "))).collect()
    }

    /// Replaces only what it has written itself. `main` is the file from the command line. An error is a sentence.
    pub fn save(&mut self, path: &Path, main: Option<&Path>) -> Result<(), String> {
        let cannot = |cause: &dyn std::fmt::Display| format!("cannot save to {}: {cause}", path.display());
        let (place, is_file) = (files::real_path(path), files::is_file(path) && !files::is_stream(path));
        let script = chasm::on_compiler_stack(|| self.script(place.parent().unwrap_or(&place), main));
        let old = if is_file { std::fs::read(path).map_err(|error| cannot(&error))? } else { Vec::new() };
        if !["", &script, self.saved.get(&place).map_or("", String::as_str)].map(str::as_bytes).contains(&&old[..]) {
            return Err(cannot(&"that file holds something else; delete it, or choose another name"));
        }
        files::write(path, script.as_bytes()).map_err(|error| cannot(&files::reworded(error)))?;
        self.saved.insert(place, script);
        Ok(())
    }

    /// For a file in this folder. It prints the values that were shown, and has only the last of each definition.
    fn script(&self, folder: &Path, main: Option<&Path>) -> String {
        let import = |file: &Path| {
            let path = chasm_map_files::relative_path(folder, &files::real_path(file));
            format!("import {}", serde_json::json!(path.trim_end_matches(".chasm")).to_string().replace("#{", "\\#{"))
        };
        let (mut parts, mut defined, mut is_value_used) = (Vec::new(), Vec::new(), false);
        for step in self.steps.iter().rev() {
            parts.push(match step {
                Step::Load(file) => import(file),
                Step::Code { text, has_value } => {
                    let code = if *has_value { with_value_printed(text, is_value_used) } else { text.clone() };
                    let uses_value = raw_tokens(text).iter().any(|token| &text[token.span.range()] == "_");
                    is_value_used = uses_value || (is_value_used && !has_value);
                    without_replaced(code, &mut defined)
                }
            });
        }
        parts.extend(main.map(import));
        parts
            .iter()
            .rev()
            .map(|part| part.trim())
            .filter(|part| !part.is_empty())
            .flat_map(|part| [part, "\n"])
            .collect()
    }
}

fn with_value_printed(text: &str, is_kept: bool) -> String {
    let last = chasm_syntax::parse(text, FileId(0)).items.iter().rev().find_map(|item| match item {
        Item::Statement(statement) => Some(statement.span.range()),
        _ => None,
    });
    let Some(last) = last else { return text.into() };
    let (before, value, after) = (&text[..last.start], &text[last.clone()], &text[last.end..]);
    match is_kept {
        true => format!("{before}_ = {value}{after}\nprint(_)"),
        false => format!("{before}print({value}){after}"),
    }
}

/// Leaves out the definitions that are among `later`, and adds the others to those. Overloads differ in their types.
fn without_replaced(mut text: String, later: &mut Vec<(String, Vec<String>)>) -> String {
    let items = chasm_syntax::parse(&text, FileId(0)).items;
    let declarations: Vec<_> = items.iter().filter_map(|item| Declaration::of(item, &text)).collect();
    for entry in assist::outline(&text).into_iter().rev() {
        let Some(declaration) = declarations.iter().find(|one| one.name.span.range() == entry.name_range) else {
            continue;
        };
        let parameters = declaration.members.iter().filter(|_| entry.kind == Kind::Function);
        let types = parameters.filter_map(|one| Some(one.text.split_once(" :: ")?.1.split(" = ").next()?.to_owned()));
        let key = (entry.name, types.collect());
        if later.contains(&key) { text.replace_range(entry.range, "") } else { later.push(key) }
    }
    text
}
