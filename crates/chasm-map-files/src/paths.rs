//! Paths that one file gives for another.

use std::path::{Component, Path, PathBuf};

/// Where a path written in the file `holder` leads. Either slash separates.
pub fn beside(holder: &Path, written: &str) -> PathBuf {
    follow(holder.parent().unwrap_or(Path::new("")), Path::new(&written.replace('\\', "/")))
}

/// Joins the paths, and resolves `..` by name as editors do.
fn follow(folder: &Path, path: &Path) -> PathBuf {
    let mut joined = folder.to_owned();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if joined.file_name().is_some() => _ = joined.pop(),
            _ => joined.push(component),
        }
    }
    joined
}

/// The way from a folder to a file, with forward slashes.
pub fn relative_path(folder: &Path, file: &Path) -> String {
    // A built game's paths start from no real folder, so the working directory must have no say.
    if folder.as_os_str().is_empty() && file.is_relative() {
        return follow(folder, file).to_string_lossy().replace('\\', "/");
    }
    let [folder, file] = [folder, file].map(|path| {
        let path = Path::new(".").join(path);
        follow(Path::new(""), &std::path::absolute(&path).unwrap_or(path))
    });
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    // Another drive has no way to it.
    let up = folder.components().skip(shared).map(|_| Component::ParentDir).filter(|_| shared > 0);
    up.chain(file.components().skip(shared)).collect::<PathBuf>().to_string_lossy().replace('\\', "/")
}
