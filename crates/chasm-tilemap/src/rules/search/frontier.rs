//! The cells that a search has yet to look at, cheapest first.
//!
//! Priorities are small ints that never fall, so each has a bucket in a ring (Dial's algorithm), and nothing is sorted.
//! A bucket gives its newest cell first, which on open ground heads straight for the goal.

/// More than one step can raise a priority by.
const BUCKETS: usize = 2048;
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(super) struct Frontier {
    /// Each bucket's newest entry.
    heads: [u32; BUCKETS],
    entries: Vec<Entry>,
    /// The first entry that can be used again.
    free: u32,
    waiting: usize,
    priority: u64,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    place: [u32; 2],
    next: u32,
}

impl Default for Frontier {
    fn default() -> Frontier {
        Frontier { heads: [NONE; BUCKETS], entries: Vec::new(), free: NONE, waiting: 0, priority: 0 }
    }
}

impl Frontier {
    /// Empties it, for a search whose lowest priority is this.
    pub fn begin(&mut self, priority: u64) {
        while self.pop(u64::MAX).is_some() {}
        self.priority = priority;
    }

    /// Goes on from this priority. Nothing lower is waiting.
    pub fn skip_to(&mut self, priority: u64) {
        self.priority = priority;
    }

    #[inline(always)]
    pub fn push(&mut self, priority: u64, place: [u32; 2]) {
        debug_assert!((self.priority..self.priority + BUCKETS as u64).contains(&priority));
        let head = &mut self.heads[priority as usize % BUCKETS];
        let entry = Entry { place, next: *head };
        if let Some(reused) = self.entries.get_mut(self.free as usize) {
            *head = self.free;
            self.free = std::mem::replace(reused, entry).next;
        } else {
            *head = self.entries.len() as u32;
            self.entries.push(entry);
        }
        self.waiting += 1;
    }

    /// Gives nothing above `limit`.
    #[inline(always)]
    pub fn pop(&mut self, limit: u64) -> Option<(u64, [u32; 2])> {
        let left = self.waiting.checked_sub(1)?;
        while self.heads[self.priority as usize % BUCKETS] == NONE {
            self.priority += 1;
        }
        if self.priority > limit {
            return None;
        }
        self.waiting = left;
        let head = &mut self.heads[self.priority as usize % BUCKETS];
        let entry = &mut self.entries[*head as usize];
        (*head, entry.next, self.free) = (entry.next, self.free, *head);
        Some((self.priority, entry.place))
    }

    pub fn memory(&self) -> usize {
        size_of::<Frontier>() + self.entries.capacity() * size_of::<Entry>()
    }
}
