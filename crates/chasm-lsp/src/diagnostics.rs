//! Errors and warnings, for the open documents and the files of their programs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use chasm_syntax::{FileId, Severity};
use lsp_types::{Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams};

use crate::program::Program;
use crate::workspace::Workspace;

/// For one file. An editor slows down on many more, and nobody reads them.
const MOST_SENT: usize = 500;

/// What the editor is showing.
#[derive(Default)]
pub struct Published(BTreeMap<PathBuf, PublishDiagnosticsParams>);

impl Published {
    /// Checks what has changed, and gives what the editor has to be told.
    pub fn update(&mut self, workspace: &Workspace) -> Vec<PublishDiagnosticsParams> {
        let mut current = BTreeMap::new();
        for path in workspace.documents.keys() {
            let Some(program) = workspace.program(path) else { continue };
            let with_problems = program.report.diagnostics.iter().map(|diagnostic| diagnostic.span().file);
            // Another open document gets those of its own program.
            let closed = with_problems.filter(|&file| !workspace.documents.contains_key(program.path(file)));
            for file in program.file(path).into_iter().chain(closed) {
                if !current.contains_key(program.path(file)) {
                    current.extend(of_file(workspace, &program, file).map(|found| (program.path(file).into(), found)));
                }
            }
        }
        let changed = current.iter().filter(|(path, now)| self.0.get(*path) != Some(now)).map(|(_, now)| now.clone());
        let gone = self.0.iter().filter(|(path, _)| !current.contains_key(*path));
        let cleared = gone.map(|(_, old)| PublishDiagnosticsParams::new(old.uri.clone(), None, Vec::new()));
        let messages = changed.chain(cleared).collect();
        self.0 = current;
        messages
    }
}

fn of_file(workspace: &Workspace, program: &Program, file: FileId) -> Option<PublishDiagnosticsParams> {
    let document = program.document(workspace, file)?;
    let found = program.report.diagnostics.iter().filter(|diagnostic| diagnostic.span().file == file);
    let diagnostics = found.take(MOST_SENT).filter_map(|diagnostic| convert(workspace, program, diagnostic));
    Some(PublishDiagnosticsParams::new(document.uri.clone(), document.version, diagnostics.collect()))
}

pub fn convert(workspace: &Workspace, program: &Program, diagnostic: &chasm::Diagnostic) -> Option<Diagnostic> {
    let causes = diagnostic.labels[1..].iter().filter_map(|label| {
        Some(DiagnosticRelatedInformation::new(program.location(workspace, label.span)?, label.message.clone()))
    });
    let mut message = diagnostic.title.clone();
    // A label of a word or two only points, which the editor's underline does already.
    let label = Some(&diagnostic.labels[0].message).filter(|label| label.split(' ').count() > 2);
    message.extend(label.map(|label| format!(": {label}")));
    message.extend(diagnostic.help.iter().map(|help| format!("\nhelp: {help}")));
    Some(Diagnostic {
        range: program.location(workspace, diagnostic.span())?.range,
        severity: Some(match diagnostic.severity() {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
        }),
        code: Some(Code::String(diagnostic.code_text())),
        code_description: None,
        source: Some("chasm".into()),
        message: message.into(),
        tags: None,
        related_information: workspace.client.shows_related_places.then(|| causes.collect()),
        data: None,
    })
}
