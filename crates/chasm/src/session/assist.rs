//! Help with typing the next line.

use chasm_syntax::FileId;

use super::{Session, Step};
use crate::assist::{Analysis, Completions, Description, Draft, analyse_after};
use crate::on_compiler_stack;

impl Session {
    /// What could complete the word that ends at byte `cursor` of the next line, which need not be finished.
    ///
    /// ```
    /// let mut session = chasm::Session::new(chasm::Options::default(), chasm::Settings::default())?;
    /// session.evaluate("scores = [3, 1, 2]")?;
    /// let completions = session.complete("print(scores.rev", 16);
    /// assert_eq!((completions.range, completions.candidates[0].name.as_str()), (13..16, "reverse"));
    /// # Ok::<(), chasm::Error>(())
    /// ```
    pub fn complete(&self, text: &str, cursor: usize) -> Completions {
        let cursor = text.floor_char_boundary(cursor);
        // The compiler would drop these, and so move the cursor.
        let draft = on_compiler_stack(|| Draft::new(&text.replace('\r', " ").replace('\u{feff}', "   "), cursor));
        let (analysis, line) = self.analyse(&draft.text);
        let mut completions = analysis.complete(&draft, line);
        let typed = text.get(completions.range.clone()).unwrap_or_default();
        completions.candidates.retain(|candidate| candidate.name.starts_with(typed));
        completions
    }

    /// The signature and comment of a function, type or attribute that a line or a file has defined. Overloads take
    /// a line each.
    pub fn describe(&self, name: &str) -> Option<Description> {
        let (analysis, _) = self.analyse("");
        analysis.definitions(name.trim()).map(|symbol| analysis.describe(symbol)).reduce(|first, next| Description {
            signature: [first.signature, next.signature].join("\n"),
            documentation: [first.documentation, next.documentation].join("\n\n").trim().into(),
            ..first
        })
    }

    fn analyse(&self, text: &str) -> (Analysis, FileId) {
        self.analyse_step(&self.step(text))
    }

    /// With the file that the line has become.
    pub(super) fn analyse_step(&self, step: &Step) -> (Analysis, FileId) {
        let (options, past) = (&self.instance.program.options, self.past(step, None));
        (analyse_after(&mut step.sources.clone(), options, Some(past)), FileId(step.sources.len() as u32 - 1))
    }
}
