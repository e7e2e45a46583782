//! Function values that a host holds. The host has only a token, so nothing that it does can reach freed memory.

use std::rc::{Rc, Weak};

use chasm_types::{Declared, Slot, Type};

use crate::{Runtime, Stop};

/// A position among the function values of one runtime and its successors.
#[derive(Clone, Debug)]
pub struct Held(Rc<usize>);

#[derive(Default)]
pub(crate) struct Holdings {
    entries: Vec<Entry>,
    free: Vec<usize>,
    /// How many entries there may be before those whose tokens are gone are looked for.
    limit: usize,
}

#[derive(Clone)]
struct Entry {
    token: Weak<usize>,
    declared: Declared,
    /// It owns its reference. A reload may leave none.
    value: Option<(Type, [Slot; 2])>,
}

impl Holdings {
    /// The same tokens, without their values.
    pub fn for_successor(&self) -> Holdings {
        let entries = self.entries.iter().map(|entry| Entry { value: None, ..entry.clone() }).collect();
        Holdings { entries, ..Holdings::default() }
    }

    pub fn references(&self) -> impl Iterator<Item = Slot> {
        self.entries.iter().filter_map(|entry| Some(entry.value?.1[1]))
    }

    /// Where those are.
    pub fn places(&mut self) -> impl Iterator<Item = &mut Slot> {
        self.entries.iter_mut().filter_map(|entry| Some(&mut entry.value.as_mut()?.1[1]))
    }
}

impl Runtime {
    /// # Safety
    /// It is a live value of a function type that has adopted the declared one.
    pub unsafe fn hold(&mut self, declared: Declared, value: [Slot; 2]) -> Result<Held, Stop> {
        let ty = self.adopted(declared)?;
        // SAFETY: the caller's promise.
        unsafe { self.retain(ty, &value) };
        if self.holdings.free.is_empty() && self.holdings.entries.len() >= self.holdings.limit {
            self.let_go(|entry| entry.token.strong_count() == 0);
        }
        let Holdings { entries, free, .. } = &mut self.holdings;
        let token = Rc::new(free.pop().unwrap_or(entries.len()));
        let entry = Entry { token: Rc::downgrade(&token), declared, value: Some((ty, value)) };
        entries.splice(*token..entries.len().min(*token + 1), [entry]);
        Ok(Held(token))
    }

    /// Its type and its slots, which are borrowed. An error is a sentence.
    pub fn held(&self, held: &Held) -> Result<(Type, &[Slot]), &'static str> {
        let entry = self.holdings.entries.get(*held.0).filter(|entry| entry.token.as_ptr() == Rc::as_ptr(&held.0));
        let entry = entry.ok_or("this function value comes from another instance, or from a reload that failed")?;
        let (ty, value) = entry.value.as_ref().ok_or("this function value has no match in the reloaded code")?;
        Ok((*ty, value))
    }

    /// Those that still have both a token and a value, with the types that Rust knows them by.
    pub fn all_held(&self) -> Vec<(Held, Declared)> {
        let entries = self.holdings.entries.iter().filter(|entry| entry.value.is_some());
        entries.filter_map(|entry| Some((Held(entry.token.upgrade()?), entry.declared))).collect()
    }

    /// Gives a token of the runtime before this one its value.
    ///
    /// # Safety
    /// The type has adopted the token's, and the caller gives up the value's count.
    pub unsafe fn hold_again(&mut self, held: &Held, ty: Type, value: &[Slot]) {
        self.holdings.entries[*held.0].value = Some((ty, [value[0], value[1]]));
    }

    /// # Safety
    /// No program is running.
    pub unsafe fn let_go_of_all_held(&mut self) {
        self.let_go(|_| true);
    }

    fn let_go(&mut self, is_dropped: impl Fn(&Entry) -> bool) {
        let Holdings { entries, free, limit } = &mut self.holdings;
        free.clear();
        for (position, entry) in entries.iter_mut().enumerate().filter(|(_, entry)| is_dropped(entry)) {
            free.push(position);
            if let Some((_, [_, captures])) = entry.value.take() {
                // SAFETY: the entry owned it.
                unsafe { self.heap.release(captures) };
            }
        }
        *limit = 2 * (entries.len() - free.len()) + 1;
    }
}
