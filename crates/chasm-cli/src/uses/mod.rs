//! What a program's source says about the files that it will use.

mod calls;
mod flow;
mod values;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ahash::AHashSet;
use chasm::Sources;
use chasm::assist::Lines;
use chasm_runtime::tidy_path;
use chasm_syntax::Span;

use flow::Flow;
use values::Value;

pub struct Uses {
    /// Whether it saves a value or a map.
    pub saves: bool,
    pub paths: Vec<(Purpose, Spelling)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    LoadAsset,
    /// It asks whether there is such an asset, or saves one, so it does not count on finding it.
    ExpectAsset,
    LoadData,
    LoadText,
    ListAssets,
    /// In the working directory.
    ReadFile,
    WriteFile,
    ListFiles,
}

impl Purpose {
    fn is_data(self) -> bool {
        matches!(self, Purpose::LoadData | Purpose::LoadText | Purpose::ListAssets)
    }
}

/// What is known of a path. Its slashes lean forward.
pub enum Spelling {
    Whole(String),
    /// It is put together while the program runs.
    Between {
        start: String,
        end: String,
    },
    /// A string that is part of such a path.
    Piece {
        text: String,
        is_first: bool,
        span: Span,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Position {
    Whole,
    First,
    Later,
}

impl Uses {
    /// The sources have been checked, so that they have their imports.
    pub fn of(sources: &Sources) -> Uses {
        chasm::on_compiler_stack(|| {
            let flow = Flow::of(sources);
            Uses { saves: flow.saves, paths: spellings(&flow) }
        })
    }

    pub fn for_purpose(&self, wanted: Purpose) -> impl Iterator<Item = &Spelling> {
        self.paths.iter().filter(move |(purpose, _)| *purpose == wanted).map(|(_, spelling)| spelling)
    }

    pub fn whole_paths(&self, purpose: Purpose) -> BTreeSet<PathBuf> {
        let path =
            |one: &Spelling| if let Spelling::Whole(path) = one { Some(tidy_path(Path::new(path))) } else { None };
        self.for_purpose(purpose).filter_map(path).collect()
    }

    /// The start and the end of each of these that is put together.
    pub fn ends<'a>(&self, spellings: impl Iterator<Item = &'a Spelling>) -> BTreeSet<(&'a str, &'a str)> {
        let turns_back =
            |one: &Spelling| matches!(one, Spelling::Piece { text, is_first: false, .. } if text.contains(".."));
        let is_start_sure = !self.of_assets_and_data().any(turns_back);
        let ends = spellings.filter_map(|spelling| match spelling {
            Spelling::Between { start, end } => Some((if is_start_sure { start.as_str() } else { "" }, end.as_str())),
            _ => None,
        });
        ends.collect()
    }

    pub fn of_assets_and_data(&self) -> impl Iterator<Item = &Spelling> {
        self.of_assets().chain(self.paths.iter().filter(|(purpose, _)| purpose.is_data()).map(|(_, spelling)| spelling))
    }

    pub fn of_assets(&self) -> impl Iterator<Item = &Spelling> {
        self.for_purpose(Purpose::LoadAsset).chain(self.for_purpose(Purpose::ExpectAsset))
    }
}

/// As `main.chasm:3`.
pub fn place(sources: &Sources, span: Span) -> String {
    let file = sources.files().nth(span.file.0 as usize).expect("a span is in one of its program's files");
    format!("{}:{}", file.path.display(), Lines::new(file.text).locate(file.text, span.start as usize).0 + 1)
}

/// Goes back from each call that takes a path to the strings that can get there.
fn spellings(flow: &Flow) -> Vec<(Purpose, Spelling)> {
    let mut pending: Vec<_> = flow.paths.iter().map(|(purpose, value)| (*purpose, Position::Whole, value)).collect();
    let (mut followed, mut found) = (AHashSet::new(), Vec::new());
    let text =
        |value: Option<&Value>| if let Some(Value::Text(text, _)) = value { text.clone() } else { String::new() };
    while let Some((purpose, position, value)) = pending.pop() {
        let mut follow = |position, value| pending.push((purpose, position, value));
        let is_whole = position == Position::Whole;
        match value {
            Value::Text(text, _) if is_whole => found.push((purpose, Spelling::Whole(text.clone()))),
            Value::Text(text, span) => {
                let is_first = position == Position::First;
                found.push((purpose, Spelling::Piece { text: text.clone(), is_first, span: *span }));
            }
            Value::Held(holder) if followed.insert((purpose, position, holder)) => {
                flow.held.get(holder).into_iter().flatten().for_each(|value| follow(position, value));
            }
            Value::Held(_) | Value::Function(_) => {}
            Value::Either(values) => values.iter().for_each(|value| follow(position, value)),
            Value::Joined(parts) => {
                if is_whole {
                    found.push((purpose, Spelling::Between { start: text(parts.first()), end: text(parts.last()) }));
                }
                let first = if is_whole { Position::First } else { position };
                parts
                    .iter()
                    .enumerate()
                    .for_each(|(index, part)| follow(if index == 0 { first } else { Position::Later }, part));
            }
        }
    }
    found
}
