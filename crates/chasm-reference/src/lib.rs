//! What every name that Chasm provides means: for `chasm doc`, the REPL, editors and the manual. Knows nothing of any
//! one program.
//!
//! Builtins are described by their declarations, standard modules by their comments, and the rest by `topics.txt`.
//!
//! ```
//! let builtins = chasm_runtime::library::core().map(|builtin| &builtin.signature);
//! let reference = chasm_reference::Reference::new(builtins);
//! assert_eq!(reference.find("sqrt")[0].forms[0].signature, "sqrt(x :: float) :: float");
//! assert!(reference.describe("foes.push").unwrap().contains("Adds"));
//! assert!(reference.describe("sqtr").unwrap_err().contains("did you mean `str` or `sqrt`?"));
//! ```

mod builtins;
mod comments;
mod lookup;
mod markdown;
mod modules;
mod terminal;
mod topics;

use std::sync::LazyLock;

use chasm_types::{ObjectType, Signature};
pub use comments::comment_lines;
pub use markdown::Page;

pub struct Reference {
    /// In the manual's order.
    pub topics: Vec<Topic>,
}

/// Entries that belong together, such as "Arrays" or a standard module's.
#[derive(Debug, Default)]
pub struct Topic {
    pub title: String,
    pub introduction: String,
    pub entries: Vec<Entry>,
    /// The title of its page in the manual.
    page: &'static str,
    /// The lists of builtins that it holds.
    groups: Vec<&'static str>,
}

/// A name with all its overloads.
#[derive(Debug)]
pub struct Entry {
    /// A method's is without its receiver, and an attribute's has its `@`.
    pub name: String,
    /// What else calls it. A method may be a function too, as `s.upper()` is `str_upper(s)`.
    pub aliases: Vec<String>,
    pub kind: Kind,
    /// The standard module to import for it.
    pub module: Option<&'static str>,
    /// For a module's function, the module's type that it takes first, and so is a method of.
    pub owner: Option<String>,
    pub forms: Vec<Form>,
    /// A struct's fields, an enum's variants, or the atoms that a parameter takes.
    pub members: Vec<Form>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Method(Receiver),
    /// A function that a program defines for the runtime to call.
    Hook,
    Keyword,
    Type,
    Attribute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    Array,
    Map,
    String,
    Builder,
    Object(&'static ObjectType),
}

/// One way to write an entry.
#[derive(Debug, PartialEq)]
pub struct Form {
    /// One line, such as `array.push(value :: T)`.
    pub signature: String,
    /// Markdown, with each paragraph on one line. It may be empty.
    pub text: String,
}

impl Reference {
    /// Describes these builtins, the language and the standard modules. That parses the modules, so keep the result.
    pub fn new(builtins: impl IntoIterator<Item = &'static Signature>) -> Reference {
        let mut topics = topics::written();
        builtins.into_iter().for_each(|signature| builtins::add(&mut topics, signature));
        topics.iter_mut().filter(|topic| topic.title == "Arrays").for_each(modules::add_array_methods);
        topics.retain(|topic| !topic.entries.is_empty());
        topics.push(modules::prelude("Core", "Tasks", chasm_stdlib::TASKS.1));
        if topics.iter().any(|topic| topic.page == "Tilemaps") {
            topics.push(modules::prelude("Tilemaps", "Move ranges and moving solids", chasm_stdlib::TILEMAPS.1));
        }
        topics.extend(chasm_stdlib::MODULES.iter().map(|&(name, source)| modules::topic(name, source)));
        topics.iter_mut().for_each(|topic| topic.entries.sort_by_key(|entry| entry.kind != Kind::Type));
        Reference { topics }
    }

    /// Only what the compiler itself provides: keywords, hooks, generic functions and the built-in methods of arrays
    /// and maps.
    pub fn language() -> &'static Reference {
        static LANGUAGE: LazyLock<Reference> = LazyLock::new(|| Reference { topics: topics::written() });
        &LANGUAGE
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.topics.iter().flat_map(|topic| &topic.entries)
    }
}

impl Topic {
    /// The entry of this name and kind, which is added if there is none.
    fn entry(&mut self, name: &str, kind: Kind) -> &mut Entry {
        self.owned_entry(name, kind, None)
    }

    fn owned_entry(&mut self, name: &str, kind: Kind, owner: Option<String>) -> &mut Entry {
        let known =
            self.entries.iter().position(|entry| entry.name == name && entry.kind == kind && entry.owner == owner);
        let index = known.unwrap_or(self.entries.len());
        if known.is_none() {
            let (aliases, forms, members) = Default::default();
            self.entries.push(Entry { name: name.into(), aliases, kind, module: None, owner, forms, members });
        }
        &mut self.entries[index]
    }
}

impl Entry {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.name].into_iter().chain(&self.aliases).map(String::as_str)
    }

    /// Each text with the signatures that it follows. Overloads in a row that say the same say it once.
    fn paragraphs(&self) -> impl Iterator<Item = (Vec<&str>, &str)> {
        let runs = self.forms.chunk_by(|a, b| a.text == b.text);
        runs.map(|run| (run.iter().map(|form| form.signature.as_str()).collect(), run[0].text.as_str()))
    }

    /// Sentences on its other names and its module.
    fn notes(&self) -> Vec<String> {
        let aliases = (!self.aliases.is_empty()).then(|| format!("Also called {}.", listed(&self.aliases, "and")));
        aliases.into_iter().chain(self.module.map(|module| format!("Needs `import \"{module}\"`."))).collect()
    }
}

impl Form {
    /// The parameters and the result in a function's signature, if none of the parameters' types has a comma.
    pub fn parameters_and_result(&self) -> (Vec<&str>, Option<&str>) {
        let (call, result) = self.signature.split_once(')').unwrap_or_default();
        let parameters = call.split_once('(').unwrap_or_default().1.split_terminator(", ");
        (parameters.collect(), result.strip_prefix(" :: "))
    }
}

/// "`a`, `b` or `c`".
fn listed(names: &[impl AsRef<str>], conjunction: &str) -> String {
    let mut names: Vec<String> = names.iter().map(|name| format!("`{}`", name.as_ref())).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} {conjunction} {last}", names.join(", ")) }
}

/// A comment's lines as paragraphs. Lines that are indented further are an example, and stay as they are.
fn unwrapped<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let lines: Vec<&str> = lines.map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end()).collect();
    let is_code = |line: &str| line.starts_with("  ");
    let blocks = lines.split(|line| line.is_empty()).flat_map(|block| block.chunk_by(|a, b| is_code(a) == is_code(b)));
    let paragraph = |block: &[&str]| match is_code(block[0]) {
        true => textwrap::indent(&textwrap::dedent(&block.join("\n")), "    "),
        false => block.join(" "),
    };
    blocks.map(paragraph).collect::<Vec<_>>().join("\n\n")
}
