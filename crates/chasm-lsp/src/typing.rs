//! Help at the cursor: completion and signatures.

use std::path::Path;

use chasm::assist::{Analysis, Candidate, Draft, Form, Kind};
use chasm_syntax::FileId;
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionTriggerKind, Documentation, ParameterInformation,
    ParameterInformationLabel, SignatureHelp, SignatureHelpParams, SignatureInformation, TextDocumentPositionParams,
    TextEdit,
};

use crate::Answer;
use crate::document::Document;
use crate::program::file_at;
use crate::workspace::{Texts, Workspace};

/// An open document, mended at the cursor.
struct Typing<'a> {
    path: &'a Path,
    document: &'a Document,
    draft: Draft,
}

pub fn completion(workspace: &Workspace, parameters: CompletionParams) -> Answer<Vec<CompletionItem>> {
    let is_unasked =
        parameters.context.is_some_and(|context| context.trigger_kind == CompletionTriggerKind::TriggerCharacter);
    let typing = Typing::at(workspace, &parameters.text_document_position_params);
    // A `.` or `:` may just as well be part of `0..9`, `::` or a comment.
    let typing = typing.filter(|typing| !is_unasked || typing.draft.is_narrow());
    Ok(typing.and_then(|typing| typing.completion(workspace)).unwrap_or_default())
}

pub fn signature_help(workspace: &Workspace, parameters: SignatureHelpParams) -> Answer<Option<SignatureHelp>> {
    let typing = Typing::at(workspace, &parameters.text_document_position_params);
    Ok(typing.filter(|typing| typing.draft.is_in_call()).and_then(|typing| {
        let (analysis, file) = typing.analyse(workspace)?;
        let call = analysis.call_help(&typing.draft, file)?;
        Some(SignatureHelp {
            signatures: call.forms.into_iter().map(|form| signature(workspace, form)).collect(),
            active_signature: Some(call.likely_form as u32),
            active_parameter: Some((call.parameter as u32).into()),
        })
    }))
}

impl Typing<'_> {
    fn at<'a>(workspace: &'a Workspace, place: &TextDocumentPositionParams) -> Option<Typing<'a>> {
        let (path, document) = workspace.document(&place.text_document.uri)?;
        Some(Typing { path, document, draft: Draft::new(&document.text, document.offset(place.position)) })
    }

    /// With the file that the draft is in it.
    fn analyse(&self, workspace: &Workspace) -> Option<(Analysis, FileId)> {
        let mains = workspace.importers.main_files(self.path);
        mains.iter().map(AsRef::as_ref).chain([self.path]).find_map(|main| {
            let mut sources =
                workspace.sources(main, Texts::from([(self.path.into(), self.draft.text.as_str().into())]))?;
            let analysis = chasm::assist::analyse(&mut sources, &workspace.options);
            Some((analysis, file_at(&sources, self.path)?))
        })
    }

    fn completion(&self, workspace: &Workspace) -> Option<Vec<CompletionItem>> {
        let (analysis, file) = self.analyse(workspace)?;
        let mut completions = analysis.complete(&self.draft, file);
        if self.draft.is_in_import() {
            completions.candidates.splice(..0, self.importable_files(workspace));
        }
        // Any editor knows where a plain word starts, and in the long list of all names, ranges would be most of the data.
        let range = self.draft.is_narrow().then(|| self.document.range(completions.range));
        let item = |(rank, candidate): (usize, Candidate)| CompletionItem {
            kind: Some(item_kind(candidate.kind)),
            detail: Some(candidate.detail),
            documentation: documentation(candidate.documentation),
            sort_text: Some(format!("{rank:06}")),
            text_edit: range.map(|range| TextEdit::new(range, candidate.name.clone()).into()),
            label: candidate.name,
            ..CompletionItem::default()
        };
        Some(completions.candidates.into_iter().enumerate().map(item).collect())
    }

    fn importable_files(&self, workspace: &Workspace) -> Vec<Candidate> {
        let folder = self.path.parent().filter(|folder| folder.is_absolute());
        let others = workspace.importers.paths().filter(|&path| path != self.path);
        let names = others.filter_map(|path| path.strip_prefix(folder?).ok()?.to_str()?.strip_suffix(".chasm"));
        let candidate =
            |name: &str| Candidate::new(&name.replace(std::path::MAIN_SEPARATOR, "/"), Kind::Module, "file");
        // These would need escapes in the string.
        names.map(candidate).filter(|file| !file.name.contains(['"', '\\', '#', '\n', '\r'])).collect()
    }
}

fn signature(workspace: &Workspace, form: Form) -> SignatureInformation {
    let parameters = form.parameters.iter().map(|place| {
        let units = |offset: usize| form.text[..offset].encode_utf16().count() as u32;
        let label = if workspace.client.takes_parameter_offsets {
            ParameterInformationLabel::Tuple((units(place.start), units(place.end)))
        } else {
            ParameterInformationLabel::String(form.text[place.clone()].into())
        };
        ParameterInformation { label, documentation: None }
    });
    SignatureInformation {
        parameters: Some(parameters.collect()),
        documentation: documentation(form.documentation),
        label: form.text,
        active_parameter: None,
    }
}

fn documentation(text: String) -> Option<Documentation> {
    (!text.is_empty()).then_some(Documentation::String(text))
}

fn item_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Variable => CompletionItemKind::Variable,
        Kind::Attribute => CompletionItemKind::Property,
        Kind::Function | Kind::Builtin => CompletionItemKind::Function,
        Kind::Method => CompletionItemKind::Method,
        Kind::Field | Kind::Argument => CompletionItemKind::Field,
        Kind::Variant => CompletionItemKind::EnumMember,
        Kind::Struct => CompletionItemKind::Struct,
        Kind::Enum => CompletionItemKind::Enum,
        Kind::Class | Kind::Type => CompletionItemKind::Class,
        Kind::Module => CompletionItemKind::Module,
        Kind::Keyword => CompletionItemKind::Keyword,
        Kind::Atom => CompletionItemKind::Value,
        Kind::Color => CompletionItemKind::Color,
    }
}
