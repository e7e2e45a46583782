//! From JSON to a snapshot. The parser limits how deep that recurses, and adds the line and column to each error.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use chasm_runtime::snapshot::{Closure, Container, Names, Room, Saved, Snapshot};
use chasm_runtime::{quoted, tidy_path};
use chasm_tilemap::Packed;
use chasm_types::{Slot, Type};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use smol_str::SmolStr;

use super::{MAX_BYTES, Unreadable, VERSION, tag};

/// More than any memory holds, so a larger one is damage.
const MAX_CAPACITY: i64 = 1 << 40;

/// All that every version has.
#[derive(Deserialize)]
#[serde(expecting = "an object with `chasm_save` and `value`")]
struct Header {
    /// A tool that rewrites the file may make it `1.0`.
    chasm_save: f64,
}

struct Reader<'a> {
    assets: &'a Path,
    /// Nothing for one that is awaited, or has been taken.
    containers: Vec<Option<Container>>,
    /// For each place in `shared` that is referred to, the container that waits for it.
    awaited: BTreeMap<usize, usize>,
    names: HashMap<Vec<SmolStr>, Rc<Names>>,
    tilemap_cells: u64,
}

/// A snapshot with one value. A tilemap's paths lead from `assets`.
pub fn read(file: &str, assets: &Path) -> Result<Snapshot, Unreadable> {
    let damaged = |error: serde_json::Error| match error.is_eof() {
        true => Unreadable::Damaged("the file is cut short".into()),
        false => Unreadable::Damaged(error.to_string().chars().take(200).collect()),
    };
    let version = serde_json::from_str::<Header>(file).map_err(damaged)?.chasm_save;
    if version < 1.0 || version.fract() != 0.0 {
        return Err(Unreadable::Damaged(format!("there is no version {version}")));
    }
    if version as u64 > VERSION {
        return Err(Unreadable::Newer(version as u64));
    }
    if file.len() > MAX_BYTES {
        return Err(Unreadable::Damaged(format!("it is larger than the limit of {} MB", MAX_BYTES >> 20)));
    }
    let (containers, awaited, names) = Default::default();
    let reader = Reader { assets, containers, awaited, names, tilemap_cells: 0 };
    serde_json::Deserializer::from_str(file).deserialize_map(reader).map_err(damaged)
}

/// The whole file.
impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Snapshot;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Snapshot, A::Error> {
        let (mut value, mut shared, mut texts) = (None, Vec::new(), Vec::new());
        while let Some(key) = fields.next_key::<String>()? {
            match key.as_str() {
                "value" => value = Some(fields.next_value_seed(&mut self)?),
                "shared" => {
                    let list = fields.next_value_seed(&mut self)?;
                    shared = self.take_list(&list).ok_or_else(|| Error::custom("`shared` is not a list"))?;
                }
                "texts" => {
                    let lists = fields.next_value::<Vec<Vec<String>>>()?.iter().map(|list| hashes(list)).collect();
                    texts = Option::ok_or_else(lists, || Error::custom("`texts` takes lists of hexadecimal hashes"))?;
                }
                _ => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        let mut filled = Vec::new();
        for (place, waiting) in std::mem::take(&mut self.awaited) {
            let entry = shared.get_mut(place).and_then(|entry| match std::mem::replace(entry, Saved::Nil) {
                fields @ Saved::Struct(..) => Some(Container::Instance(fields)),
                other => self.containers[index_of(&other)?].take(),
            });
            let missing = || Error::custom(format!("entry {place} of `shared` is missing, or not a container"));
            filled.push((waiting, entry.ok_or_else(missing)?));
        }
        filled.into_iter().for_each(|(waiting, entry)| self.containers[waiting] = Some(entry));
        // Nothing refers to those that have been taken.
        let containers: Vec<_> =
            self.containers.into_iter().map(|one| one.unwrap_or(Container::String(Vec::new()))).collect();
        let has_text =
            |[list, position]: [usize; 2]| texts.get(list).is_some_and(|list: &Arc<[u64]>| position < list.len());
        let has_text =
            |closure: &Closure| has_text([closure.texts, closure.position]) && closure.wait.is_none_or(has_text);
        if containers.iter().any(|container| matches!(container, Container::Closure(closure) if !has_text(closure))) {
            return Err(Error::custom("a closure's entry of `texts` is missing"));
        }
        Ok(Snapshot { values: vec![value.ok_or_else(|| Error::missing_field("value"))?], containers, texts })
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reader<'_> {
    type Value = Saved;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Saved, D::Error> {
        parser.deserialize_any(self)
    }
}

/// One value.
impl<'de> Visitor<'de> for &mut Reader<'_> {
    type Value = Saved;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Saved, E> {
        Ok(Saved::Nil)
    }

    fn visit_bool<E>(self, bool: bool) -> Result<Saved, E> {
        Ok(Saved::Bool(bool))
    }

    fn visit_i64<E>(self, int: i64) -> Result<Saved, E> {
        Ok(Saved::Int(int))
    }

    fn visit_u64<E>(self, int: u64) -> Result<Saved, E> {
        Ok(int.try_into().map_or(Saved::Float(int as f64), Saved::Int))
    }

    fn visit_f64<E>(self, float: f64) -> Result<Saved, E> {
        Ok(Saved::Float(float))
    }

    fn visit_str<E>(self, text: &str) -> Result<Saved, E> {
        Ok(self.add(Container::String(text.into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Saved, A::Error> {
        // Elements are kept as slots for as long as they are scalars of one type.
        let (mut held, mut slots) = (Type::INT, Vec::new());
        while let Some(saved) = list.next_element_seed(&mut *self)? {
            if let Some((ty, slot)) = as_scalar(&saved).filter(|&(ty, _)| slots.is_empty() || ty == held) {
                held = ty;
                slots.push(slot);
                continue;
            }
            let mut elements = expanded(held, &slots);
            elements.push(saved);
            while let Some(saved) = list.next_element_seed(&mut *self)? {
                elements.push(saved);
            }
            return Ok(self.add(Container::Array(Room::default(), elements)));
        }
        Ok(self.add(Container::Scalars(Room::default(), held, slots)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Saved, A::Error> {
        let (mut members, mut values) = (Vec::new(), Vec::new());
        while let Some(key) = fields.next_key::<String>()? {
            if key.starts_with('$') {
                let saved = self.tagged(&key, &mut fields)?;
                let is_alone = members.is_empty() && fields.next_key::<IgnoredAny>()?.is_none();
                return if is_alone { Ok(saved) } else { Err(Error::custom(format!("`{key}` is not alone"))) };
            }
            members.push(key.into());
            values.push(fields.next_value_seed(&mut *self)?);
        }
        Ok(Saved::Struct(self.names(members), values.into()))
    }
}

impl Reader<'_> {
    fn tagged<'de, A: MapAccess<'de>>(&mut self, tag: &str, fields: &mut A) -> Result<Saved, A::Error> {
        let (saved, expected) = match tag {
            tag::ATOM => return Ok(Saved::Atom(fields.next_value::<String>()?.into())),
            tag::FUNCTION => return Ok(Saved::Function(fields.next_value::<String>()?.into())),
            tag::VARIABLE => return fields.next_value_seed(&mut *self).map(|held| self.add(Container::Variable(held))),
            tag::CLOSURE => (
                fields.next_value_seed(&mut *self).map(|list| self.closure(&list, 2))?,
                "a name, two numbers and an object",
            ),
            tag::WAITING => (
                fields.next_value_seed(&mut *self).map(|list| self.closure(&list, 4))?,
                "a name, four numbers and an object",
            ),
            tag::SHARED => {
                let waiting = *self.awaited.entry(fields.next_value()?).or_insert_with(|| {
                    self.containers.push(None);
                    self.containers.len() - 1
                });
                return Ok(Saved::Container(waiting));
            }
            tag::TILEMAP => {
                let repath = |path: &Path| self.assets.join(tidy_path(path));
                let map = fields.next_value::<Packed>()?.unpack(&repath, &mut self.tilemap_cells);
                return Ok(self.add(Container::Object("Tilemap", Box::new(map.map_err(Error::custom)?))));
            }
            tag::OBJECT => return fields.next_value().map(|(name, text)| self.add(Container::SavedObject(name, text))),
            tag::FLOAT => (fields.next_value::<String>()?.parse().ok().map(Saved::Float), "nan, inf or -inf"),
            tag::BYTES => {
                let bytes = BASE64.decode(fields.next_value::<String>()?).ok();
                (bytes.map(|bytes| self.add(Container::String(bytes))), "Base64")
            }
            tag::BUILDER => (fields.next_value_seed(&mut *self).map(|text| self.builder(&text))?, "a string"),
            tag::FIXED => {
                let array = fields.next_value_seed(&mut *self).map(|list| self.fixed(&list))?;
                (array, "a capacity and a list that it has room for")
            }
            tag::MAP => (fields.next_value_seed(&mut *self).map(|list| self.map(&list))?, "a list of pairs"),
            tag::VARIANT => {
                (fields.next_value_seed(&mut *self).map(|list| self.variant(&list))?, "a list that starts with a name")
            }
            _ => return Err(Error::custom(format!("unknown tag {}", quoted(tag.as_bytes())))),
        };
        saved.ok_or_else(|| Error::custom(format!("`{tag}` takes {expected}")))
    }

    fn builder(&mut self, text: &Saved) -> Option<Saved> {
        let bytes = self.take_text(text)?;
        Some(self.add(Container::Builder(bytes)))
    }

    fn closure(&mut self, list: &Saved, count: usize) -> Option<Saved> {
        let mut list = self.take_list(list).filter(|list| list.len() == count + 2)?;
        let captures = list.pop().filter(|captures| matches!(captures, Saved::Struct(..)))?;
        let number = |saved: &Saved| if let &Saved::Int(number) = saved { number.try_into().ok() } else { None };
        let numbers: Vec<usize> = list[1..].iter().map(number).collect::<Option<_>>()?;
        let (within, texts, position, wait) =
            (self.take_name(&list[0])?, numbers[0], numbers[1], numbers[2..].try_into().ok());
        Some(self.add(Container::Closure(Box::new(Closure { within, texts, position, wait, captures }))))
    }

    fn fixed(&mut self, list: &Saved) -> Option<Saved> {
        let [Saved::Int(capacity @ 0..=MAX_CAPACITY), array] = <[Saved; 2]>::try_from(self.take_list(list)?).ok()?
        else {
            return None;
        };
        let (room, length) = match self.containers[index_of(&array)?].as_mut()? {
            Container::Array(room, elements) => (room, elements.len()),
            Container::Scalars(room, _, slots) => (room, slots.len()),
            _ => return None,
        };
        *room = Room { capacity: usize::try_from(capacity).ok().filter(|&room| room >= length)?, is_fixed: true };
        Some(array)
    }

    fn map(&mut self, list: &Saved) -> Option<Saved> {
        let pairs = self.take_list(list)?;
        let entries = pairs.iter().map(|pair| self.take_list(pair)?.try_into().ok()).collect::<Option<_>>()?;
        Some(self.add(Container::Map(entries)))
    }

    fn variant(&mut self, list: &Saved) -> Option<Saved> {
        let mut parts = self.take_list(list)?.into_iter();
        let name = self.take_name(&parts.next()?)?;
        Some(Saved::Variant(self.names(vec![name]), parts.collect()))
    }

    /// Without a type's name, so that renaming a type loses no save.
    fn names(&mut self, members: Vec<SmolStr>) -> Rc<Names> {
        let new = |members: &Vec<SmolStr>| Rc::new(Names { of_type: None, members: members.clone() });
        self.names.entry(members).or_insert_with_key(new).clone()
    }

    fn add(&mut self, container: Container) -> Saved {
        self.containers.push(Some(container));
        Saved::Container(self.containers.len() - 1)
    }

    /// For a list that is only a part of the notation.
    fn take_list(&mut self, saved: &Saved) -> Option<Vec<Saved>> {
        match self.containers[index_of(saved)?].take()? {
            Container::Array(_, elements) => Some(elements),
            Container::Scalars(_, held, slots) => Some(expanded(held, &slots)),
            _ => None,
        }
    }

    fn take_name(&mut self, saved: &Saved) -> Option<SmolStr> {
        Some(str::from_utf8(&self.take_text(saved)?).ok()?.into())
    }

    fn take_text(&mut self, saved: &Saved) -> Option<Vec<u8>> {
        if let Container::String(bytes) = self.containers[index_of(saved)?].take()? { Some(bytes) } else { None }
    }
}

fn hashes(texts: &[String]) -> Option<Arc<[u64]>> {
    texts.iter().map(|text| u64::from_str_radix(text, 16).ok()).collect()
}

fn index_of(saved: &Saved) -> Option<usize> {
    if let Saved::Container(index) = *saved { Some(index) } else { None }
}

fn as_scalar(saved: &Saved) -> Option<(Type, Slot)> {
    match *saved {
        Saved::Int(int) => Some((Type::INT, int as Slot)),
        Saved::Float(float) => Some((Type::FLOAT, float.to_bits())),
        Saved::Bool(bool) => Some((Type::BOOL, bool.into())),
        _ => None,
    }
}

fn expanded(held: Type, slots: &[Slot]) -> Vec<Saved> {
    slots.iter().map(|&slot| Saved::scalar(held, slot)).collect()
}
