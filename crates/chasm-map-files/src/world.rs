//! Tiled's worlds: lists of maps with their places. Each map is a level, as in an LDtk project.

use std::collections::HashSet;
use std::path::Path;

use chasm_tilemap::{Property, Tilemap};
use regex_lite::Regex;

use crate::error::{Outcome, Within, quoted};
use crate::files::Files;
use crate::levels::find_level;
use crate::limits::check_count;
use crate::tree::Value;
use crate::{paths, tiled};

pub fn is_world(document: &Value) -> bool {
    document.says("type", "world") || document.has("maps") || document.has("patterns")
}

/// Each map's file, as the world writes it, without the extension.
pub fn level_names(world: &Value, path: &Path, files: &Files) -> Outcome<Vec<String>> {
    Ok(entries(world, path, files)?.iter().map(Entry::name).collect())
}

pub fn read(world: &Value, path: &Path, wanted: Option<&str>, files: &mut Files) -> Outcome<Tilemap> {
    let entries = entries(world, path, files)?;
    let names: Vec<_> = entries.iter().map(Entry::name).collect();
    let index = find_level(&names, wanted)?;
    let (file, [x, y]) = (paths::beside(path, &entries[index].file), entries[index].place);
    let map = files.tree(&file).and_then(|document| tiled::read(document, &file, files));
    let mut map = map.within(|| format!("map {}", file.display()))?;
    // An infinite map's pixels have been moved to start at 0, 0.
    let place = |place: i64, axis: usize| Property::Int(place + map.pixel_origin[axis] as i64);
    let own = [("level", Property::String(names[index].clone())), ("world_x", place(x, 0)), ("world_y", place(y, 1))];
    for (name, property) in own {
        map.properties.entry(name.into()).or_insert(property);
    }
    Ok(map)
}

struct Entry {
    file: String,
    place: [i64; 2],
}

impl Entry {
    fn name(&self) -> String {
        Path::new(&self.file).with_extension("").to_string_lossy().into()
    }
}

/// The maps that it lists, then those of its folder that each pattern finds.
fn entries(world: &Value, path: &Path, files: &Files) -> Outcome<Vec<Entry>> {
    let listed = |map: &Value| {
        Ok(Entry {
            file: map.need::<&str>("fileName")?.into(),
            place: map.pair(["x", "y"], [0_i32; 2])?.map(i64::from),
        })
    };
    let mut entries = world.list("maps")?.iter().map(listed).collect::<Outcome<Vec<_>>>()?;
    let patterns = world.list("patterns")?;
    check_count(patterns.len(), "patterns")?;
    let names = if patterns.is_empty() { Vec::new() } else { files.names_in(&paths::beside(path, "")) };
    let mut taken: HashSet<_> = entries.iter().map(|entry| paths::beside(path, &entry.file)).collect();
    for pattern in patterns {
        let text = pattern.string("regexp")?;
        let found = matches(pattern, text, &names).within(|| format!("pattern {}", quoted(text)))?;
        entries.extend(found.into_iter().filter(|entry| taken.insert(paths::beside(path, &entry.file))));
    }
    if entries.is_empty() && !patterns.is_empty() {
        return Err("no file in its folder matches its patterns".into());
    }
    Ok(entries)
}

fn matches(pattern: &Value, text: &str, names: &[String]) -> Outcome<Vec<Entry>> {
    let regex = Regex::new(text).map_err(|error| error.to_string())?;
    if regex.captures_len() != 3 {
        return Err("it needs two groups in brackets, for the map's x and y".into());
    }
    let multiplier = pattern.pair(["multiplierX", "multiplierY"], [1_i32; 2])?.map(i64::from);
    let offset = pattern.pair(["offsetX", "offsetY"], [0_i32; 2])?.map(i64::from);
    let entry = |name: &String| {
        let captures = regex.captures(name)?;
        // Tiled takes what is not a number for 0.
        let number =
            |axis: usize| captures.get(axis + 1).and_then(|found| found.as_str().parse::<i32>().ok()).unwrap_or(0);
        Some(Entry {
            file: name.clone(),
            place: [0, 1].map(|axis| i64::from(number(axis)) * multiplier[axis] + offset[axis]),
        })
    };
    Ok(names.iter().filter_map(entry).collect())
}
