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
