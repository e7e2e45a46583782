//! Files at the end of an executable: their bytes, then an index in JSON, then the index's length and a signature.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use chasm_platform::files::File;
use serde::{Deserialize, Serialize};

const SIGNATURE: &[u8; 16] = b"\0chasm archive 1";
const TRAILER_BYTES: u64 = 8 + SIGNATURE.len() as u64;

/// Paths are from the main script's folder, as the program asks for them. Several can lead to one `Place`.
#[derive(Serialize, Deserialize)]
pub struct Index<Place, Extra = Place> {
    /// The name of the folder for its saves.
    pub id: String,
    pub title: Option<String>,
    /// A PNG file.
    pub icon: Option<Extra>,
    /// The licences of what is in the player.
    pub notices: Option<Extra>,
    pub main: PathBuf,
    pub scripts: BTreeMap<PathBuf, Place>,
    pub assets: BTreeMap<PathBuf, Place>,
    /// The assets that `file_read` finds too.
    pub included: BTreeSet<PathBuf>,
    /// Folders that are there even if no asset is in them.
    pub listed: BTreeSet<PathBuf>,
}

/// What is to be packed.
pub type Contents = Index<PathBuf, Vec<u8>>;

pub struct Archive {
    pub index: Index<Range<u64>>,
    file: Mutex<Box<dyn Source>>,
}

/// A file, or bytes in a [`Cursor`](io::Cursor).
pub trait Source: Read + Seek + Send + 'static {}

impl<Any: Read + Seek + Send + 'static> Source for Any {}

impl Archive {
    /// Nothing if the file has no archive.
    pub fn open(mut file: impl Source) -> io::Result<Option<Archive>> {
        let length = file.seek(SeekFrom::End(0))?;
        let Some(place) = index_before(&mut file, length).or_else(|| {
            let end = start_of_certificates(&mut file)?;
            index_before(&mut file, end)
        }) else {
            return Ok(None);
        };
        let index = read_range(&mut file, &place)?;
        Ok(Some(Archive { index: serde_json::from_slice(&index)?, file: Mutex::new(Box::new(file)) }))
    }

    pub fn read(&self, place: &Range<u64>) -> io::Result<Vec<u8>> {
        read_range(&mut *self.file.lock().unwrap_or_else(|poisoned| poisoned.into_inner()), place)
    }
}

/// The place of the index, if an archive ends here.
fn index_before(file: &mut impl Source, end: u64) -> Option<Range<u64>> {
    let start = end.checked_sub(TRAILER_BYTES)?;
    let trailer = read_range(file, &(start..end)).ok()?;
    let length = u64::from_le_bytes(trailer.strip_suffix(SIGNATURE)?.try_into().ok()?);
    Some(start.saturating_sub(length)..start)
}

/// Signing an executable for Windows adds these to its end, and their offset to its headers.
fn start_of_certificates(file: &mut impl Source) -> Option<u64> {
    const HEADERS_OFFSET: u64 = 0x3c;
    /// From the start of the headers of a 64-bit executable.
    const CERTIFICATES_OFFSET: u64 = 168;
    let mut number_at =
        |offset| Some(u32::from_le_bytes(read_range(file, &(offset..offset + 4)).ok()?.try_into().ok()?));
    let headers = number_at(HEADERS_OFFSET).filter(|&headers| headers > 0)?;
    number_at(u64::from(headers) + CERTIFICATES_OFFSET).map(u64::from)
}

/// Adds the files that the places name, each once, to an output that holds `start` bytes so far.
pub fn append(output: &mut dyn Write, start: u64, index: &Contents) -> io::Result<()> {
    let (mut written, mut end) = (BTreeMap::<&Path, Range<u64>>::new(), start);
    for source in index.scripts.values().chain(index.assets.values()) {
        if !written.contains_key(source.as_path()) {
            let named = |error: io::Error| io::Error::other(format!("{}: {error}", source.display()));
            let start = end;
            end += io::copy(&mut File::open(source).map_err(named)?, output)?;
            written.insert(source, start..end);
        }
    }
    let mut add = |bytes: &Vec<u8>| {
        end += bytes.len() as u64;
        output.write_all(bytes).map(|()| end - bytes.len() as u64..end)
    };
    let (icon, notices) =
        (index.icon.as_ref().map(&mut add).transpose()?, index.notices.as_ref().map(add).transpose()?);
    let placed = |files: &BTreeMap<PathBuf, PathBuf>| {
        files.iter().map(|(path, source)| (portable(path), written[source.as_path()].clone())).collect()
    };
    let all_portable = |paths: &BTreeSet<PathBuf>| paths.iter().map(|path| portable(path)).collect();
    let index = Index {
        id: index.id.clone(),
        title: index.title.clone(),
        icon,
        notices,
        included: all_portable(&index.included),
        listed: all_portable(&index.listed),
        main: portable(&index.main),
        scripts: placed(&index.scripts),
        assets: placed(&index.assets),
    };
    let mut json = serde_json::to_vec(&index)?;
    // Signing would pad the file to a multiple of eight bytes.
    json.resize(((end + json.len() as u64).next_multiple_of(8) - end) as usize, b' ');
    output.write_all(&[&json[..], &(json.len() as u64).to_le_bytes(), SIGNATURE].concat())
}

/// With the separator that every system takes.
fn portable(path: &Path) -> PathBuf {
    path.to_str().map_or_else(|| path.into(), |text| text.replace(std::path::MAIN_SEPARATOR, "/").into())
}

fn read_range(file: &mut impl Source, range: &Range<u64>) -> io::Result<Vec<u8>> {
    let (mut bytes, length) = (Vec::new(), range.end.saturating_sub(range.start));
    file.seek(SeekFrom::Start(range.start))?;
    match file.take(length).read_to_end(&mut bytes)? as u64 == length {
        true => Ok(bytes),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}
