//! Writes a built game: an executable, a folder for the web, or a zip file of either.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use chasm_platform::files::real_path;
use chasm_player::archive::{self, Contents};
use chasm_player::file_names::{has_extension, is_named_like_a_part, is_named_like_an_asset};
use chasm_player::outputs::Inputs;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// `.ci/notices` writes it.
pub const NOTICES: &str = include_str!("notices.txt");
pub const NOTICES_FILE: &str = "LICENCES.txt";

pub type Files = Vec<(&'static str, Vec<u8>)>;

pub enum Product {
    /// The name is the one that it has in a zip file.
    Executable { name: String, player: Vec<u8>, contents: Box<Contents> },
    /// The page is first.
    Site(Files),
}

fn is_zip(output: &Path) -> bool {
    has_extension(output, &["zip"])
}

/// Where a product goes.
pub struct Output {
    path: PathBuf,
    is_folder: bool,
}

impl Output {
    /// Refuses what could destroy something other than an earlier build. An error is only the cause.
    pub fn new(path: &Path, is_site: bool, inputs: &Inputs) -> Result<Output, String> {
        let is_spelled_as_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        let (is_folder, path) = (is_site && !is_zip(path), real_path(path));
        let refusal = match () {
            () if !is_folder && (path.is_dir() || is_spelled_as_folder) => "it is a folder",
            () if is_folder && path.exists() && !path.is_dir() => "it is a file, and a game for the web is a folder",
            () if !is_folder && path.exists() && !path.is_file() => "it is not a file",
            () if is_named_like_a_part(&path) || is_named_like_an_asset(&path) => {
                "that is the name of a script or an asset"
            }
            () => inputs.check(&path).err().unwrap_or_default(),
        };
        if refusal.is_empty() { Ok(Output { path, is_folder }) } else { Err(advised(refusal)) }
    }

    /// Replaces each file in one step, and gives the size of them all.
    pub fn write(&self, product: &Product) -> io::Result<u64> {
        match product {
            Product::Site(files) if self.is_folder => self.write_folder(files),
            _ if is_zip(&self.path) => replace(&self.path, 0o666, |file| zip(file, product)),
            Product::Site(_) => unreachable!("a site goes into a folder or a zip file"),
            Product::Executable { player, contents, .. } => {
                replace(&self.path, 0o777, |file| pack(file, player, contents))
            }
        }
    }

    fn write_folder(&self, files: &Files) -> io::Result<u64> {
        let is_there = |name: &&str| self.path.join(name).exists();
        let names = || files.iter().map(|file| file.0);
        if !is_there(&chasm_web::PLAYER_FILE)
            && let Some(name) = names().find(is_there)
        {
            return Err(io::Error::other(advised(&format!("it has a file {name} that is not from an earlier build"))));
        }
        // The page is last, so that it never asks for what is not there yet.
        files
            .iter()
            .rev()
            .map(|(name, bytes)| replace(&self.path.join(name), 0o666, |file| file.write_all(bytes)))
            .sum()
    }
}

fn advised(refusal: &str) -> String {
    format!("{refusal}; give the built game a name of its own")
}

fn pack(output: &mut dyn Write, player: &[u8], contents: &Contents) -> io::Result<()> {
    output.write_all(player).and_then(|()| archive::append(output, player.len() as u64, contents))
}

/// The files are at its top, where itch.io looks for a page.
fn zip(file: &mut File, product: &Product) -> io::Result<()> {
    let (mut zip, options) = (ZipWriter::new(io::BufWriter::new(file)), SimpleFileOptions::default());
    let notices = [(NOTICES_FILE, NOTICES.into())];
    let files = match product {
        Product::Site(files) => &files[..],
        Product::Executable { name, player, contents } => {
            zip.start_file(name, options.unix_permissions(0o755))?;
            pack(&mut zip, player, contents)?;
            &notices
        }
    };
    for (name, bytes) in files {
        zip.start_file(name, options)?;
        zip.write_all(bytes)?;
    }
    zip.finish()?.flush()
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn replace(path: &Path, mode: u32, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<u64> {
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let mut file = tempfile::Builder::new().make_in(folder, |path| options.write(true).create_new(true).open(path))?;
    fill(file.as_file_mut())?;
    file.as_file().sync_all()?;
    Ok(file.persist(path)?.metadata()?.len())
}
