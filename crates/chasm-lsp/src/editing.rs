//! Changes to one document: formatting and quick fixes.

use chasm::assist::{Edit, Fix};
use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, DocumentFormattingParams, TextEdit, WorkspaceEdit};

use crate::workspace::Workspace;
use crate::{Answer, diagnostics};

/// A file with syntax errors is left alone without a word, since editors format on saving and the errors are in sight.
pub fn formatting(workspace: &Workspace, parameters: DocumentFormattingParams) -> Answer<Option<Vec<TextEdit>>> {
    Ok(workspace.document(&parameters.text_document.uri).and_then(|(_, document)| {
        let formatted = chasm_format::format(&document.text).ok()?;
        Some(Edit::between(&document.text, &formatted).iter().map(|edit| document.text_edit(edit)).collect())
    }))
}

/// For the problems on the lines of the range.
pub fn quick_fixes(workspace: &Workspace, parameters: CodeActionParams) -> Answer<Vec<CodeAction>> {
    let is_fix = |kind: &CodeActionKind| matches!(kind, CodeActionKind::QuickFix | CodeActionKind::Empty);
    let is_wanted = parameters.context.only.as_ref().is_none_or(|kinds| kinds.iter().any(is_fix));
    let open = workspace.document(&parameters.text_document.uri).filter(|_| is_wanted);
    let Some(((path, document), program)) = open.zip(open.and_then(|(path, _)| workspace.program(path))) else {
        return Ok(Vec::new());
    };
    let (file, asked) = (program.file(path), parameters.range);
    let here = program.report.diagnostics.iter().filter(|diagnostic| Some(diagnostic.span().file) == file);
    let action = |diagnostic: &chasm::Diagnostic| {
        let range = document.range(diagnostic.span().range());
        let is_asked_for = range.start.line <= asked.end.line && asked.start.line <= range.end.line;
        let fix = Fix::of(is_asked_for.then_some(diagnostic)?, &document.text)?;
        let edits = fix.edits.iter().map(|edit| document.text_edit(edit)).collect();
        Some(CodeAction {
            title: fix.title,
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostics::convert(workspace, &program, diagnostic)?]),
            is_preferred: Some(true),
            edit: Some(WorkspaceEdit { changes: Some([(document.uri.clone(), edits)].into()), ..Default::default() }),
            ..CodeAction::default()
        })
    };
    Ok(here.filter_map(action).collect())
}
