//! A program that has been checked, and its places as the editor names them.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use chasm::assist::{Analysis, Reference};
use chasm::{Options, Report, SourceFile, Sources};
use chasm_runtime::tidy_path;
use chasm_syntax::{FileId, Span};
use lsp_types::{Location, TextDocumentPositionParams};

use crate::document::Document;
use crate::uris;
use crate::workspace::Workspace;

pub struct Program {
    pub report: Report,
    /// By `FileId`. A standard module's is relative.
    paths: Vec<PathBuf>,
    /// For the files that are not open.
    documents: Vec<OnceCell<Option<Document>>>,
    analysis: OnceCell<Analysis>,
}

/// The name at a position of an open document.
pub struct Pointed {
    pub program: Rc<Program>,
    pub reference: Reference,
}

impl Program {
    pub fn new(sources: Sources, options: &Options) -> Program {
        let report = chasm::check(sources, options);
        let paths: Vec<PathBuf> = report.sources().files().map(|file| tidy_path(file.path)).collect();
        let documents = paths.iter().map(|_| OnceCell::new()).collect();
        Program { report, paths, documents, analysis: OnceCell::new() }
    }

    /// Whether it has read this file, or would if it were there.
    pub fn depends_on(&self, path: &Path) -> bool {
        self.report.sources().paths().any(|read| tidy_path(read) == path)
    }

    pub fn file(&self, path: &Path) -> Option<FileId> {
        file_at(self.report.sources(), path)
    }

    pub fn path(&self, file: FileId) -> &Path {
        &self.paths[file.0 as usize]
    }

    pub fn source(&self, file: FileId) -> SourceFile<'_> {
        self.report.sources().files().nth(file.0 as usize).expect("a span is in one of its program's files")
    }

    pub fn analysis(&self, workspace: &Workspace) -> &Analysis {
        self.analysis.get_or_init(|| chasm::assist::analyse(&mut self.report.sources().clone(), &workspace.options))
    }

    /// `None` for a standard module of which no copy could be written.
    pub fn document<'a>(&'a self, workspace: &'a Workspace, file: FileId) -> Option<&'a Document> {
        let closed = || {
            let source = self.source(file);
            let path = if source.is_standard { workspace.library_copy(source)? } else { self.path(file).into() };
            Some(Document::new(uris::uri(&path), None, source.text))
        };
        workspace
            .documents
            .get(self.path(file))
            .or_else(|| self.documents[file.0 as usize].get_or_init(closed).as_ref())
    }

    pub fn location(&self, workspace: &Workspace, span: Span) -> Option<Location> {
        let document = self.document(workspace, span.file)?;
        Some(Location::new(document.uri.clone(), document.range(span.range())))
    }
}

pub fn file_at(sources: &Sources, path: &Path) -> Option<FileId> {
    sources.files().position(|file| tidy_path(file.path) == path).map(|index| FileId(index as u32))
}

impl Pointed {
    pub fn at(workspace: &Workspace, place: &TextDocumentPositionParams) -> Option<Pointed> {
        let (path, document) = workspace.document(&place.text_document.uri)?;
        let program = workspace.program(path)?;
        let offset = document.offset(place.position);
        let reference = program.analysis(workspace).reference_at(program.file(path)?, offset)?.clone();
        Some(Pointed { program, reference })
    }

    /// The uses of the same thing in this program.
    pub fn local_uses(&self, workspace: &Workspace) -> impl Iterator<Item = &Reference> {
        let references = self.program.analysis(workspace).references().iter();
        references.filter(|other| other.symbol.is_same(&self.reference.symbol))
    }

    /// Each use and the definition once, in every program that has the file which defines it.
    pub fn all_uses(&self, workspace: &Workspace) -> Vec<Pointed> {
        let pointed = |program: &Rc<Program>, reference: &Reference| Pointed {
            program: program.clone(),
            reference: reference.clone(),
        };
        let mut uses: Vec<Pointed> = self.local_uses(workspace).map(|one| pointed(&self.program, one)).collect();
        if let Some(definition) = self.reference.symbol.definition {
            let path = self.program.path(definition.file);
            for program in workspace.programs(path) {
                let there = program.file(path).map(|file| Span { file, ..definition });
                let references = program.analysis(workspace).references().iter();
                uses.extend(references.filter(|one| one.symbol.definition == there).map(|one| pointed(&program, one)));
            }
        }
        uses.sort_by(|a, b| a.place().cmp(&b.place()));
        uses.dedup_by(|a, b| a.place() == b.place());
        uses
    }

    pub fn place(&self) -> (&Path, u32) {
        (self.program.path(self.reference.span.file), self.reference.span.start)
    }

    pub fn location(&self, workspace: &Workspace) -> Option<Location> {
        self.program.location(workspace, self.reference.span)
    }
}
