//! Empty containers whose element types no line has decided yet.
//!
//! In a file, `names = []` takes its type from a later use. Here the use comes in a later line, so the declaration is
//! compiled again with the first line that names it. Nothing can tell: the container is still empty and unshared.

use chasm_syntax::FileId;
use chasm_syntax::tree::{ExpressionKind, Item, Statement, StatementKind};
use smol_str::SmolStr;

use crate::program::on_compiler_stack;

/// No such declaration is longer.
const LONGEST: usize = 200;

/// Each name with its declaration.
#[derive(Default)]
pub struct Undecided(Vec<(SmolStr, String)>);

impl Undecided {
    pub fn used_by(&self, text: &str) -> Vec<&(SmolStr, String)> {
        self.0.iter().filter(|(name, _)| uses(text, name)).collect()
    }

    /// After a line has been taken on. A file that comes with it can use any attribute.
    pub fn settle(&mut self, text: &str, has_file: bool) {
        self.0.retain(|(name, _)| !(uses(text, name) || has_file && name.starts_with('@')));
    }

    /// After a line has run. A name that is not new already has its type.
    pub fn note(&mut self, text: &str, has_new_name: bool) {
        if has_new_name && text.len() <= LONGEST && text.contains('=') {
            self.0.extend(on_compiler_stack(|| empty_container(text)).map(|name| (name, text.into())));
        }
    }
}

/// Only looking at the name decides nothing.
fn uses(text: &str, name: &str) -> bool {
    let mut words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    text.trim() != name && words.any(|word| word == name.trim_start_matches('@'))
}

/// The name, if the line only assigns an empty container without saying what it holds.
fn empty_container(text: &str) -> Option<SmolStr> {
    let parsed = chasm_syntax::parse(text, FileId(0));
    let [Item::Statement(Statement { kind: StatementKind::Assign(assignment), .. })] = &parsed.items[..] else {
        return None;
    };
    let (ExpressionKind::Variable(name) | ExpressionKind::Attribute(name)) = &assignment.target.kind else {
        return None;
    };
    let is_empty = match &assignment.value.kind {
        ExpressionKind::Array(elements) => elements.is_empty(),
        ExpressionKind::Call(call) => {
            matches!(call.name.text.as_str(), "array_new" | "array_fixed" | "map_new")
                && call.receiver.is_none()
                && matches!(
                    &call.arguments[..],
                    [] | [chasm_syntax::tree::Expression { kind: ExpressionKind::Int(_), .. }]
                )
        }
        _ => false,
    };
    (is_empty && assignment.annotation.ty.is_none()).then(|| name.clone())
}
