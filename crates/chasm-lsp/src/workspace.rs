//! The open documents, and the programs that they are part of.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use chasm::{Options, SourceFile, Sources};
use chasm_project::Project;
use lsp_types::{DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Uri};
use tempfile::TempDir;

use crate::client::Client;
use crate::document::Document;
use crate::importers::Importers;
use crate::program::Program;
use crate::uris;

/// Text that stands in for files.
pub type Texts = BTreeMap<PathBuf, Arc<str>>;

pub struct Workspace {
    pub options: Options,
    pub client: Client,
    pub documents: BTreeMap<PathBuf, Document>,
    pub importers: Importers,
    folders: Vec<PathBuf>,
    /// The project of each open document that has one.
    projects: BTreeMap<PathBuf, Project>,
    /// By main file, until one of their files changes.
    programs: RefCell<BTreeMap<PathBuf, Rc<Program>>>,
    /// Copies of the standard modules that the editor has been sent to.
    library: OnceCell<io::Result<TempDir>>,
}

impl Workspace {
    pub fn new(options: Options, client: Client, folders: Vec<PathBuf>) -> Workspace {
        let (documents, importers, projects, programs, library) = Default::default();
        Workspace { options, client, documents, importers, folders, projects, programs, library }
    }

    pub fn open(&mut self, DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams) {
        self.documents.insert(uris::path(&item.uri.0), Document::new(item.uri, Some(item.version), &item.text));
        self.read_disk_again();
    }

    pub fn change(&mut self, parameters: DidChangeTextDocumentParams) {
        let path = uris::path(&parameters.text_document.text_document_identifier.uri.0);
        let Some(document) = self.documents.get_mut(&path) else { return };
        document.version = Some(parameters.text_document.version);
        parameters.content_changes.into_iter().for_each(|change| document.change(change));
        self.importers.update(&path, &document.text);
        self.programs.get_mut().retain(|_, program| !program.depends_on(&path));
    }

    pub fn close(&mut self, parameters: DidCloseTextDocumentParams) {
        self.documents.remove(&uris::path(&parameters.text_document.uri.0));
        self.read_disk_again();
    }

    pub fn change_folders(&mut self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added);
        self.read_disk_again();
    }

    /// Besides the editor's folders, it searches each document's project, its own folder and the one above.
    pub fn read_disk_again(&mut self) {
        let project = |path: &PathBuf| Some((path.clone(), Project::around(path.parent()?).ok()??));
        self.projects = self.documents.keys().filter(|path| path.is_absolute()).filter_map(project).collect();
        let whole: BTreeSet<&PathBuf> =
            self.folders.iter().chain(self.projects.values().map(|one| &one.folder)).collect();
        let mut near: Vec<&Path> = self.documents.keys().flat_map(|path| path.ancestors().skip(1).take(2)).collect();
        near.sort();
        near.dedup();
        let folders = whole.into_iter().map(|folder| (folder.as_path(), usize::MAX));
        let folders = folders.chain(near.into_iter().map(|folder| (folder, 1)));
        self.importers.search(folders.filter(|(folder, _)| folder.is_absolute()));
        self.documents.iter().for_each(|(path, document)| self.importers.update(path, &document.text));
        self.programs.get_mut().clear();
    }

    pub fn document(&self, uri: &Uri) -> Option<(&Path, &Document)> {
        self.documents.get_key_value(&uris::path(&uri.0)).map(|(path, document)| (path.as_path(), document))
    }

    /// The programs that a file is part of, the likeliest first.
    pub fn programs(&self, path: &Path) -> impl Iterator<Item = Rc<Program>> {
        let mut mains = self.importers.main_files(path);
        if let Some(main) = self.projects.get(path).map(|project| chasm_runtime::tidy_path(&project.main())) {
            mains.retain(|other| *other != main);
            mains.insert(0, main);
        }
        let programs = mains.into_iter().filter_map(|main| self.program_from(&main));
        programs.filter(move |program| program.file(path).is_some())
    }

    pub fn program(&self, path: &Path) -> Option<Rc<Program>> {
        self.programs(path).next().or_else(|| self.program_from(path))
    }

    fn program_from(&self, main: &Path) -> Option<Rc<Program>> {
        let mut programs = self.programs.borrow_mut();
        if !programs.contains_key(main) {
            programs.insert(main.into(), Rc::new(Program::new(self.sources(main, Texts::new())?, &self.options)));
        }
        programs.get(main).cloned()
    }

    /// Reads each file from `texts`, or else from its open document, or else from disk.
    pub fn sources(&self, main: &Path, mut texts: Texts) -> Option<Sources> {
        for (path, document) in &self.documents {
            texts.entry(path.clone()).or_insert_with(|| document.text.clone());
        }
        let read = move |path: &Path| match texts.get(&chasm_runtime::tidy_path(path)) {
            Some(text) => Ok(text.as_bytes().into()),
            None => read_script(path),
        };
        Sources::from_linked_reader(main, read, |path| path.is_absolute().then(|| path.canonicalize().ok())?).ok()
    }

    /// A standard module is built into the binary, so the editor gets a read-only copy.
    pub fn library_copy(&self, module: SourceFile) -> Option<PathBuf> {
        let folder = self.library.get_or_init(|| TempDir::with_prefix("chasm-stdlib-")).as_ref().ok()?;
        let copy = folder.path().join(module.path.file_name()?);
        if !copy.exists() {
            std::fs::write(&copy, module.text).ok()?;
            let mut permissions = copy.metadata().ok()?.permissions();
            permissions.set_readonly(true);
            std::fs::set_permissions(&copy, permissions).ok()?;
        }
        Some(copy)
    }
}

/// One byte more than the compiler takes is enough for it to refuse the file.
pub fn read_script(path: &Path) -> io::Result<Vec<u8>> {
    if !path.is_absolute() {
        return Err(io::ErrorKind::NotFound.into());
    }
    // Opening a pipe would wait for ever.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(chasm_syntax::MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
