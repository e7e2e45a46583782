//! Frees cycles a little at a time, by trial deletion (Bacon and Rajan, "Concurrent Cycle Collection in Reference
//! Counted Systems"). It needs no roots: whatever has more counts than other objects account for is held from outside,
//! and a borrowed reference can always be reached from a counted one.
//!
//! An object of a cyclic type is *watched*: the top bit of its count is set, so a release takes the same slow way as one
//! that reaches zero. That clears the bit and makes the object a *suspect*. A round takes the suspects as its first
//! *members*, and has three phases, between whose steps the program goes on:
//!
//! 1. Scanning records each member's references, tallies them, and adds what they lead to.
//! 2. Marking follows those records from each member that has been released since, or whose count is not its tally.
//!    Nothing outside the unmarked members referred to them when scanning ended, so they are dead.
//! 3. Sweeping empties the dead, which counting then frees one by one.
//!
//! A step can come in any allocation, and relies on these rules:
//!
//! - Whatever a released object leads to is whole, with a count for each of its references.
//! - A reference leaves its place only by being released. What moves or takes out a container's elements releases the
//!   container instead, straight afterwards; the compiler sees to that.

use chasm_types::{Purpose, Slot, Type};

use super::instance::Identity;
use super::paged::Paged;
use super::{Array, Heap, identity, retain};

pub(super) const WATCHED: u64 = 1 << 63;

/// An object's `extra` has an array's two flags, then which list it is in, then its position there plus one.
const LIST: u32 = 4;
const POSITION_SHIFT: u32 = 3;
/// Past these an object is not listed or a reference not recorded, which only keeps things alive.
const MOST_LISTED: usize = (u32::MAX >> POSITION_SHIFT) as usize;
const MOST_RECORDED: usize = u32::MAX as usize - 2;

/// In place of a tally.
const MARKED: u32 = u32::MAX;
const UNSEEN: u32 = u32::MAX - 1;

// Each unit of work should take about as long as any other, which keeps frames even.
const SCAN_WORK: i64 = 4;
const RECORD_WORK: i64 = 3;
const MARK_WORK: i64 = 2;
const KEEP_WORK: i64 = 2;
const FREE_WORK: i64 = 8;
const REFERENCE_WORK: i64 = 2;
/// How much work is saved up for a step.
const STEP_WORK: i64 = 2048;
/// The debug mode also takes this step at each allocation, so that short programs meet every phase.
const DEBUG_STEP_WORK: i64 = 11;
/// Other memory brings the collector on as well, since a dead cycle may hold a great deal.
pub(super) const BYTES_FOR_EACH_WORK: usize = 16;

/// What making cyclic objects with this many references pays for. It is over one and a half times the work of freeing
/// them, so the dead stay within about the size of the living. One that counting frees is refunded.
#[inline(always)]
pub(super) fn work_for(objects: usize, references: usize) -> i64 {
    (objects * 24 + references * 8) as i64
}

#[derive(Default)]
pub(super) struct Collector {
    suspects: Paged<Member>,
    members: Paged<Member>,
    /// The positions of the members that each member referred to.
    records: Paged<u32>,
    /// Which value of the [`LIST`] bit means the members.
    members_list: u32,
    phase: Phase,
    /// The member that the phase has come to, and while scanning, its element.
    next: usize,
    element: usize,
    /// Ranges of the records whose members have yet to be marked.
    unfollowed: Paged<(u32, u32)>,
    /// Set while Rust code has references that no count stands behind.
    pub is_paused: bool,
}

#[derive(Clone, Copy, Default)]
struct Member {
    /// 0 once counting has freed it.
    object: Slot,
    tally: u32,
    /// Its records start where those of the member before it end.
    records_end: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    Scanning,
    Marking,
    Sweeping,
}

/// Whether it is in one of the lists, and where.
#[inline(always)]
fn listing(object: &Identity) -> Option<(u32, usize)> {
    Some((object.extra & LIST, (object.extra >> POSITION_SHIFT).checked_sub(1)? as usize))
}

#[inline(always)]
fn set_listing(object: &mut Identity, listing: Option<(u32, usize)>) {
    let bits = listing.map_or(0, |(list, position)| list | (position as u32 + 1) << POSITION_SHIFT);
    object.extra = object.extra & (LIST - 1) | bits;
}

impl Collector {
    /// Says whether the object is dead.
    ///
    /// # Safety
    /// [`super::drop_count`] has just said that it may be.
    #[inline(always)]
    pub unsafe fn notice_release(&mut self, object: Slot) -> bool {
        // SAFETY: the caller's promise.
        let header = unsafe { identity(object) };
        header.count &= !WATCHED;
        if header.count != 0 && listing(header).is_none() {
            self.suspect(header);
        }
        header.count == 0
    }

    #[inline]
    fn suspect(&mut self, object: &mut Identity) {
        if self.suspects.len() < MOST_LISTED {
            set_listing(object, Some((self.members_list ^ LIST, self.suspects.len())));
            self.suspects.push(Member { object: std::ptr::from_mut(object) as Slot, tally: UNSEEN, records_end: 0 });
        }
    }

    /// Takes a dead object off its list, and says whether it can be freed now. One that the sweep has yet to reach is
    /// left for it, or the first cut in a long ring would free all of it in one step.
    ///
    /// # Safety
    /// It is of a cyclic type.
    #[inline(always)]
    pub unsafe fn forget(&mut self, object: Slot) -> bool {
        // SAFETY: the caller's promise, and the suspects are alive.
        unsafe {
            let Some((list, position)) = listing(identity(object)) else { return true };
            if list != self.members_list {
                self.suspects.swap_remove(position);
                let moved = self.suspects.get(position);
                moved.iter().for_each(|moved| set_listing(identity(moved.object), Some((list, position))));
            } else if self.phase == Phase::Sweeping && self.members[position].tally != MARKED {
                return false;
            } else {
                self.members[position].object = 0;
            }
        }
        true
    }

    /// Starts to watch a member when the round first meets it.
    #[inline(always)]
    fn meet(&mut self, position: usize, object: &mut Identity) -> &mut u32 {
        let tally = &mut self.members[position].tally;
        if *tally == UNSEEN {
            (*tally, object.count) = (0, object.count | WATCHED);
        }
        tally
    }

    /// A suspect of the next round is left out: it has been released since this one began.
    #[inline(always)]
    fn record(&mut self, object: &mut Identity) {
        let position = match listing(object) {
            _ if self.records.len() >= MOST_RECORDED => return,
            Some((list, position)) if list == self.members_list => position,
            None if self.members.len() < MOST_LISTED => {
                set_listing(object, Some((self.members_list, self.members.len())));
                self.members.push(Member { object: std::ptr::from_mut(object) as Slot, tally: UNSEEN, records_end: 0 });
                self.members.len() - 1
            }
            _ => return,
        };
        *self.meet(position, object) += 1;
        self.records.push(position as u32);
    }

    #[inline(always)]
    fn follow_later(&mut self, start: u32, end: u32) {
        if start < end {
            self.unfollowed.push((start, end));
        }
    }

    fn mark(&mut self, work: &mut i64) {
        while *work > 0 {
            *work -= MARK_WORK;
            let position = if let Some((start, end)) = self.unfollowed.pop() {
                self.follow_later(start + 1, end);
                self.records[start as usize] as usize
            } else if let Some(&Member { object, tally, .. }) = self.members.get(self.next) {
                self.next += 1;
                // SAFETY: a member that is not 0 is alive.
                if tally == MARKED || object != 0 && unsafe { identity(object) }.count == WATCHED | u64::from(tally) {
                    continue;
                }
                // Even one that has been freed may have been the way to others when scanning ended.
                self.next - 1
            } else {
                (self.phase, self.next) = (Phase::Sweeping, 0);
                return;
            };
            if std::mem::replace(&mut self.members[position].tally, MARKED) != MARKED {
                let start = position.checked_sub(1).map_or(0, |before| self.members[before].records_end);
                self.follow_later(start, self.members[position].records_end);
            }
        }
    }
}

impl Heap {
    /// Does the work that allocations have paid for.
    #[inline(always)]
    pub(super) fn collect_if_due(&mut self) {
        if self.pool.allowance < 0 {
            self.step(STEP_WORK - self.pool.allowance);
            self.pool.allowance = STEP_WORK;
        }
    }

    pub(super) fn collect_for_debugging(&mut self) {
        self.step(DEBUG_STEP_WORK);
    }

    /// Frees every dead cycle now. Says whether there was anything to look into.
    #[cold]
    pub fn collect_all(&mut self) -> bool {
        let has_work = |Collector { is_paused, phase, suspects, .. }: &Collector| {
            !is_paused && (*phase != Phase::Idle || !suspects.is_empty())
        };
        let had_work = has_work(&self.collector);
        while has_work(&self.collector) {
            self.step(i64::MAX);
        }
        had_work
    }

    /// Watches all that these references lead to, for when their types have become cyclic since they were made.
    ///
    /// # Safety
    /// They are live objects.
    pub unsafe fn watch_within(&mut self, mut pending: Vec<Slot>) {
        let mut met = ahash::AHashSet::new();
        while let Some(object) = pending.pop() {
            // SAFETY: it is one of the caller's references, or held by one.
            unsafe {
                let header = identity(object);
                if header.ty != Type::STRING && met.insert(object) {
                    if self.shapes[header.ty.index()].is_cyclic && listing(header).is_none() {
                        header.count |= WATCHED;
                    }
                    self.for_each_reference(Array::from_slot(object), |place| pending.push(*place));
                }
            }
        }
    }

    /// Stops early if a round ends.
    #[inline(never)]
    fn step(&mut self, mut work: i64) {
        let (collector, allowance) = (&mut self.collector, self.pool.allowance);
        if collector.is_paused {
            return;
        }
        if collector.phase == Phase::Idle && !collector.suspects.is_empty() {
            std::mem::swap(&mut collector.suspects, &mut collector.members);
            (collector.members_list, collector.phase) = (collector.members_list ^ LIST, Phase::Scanning);
        }
        while work > 0 {
            match self.collector.phase {
                Phase::Idle => break,
                Phase::Scanning => self.scan(&mut work),
                Phase::Marking => self.collector.mark(&mut work),
                Phase::Sweeping => self.sweep(&mut work),
            }
        }
        // What the collector frees is not refunded.
        self.pool.allowance = allowance;
    }

    fn scan(&mut self, work: &mut i64) {
        let Heap { collector, shapes, .. } = self;
        while *work > 0 {
            let Some(&Member { object, .. }) = collector.members.get(collector.next) else {
                (collector.phase, collector.next) = (Phase::Marking, 0);
                return;
            };
            *work -= SCAN_WORK;
            if object != 0 {
                // SAFETY: it is alive, and so is what it refers to.
                unsafe {
                    collector.meet(collector.next, identity(object));
                    let shape = &shapes[identity(object).ty.index()];
                    let (first, length) = shape.elements(Array::from_slot(object));
                    while collector.element < length {
                        if *work <= -SCAN_WORK {
                            return;
                        }
                        *work -= RECORD_WORK * shape.references.len() as i64;
                        shape.for_each_in(first.add(collector.element * shape.stride), |place| {
                            if shapes[identity(*place).ty.index()].is_cyclic {
                                collector.record(identity(*place));
                            }
                        });
                        collector.element += 1;
                    }
                }
            }
            collector.members[collector.next].records_end = collector.records.len() as u32;
            (collector.next, collector.element) = (collector.next + 1, 0);
        }
    }

    fn sweep(&mut self, work: &mut i64) {
        while *work > 0 {
            let collector = &mut self.collector;
            let Some(&Member { object, tally, .. }) = collector.members.get(collector.next) else {
                collector.members.clear();
                collector.records.clear();
                (collector.phase, collector.next) = (Phase::Idle, 0);
                return;
            };
            // SAFETY: a member that is not 0 has not been freed, and nothing but the dead refers to an unmarked one.
            unsafe {
                if object == 0 {
                    *work -= KEEP_WORK;
                } else if tally == MARKED {
                    *work -= KEEP_WORK;
                    set_listing(identity(object), None);
                    if identity(object).count & WATCHED == 0 {
                        collector.suspect(identity(object));
                    }
                } else if self.empty(object, work) {
                    *work -= FREE_WORK;
                    set_listing(identity(object), None);
                    identity(object).count &= !WATCHED;
                    if identity(object).count == 0 {
                        self.destroy(object);
                    }
                } else {
                    return;
                }
            }
            self.collector.next += 1;
        }
    }

    /// Releases what a dead member holds, and says whether it has finished.
    #[inline(always)]
    unsafe fn empty(&mut self, object: Slot, work: &mut i64) -> bool {
        // SAFETY: releasing leaves the shapes alone, and does not free this member. Each reference is released once,
        // and then cut off or replaced.
        unsafe {
            let (container, shape) = (Array::from_slot(object), &raw const self.shapes[identity(object).ty.index()]);
            let shape = &*shape;
            let each = REFERENCE_WORK * shape.references.len() as i64;
            let (first, mut length) = shape.elements(container);
            if shape.instance.is_none() {
                while length > 0 && *work > 0 {
                    (length, *work) = (length - 1, *work - each);
                    shape.for_each_in(first.add(length * shape.stride), |place| self.release(*place));
                }
                container.set_len(length);
                return length == 0;
            }
            *work -= each;
            if identity(object).count != 0 {
                if shape.instance == Some(Purpose::Cursor) {
                    Heap::forget_cursor(&mut self.cursors, object);
                }
                let blank = self.letters.any();
                shape.for_each_in(first, |place| {
                    retain(blank);
                    self.release(place.replace(blank));
                });
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use chasm_types::{TypeKind, Types};

    use super::*;
    use crate::heap::fields_of;

    #[test]
    fn a_long_dead_ring_is_freed_a_little_at_a_time() {
        let mut types = Types::default();
        // The type that comes next is this one, so it holds itself.
        let link = types.intern(TypeKind::Instance(Purpose::Class, Type::new(types.all().len())));
        let mut heap = Heap::new(usize::MAX, true);
        heap.learn(&types);
        // SAFETY: each link takes over the count of the one before it, and the first holds a string until the end.
        unsafe {
            let blank = heap.new_text(b"").unwrap().into_slot();
            let first = heap.new_instance(link, &blank).unwrap().slot();
            let last = (1..50_000).fold(first, |last, _| heap.new_instance(link, &last).unwrap().slot());
            retain(last);
            heap.release(fields_of(first).replace(last));
            heap.release(last);
        }
        for _ in 0..1000 {
            let before = heap.live_blocks();
            heap.step(STEP_WORK);
            assert!(before - heap.live_blocks() <= (STEP_WORK / FREE_WORK) as usize);
        }
        assert_eq!(heap.live_blocks(), 0);
    }
}
