//! Folded stacks, which flame graph viewers open: a line for each stack, with `;` between its calls and then a count.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use chasm::inspect::{Entry, Stacks};
use chasm_platform::files::{self, File};
use chasm_player::file_names::is_named_like_a_part;
use chasm_player::outputs::Inputs;

/// Enough of a file to tell what it is.
const LONGEST_FIRST_LINE: u64 = 1 << 20;

/// It replaces only an empty file or another of its kind. An error is a finished sentence.
pub fn check(path: &Path, inputs: &Inputs) -> Result<(), String> {
    let is_something_else = || {
        let mut line = String::new();
        let read = File::open(path).and_then(|file| BufReader::new(file.take(LONGEST_FIRST_LINE)).read_line(&mut line));
        let counted = line.strip_suffix('\n').and_then(|line| line.rsplit_once(' '));
        let is_folded = counted.is_some_and(|(stack, count)| count.parse::<u64>().is_ok() && stack.contains(')'));
        !read.is_ok_and(|length| length == 0 || is_folded)
    };
    let real = files::real_path(path);
    let outcome = inputs.check(path).and_then(|()| match () {
        _ if files::is_stream(path) => Ok(()),
        _ if files::exists(path) && is_something_else() => Err("that file exists, and is not a profile"),
        _ if is_named_like_a_part(&real) => Err("that is the name of a script or an asset"),
        _ if real.parent().is_some_and(|folder| !folder.is_dir()) => Err("its folder does not exist"),
        _ => Ok(()),
    });
    outcome.map_err(|cause| cannot_write(path, &cause))
}

pub fn write(path: &Path, stacks: &Stacks) -> Result<(), String> {
    let name = |entry: &Entry| {
        let name =
            entry.place.as_ref().map_or(entry.function.clone(), |place| format!("{} ({})", entry.function, place.0));
        name.replace(|character: char| character == ';' || character.is_control(), "_")
    };
    let mut folded: BTreeMap<String, u64> = BTreeMap::new();
    for (stack, count) in stacks {
        *folded.entry(Vec::from_iter(stack.iter().map(name)).join(";")).or_default() += count;
    }
    let text: String = folded.iter().map(|(stack, count)| format!("{stack} {count}\n")).collect();
    files::replace(path, text.as_bytes()).map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Path, cause: &dyn std::fmt::Display) -> String {
    format!("cannot write the flame graph to {}: {cause}", path.display())
}
