//! A program's files, and following its imports.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use chasm_syntax::tree::{Item, Name};
use chasm_syntax::{Code, Diagnostic, FileId, MAX_SOURCE_BYTES, Parsed};

/// The main file, and once it has been compiled, all that it imports.
#[derive(Debug)]
pub struct Sources {
    files: Vec<File>,
}

#[derive(Debug)]
pub(crate) struct File {
    /// As messages show it.
    pub path: PathBuf,
    pub text: String,
    origin: Origin,
}

/// A parsed file, and for each of its imports the file that it names, if that was found.
type Tree = (Parsed, Vec<Option<usize>>);

#[derive(Debug, PartialEq)]
enum Origin {
    /// With the canonical path, by which a file that is imported twice is recognised.
    Disk(PathBuf),
    Memory,
    Standard(&'static str),
}

impl File {
    fn read(path: &Path) -> io::Result<File> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(io::Error::other(format!("it is larger than the limit of {} MB", MAX_SOURCE_BYTES >> 20)));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
            io::Error::other(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
        })?;
        Ok(File::new(path, &text, Origin::Disk(identity(path))))
    }

    fn new(path: impl Into<PathBuf>, text: &str, origin: Origin) -> File {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n");
        File { path: path.into(), text, origin }
    }

    pub fn stem(&self) -> &str {
        self.path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    pub fn is_standard(&self) -> bool {
        matches!(self.origin, Origin::Standard(_))
    }
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

impl Sources {
    /// A file, whose imports are looked for beside it.
    pub fn from_file(path: &Path) -> io::Result<Sources> {
        Ok(Sources { files: vec![File::read(path)?] })
    }

    /// Source in memory, which can import only the standard library. `name` is for messages.
    pub fn from_text(name: &str, text: &str) -> Sources {
        Sources { files: vec![File::new(name, text, Origin::Memory)] }
    }

    pub(crate) fn files(&self) -> &[File] {
        &self.files
    }

    /// Each file's tree, and the errors so far.
    pub(crate) fn parse_all(&mut self) -> (Vec<Tree>, Vec<Diagnostic>) {
        let (mut trees, mut diagnostics) = (Vec::new(), Vec::new());
        while let Some(file) = self.files.get(trees.len()) {
            let mut parsed = chasm_syntax::parse(&file.text, FileId(trees.len() as u32));
            diagnostics.append(&mut parsed.diagnostics);
            let names =
                parsed.items.iter().filter_map(|item| if let Item::Import(name) = item { Some(name) } else { None });
            let imports = names
                .map(|name| self.import(trees.len(), name).map_err(|error| diagnostics.push(error)).ok())
                .collect();
            trees.push((parsed, imports));
        }
        (trees, diagnostics)
    }

    fn import(&mut self, importer: usize, name: &Name) -> Result<usize, Diagnostic> {
        let stem = name.text.strip_suffix(".chasm").unwrap_or(&name.text);
        let importer = &self.files[importer];
        let beside = importer.path.with_file_name("").join(format!("{stem}.chasm"));
        let standard = chasm_stdlib::MODULES.iter().find(|module| module.0 == stem);
        // A file called math.chasm that imports "math" means the standard one, not itself.
        let on_disk = Some(Origin::Disk(identity(&beside))).filter(|origin| {
            matches!(importer.origin, Origin::Disk(_))
                && beside.exists()
                && (*origin != importer.origin || standard.is_none())
        });
        let Some(origin) = on_disk.or(standard.map(|module| Origin::Standard(module.0))) else {
            let modules: Vec<&str> = chasm_stdlib::MODULES.iter().map(|module| module.0).collect();
            let error =
                Diagnostic::new(Code::Import, format!("cannot find `{}`", name.text), name.span, "imported here");
            return Err(error.help(format!(
                "there is no {}, and the standard modules are {}",
                beside.display(),
                modules.join(", ")
            )));
        };
        if let Some(known) = self.files.iter().position(|file| file.origin == origin) {
            return Ok(known);
        }
        self.files.push(match (origin, standard) {
            (origin @ Origin::Standard(_), Some((_, text))) => File::new(format!("stdlib/{stem}.chasm"), text, origin),
            _ => File::read(&beside).map_err(|error| {
                Diagnostic::new(
                    Code::Import,
                    format!("cannot read {}: {error}", beside.display()),
                    name.span,
                    "imported here",
                )
            })?,
        });
        Ok(self.files.len() - 1)
    }
}
