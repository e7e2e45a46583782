//! The files that players are compiled from. The build script has this module too.

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

/// Each is a file, or a folder that counts with all that is in it.
pub fn parts(workspace: &Path) -> io::Result<Vec<PathBuf>> {
    let mut parts = Vec::from(["Cargo.toml", "Cargo.lock", "stdlib"].map(|name| workspace.join(name)));
    for package in fs::read_dir(workspace.join("crates"))? {
        let package = package?.path();
        if !package.ends_with("chasm-cli") {
            let own = ["Cargo.toml", "build.rs", "src"].map(|name| package.join(name));
            parts.extend(own.into_iter().filter(|part| part.exists()));
        }
    }
    parts.sort();
    Ok(parts)
}

/// The same for the same sources, wherever they are.
pub fn fingerprint(workspace: &Path) -> io::Result<String> {
    let mut hasher = fnv::FnvHasher::default();
    for part in parts(workspace)? {
        let is_visible = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(part).sort_by_file_name().into_iter().filter_entry(is_visible) {
            let entry = entry?;
            hasher.write(entry.file_name().as_encoded_bytes());
            if entry.file_type().is_file() {
                hasher.write(&fs::read(entry.path())?);
            }
        }
    }
    Ok(format!("{:016x}", hasher.finish()))
}
