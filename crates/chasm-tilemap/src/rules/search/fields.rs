//! A map's distance fields, and the edits that they have yet to follow. Each catches up when it is next read.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt;
use std::hash::BuildHasherDefault;

use super::field::Workshop;
use super::{Field, Goals, Route};
use crate::rules::Place;
use crate::{CellRange, Tilemap};

/// A field that is more edited cells behind than this is measured again. Up to twice as many are remembered.
const MOST_EDITS: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FieldName<'a> {
    Text(&'a [u8]),
    Number(i64),
}

type Table<Key> = HashMap<Key, RefCell<Field>, BuildHasherDefault<ahash::AHasher>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Fields {
    named: Table<Vec<u8>>,
    numbered: Table<i64>,
    /// The latest edited cells.
    edits: Vec<Place>,
    /// How many changes there have been, of which those are the last.
    changes: u64,
    workshop: RefCell<Option<Box<Workshop>>>,
    bytes: Cell<usize>,
}

impl fmt::Display for FieldName<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            FieldName::Text(text) => formatter.pad(&String::from_utf8_lossy(text)),
            FieldName::Number(number) => write!(formatter, "{number}"),
        }
    }
}

impl Fields {
    pub fn is_empty(&self) -> bool {
        self.named.is_empty() && self.numbered.is_empty()
    }

    pub fn note_edit(&mut self, range: CellRange) {
        if range.count() > MOST_EDITS as i64 {
            return self.note_upheaval();
        }
        if self.edits.len() >= 2 * MOST_EDITS {
            self.edits.drain(..self.edits.len() - MOST_EDITS);
        }
        self.edits.extend(range.places());
        self.changes += range.count() as u64;
    }

    /// Says that any cell may have changed.
    pub fn note_upheaval(&mut self) {
        self.edits.clear();
        self.changes += 1;
    }

    /// Each name and its goals, in the order of the names.
    pub fn all(&self) -> Vec<(FieldName<'_>, Goals)> {
        let named = self.named.iter().map(|(name, field)| (FieldName::Text(name), field));
        let numbered = self.numbered.iter().map(|(&number, field)| (FieldName::Number(number), field));
        let mut all: Vec<_> = named.chain(numbered).map(|(name, field)| (name, field.borrow().goals.clone())).collect();
        all.sort_by_key(|&(name, _)| name);
        all
    }

    /// Adds a field that has not been measured.
    pub fn insert(&mut self, name: FieldName, goals: Goals) {
        self.remove(name);
        let field = Field::new(goals);
        *self.bytes.get_mut() += field.memory();
        match name {
            FieldName::Text(text) => self.named.insert(text.into(), field.into()),
            FieldName::Number(number) => self.numbered.insert(number, field.into()),
        };
    }

    pub fn are_valid(&self) -> bool {
        self.all().iter().all(|(_, goals)| goals.max_cost.is_none_or(|cost| cost >= 0.0))
    }

    pub fn memory(&self) -> usize {
        let workshop = self.workshop.borrow().as_ref().map_or(0, |workshop| workshop.memory());
        self.bytes.get() + size_of_val(&*self.edits) + workshop
    }

    #[inline]
    fn get(&self, name: FieldName) -> Option<&RefCell<Field>> {
        match name {
            FieldName::Text(text) => self.named.get(text),
            FieldName::Number(number) => self.numbered.get(&number),
        }
    }

    fn remove(&mut self, name: FieldName) {
        let field = match name {
            FieldName::Text(text) => self.named.remove(text),
            FieldName::Number(number) => self.numbered.remove(&number),
        };
        *self.bytes.get_mut() -= field.map_or(0, |field| field.borrow().memory());
    }

    #[cold]
    fn unknown(&self, name: FieldName) -> String {
        const MOST_LISTED: usize = 20;
        let mut names: Vec<_> =
            self.all().iter().take(MOST_LISTED + 1).map(|(name, _)| format!("{name:.40}")).collect();
        names.iter_mut().skip(MOST_LISTED).for_each(|name| *name = "...".into());
        let advice = match names.is_empty() {
            true => "measure it first with `distance_field`".into(),
            false => format!("it has {}", names.join(", ")),
        };
        format!("the map has no distance field `{name:.200}`: {advice}")
    }
}

impl Tilemap {
    /// Measures the field of this name, in place of any before it.
    pub fn measure_field(
        &mut self,
        name: FieldName,
        goals: impl Iterator<Item = Place>,
        route: Route,
    ) -> Result<(), String> {
        route.limit()?;
        let (fields, ways, max_cost) = (&mut self.rules.fields, route.ways, Some(route.max_cost));
        let (max_cost, is_first) = (max_cost.filter(|cost| cost.is_finite()), fields.is_empty());
        if let Some(mut field) = fields.get(name).map(RefCell::borrow_mut) {
            let others = fields.bytes.get() - field.memory();
            field.goals.places.clear();
            field.goals.places.extend(goals);
            (field.goals.ways, field.goals.max_cost, field.seen) = (ways, max_cost, None);
            fields.bytes.set(others + field.memory());
        } else {
            fields.insert(name, Goals { places: goals.collect(), ways, max_cost });
        }
        if is_first {
            self.choose_watched_layers();
        }
        self.read_field(name, |_| ())
    }

    /// Lets `read` see a field as it is after every edit so far.
    #[inline]
    pub fn read_field<Answer>(&self, name: FieldName, read: impl FnOnce(&Field) -> Answer) -> Result<Answer, String> {
        let fields = &self.rules.fields;
        let mut field = fields.get(name).ok_or_else(|| fields.unknown(name))?.borrow_mut();
        let changes = (fields.changes, self.rules.kinds.cost_changes);
        if field.seen != Some(changes) {
            self.catch_up(&mut field, changes)?;
        }
        Ok(read(&field))
    }

    pub fn has_field(&self, name: FieldName) -> bool {
        self.rules.fields.get(name).is_some()
    }

    pub fn drop_field(&mut self, name: FieldName) {
        self.rules.fields.remove(name);
        if self.rules.fields.is_empty() {
            self.rules.fields = Fields::default();
            self.choose_watched_layers();
        }
    }

    #[inline(never)]
    fn catch_up(&self, field: &mut Field, changes: (u64, u64)) -> Result<(), String> {
        let (fields, costs) = (&self.rules.fields, self.costs()?);
        let behind = field.seen.take().filter(|seen| seen.1 == changes.1).map(|seen| changes.0 - seen.0);
        let behind = behind.filter(|&behind| behind <= fields.edits.len().min(MOST_EDITS) as u64);
        let (others, mut workshop) = (fields.bytes.get() - field.memory(), fields.workshop.borrow_mut());
        let workshop = workshop.get_or_insert_default();
        let outcome = match behind {
            Some(behind) => field.repair(&fields.edits[fields.edits.len() - behind as usize..], costs, workshop),
            None => field.measure(costs, workshop),
        };
        fields.bytes.set(others + field.memory());
        outcome.map(|()| field.seen = Some(changes))
    }
}
