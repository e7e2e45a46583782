//! A project's `include` and `exclude`.

use std::path::{Component, Path, PathBuf};

use chasm_platform::files::real_path;
use chasm_project::Project;
use chasm_runtime::tidy_path;
use glob::{MatchOptions, Pattern};

/// The paths that it takes and gives are from the main script's folder.
#[derive(Default)]
pub struct Rules {
    /// The way from the project's folder to the main script's.
    way_in: PathBuf,
    exclude: Vec<Pattern>,
    /// The files and folders that `include` matches.
    pub included: Vec<PathBuf>,
}

impl Rules {
    /// `folder` is the real path of the main script's. An error is a finished sentence.
    pub fn new(project: &Project, folder: &Path) -> Result<Rules, String> {
        let root = real_path(&Path::new(".").join(&project.folder));
        let way_in = folder.strip_prefix(&root).unwrap_or(Path::new("")).into();
        let wrong = |entry: &str, cause: &str| format!("{}: `{entry}` {cause}", project.file().display());
        let spelled = |entry: &str| {
            let path = tidy_path(Path::new(&entry.replace('\\', "/")));
            let text = path.to_string_lossy().replace('\\', "/");
            if root.join(path).exists() { Pattern::escape(&text) } else { text }
        };
        let pattern = |entry: &String| {
            Pattern::new(&spelled(entry)).map_err(|error| wrong(entry, &format!("is not a pattern: {}", error.msg)))
        };
        let exclude = project.exclude.iter().map(pattern).collect::<Result<_, _>>()?;
        let mut rules = Rules { way_in, exclude, included: Vec::new() };
        for entry in &project.include {
            let start = if Path::new(entry).is_absolute() { Path::new("") } else { &root };
            let whole = Path::new(&Pattern::escape(&start.to_string_lossy())).join(pattern(entry)?.as_str());
            let found = glob::glob(&whole.to_string_lossy()).into_iter().flatten().flatten();
            let found = found.map(|path| rules.for_main(path.strip_prefix(start).unwrap_or(&path)));
            let is_named = |name: &str| !name.starts_with('.') || name == ".." || entry.contains(name);
            let found: Vec<PathBuf> =
                found.filter(|path| path.iter().all(|name| is_named(&name.to_string_lossy()))).collect();
            if found.is_empty() {
                return Err(wrong(entry, "is in `include`, but matches no file"));
            }
            rules.included.extend(found);
        }
        Ok(rules)
    }

    /// The main script's folder, and each above it up to the project's.
    pub fn levels(&self) -> impl Iterator<Item = PathBuf> + use<> {
        (0..=self.way_in.iter().count()).map(|count| std::iter::repeat_n("..", count).collect())
    }

    pub fn is_outside(&self, path: &Path) -> bool {
        path.has_root() || self.for_project(path).starts_with(Component::ParentDir)
    }

    /// A pattern without a slash matches a name at any depth, and one for a folder all that is in it.
    pub fn excludes(&self, path: &Path) -> bool {
        let options = MatchOptions { case_sensitive: false, require_literal_separator: true, ..MatchOptions::new() };
        self.for_project(path).ancestors().any(|path| {
            let spellings = [path, path.file_name().map_or(path, Path::new)];
            self.exclude.iter().any(|pattern| spellings.iter().any(|path| pattern.matches_path_with(path, options)))
        })
    }

    /// As the project's file would spell it.
    pub fn for_project(&self, path: &Path) -> PathBuf {
        tidy_path(&self.way_in.join(path))
    }

    fn for_main(&self, path: &Path) -> PathBuf {
        let shared = self.way_in.iter().zip(path).take_while(|(a, b)| a == b).count();
        self.way_in.iter().skip(shared).map(|_| "..".as_ref()).chain(path.iter().skip(shared)).collect()
    }
}
