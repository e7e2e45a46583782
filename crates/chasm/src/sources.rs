//! A program's files, and following its imports.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use chasm_assist::Lines;
use chasm_check::Module;
use chasm_check::index::CURSOR;
use chasm_platform::files;
use chasm_runtime::tidy_path;
use chasm_syntax::tree::{Import, Item, Name};
use chasm_syntax::{Code, Diagnostic, FileId, MAX_SOURCE_BYTES, Parsed, Span};
use smol_str::SmolStr;

use crate::program::on_compiler_stack;

/// The main file, and once it has been compiled, all that it imports. A clone shares the text.
#[derive(Clone, Debug)]
pub struct Sources {
    /// Indexed by `FileId`.
    entries: Vec<Entry>,
    reader: Arc<Reader>,
    /// Where imports were looked for in vain.
    missing: Vec<PathBuf>,
    /// Of the files that are added now.
    generation: u32,
    /// That of the first file that was read, if it was loaded.
    folder: Option<PathBuf>,
}

/// One of a program's files.
#[derive(Clone, Copy, Debug)]
pub struct SourceFile<'a> {
    pub path: &'a Path,
    /// What spans refer to: the text without a byte-order mark, and with LF line ends.
    pub text: &'a str,
    pub is_standard: bool,
}

#[derive(Clone, Debug)]
struct Entry {
    file: Arc<File>,
    /// See [`Module::path`].
    path: SmolStr,
    tree: Option<Arc<Tree>>,
    /// For each import, the file that it names, if that was found. `None` until they have been followed.
    imports: Option<Vec<Option<usize>>>,
    generation: u32,
}

#[derive(Debug)]
pub(crate) struct File {
    /// As messages show it.
    pub path: PathBuf,
    pub text: String,
    origin: Origin,
    lines: OnceLock<Lines>,
}

#[derive(Clone, Debug)]
struct Tree(Parsed);

/// The latest version of each file, by its number.
#[derive(Default)]
pub(crate) struct Trees(ahash::AHashMap<FileId, (Arc<File>, Arc<Tree>)>);

impl Trees {
    fn parse(&mut self, file: &Arc<File>, id: FileId) -> Arc<Tree> {
        let tree = match self.0.remove(&id) {
            Some((old, tree)) if old.text == file.text => tree,
            Some((old, tree)) if file.text.len() <= MAX_SOURCE_BYTES => {
                let parsed = std::mem::take(&mut Arc::unwrap_or_clone(tree).0);
                Arc::new(Tree(chasm_syntax::parse_edited(parsed, &old.text, &file.text, id)))
            }
            _ => Arc::new(Tree(parse(&file.text, id))),
        };
        self.0.extend((file.origin != Origin::Memory).then(|| (id, (file.clone(), tree.clone()))));
        tree
    }
}

/// Dropping a tree recurses as deep as it nests.
impl Drop for Tree {
    fn drop(&mut self) {
        on_compiler_stack(|| self.0.items.clear());
    }
}

/// What is read has the path by which a file that is imported twice is recognised.
#[derive(Debug, PartialEq)]
enum Origin {
    Memory,
    Loaded(PathBuf),
    Imported(PathBuf),
    Standard,
    Prelude,
    /// The empty place of a file that was imported before a session's reload.
    Vacant,
}

type ReadFile = dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync;
type Identify = dyn Fn(&Path) -> Option<PathBuf> + Send + Sync;

#[derive(Clone)]
enum Reader {
    Disk,
    Custom(Arc<ReadFile>, Arc<Identify>),
}

impl std::fmt::Debug for Reader {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(if let Reader::Disk = self { "Disk" } else { "Custom" })
    }
}

impl Reader {
    fn without_files() -> Reader {
        let refuse = |_: &Path| Err(io::Error::new(io::ErrorKind::NotFound, "the host gives no access to files"));
        Reader::Custom(Arc::new(refuse), Arc::new(|_| None))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        let real = match self {
            Reader::Disk => Some(files::real_path(path)),
            Reader::Custom(_, identify) => identify(path),
        };
        real.unwrap_or_else(|| tidy_path(path))
    }

    fn read(&self, path: &Path, origin: fn(PathBuf) -> Origin) -> io::Result<File> {
        let mut bytes = Vec::new();
        match self {
            Reader::Disk => _ = files::File::open(path)?.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?,
            Reader::Custom(read, _) => bytes = read(path)?,
        }
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(io::Error::other(too_large()));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
            io::Error::other(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
        })?;
        Ok(File::new(path, &text, origin(self.identity(path))))
    }
}

fn too_large() -> String {
    format!("it is larger than the limit of {} MB", MAX_SOURCE_BYTES >> 20)
}

impl File {
    fn new(path: impl Into<PathBuf>, text: &str, origin: Origin) -> File {
        let text = chasm_syntax::with_lf(text.strip_prefix('\u{feff}').unwrap_or(text));
        File { path: path.into(), text, origin, lines: OnceLock::new() }
    }

    /// The line and column of a byte, from 1.
    pub fn locate(&self, offset: usize) -> (usize, usize) {
        let (line, before) = self.lines.get_or_init(|| Lines::new(&self.text)).locate(&self.text, offset);
        (line + 1, before.chars().count() + 1)
    }

    pub fn is_standard(&self) -> bool {
        matches!(self.origin, Origin::Standard | Origin::Prelude)
    }

    fn identity(&self) -> Option<&Path> {
        if let Origin::Loaded(identity) | Origin::Imported(identity) = &self.origin { Some(identity) } else { None }
    }
}

impl Sources {
    /// A file, whose imports are looked for beside it.
    pub fn from_file(path: &Path) -> io::Result<Sources> {
        Sources::empty(Reader::Disk).with_main(path)
    }

    /// Source in memory, which can import only the standard library. `name` is for messages.
    pub fn from_text(name: &str, text: &str) -> Sources {
        let mut sources = Sources::empty(Reader::without_files());
        sources.add_line(name, text);
        sources
    }

    /// Files that `read` gives, such as an archive's or an editor's. It is asked for `path`, and for each import beside
    /// the file that imports it; `NotFound` then sends the search on to the standard library.
    pub fn from_reader(
        path: &Path,
        read: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> io::Result<Sources> {
        Sources::from_linked_reader(path, read, |_| None)
    }

    /// The same where several paths can lead to one file. `identify` gives the same for all of them, so that it is
    /// imported once.
    pub fn from_linked_reader(
        path: &Path,
        read: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static,
        identify: impl Fn(&Path) -> Option<PathBuf> + Send + Sync + 'static,
    ) -> io::Result<Sources> {
        Sources::empty(Reader::Custom(Arc::new(read), Arc::new(identify))).with_main(path)
    }

    /// The text of each file, the main one first and the standard modules included.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.files().map(|file| file.text)
    }

    /// The files that have been read, and those that an import looked for in vain: what hot reload has to watch.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let files = self.entries.iter().filter(|entry| entry.file.identity().is_some());
        files.map(|entry| &entry.file.path).chain(&self.missing).map(PathBuf::as_path)
    }

    /// In the order of the numbers that spans give them.
    pub fn files(&self) -> impl Iterator<Item = SourceFile<'_>> {
        let files = self.entries.iter().map(|entry| &entry.file);
        files.map(|file| SourceFile { path: &file.path, text: &file.text, is_standard: file.is_standard() })
    }

    fn empty(reader: Reader) -> Sources {
        Sources { entries: Vec::new(), reader: reader.into(), missing: Vec::new(), generation: 0, folder: None }
    }

    fn with_main(mut self, path: &Path) -> io::Result<Sources> {
        self.load(path).map(|()| self)
    }

    pub(crate) fn for_session(reads_files: bool) -> Sources {
        let mut sources = Sources::empty(if reads_files { Reader::Disk } else { Reader::without_files() });
        sources.add_line("", "");
        // Now, so that the last file is always the latest line or one of its imports.
        sources.add_prelude(chasm_stdlib::PRELUDE);
        sources.add_prelude(chasm_stdlib::TASKS);
        sources.add_prelude(chasm_stdlib::SHADERS);
        sources
    }

    pub(crate) fn generation(&self) -> u32 {
        self.generation
    }

    pub(crate) fn next_generation(&self) -> Sources {
        Sources { generation: self.generation + 1, ..self.clone() }
    }

    pub(crate) fn add_line(&mut self, name: &str, text: &str) {
        self.entries.push(self.entry(File::new(name, text, Origin::Memory)));
    }

    pub(crate) fn load(&mut self, path: &Path) -> io::Result<()> {
        let file = self.reader.read(path, Origin::Loaded)?;
        if self.entries.iter().all(|entry| entry.file.identity().is_none()) {
            self.folder = path.parent().map(Path::to_owned);
        }
        self.entries.push(self.entry(file));
        Ok(())
    }

    /// Whether it has been loaded or imported.
    pub(crate) fn has_loaded(&self, path: &Path) -> bool {
        self.position(&self.reader.identity(path)).is_some()
    }

    /// Each file keeps its place, so that reloading for ever adds none. Imports are read when they are followed.
    pub(crate) fn read_again(&mut self) -> Result<(), (PathBuf, io::Error)> {
        self.missing.clear();
        for index in 0..self.entries.len() {
            let file = self.entries[index].file.clone();
            match file.origin {
                Origin::Prelude => {}
                Origin::Memory => self.entries[index].imports = None,
                Origin::Loaded(_) => {
                    let read = self.reader.read(&file.path, Origin::Loaded);
                    self.entries[index] = self.entry(read.map_err(|error| (file.path.clone(), error))?);
                }
                _ => self.entries[index] = self.entry(File::new(&file.path, "", Origin::Vacant)),
            }
        }
        Ok(())
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn file(&self, id: FileId) -> &File {
        &self.entries[id.0 as usize].file
    }

    /// What starts with a [`Module::path`], as messages show it.
    pub(crate) fn beside_main(&self, path: &str) -> PathBuf {
        self.folder.as_ref().filter(|_| !path.starts_with(['<', '.'])).map_or(path.into(), |folder| folder.join(path))
    }

    pub(crate) fn is_line(&self, id: FileId) -> bool {
        self.file(id).origin == Origin::Memory
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    fn entry(&self, file: File) -> Entry {
        // Saves hold it, so it is the same on every system, from any working directory, and in a session.
        let path = match self.folder.as_ref().filter(|_| file.identity().is_some()) {
            Some(folder) => file.path.strip_prefix(folder).map_or_else(|_| Path::new(".").join(&file.path), tidy_path),
            None => file.path.clone(),
        };
        let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into();
        Entry { file: Arc::new(file), path, tree: None, imports: None, generation: self.generation }
    }

    fn position(&self, identity: &Path) -> Option<usize> {
        self.entries.iter().position(|entry| entry.file.identity() == Some(identity))
    }

    /// Parses what is new and follows its imports, and gives the errors in that.
    pub(crate) fn parse_all(&mut self, mut earlier: Option<&mut Trees>) -> Vec<Diagnostic> {
        let (mut diagnostics, mut next) = (Vec::new(), 0);
        while let Some(index) = (next..self.entries.len()).find(|&index| self.entries[index].imports.is_none()) {
            let Entry { file, tree, .. } = &mut self.entries[index];
            let parse = || match earlier.as_mut().filter(|_| !cfg!(target_family = "wasm")) {
                Some(earlier) => earlier.parse(file, FileId(index as u32)),
                None => Arc::new(Tree(parse(&file.text, FileId(index as u32)))),
            };
            let tree = tree.get_or_insert_with(parse).clone();
            diagnostics.extend_from_slice(&tree.0.diagnostics);
            let names = tree.0.items.iter().filter_map(|item| match item {
                Item::Import(Import { path, .. }) => Some(path),
                _ => None,
            });
            let imports: Vec<_> =
                names.map(|name| self.import(index, name).map_err(|error| diagnostics.push(error)).ok()).collect();
            // An import may have taken a vacant place before this one.
            next = imports
                .iter()
                .flatten()
                .copied()
                .filter(|&other| self.entries[other].imports.is_none())
                .fold(index, usize::min);
            self.entries[index].imports = Some(imports);
            let file = self.entries[index].file.clone();
            if !self.has_prelude(chasm_stdlib::SHADERS) && may_use_shaders(&file.text) {
                self.add_prelude(chasm_stdlib::SHADERS);
            }
            if !self.has_prelude(chasm_stdlib::PRELUDE) && may_call_prelude(&file.text) {
                self.add_prelude(chasm_stdlib::PRELUDE);
            }
            if !self.has_prelude(chasm_stdlib::TASKS) && !file.is_standard() && may_use_tasks(&file.text) {
                self.add_prelude(chasm_stdlib::TASKS);
            }
            // A host may have no tilemaps, and its scripts their own functions of these names.
            if !self.has_prelude(chasm_stdlib::TILEMAPS)
                && self.mentions(&["add_solid", "move_range", CURSOR])
                && self.mentions(&["tilemap_", "Tilemap"])
            {
                self.add_prelude(chasm_stdlib::TILEMAPS);
            }
        }
        diagnostics
    }

    fn mentions(&self, words: &[&str]) -> bool {
        let own = self.entries.iter().filter(|entry| !entry.file.is_standard());
        own.into_iter().any(|entry| words.iter().any(|word| entry.file.text.contains(word)))
    }

    fn add_prelude(&mut self, (name, text): (&str, &str)) {
        self.entries.push(self.entry(File::new(standard_path(name), text, Origin::Prelude)));
    }

    fn has_prelude(&self, (name, _): (&str, &str)) -> bool {
        self.entries.iter().any(|entry| entry.file.origin == Origin::Prelude && entry.file.path == standard_path(name))
    }

    /// Once they have been parsed.
    pub(crate) fn modules(&self) -> Vec<Module<'_>> {
        let module = |index: usize| {
            let Entry { file, path, tree, imports, generation } = &self.entries[index];
            let name = file.path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
            let (parsed, imports) = (&tree.as_ref()?.0, imports.as_deref()?);
            Some(Module {
                name,
                path,
                text: &file.text,
                parsed,
                imports,
                is_standard: file.is_standard(),
                is_prelude: file.origin == Origin::Prelude,
                is_root: matches!(file.origin, Origin::Memory | Origin::Loaded(_)),
                generation: *generation,
            })
        };
        (0..self.entries.len()).map(|index| module(index).expect("every file has been parsed")).collect()
    }

    /// Only a session compiles them again, and they take many times the room of the text.
    pub(crate) fn forget_trees(&mut self) {
        self.entries.iter_mut().for_each(|entry| (entry.tree, entry.imports) = (None, None));
    }

    fn import(&mut self, importer: usize, name: &Name) -> Result<usize, Diagnostic> {
        let stem = name.text.strip_suffix(".chasm").unwrap_or(&name.text);
        let importer = self.entries[importer].file.clone();
        let beside = importer.path.with_file_name("").join(format!("{stem}.chasm"));
        let (identity, standard) =
            (self.reader.identity(&beside), chasm_stdlib::MODULES.iter().find(|module| module.0 == stem));
        let error = |title| Diagnostic::new(Code::Import, title, name.span, "imported here");
        // A file called math.chasm that imports "math" means the standard one, not itself.
        if !importer.is_standard() && (importer.identity() != Some(&identity) || standard.is_none()) {
            if let Some(known) = self.position(&identity) {
                return Ok(known);
            }
            match self.reader.read(&beside, Origin::Imported) {
                Ok(file) => return Ok(self.add_import(file)),
                Err(failure) => {
                    self.missing.push(beside.clone());
                    if failure.kind() != io::ErrorKind::NotFound {
                        return Err(error(format!("cannot read {}: {failure}", beside.display())));
                    }
                }
            }
        }
        let Some((_, text)) = standard else {
            let modules: Vec<&str> = chasm_stdlib::MODULES.iter().map(|module| module.0).collect();
            let help = format!("there is no {}, and the standard modules are {}", beside.display(), modules.join(", "));
            return Err(error(format!("cannot find `{}`", name.text)).help(help));
        };
        let path = standard_path(stem);
        let known = self.entries.iter().position(|entry| entry.file.is_standard() && entry.file.path == path);
        Ok(known.unwrap_or_else(|| self.add_import(File::new(path, text, Origin::Standard))))
    }

    fn add_import(&mut self, file: File) -> usize {
        let vacant =
            self.entries.iter().position(|entry| entry.file.origin == Origin::Vacant && entry.file.path == file.path);
        let (index, entry) = (vacant.unwrap_or(self.entries.len()), self.entry(file));
        self.entries.splice(index..self.entries.len().min(index + 1), [entry]);
        index
    }
}

fn standard_path(name: &str) -> PathBuf {
    format!("stdlib/{name}.chasm").into()
}

/// Most programs are spared the time that parsing it takes. A name that only looks like a call does no harm.
fn may_call_prelude(text: &str) -> bool {
    let before = |(bracket, _)| text[..bracket].trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
    let methods: ahash::AHashSet<&str> = chasm_stdlib::array_methods().collect();
    text.match_indices('(').filter_map(before).any(|name| methods.contains(name)) || text.contains(CURSOR)
}

/// Each use of tasks has one of these words outside a comment, or else `.start(`.
fn may_use_tasks(text: &str) -> bool {
    const WORDS: [&str; 7] = ["Task", "task_new", "next_frame", "wait", "wait_until", "wait_all", "wait_any"];
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let has_word = |line: &str| line.split(|c| !is_in_word(c)).any(|word| WORDS.contains(&word));
    let mut code = text.lines().filter(|line| !line.trim_start().starts_with('#') || line.contains("#{"));
    // Searching is many times quicker than splitting into words.
    let may_have_one = ["Task", "task_new", "next_frame", "wait", ".start("].iter().any(|part| text.contains(part));
    (may_have_one && code.any(|line| has_word(line) || line.contains(".start("))) || text.contains(CURSOR)
}

fn may_use_shaders(text: &str) -> bool {
    ["Pixel", "Rgba", "set_shader", "to_rgba", "sample", CURSOR].iter().any(|word| text.contains(word))
}

fn parse(text: &str, file: FileId) -> Parsed {
    if text.len() <= MAX_SOURCE_BYTES {
        return chasm_syntax::parse(text, file);
    }
    let error = Diagnostic::new(Code::PastLimit, "this source is too long", Span::new(file, 0..0), too_large());
    Parsed { diagnostics: vec![error], abandoned: true, ..Parsed::default() }
}
