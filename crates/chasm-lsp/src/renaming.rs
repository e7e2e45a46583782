//! Giving something another name, in every file that uses it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::rc::Rc;

use chasm::assist::{Edit, Symbol};
use chasm_syntax::{FileId, Severity, Span};
use lsp_server::{ErrorCode, ResponseError};
use lsp_types::{PrepareRenameParams, Range, RenameParams, TextDocumentPositionParams, WorkspaceEdit};

use crate::program::{Pointed, Program};
use crate::workspace::{Texts, Workspace};
use crate::{Answer, error};

pub fn prepare(workspace: &Workspace, parameters: PrepareRenameParams) -> Answer<Option<Range>> {
    let pointed = renameable(workspace, &parameters.text_document_position_params)?;
    Ok(pointed.and_then(|pointed| pointed.location(workspace)).map(|location| location.range))
}

pub fn rename(workspace: &mut Workspace, parameters: RenameParams) -> Answer<Option<WorkspaceEdit>> {
    workspace.read_disk_again();
    let Some(pointed) = renameable(workspace, &parameters.text_document_position_params)? else { return Ok(None) };
    let symbol = &pointed.reference.symbol;
    let name = chasm::assist::spell_new_name(symbol, &parameters.new_name).map_err(refusal)?;
    let uses = pointed.all_uses(workspace);
    let (mut texts, mut changes) = (Texts::new(), HashMap::new());
    let mut affected: BTreeMap<&Path, Vec<Rc<Program>>> = BTreeMap::new();
    for in_file in uses.chunk_by(|a, b| a.place().0 == b.place().0) {
        let (first, path) = (&in_file[0], in_file[0].place().0);
        let Some(document) = first.program.document(workspace, first.reference.span.file) else { continue };
        let edit = |one: &Pointed| one.program.analysis(workspace).renaming(&one.reference, &name);
        let edits: Vec<Edit> = in_file.iter().map(edit).collect();
        texts.insert(path.into(), Edit::apply(&edits, &document.text).into());
        changes.insert(document.uri.clone(), edits.iter().map(|edit| document.text_edit(edit)).collect());
        affected.insert(path, workspace.programs(path).collect());
    }
    let mut programs: Vec<&Rc<Program>> = affected.values().flatten().chain([&pointed.program]).collect();
    programs.sort_by_key(|program| program.path(FileId(0)));
    programs.dedup_by_key(|program| program.path(FileId(0)));
    for program in programs {
        check_is_understood(workspace, program, &pointed)?;
        check_keeps_meaning(workspace, program, &texts, &name)?;
    }
    Ok(Some(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }))
}

fn renameable(workspace: &Workspace, place: &TextDocumentPositionParams) -> Answer<Option<Pointed>> {
    let Some(pointed) = Pointed::at(workspace, place) else { return Ok(None) };
    match pointed.program.analysis(workspace).fixed_name(&pointed.reference.symbol) {
        Some(reason) => Err(refusal(reason)),
        None => Ok(Some(pointed)),
    }
}

/// A use in broken code would keep the old name, and so would one in a generic whose types are not known.
fn check_is_understood(workspace: &Workspace, program: &Program, pointed: &Pointed) -> Answer<()> {
    let (analysis, symbol) = (program.analysis(workspace), &pointed.reference.symbol);
    let here = |span: Span| Some(Span { file: program.file(pointed.program.path(span.file))?, ..span });
    let symbol = Symbol { definition: symbol.definition.and_then(here), ..symbol.clone() };
    let (name, has_errors) = (&symbol.name, program.report.has_errors());
    let broken = has_errors.then(|| analysis.unclear_uses(name).next()).flatten();
    let unclear = broken.or_else(|| analysis.undecided_use(&symbol));
    let Some((span, location)) = unclear.zip(unclear.and_then(|span| program.location(workspace, span))) else {
        return Ok(());
    };
    let place = format!("{}:{}", file_name(program, span.file), location.range.start.line + 1);
    Err(refusal(match has_errors {
        true => format!("an error hides what `{name}` means at {place}; fix that first"),
        false => format!("what `{name}` means at {place} depends on the types, and nothing uses that generic yet"),
    }))
}

/// Checks the program again with the new name, which may clash with another or hide it.
fn check_keeps_meaning(workspace: &Workspace, program: &Program, texts: &Texts, name: &str) -> Answer<()> {
    let errors = |program: &Program| {
        program.report.diagnostics.iter().filter(|diagnostic| diagnostic.severity() == Severity::Error).count()
    };
    let sources = workspace.sources(program.path(FileId(0)), texts.clone());
    let is_same = sources.map(|sources| Program::new(sources, &workspace.options)).is_some_and(|renamed| {
        errors(&renamed) <= errors(program) && program.analysis(workspace).binds_like(renamed.analysis(workspace))
    });
    let main = file_name(program, FileId(0));
    if is_same { Ok(()) } else { Err(refusal(format!("`{name}` would clash with another name, or break {main}"))) }
}

fn file_name(program: &Program, file: FileId) -> String {
    program.path(file).file_name().unwrap_or_default().to_string_lossy().into()
}

fn refusal(reason: String) -> ResponseError {
    error(ErrorCode::RequestFailed, format!("cannot rename: {reason}"))
}
