//! From a snapshot to JSON, laid out so that a person can read it.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use chasm_runtime::snapshot::{Closure, Container, Room, Saved, Snapshot};
use chasm_tilemap::{Packed, Tilemap};
use serde::Serialize;

use super::{MAX_BYTES, VERSION, tag};

/// Containers that would lie deeper in the JSON than this are shared instead.
const MAX_CONTAINER_DEPTH: usize = 20;
/// Structs and enums cannot be moved like that, and the JSON parser stops at 128.
const MAX_DEPTH: usize = 124;
/// Down to here, each field and element has its own line.
const MAX_INDENTED_DEPTH: usize = 3;
/// A shorter string is repeated, which reads better.
const MIN_SHARED_STRING: usize = 100;

type Outcome = Result<(), String>;

struct Writer<'a> {
    snapshot: &'a Snapshot,
    assets: &'a Path,
    json: Vec<u8>,
    depth: usize,
    /// For each container: how often it is held, and its place in `shared`.
    holders: Vec<usize>,
    places: Vec<Option<usize>>,
    shared: Vec<usize>,
}

/// The first of the snapshot's values. A tilemap's paths are made to lead from `assets`. An error names the limit.
pub fn write(snapshot: &Snapshot, assets: &Path) -> Result<String, String> {
    let (mut holders, places, mut version) =
        (vec![0; snapshot.containers.len()], vec![None; snapshot.containers.len()], 1);
    for_each_value(snapshot, |saved| {
        if let Saved::Container(index) = *saved {
            holders[index] += 1;
        }
        if matches!(saved, Saved::Nil | Saved::Function(_))
            || matches!(
                snapshot.container(saved),
                Some(Container::Instance(_) | Container::Variable(_) | Container::Closure(_))
            )
        {
            version = VERSION;
        }
    });
    let json = format!("{{\n  \"chasm_save\": {version},\n  \"value\": ").into();
    let mut writer = Writer { snapshot, assets, json, depth: 1, holders, places, shared: Vec::new() };
    writer.value(&snapshot.values[0])?;
    writer.shared()?;
    writer.texts()?;
    writer.put("\n}\n");
    writer.check_size()?;
    let json = String::from_utf8(writer.json).map_err(|error| error.to_string())?;
    // A map has limits of its own, and what cannot be read back must not replace what can.
    if snapshot.containers.iter().any(|container| matches!(container, Container::Object(..))) {
        super::read(&json, assets).map_err(|cause| format!("its file could not be loaded again, since {cause}"))?;
    }
    Ok(json)
}

fn for_each_value(snapshot: &Snapshot, mut visit: impl FnMut(&Saved)) {
    let mut lists = vec![&snapshot.values[..]];
    lists.extend(snapshot.containers.iter().map(Container::parts));
    while let Some(list) = lists.pop() {
        for saved in list {
            visit(saved);
            if let Saved::Struct(_, parts) | Saved::Variant(_, parts) = saved {
                lists.push(parts);
            }
        }
    }
}

impl Writer<'_> {
    fn shared(&mut self) -> Outcome {
        if self.shared.is_empty() {
            return Ok(());
        }
        self.put(",\n  \"shared\": [");
        self.depth += 1;
        // The list grows as it is written.
        let mut place = 0;
        while let Some(&index) = self.shared.get(place) {
            self.put(if place == 0 { "\n    " } else { ",\n    " });
            self.container(index)?;
            place += 1;
        }
        self.depth -= 1;
        self.put("\n  ]");
        Ok(())
    }

    fn texts(&mut self) -> Outcome {
        if self.snapshot.texts.is_empty() {
            return Ok(());
        }
        self.put(",\n  \"texts\": ");
        self.list("[]", true, &self.snapshot.texts, |writer, texts| {
            writer.list("[]", false, &**texts, |writer, text| writer.plain(&format!("{text:016x}")))
        })
    }

    fn value(&mut self, saved: &Saved) -> Outcome {
        match saved {
            Saved::Nil => self.plain(&()),
            Saved::Function(name) => self.tagged(tag::FUNCTION, |writer| writer.plain(name.as_str())),
            Saved::Int(int) => self.plain(int),
            Saved::Float(float) if float.is_finite() => self.plain(float),
            Saved::Float(float) => self.tagged(tag::FLOAT, |writer| writer.plain(&float.to_string().to_lowercase())),
            Saved::Bool(bool) => self.plain(bool),
            Saved::Atom(name) => self.tagged(tag::ATOM, |writer| writer.plain(name.as_str())),
            Saved::Struct(names, values) => {
                self.list("{}", true, names.members.iter().zip(values), |writer, (name, value)| {
                    writer.plain(name.as_str())?;
                    writer.put(": ");
                    writer.value(value)
                })
            }
            Saved::Variant(names, payload) => {
                self.tagged(tag::VARIANT, |writer| {
                    writer.list("[]", false, [None].into_iter().chain(payload.iter().map(Some)), |writer, part| {
                        match part {
                            None => writer.plain(names.members[0].as_str()),
                            Some(part) => writer.value(part),
                        }
                    })
                })
            }
            &Saved::Container(index) if self.is_shared(index) => {
                let place = *self.places[index].get_or_insert_with(|| {
                    self.shared.push(index);
                    self.shared.len() - 1
                });
                self.tagged(tag::SHARED, |writer| writer.plain(&place))
            }
            &Saved::Container(index) => self.container(index),
        }
    }

    fn is_shared(&self, index: usize) -> bool {
        match &self.snapshot.containers[index] {
            Container::String(bytes) => self.holders[index] > 1 && bytes.len() >= MIN_SHARED_STRING,
            Container::Closure(closure) if matches!(&closure.captures, Saved::Struct(_, all) if all.is_empty()) => {
                false
            }
            _ => self.holders[index] > 1 || self.depth > MAX_CONTAINER_DEPTH,
        }
    }

    fn container(&mut self, index: usize) -> Outcome {
        match &self.snapshot.containers[index] {
            Container::String(bytes) => self.text(bytes),
            Container::Builder(bytes) => self.tagged(tag::BUILDER, |writer| writer.text(bytes)),
            Container::Array(room, elements) => {
                self.array(room, |writer| writer.list("[]", true, elements, Self::value))
            }
            Container::Scalars(room, ty, slots) => self.array(room, |writer| {
                writer.list("[]", false, slots, |writer, &slot| writer.value(&Saved::scalar(*ty, slot)))
            }),
            Container::Map(entries) => self.tagged(tag::MAP, |writer| {
                writer.list("[]", true, entries, |writer, entry| writer.list("[]", false, entry, Self::value))
            }),
            Container::Instance(fields) => self.value(fields),
            Container::Variable(value) => self.tagged(tag::VARIABLE, |writer| writer.value(value)),
            Container::Closure(closure) => {
                let tag = if closure.wait.is_some() { tag::WAITING } else { tag::CLOSURE };
                self.tagged(tag, |writer| writer.closure(closure))
            }
            Container::SavedObject(name, text) => self.tagged(tag::OBJECT, |writer| writer.plain(&(name, text))),
            Container::Object(name, object) => {
                // A map's paths lead from the game's folder, and its cells count against a limit for the whole file.
                let Some(map) = object.downcast::<Tilemap>() else {
                    let text = object.save().ok_or_else(|| format!("a `{name}` cannot be saved"))?;
                    return self.tagged(tag::OBJECT, |writer| writer.plain(&(name, text)));
                };
                let packed = Packed::new(map.clone(), &|path| chasm_map_files::relative_path(self.assets, path).into());
                self.tagged(tag::TILEMAP, |writer| writer.plain(&packed))
            }
        }
    }

    fn closure(&mut self, Closure { within, texts, position, wait, captures }: &Closure) -> Outcome {
        self.nested("[]", |writer| {
            writer.plain(within.as_str())?;
            writer.put(&format!(", {texts}, {position}, "));
            wait.iter().for_each(|[texts, position]| writer.put(&format!("{texts}, {position}, ")));
            writer.value(captures)
        })
    }

    fn text(&mut self, bytes: &[u8]) -> Outcome {
        if bytes.len() > MAX_BYTES {
            return Err(too_large());
        }
        match str::from_utf8(bytes) {
            Ok(text) => self.plain(text),
            Err(_) => self.tagged(tag::BYTES, |writer| writer.plain(&BASE64.encode(bytes))),
        }
    }

    fn array(&mut self, room: &Room, elements: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if !room.is_fixed {
            return elements(self);
        }
        self.tagged(tag::FIXED, |writer| {
            writer.nested("[]", |writer| {
                writer.plain(&room.capacity)?;
                writer.put(", ");
                elements(writer)
            })
        })
    }

    fn tagged(&mut self, tag: &str, contents: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.nested("{}", |writer| {
            ["\"", tag, "\": "].into_iter().for_each(|part| writer.put(part));
            contents(writer)
        })
    }

    fn list<Item>(
        &mut self,
        brackets: &str,
        may_indent: bool,
        items: impl IntoIterator<Item = Item>,
        mut write: impl FnMut(&mut Self, Item) -> Outcome,
    ) -> Outcome {
        let indents = may_indent && self.depth < MAX_INDENTED_DEPTH;
        self.nested(brackets, |writer| {
            let mut is_empty = true;
            for item in items {
                if !std::mem::take(&mut is_empty) {
                    writer.put(if indents { "," } else { ", " });
                }
                if indents {
                    writer.new_line(writer.depth);
                }
                write(writer, item)?;
            }
            if indents && !is_empty {
                writer.new_line(writer.depth - 1);
            }
            Ok(())
        })
    }

    fn nested(&mut self, brackets: &str, contents: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.depth == MAX_DEPTH {
            return Err("its structs and enums lie too deep inside one another".into());
        }
        self.put(&brackets[..1]);
        self.depth += 1;
        contents(self)?;
        self.depth -= 1;
        self.put(&brackets[1..]);
        self.check_size()
    }

    fn new_line(&mut self, depth: usize) {
        self.put("\n");
        (0..depth).for_each(|_| self.put("  "));
    }

    fn plain(&mut self, value: &(impl Serialize + ?Sized)) -> Outcome {
        serde_json::to_writer(&mut self.json, value).map_err(|error| error.to_string())?;
        self.check_size()
    }

    fn put(&mut self, text: &str) {
        self.json.extend(text.as_bytes());
    }

    fn check_size(&self) -> Outcome {
        if self.json.len() > MAX_BYTES { Err(too_large()) } else { Ok(()) }
    }
}

fn too_large() -> String {
    format!("it would take more than the limit of {} MB", MAX_BYTES >> 20)
}
