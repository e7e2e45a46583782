//! Help with typing the next line.

use chasm_syntax::FileId;

use super::{Session, Step};
use crate::assist::{Analysis, CallHelp, Completions, Description, Draft, Entry, analyse_after, outline};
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
        let draft = draft(text, cursor);
        let (analysis, line) = self.analyse(&draft.text);
        let mut completions = analysis.complete(&draft, line);
        let typed = text.get(completions.range.clone()).unwrap_or_default();
        completions.candidates.retain(|candidate| candidate.name.starts_with(typed));
        completions
    }

    /// The forms of the call whose parentheses are around byte `cursor` of the next line.
    pub fn call_help(&self, text: &str, cursor: usize) -> Option<CallHelp> {
        let draft = Some(draft(text, cursor)).filter(Draft::is_in_call)?;
        let (analysis, line) = self.analyse(&draft.text);
        analysis.call_help(&draft, line)
    }

    /// Each definition of a name as it is written, under a comment that says where. Failing those that a line sees,
    /// the standard library's.
    pub fn source(&self, name: &str) -> Option<String> {
        let (analysis, name) = (self.analyse("").0, name.rsplit('.').next()?);
        let places = analysis.definitions(name).filter_map(|symbol| symbol.definition);
        let own = places.flat_map(|place| {
            let file = self.sources().file(place.file);
            let is_it = |entry: &Entry| entry.name == name && entry.name_range.start == place.start as usize;
            quote(&file.path.display().to_string(), &file.text, is_it)
        });
        let mut quotes: Vec<String> = own.collect();
        if quotes.is_empty() {
            use chasm_stdlib::{MODULES, PRELUDE, SHADERS, TASKS, TILEMAPS};
            let modules = MODULES.iter().chain(&[PRELUDE, SHADERS, TASKS, TILEMAPS]).filter(|one| one.1.contains(name));
            let in_module = |(module, text): &(&str, &str)| {
                quote(&format!("stdlib/{module}.chasm"), text, |entry| entry.name == name)
            };
            quotes.extend(modules.flat_map(in_module));
        }
        (!quotes.is_empty()).then(|| quotes.join("\n\n"))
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

fn draft(text: &str, cursor: usize) -> Draft {
    let cursor = text.floor_char_boundary(cursor);
    // The compiler would drop these, and so move the cursor.
    on_compiler_stack(|| Draft::new(&text.replace('\r', " ").replace('\u{feff}', "   "), cursor))
}

/// The wanted definitions of a file, each with the comment above it.
fn quote(path: &str, text: &str, is_wanted: impl Fn(&Entry) -> bool) -> Vec<String> {
    let quote = |entry: Entry| {
        let mut earlier: Vec<&str> = text[..entry.range.start].split('\n').collect();
        let (line, starts_line) = (earlier.len(), earlier.pop().is_some_and(|start| start.trim().is_empty()));
        let comments =
            earlier.iter().rev().take_while(|line| starts_line && line.trim_start().starts_with('#')).count();
        let comment: String = earlier[earlier.len() - comments..].iter().flat_map(|&line| [line, "\n"]).collect();
        let place = if path.starts_with('<') { path.into() } else { format!("{path}:{line}") };
        format!("# {place}\n{comment}{}", &text[entry.range])
    };
    on_compiler_stack(|| outline(text)).into_iter().filter(is_wanted).map(quote).collect()
}
