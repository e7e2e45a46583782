//! Breakpoints belong to lines of files, and are looked for again in each version of the program.

use std::path::{Path, PathBuf};

use ahash::AHashMap;
use chasm::Sources;
use chasm::inspect::{Halted, Visit};
use chasm_platform::files::real_path;
use serde::Deserialize;
use serde_json::{Value, json};

use super::lines;

#[derive(Default)]
pub struct Breakpoints {
    /// By real path.
    files: AHashMap<PathBuf, Vec<Breakpoint>>,
    /// Grows with each change, and gives the ids.
    version: u64,
}

#[derive(Clone)]
pub struct Breakpoint {
    pub id: u64,
    /// Those of its statement, from 1.
    lines: (usize, usize),
    pub condition: Option<String>,
}

#[derive(Deserialize)]
pub struct SetBreakpoints {
    source: Source,
    breakpoints: Option<Vec<Wanted>>,
    #[serde(default)]
    lines: Vec<usize>,
}

#[derive(Deserialize)]
struct Source {
    path: PathBuf,
}

#[derive(Deserialize)]
struct Wanted {
    line: usize,
    condition: Option<String>,
}

/// Those of one program.
#[derive(Default)]
struct Armed {
    version: Option<u64>,
    at: AHashMap<Visit, Vec<Breakpoint>>,
}

impl Breakpoints {
    /// Each goes to the first statement on or after its line. `shortfall` is what the editor's lines are less than ours.
    pub fn set(&mut self, SetBreakpoints { source, breakpoints, lines }: SetBreakpoints, shortfall: usize) -> Value {
        let wanted =
            breakpoints.unwrap_or_else(|| lines.into_iter().map(|line| Wanted { line, condition: None }).collect());
        let statements =
            Sources::from_file(&source.path).map(|file| lines::of_statements(file.texts().next().unwrap_or_default()));
        let (mut placed, mut answers) = (Vec::new(), Vec::new());
        for Wanted { line, condition } in wanted {
            self.version += 1;
            let found = statements.as_ref().map_err(|error| format!("cannot read {}: {error}", source.path.display()));
            let found = found.and_then(|all| {
                all.range(line.saturating_add(shortfall)..).next().ok_or("no statement follows".into())
            });
            answers.push(match found {
                Ok((&first, &last)) => {
                    let condition = condition.filter(|condition| !condition.trim().is_empty());
                    placed.push(Breakpoint { id: self.version, lines: (first, last), condition });
                    json!({ "id": self.version, "verified": true, "line": first - shortfall, "source": { "path": source.path } })
                }
                Err(message) => json!({ "id": self.version, "verified": false, "reason": "failed", "message": message }),
            });
        }
        self.version += 1;
        self.files.insert(real_path(&source.path), placed);
        json!({ "breakpoints": answers })
    }

    /// Those at a visit. It first arms the program's, if they have changed or it is new.
    pub fn at(&self, halted: &mut Halted, visit: Visit) -> Vec<Breakpoint> {
        if halted.state::<Armed>().version != Some(self.version) {
            let at = self.find(halted);
            halted.statements().for_each(|statement| halted.arm(statement, at.contains_key(&statement)));
            *halted.state() = Armed { version: Some(self.version), at };
        }
        halted.state::<Armed>().at.get(&visit).cloned().unwrap_or_default()
    }

    fn find(&self, halted: &Halted) -> AHashMap<Visit, Vec<Breakpoint>> {
        let mut by_file: AHashMap<&Path, Vec<(usize, Visit)>> = AHashMap::new();
        for visit in halted.statements() {
            let place = halted.place_of(visit);
            by_file.entry(place.path).or_default().push((place.offset, visit));
        }
        let mut found: AHashMap<Visit, Vec<Breakpoint>> = AHashMap::new();
        for (path, mut visits) in by_file {
            let Some(breakpoints) = self.files.get(&real_path(path)) else { continue };
            visits.sort_by_key(|visit| visit.0);
            let starts = lines::starts(halted.place_of(visits[0].1).text);
            let before =
                |line: usize| visits.partition_point(|visit| visit.0 < *starts.get(line - 1).unwrap_or(&usize::MAX));
            for breakpoint in breakpoints {
                let (line, last) = breakpoint.lines;
                let (within, on_line) = (&visits[before(line)..before(last + 1)], before(line + 1) - before(line));
                // In `for i in 0..9 do f(i) end`, a condition on `i` is meant for the body.
                let words =
                    breakpoint.condition.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
                let known = |visit: Visit| {
                    words.clone().filter(|&word| halted.local_names(visit).any(|name| name == word)).count()
                };
                let best = within[..on_line].iter().rev().max_by_key(|visit| known(visit.1)).or(within.first());
                // A generic, or a function that waits, has the same statement several times.
                for &(_, visit) in within.iter().filter(|visit| Some(visit.0) == best.map(|best| best.0)) {
                    found.entry(visit).or_default().push(breakpoint.clone());
                }
            }
        }
        found
    }
}
