//! The files that one map is made of.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use chasm_tilemap::Image;

use crate::error::{Outcome, Within};
use crate::limits::Budget;
use crate::tree::{self, Value};
use crate::{paths, pictures, text};

type Read<'a> = dyn Fn(&Path) -> io::Result<Vec<u8>> + 'a;
type List<'a> = dyn Fn(&Path) -> Vec<String> + 'a;

/// Where a map, and the files that it needs, come from.
pub struct Source<'a> {
    read: Box<Read<'a>>,
    list: Box<List<'a>>,
}

impl<'a> Source<'a> {
    /// `read` gives a file's bytes, and `list` the names of a folder's files.
    pub fn new(
        read: impl Fn(&Path) -> io::Result<Vec<u8>> + 'a,
        list: impl Fn(&Path) -> Vec<String> + 'a,
    ) -> Source<'a> {
        Source { read: Box::new(read), list: Box::new(list) }
    }
}

pub struct Files<'a> {
    source: &'a Source<'a>,
    image_sizes: HashMap<PathBuf, Outcome<[u32; 2]>>,
    pub budget: Budget,
}

impl<'a> Files<'a> {
    pub fn new(source: &'a Source<'a>) -> Files<'a> {
        Files { source, image_sizes: HashMap::new(), budget: Budget::default() }
    }

    fn bytes(&self, path: &Path) -> Outcome<Vec<u8>> {
        (self.source.read)(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => "there is no such file".into(),
            _ => format!("it cannot be read: {error}"),
        })
    }

    /// The names of a folder's files, in order.
    pub fn names_in(&self, folder: &Path) -> Vec<String> {
        let mut names = (self.source.list)(folder);
        names.sort_by_cached_key(|name| (name.to_lowercase(), name.clone()));
        names.dedup();
        names
    }

    pub fn text(&self, path: &Path) -> Outcome<String> {
        text::decode(&self.bytes(path)?)
    }

    /// An XML or JSON file, whatever its name says.
    pub fn tree(&mut self, path: &Path) -> Outcome<Value> {
        let text = self.text(path)?;
        self.budget.spend(text.len())?;
        match text.trim_start().chars().next() {
            Some('<') => tree::parse_xml(&text, &mut self.budget),
            Some('{') => tree::parse_json(&text, &mut self.budget),
            Some(_) => Err("it holds neither XML nor a JSON object".into()),
            None => Err("the file is empty".into()),
        }
    }

    /// The picture that the file `holder` names or holds, with the size that its header gives.
    pub fn image(&mut self, holder: &Path, written: &str) -> Outcome<Image> {
        if pictures::is_embedded(written) {
            return pictures::read_embedded(holder, written).within(|| "embedded image".into());
        }
        let path = paths::beside(holder, written);
        let size = self.image_sizes.get(&path).cloned().unwrap_or_else(|| pictures::measure(&self.bytes(&path)?));
        self.image_sizes.insert(path.clone(), size.clone());
        let size = size.within(|| format!("image {}", path.display()))?;
        Ok(Image { path, size, ..Image::default() })
    }
}
