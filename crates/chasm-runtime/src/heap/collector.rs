//! Frees cycles a little at a time, by trial deletion (Bacon and Rajan, "Concurrent Cycle Collection in Reference
//! Counted Systems"). It needs no roots: whatever has more counts than other objects account for is held from outside,
//! and a borrowed reference can always be reached from a counted one.
//!
//! An object of a cyclic type is *watched*: the top bit of its count is set, so a release takes the same slow way as one
//! that reaches zero. That clears the bit and makes the object a *suspect*. A round takes the suspects as its first
//! *members*, and has four phases, between whose steps the program goes on:
//!
//! 1. Scanning records each member's references, tallies them, and adds what they lead to.
//! 2. Marking follows those records from each member that has been released since, or whose count is not its tally.
//!    Those that it reaches leave the round. Nothing outside the rest referred to them when scanning ended, so they are dead.
//! 3. Emptying releases what the dead hold of the living.
//! 4. Freeing gives their blocks back, whatever their counts.
//!
//! A step can come in any allocation, and relies on these rules:
//!
//! - Whatever a released object leads to is whole, with a count for each of its references.
//! - A reference leaves its place only by being released. What moves or takes out a container's elements releases the
//!   container instead, straight afterwards; the compiler sees to that.

use chasm_types::{Purpose, Slot, Type};

use super::instance::Identity;
use super::paged::Paged;
use super::{Array, Heap, identity};

pub(super) const WATCHED: u64 = 1 << 63;

/// An object's `extra` has an array's two flags, then which list it is in, then its position there plus one.
const LIST: u32 = 4;
const POSITION_SHIFT: u32 = 3;
/// Past these an object is not listed or a reference not recorded, which only keeps things alive.
const MOST_LISTED: usize = (u32::MAX >> POSITION_SHIFT) as usize;
const MOST_RECORDED: usize = u32::MAX as usize - 2;
const MOST_FOLLOWED_AT_ONCE: u32 = 8;

/// In place of a tally.
const MARKED: u32 = u32::MAX;
const UNSEEN: u32 = u32::MAX - 1;

// Each unit of work should take about as long as any other, which keeps frames even.
const SCAN_WORK: i64 = 8;
const RECORD_WORK: i64 = 6;
const LOOK_WORK: i64 = 3;
const KEEP_WORK: i64 = 6;
const FOLLOW_WORK: i64 = 3;
const SKIP_WORK: i64 = 2;
const EMPTY_WORK: i64 = 5;
const REFERENCE_WORK: i64 = 3;
const FREE_WORK: i64 = 6;
/// How much work is saved up for a step.
const STEP_WORK: i64 = 4096;
/// A round that takes less is followed by a rest, or a small heap would be scanned over and over for a few dead.
const SHORTEST_ROUND_WORK: i64 = 400_000;
/// The debug mode also takes this step at each allocation, so that short programs meet every phase.
const DEBUG_STEP_WORK: i64 = 23;
/// Other memory brings the collector on as well, since a dead cycle may hold a great deal.
pub(super) const BYTES_FOR_EACH_WORK: usize = 8;

/// What making cyclic objects with this many references pays for. It is over one and a half times the work of freeing
/// them, so the dead stay within about the size of the living. One that counting frees is refunded.
#[inline(always)]
pub(super) fn work_for(objects: usize, references: usize) -> i64 {
    (objects * 36 + references * 14) as i64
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
    /// What the round has taken so far.
    work_done: i64,
    /// The member that the phase has come to, and its element.
    next: usize,
    element: usize,
    /// Ranges of the records whose members have yet to be marked.
    unfollowed: Paged<(u32, u32)>,
    /// Set while Rust code has references that no count stands behind.
    pub is_paused: bool,
}

#[derive(Clone, Copy, Default)]
struct Member {
    /// 0 once it has been marked, or counting has freed it.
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
    Emptying,
    Freeing,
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

    /// Takes an object that counting is about to free off its list.
    ///
    /// # Safety
    /// It is of a cyclic type.
    #[inline(always)]
    pub unsafe fn forget(&mut self, object: Slot) {
        // SAFETY: the caller's promise, and the suspects are alive.
        unsafe {
            match listing(identity(object)) {
                None => {}
                Some((list, position)) if list == self.members_list => self.members[position].object = 0,
                Some((list, position)) => {
                    self.suspects.swap_remove(position);
                    let moved = self.suspects.get(position);
                    moved.iter().for_each(|moved| set_listing(identity(moved.object), Some((list, position))));
                }
            }
        }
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
    fn keep(&mut self, position: usize, work: &mut i64) {
        let member = &mut self.members[position];
        if std::mem::replace(&mut member.tally, MARKED) == MARKED {
            return;
        }
        let (object, end) = (std::mem::take(&mut member.object), member.records_end);
        let start = position.checked_sub(1).map_or(0, |before| self.members[before].records_end);
        *work -= KEEP_WORK;
        if start < end {
            self.unfollowed.push((start, end));
        }
        if object != 0 {
            // SAFETY: a member that is not 0 is alive.
            let object = unsafe { identity(object) };
            set_listing(object, None);
            if object.count & WATCHED == 0 {
                self.suspect(object);
            }
        }
    }

    #[inline(never)]
    fn mark(&mut self, work: &mut i64) {
        while *work > 0 {
            if let Some((start, end)) = self.unfollowed.pop() {
                let stop = end.min(start.saturating_add(MOST_FOLLOWED_AT_ONCE));
                if stop < end {
                    self.unfollowed.push((stop, end));
                }
                *work -= FOLLOW_WORK * i64::from(stop - start);
                (start..stop).for_each(|record| self.keep(self.records[record as usize] as usize, work));
            } else if let Some(&Member { object, tally, .. }) = self.members.get(self.next) {
                *work -= LOOK_WORK;
                // Even one that has been freed may have been the way to others when scanning ended.
                // SAFETY: a member that is not 0 is alive.
                if object == 0 || unsafe { identity(object) }.count != WATCHED | u64::from(tally) {
                    self.keep(self.next, work);
                }
                self.next += 1;
            } else {
                (self.phase, self.next) = (Phase::Emptying, 0);
                return;
            }
        }
    }
}

impl Heap {
    /// Does the work that allocations have paid for.
    #[inline(always)]
    pub(super) fn collect_if_due(&mut self) {
        if self.pool.allowance < 0 {
            self.pool.allowance = STEP_WORK + self.step(STEP_WORK - self.pool.allowance);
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

    /// Stops early if a round ends, and then gives the rest that is due, as work.
    #[inline(never)]
    fn step(&mut self, budget: i64) -> i64 {
        let (collector, allowance, mut work) = (&mut self.collector, self.pool.allowance, budget);
        if collector.is_paused || collector.phase == Phase::Idle && collector.suspects.is_empty() {
            return 0;
        }
        if collector.phase == Phase::Idle {
            std::mem::swap(&mut collector.suspects, &mut collector.members);
            (collector.members_list, collector.phase) = (collector.members_list ^ LIST, Phase::Scanning);
            collector.work_done = 0;
        }
        while work > 0 {
            match self.collector.phase {
                Phase::Idle => break,
                Phase::Scanning => self.scan(&mut work),
                Phase::Marking => self.collector.mark(&mut work),
                Phase::Emptying => self.empty(&mut work),
                Phase::Freeing => self.free_dead(&mut work),
            }
        }
        // What the collector frees is not refunded.
        self.pool.allowance = allowance;
        self.collector.work_done += budget - work;
        if self.collector.phase == Phase::Idle { (SHORTEST_ROUND_WORK - self.collector.work_done).max(0) } else { 0 }
    }

    #[inline(never)]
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
                            let ty = identity(*place).ty;
                            if ty != Type::STRING && shapes[ty.index()].is_cyclic {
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

    #[inline(never)]
    fn empty(&mut self, work: &mut i64) {
        let dead_list = self.collector.members_list;
        while *work > 0 {
            let Some(&Member { object, .. }) = self.collector.members.get(self.collector.next) else {
                (self.collector.phase, self.collector.next) = (Phase::Freeing, 0);
                return;
            };
            *work -= if object == 0 { SKIP_WORK } else { EMPTY_WORK };
            if object != 0 {
                // SAFETY: the dead are all still whole, and releasing frees none of them and leaves the shapes alone. Each
                // reference is released once.
                unsafe {
                    let shape = &*std::ptr::from_ref(&self.shapes[identity(object).ty.index()]);
                    let (first, length) = shape.elements(Array::from_slot(object));
                    for element in std::mem::take(&mut self.collector.element)..length {
                        if *work <= -EMPTY_WORK {
                            self.collector.element = element;
                            return;
                        }
                        *work -= REFERENCE_WORK * shape.references.len() as i64;
                        if shape.instance == Some(Purpose::Cursor) {
                            Heap::forget_cursor(&mut self.cursors, object);
                        }
                        shape.for_each_in(first.add(element * shape.stride), |place| {
                            // A string has its hash where others have their listing.
                            let held = identity(*place);
                            if held.ty == Type::STRING || listing(held).is_none_or(|(list, _)| list != dead_list) {
                                self.release(*place);
                            }
                        });
                    }
                }
            }
            self.collector.next += 1;
        }
    }

    #[inline(never)]
    fn free_dead(&mut self, work: &mut i64) {
        let Heap { collector, shapes, pool, .. } = self;
        while *work > 0 {
            let Some(&Member { object, .. }) = collector.members.get(collector.next) else {
                collector.members.clear();
                collector.records.clear();
                (collector.phase, collector.next) = (Phase::Idle, 0);
                return;
            };
            *work -= if object == 0 { SKIP_WORK } else { FREE_WORK };
            if object != 0 {
                // SAFETY: only the dead refer to it, and they are not looked into again.
                unsafe { shapes[identity(object).ty.index()].free_blocks(pool, object) };
            }
            collector.next += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use chasm_types::{TypeKind, Types};

    use super::*;
    use crate::heap::{fields_of, retain};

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
            assert!(before - heap.live_blocks() <= (STEP_WORK as usize).div_ceil(FREE_WORK as usize));
        }
        assert_eq!(heap.live_blocks(), 0);
    }
}
