//! Finds and reads the project's file, which alone says what members a class has.

use std::path::{Path, PathBuf};

use super::classes::{Classes, Definition};
use crate::error::{Outcome, Within};
use crate::files::Files;
use crate::paths::{beside, relative_path};
use crate::tree::{Value, parse_json, parse_xml};

/// A map does not name its project, so its own folder is searched, and this many above it.
const FOLDERS_ABOVE: usize = 8;

/// What Tiled 1.9 makes of an older object type.
const OBJECT_TYPE_USAGES: [&str; 2] = ["object", "tile"];

/// Without a project there are no classes. `noted` is the project that a saved map came from.
pub fn read_classes(map: &Path, noted: Option<PathBuf>, files: &mut Files) -> Outcome<Classes> {
    let noted = noted.filter(|path| projects_in(&path.with_file_name(""), files).contains(path));
    let Some(path) = noted.or_else(|| nearest_project(map, files)) else { return Ok(Classes::default()) };
    read_project(&path, files).within(|| format!("project {}", path.display()))
}

fn projects_in(folder: &Path, files: &Files) -> Vec<PathBuf> {
    let names = files.names_in(folder).into_iter().filter(|name| !name.starts_with('.'));
    names.filter(|name| name.to_lowercase().ends_with(".tiled-project")).map(|name| folder.join(name)).collect()
}

/// Of several in one folder, the first that has the map in its `folders`.
fn nearest_project(map: &Path, files: &mut Files) -> Option<PathBuf> {
    let folders = (0..=FOLDERS_ABOVE).map(|steps| beside(map, &"../".repeat(steps)));
    let projects = folders.map(|folder| projects_in(&folder, files)).find(|projects| !projects.is_empty())?;
    let mut holds_map = |project: &Path| {
        let tree = files.tree(project).unwrap_or_default();
        let holds = |folder: &str| !relative_path(&beside(project, folder), map).starts_with("../");
        tree.list("folders")
            .unwrap_or_default()
            .iter()
            .any(|folder| matches!(folder, Value::Text(folder) if holds(folder)))
    };
    projects.iter().find(|project| projects.len() > 1 && holds_map(project)).or(projects.first()).cloned()
}

fn read_project(path: &Path, files: &mut Files) -> Outcome<Classes> {
    let project = files.tree(path)?;
    let mut definitions = Vec::new();
    for node in project.list("propertyTypes")?.iter().filter(|node| node.says("type", "class")) {
        let usages = node.get::<&[Value]>("useAs")?.map_or(vec!["property".into()], <[Value]>::to_vec);
        definitions.push(Definition {
            name: node.string("name")?,
            usages,
            members: node.list("members")?,
            holder: path,
        });
    }
    let written = project.string("objectTypesFile")?;
    let types_path = beside(path, written);
    let object_types = if written.is_empty() { Ok(Vec::new()) } else { read_object_types(&types_path, files) };
    let object_types = object_types.within(|| format!("object types {}", types_path.display()))?;
    for node in &object_types {
        let (usages, members) = (OBJECT_TYPE_USAGES.map(Value::text).into(), node.list("properties")?);
        definitions.push(Definition { name: node.string("name")?, usages, members, holder: &types_path });
    }
    Classes::new(path, &definitions)
}

/// Up to Tiled 1.8 these were apart from the project's file. Tiled takes a missing file for an empty one.
fn read_object_types(path: &Path, files: &mut Files) -> Outcome<Vec<Value>> {
    if !files.names_in(&path.with_file_name("")).iter().any(|name| path.ends_with(name)) {
        return Ok(Vec::new());
    }
    let text = files.text(path)?;
    let types = match text.trim_start().starts_with('<') {
        true => parse_xml(&text, &mut files.budget)?.remove("objecttypes"),
        false => Some(parse_json(&text, &mut files.budget)?),
    };
    Ok(if let Some(Value::List(types)) = types { types } else { Vec::new() })
}
