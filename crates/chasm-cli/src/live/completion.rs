//! What Tab offers, and the signature under the prompt. These run on the thread that has the session.

use std::path::Path;

use chasm::Session;
use chasm::assist::{Completions, Kind};
use chasm_syntax::raw_tokens;
use nu_ansi_term::Style;
use reedline::{Span, Suggestion};

use super::commands::{self, COMMANDS};
use crate::color;

/// Descriptions take a row each, so a longer menu goes without.
const MOST_DESCRIBED: usize = 12;
const MOST_FORMS: usize = 6;

/// `assets` is the main file's folder.
pub fn suggest(session: &Session, assets: &Path, text: &str, cursor: usize) -> Vec<Suggestion> {
    let suggestion = |value: &str, description: &str, start: usize| Suggestion {
        value: value.into(),
        description: (!description.is_empty()).then(|| description.into()),
        span: Span::new(start, cursor),
        ..Suggestion::default()
    };
    let before = &text[..cursor];
    if before.rsplit('\n').next().is_some_and(|line| line.trim().is_empty()) {
        return vec![suggestion("  ", "", cursor)];
    }
    if before.starts_with(':') && !before.contains(char::is_whitespace) {
        let matching = COMMANDS.iter().filter(|command| command.name.starts_with(before));
        return matching.map(|command| suggestion(command.name, command.summary, 0)).collect();
    }
    let code = start_of_code(before);
    let files = |folder: &Path, start: usize| paths(folder, &before[start.min(cursor)..]).into_iter();
    if commands::parse(before).is_some_and(|(command, _)| command.argument.contains("FILE")) {
        let start = code + usize::from(before[code..].starts_with('"'));
        return files(Path::new(""), start).map(|path| suggestion(&path, "", start)).collect();
    }
    let Completions { range, mut candidates } = session.complete(&text[code..], cursor - code);
    let (start, is_bare) = (code + range.start, range.is_empty());
    if let Some(quote) = open_string(before) {
        let call = before[..quote].trim_end().trim_end_matches('(');
        let name = call.rsplit(|character: char| !character.is_alphanumeric() && character != '_').next();
        let found: Vec<String> = match name.unwrap_or_default() {
            "import" => {
                let own =
                    files(Path::new(""), quote + 1).filter(|path| path.ends_with('/') || path.ends_with(".chasm"));
                let own = own.map(|path| path.trim_end_matches(".chasm").to_owned());
                own.chain(candidates.into_iter().map(|module| module.name)).collect()
            }
            name if name.starts_with("file_") || ["folder_list", "save_screenshot"].contains(&name) => {
                files(Path::new(""), quote + 1).collect()
            }
            _ => files(assets, quote + 1).collect(),
        };
        return found.iter().map(|path| suggestion(path, "", quote + 1)).collect();
    }
    // Nearly any name could start an argument, and the signature says more.
    if is_bare && before.trim_end().ends_with(['(', ',']) && session.call_help(&text[code..], cursor - code).is_some() {
        candidates.retain(|candidate| candidate.kind == Kind::Variant);
        if candidates.is_empty() {
            return vec![suggestion("", "", cursor)];
        }
    }
    let detail = |detail| if candidates.len() <= MOST_DESCRIBED { detail } else { "" };
    candidates.iter().map(|one| suggestion(&one.name, detail(&one.detail), start)).collect()
}

/// The forms of the call that the text ends in, with the parameter that comes next in bold.
pub fn signature(session: &Session, text: &str) -> String {
    let code = &text[start_of_code(text)..];
    let Some(help) = session.call_help(code, code.len()) else { return String::new() };
    let paint = |style: Style, text: &str| match color() {
        chasm::Color::Always => style.paint(text).to_string(),
        chasm::Color::Never => text.into(),
    };
    let lines = help.forms.iter().enumerate().take(MOST_FORMS).map(|(index, form)| {
        let next = form.parameters.get(help.parameter).filter(|_| index == help.likely_form).cloned().unwrap_or(0..0);
        let (dimmed, text) = (Style::new().dimmed(), &form.text);
        let (before, after) = (paint(dimmed, &text[..next.start]), paint(dimmed, &text[next.end..]));
        [before, paint(Style::new().bold(), &text[next]), after, "\n".into()].concat()
    });
    lines.collect()
}

/// After any command.
fn start_of_code(text: &str) -> usize {
    let rest = text.trim_start().split_once(char::is_whitespace).map_or("", |(_, rest)| rest.trim_start());
    if text.trim_start().starts_with(':') && commands::parse(text).is_some() { text.len() - rest.len() } else { 0 }
}

/// Where the string that the text ends in has its quote.
fn open_string(text: &str) -> Option<usize> {
    let closed = [text, "\""].concat();
    let last = raw_tokens(&closed).into_iter().rfind(|token| token.kind != chasm_syntax::Kind::Newline)?.span.range();
    (last.end == closed.len() && last.len() > 1 && closed[last.start..].starts_with('"')).then_some(last.start)
}

/// Those that start as typed, from this folder. That of a folder ends in `/`.
fn paths(folder: &Path, typed: &str) -> Vec<String> {
    let (way, start) = typed.split_at(typed.rfind(std::path::is_separator).map_or(0, |last| last + 1));
    let mut names = chasm_platform::files::entries(&Path::new(".").join(folder).join(way)).unwrap_or_default();
    names.retain(|name| name.starts_with(start) && (start.starts_with('.') || !name.starts_with('.')));
    names.sort();
    names.iter().map(|name| [way, name].concat()).collect()
}
