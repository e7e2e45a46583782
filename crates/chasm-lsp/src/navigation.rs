//! Reading code: what a name is, and where it is defined and used.

use chasm::Lifetime;
use chasm::assist::{Description, Entry, Kind};
use lsp_types::{
    BaseSymbolInformation, DefinitionParams, DocumentHighlight, DocumentHighlightParams, DocumentSymbol,
    DocumentSymbolParams, DocumentSymbolResponse, Hover, HoverParams, Location, ReferenceParams, SymbolInformation,
    SymbolKind,
};

use crate::Answer;
use crate::document::Document;
use crate::program::Pointed;
use crate::workspace::Workspace;

pub fn hover(workspace: &Workspace, parameters: HoverParams) -> Answer<Option<Hover>> {
    let place = &parameters.text_document_position_params;
    Ok(workspace.document(&place.text_document.uri).and_then(|(_, document)| {
        let (bytes, description) = match Pointed::at(workspace, place) {
            Some(Pointed { program, reference }) => {
                (reference.span.range(), program.analysis(workspace).describe(&reference.symbol))
            }
            None => chasm::assist::describe_keyword(&document.text, document.offset(place.position))?,
        };
        let paragraphs = [description.documentation.as_str(), lifetime_note(&description)];
        let page = workspace.client.hover_format.page(&description.signature, &paragraphs);
        Some(Hover { contents: page.into(), range: Some(document.range(bytes)) })
    }))
}

fn lifetime_note(description: &Description) -> &'static str {
    match (description.kind, description.lifetime) {
        (Kind::Attribute, Some(Lifetime::Frame)) => "Lifetime: `frame`. It is initialised again before each `on_tick`.",
        (Kind::Attribute, Some(Lifetime::Script)) => "Lifetime: `script`. It is initialised again on hot reload.",
        (Kind::Attribute, _) => "Lifetime: `persistent`. It keeps its value across hot reloads.",
        (Kind::Variable, Some(Lifetime::Frame)) => {
            "Lifetime: `frame`. Only a frame attribute can keep it without a copy."
        }
        (Kind::Variable, Some(Lifetime::Script)) => "Lifetime: `script`. A persistent attribute needs a copy of it.",
        (Kind::Variable, Some(Lifetime::Persistent)) => "Lifetime: `persistent`. Any attribute can keep it.",
        (Kind::Variable, None) => "Lifetime: none of its own. Any attribute can keep it.",
        _ => "",
    }
}

pub fn definition(workspace: &Workspace, parameters: DefinitionParams) -> Answer<Option<Location>> {
    let pointed = Pointed::at(workspace, &parameters.text_document_position_params);
    Ok(pointed.and_then(|pointed| pointed.program.location(workspace, pointed.reference.symbol.definition?)))
}

pub fn references(workspace: &mut Workspace, parameters: ReferenceParams) -> Answer<Option<Vec<Location>>> {
    workspace.read_disk_again();
    Ok(Pointed::at(workspace, &parameters.text_document_position_params).map(|pointed| {
        let is_wanted = |one: &Pointed| {
            parameters.context.include_declaration || one.reference.symbol.definition != Some(one.reference.span)
        };
        pointed.all_uses(workspace).into_iter().filter(is_wanted).filter_map(|one| one.location(workspace)).collect()
    }))
}

pub fn highlights(
    workspace: &Workspace,
    parameters: DocumentHighlightParams,
) -> Answer<Option<Vec<DocumentHighlight>>> {
    Ok(Pointed::at(workspace, &parameters.text_document_position_params).map(|pointed| {
        let spans = pointed.local_uses(workspace).map(|reference| reference.span);
        let here = spans.filter(|span| span.file == pointed.reference.span.file);
        let locations = here.filter_map(|span| pointed.program.location(workspace, span));
        locations.map(|location| DocumentHighlight { range: location.range, kind: None }).collect()
    }))
}

pub fn symbols(workspace: &Workspace, parameters: DocumentSymbolParams) -> Answer<Option<DocumentSymbolResponse>> {
    Ok(workspace.document(&parameters.text_document.uri).map(|(_, document)| {
        let entries = chasm::assist::outline(&document.text);
        if workspace.client.nests_symbols {
            return entries.into_iter().map(|entry| nested_symbol(document, entry)).collect::<Vec<_>>().into();
        }
        let with_members = entries.iter().flat_map(|entry| {
            [(entry, None)].into_iter().chain(entry.members.iter().map(move |member| (member, Some(entry))))
        });
        with_members.map(|(entry, owner)| flat_symbol(document, entry, owner)).collect::<Vec<_>>().into()
    }))
}

#[allow(deprecated, reason = "the struct cannot be made without that field")]
fn nested_symbol(document: &Document, entry: Entry) -> DocumentSymbol {
    DocumentSymbol {
        name: entry.name,
        detail: Some(entry.detail),
        kind: symbol_kind(entry.kind),
        tags: None,
        deprecated: None,
        range: document.range(entry.range),
        selection_range: document.range(entry.name_range),
        children: Some(entry.members.into_iter().map(|member| nested_symbol(document, member)).collect()),
    }
}

fn flat_symbol(document: &Document, entry: &Entry, owner: Option<&Entry>) -> SymbolInformation {
    let owner = owner.map(|owner| owner.name.clone());
    let about = BaseSymbolInformation::new(entry.name.clone(), symbol_kind(entry.kind), None, owner);
    SymbolInformation::new(None, Location::new(document.uri.clone(), document.range(entry.range.clone())), about)
}

fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Function => SymbolKind::Function,
        Kind::Struct => SymbolKind::Struct,
        Kind::Class => SymbolKind::Class,
        Kind::Field => SymbolKind::Field,
        Kind::Enum => SymbolKind::Enum,
        Kind::Variant => SymbolKind::EnumMember,
        _ => SymbolKind::Variable,
    }
}
