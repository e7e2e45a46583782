//! Empty containers and closures whose types no line has decided yet.
//!
//! In a file, `names = []` takes its type from a later use. Here the use comes in a later line, so the declaration is
//! compiled again with the first line that names it. Nothing can tell: the value is still unused and unshared.

use chasm_syntax::FileId;
use smol_str::SmolStr;

use crate::assist::Analysis;

/// Each name with its declaration.
#[derive(Clone, Default)]
pub struct Undecided(pub Vec<(SmolStr, String)>);

impl Undecided {
    /// Takes out those that a line names. Only looking at one decides nothing.
    pub fn take_used(&mut self, analysis: &Analysis, line: FileId) -> Vec<(SmolStr, String)> {
        let is_used = |name: &str| {
            let mut references = analysis.references().iter().filter(|reference| reference.span.file == line);
            analysis.text(line).trim() != name && references.any(|reference| reference.symbol.name == name)
        };
        self.0.extract_if(.., |(name, _)| is_used(name)).collect()
    }

    /// A file can use any attribute.
    pub fn settle_attributes(&mut self) {
        self.0.retain(|(name, _)| !name.starts_with('@'));
    }
}
