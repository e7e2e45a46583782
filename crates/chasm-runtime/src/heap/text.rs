//! Strings: a header with the bytes right behind it.
//!
//! The first 16 of those are its *head*, which is always there and is filled up with zeros. Most strings are no longer, and so
//! are copied, compared and hashed as one number, with no branch on their length.

use std::cell::UnsafeCell;
use std::ops::Range;

use chasm_types::{Part, Slot, Type};

use super::classes::rounded;
use super::map::folded_product;
use super::pool::Pool;
use super::{Header, Heap, header, retain};
use crate::Stop;
use crate::number_text::{self, LONGEST_NUMBER};

pub const TEXT_BYTES_OFFSET: usize = size_of::<Header>();
pub const HEAD_BYTES: usize = size_of::<u128>();

/// One count on a string. Until it becomes a slot nothing else can see the string, so it may still be appended to.
/// One from `Heap::finished_text` may be shared, and its bytes must stay as they are.
///
/// Nothing ties it to its heap, so it stays within this crate. Others have `NewString`, which cannot be read.
#[must_use]
pub(crate) struct Text(*mut Header);

/// The string of each single byte. The table's own count keeps it from being freed or extended.
pub(super) struct Letters(Box<[UnsafeCell<Letter>]>);

#[repr(C)]
struct Letter(Header, [u8; HEAD_BYTES]);

impl Letters {
    pub(super) fn new() -> Letters {
        let header = || Header { count: 1, ty: Type::STRING, extra: 0, length: 1, capacity: HEAD_BYTES };
        let letter = |byte| Letter(header(), u128::from(byte).to_le_bytes());
        Letters((0..=u8::MAX).map(|byte| UnsafeCell::new(letter(byte))).collect())
    }
}

/// Who is about to let go of a concatenation's first operand. If they are its only holders, it is extended in place.
#[derive(Clone, Copy, Default)]
pub struct Reuse {
    pub departing_holders: u64,
}

/// # Safety
/// `text` is a string that outlives `'a`.
#[inline(always)]
pub unsafe fn bytes_of<'a>(text: Slot) -> &'a [u8] {
    // SAFETY: the caller's promise; `length` bytes are initialised.
    unsafe { std::slice::from_raw_parts((text as *const u8).add(TEXT_BYTES_OFFSET), header(text).length) }
}

#[inline(always)]
fn head_of(text: Slot) -> *mut [u8; HEAD_BYTES] {
    (text as *mut u8).wrapping_add(TEXT_BYTES_OFFSET).cast()
}

/// A string or a part of one, with the head that it has or would have.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    head: u128,
    bytes: &'a [u8],
}

impl<'a> View<'a> {
    /// # Safety
    /// As for [`bytes_of`].
    #[inline(always)]
    pub(crate) unsafe fn of(text: Slot) -> View<'a> {
        // SAFETY: the caller's promise. Volatile reads stay apart, and one of 16 bytes would wait for a new head's two writes.
        unsafe {
            let [low, high] = [0, 1].map(|half| u64::from_le(head_of(text).cast::<u64>().add(half).read_volatile()));
            View { head: u128::from(high) << 64 | u128::from(low), bytes: bytes_of(text) }
        }
    }

    #[inline(always)]
    pub(crate) fn part(self, Range { start, end }: Range<usize>) -> View<'a> {
        const MASKS: [u128; HEAD_BYTES + 1] = {
            let (mut masks, mut length) = ([0; _], 1);
            while length <= HEAD_BYTES {
                masks[length] = masks[length - 1] << 8 | 0xff;
                length += 1;
            }
            masks
        };
        let onward = match (self.bytes[start..].first_chunk(), self.bytes.last_chunk()) {
            (Some(&onward), _) => u128::from_le_bytes(onward),
            (None, Some(&last)) => {
                u128::from_le_bytes(last).wrapping_shr(8 * (start + HEAD_BYTES - self.bytes.len()) as u32)
            }
            (None, None) => self.head >> (8 * start),
        };
        View { head: onward & MASKS[(end - start).min(HEAD_BYTES)], bytes: &self.bytes[start..end] }
    }

    #[inline(always)]
    pub(crate) fn is(self, other: View) -> bool {
        (self.bytes.len() == other.bytes.len()) & (self.head == other.head)
            && (self.bytes.len() <= HEAD_BYTES || same_bytes(self.bytes, other.bytes))
    }
}

#[inline(never)]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    a == b
}

/// # Safety
/// Both are live strings.
#[inline(always)]
pub unsafe fn same_text(a: Slot, b: Slot) -> bool {
    // SAFETY: the caller's promise.
    a == b || unsafe { View::of(a).is(View::of(b)) }
}

#[inline(always)]
pub(super) unsafe fn free(pool: &mut Pool, text: Slot) {
    // SAFETY: the caller has a dead string, whose capacity gives its block's size.
    unsafe { pool.free(text as *mut u8, TEXT_BYTES_OFFSET + header(text).capacity) }
}

/// Most strings are short, and for them a call to `memcpy` costs more than the copy.
#[inline(always)]
pub(crate) unsafe fn copy_bytes(bytes: &[u8], to: *mut u8) {
    let (from, length) = (bytes.as_ptr(), bytes.len());
    // SAFETY: the caller has room for `length` bytes at `to`; each branch stays within that many.
    unsafe {
        let both_ends = |width: usize| {
            to.copy_from_nonoverlapping(from, width);
            to.add(length - width).copy_from_nonoverlapping(from.add(length - width), width);
        };
        match length {
            0 => {}
            1..4 => {
                *to = *from;
                *to.add(length / 2) = *from.add(length / 2);
                *to.add(length - 1) = *from.add(length - 1);
            }
            4..8 => both_ends(4),
            8..=16 => both_ends(8),
            17..=32 => both_ends(16),
            _ => to.copy_from_nonoverlapping(from, length),
        }
    }
}

impl Text {
    pub(crate) fn into_slot(self) -> Slot {
        self.0 as Slot
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: this handle keeps the string alive.
        unsafe { bytes_of(self.0 as Slot) }
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: nothing else can see the string yet.
        unsafe { std::slice::from_raw_parts_mut(self.0.cast::<u8>().add(TEXT_BYTES_OFFSET), (*self.0).length) }
    }

    #[inline(always)]
    fn room(&self) -> usize {
        // SAFETY: this handle keeps the string alive.
        unsafe { (*self.0).capacity - (*self.0).length }
    }

    /// # Safety
    /// There is room for the bytes.
    #[inline(always)]
    unsafe fn append_unchecked(&mut self, bytes: &[u8]) {
        // SAFETY: the caller's promise. Bytes from this very string lie before the place written.
        unsafe {
            copy_bytes(bytes, self.0.cast::<u8>().add(TEXT_BYTES_OFFSET + (*self.0).length));
            (*self.0).length += bytes.len();
        }
    }

    /// # Safety
    /// There is room for it.
    #[inline(always)]
    unsafe fn append_view(&mut self, View { head, bytes }: View) {
        let (length, own_head) = (self.bytes().len(), head_of(self.0 as Slot));
        // SAFETY: the caller's promise. A whole head is only written where there is room, and brings its zeros along.
        unsafe {
            if length + bytes.len() <= HEAD_BYTES {
                *own_head = (u128::from_le_bytes(*own_head) | head.wrapping_shl(8 * length as u32)).to_le_bytes();
            } else if bytes.len() <= HEAD_BYTES && self.room() >= HEAD_BYTES {
                *own_head.byte_add(length) = head.to_le_bytes();
            } else {
                return self.append_unchecked(bytes);
            }
            (*self.0).length = length + bytes.len();
        }
    }
}

impl Heap {
    /// An empty string with room for at least `capacity` bytes.
    #[inline(always)]
    pub(crate) fn text_with_capacity(&mut self, capacity: usize) -> Result<Text, Stop> {
        let size = capacity.max(HEAD_BYTES).saturating_add(TEXT_BYTES_OFFSET);
        let block = self.allocate(size)?.cast::<Header>();
        let capacity = rounded(size) - TEXT_BYTES_OFFSET;
        // SAFETY: the block is new and large enough.
        unsafe {
            block.write(Header { count: 1, ty: Type::STRING, extra: 0, length: 0, capacity });
            *head_of(block as Slot) = [0; _];
        }
        Ok(Text(block))
    }

    #[inline(always)]
    pub(crate) fn new_text(&mut self, bytes: &[u8]) -> Result<Text, Stop> {
        let mut text = self.text_with_capacity(bytes.len())?;
        // SAFETY: just made with that much room.
        unsafe { text.append_unchecked(bytes) };
        Ok(text)
    }

    /// Like `new_text`, for a string that will not be changed. Reading a text letter by letter then allocates nothing.
    #[inline(always)]
    pub(crate) fn finished_text(&mut self, bytes: &[u8]) -> Result<Text, Stop> {
        let &[only] = bytes else { return self.new_text(bytes) };
        let letter = self.letters.0[usize::from(only)].get();
        // SAFETY: it is laid out as a string, and lives as long as the heap.
        unsafe { retain(letter as Slot) };
        Ok(Text(letter.cast()))
    }

    /// [`Heap::finished_text`], for a view.
    #[inline(always)]
    pub(crate) fn text_from(&mut self, view: View) -> Result<Text, Stop> {
        if view.bytes.len() == 1 {
            return self.finished_text(view.bytes);
        }
        let mut text = self.text_with_capacity(view.bytes.len())?;
        // SAFETY: just made with that much room.
        unsafe { text.append_view(view) };
        Ok(text)
    }

    #[inline]
    pub(crate) fn append(&mut self, text: &mut Text, bytes: &[u8]) -> Result<(), Stop> {
        if text.room() < bytes.len() {
            self.grow_text(text, bytes.len())?;
        }
        // SAFETY: there is room now.
        unsafe { text.append_unchecked(bytes) };
        Ok(())
    }

    #[cold]
    fn grow_text(&mut self, text: &mut Text, more: usize) -> Result<(), Stop> {
        let mut larger = self.text_with_capacity(text.bytes().len() * 2 + more)?;
        // SAFETY: just made with more than that much room.
        unsafe { larger.append_unchecked(text.bytes()) };
        self.discard(std::mem::replace(text, larger));
        Ok(())
    }

    /// `bytes`, `times` over.
    #[inline]
    pub(crate) fn repeated_text(&mut self, bytes: &[u8], times: usize) -> Result<Text, Stop> {
        let total = bytes.len().saturating_mul(times);
        let mut text = self.text_with_capacity(total)?;
        // SAFETY: no more than `total` bytes are appended, and the string's own bytes stay where they are.
        unsafe {
            if let [only] = *bytes {
                text.0.cast::<u8>().add(TEXT_BYTES_OFFSET).write_bytes(only, total);
                (*text.0).length = total;
                return Ok(text);
            }
            text.append_unchecked(&bytes[..bytes.len().min(total)]);
            while text.bytes().len() < total {
                let so_far = bytes_of(text.0 as Slot);
                text.append_unchecked(&so_far[..so_far.len().min(total - so_far.len())]);
            }
        }
        Ok(text)
    }

    pub(crate) fn discard(&mut self, text: Text) {
        // SAFETY: the handle owns a count.
        unsafe { self.release(text.into_slot()) }
    }

    /// Joins strings and numbers into a string that the caller owns.
    ///
    /// # Safety
    /// Each `Part::String` is a live string. `reuse` counts only holders that never read the first one again.
    #[inline(always)]
    pub unsafe fn concatenate(
        &mut self,
        parts: impl Iterator<Item = (Part, Slot)> + Clone,
        reuse: Reuse,
    ) -> Result<Slot, Stop> {
        // SAFETY: the caller's promise; `most` bounds what is appended, and room for it is made first.
        unsafe {
            let mut most = 0usize;
            for (part, slot) in parts.clone() {
                most = most.saturating_add(if part == Part::String { header(slot).length } else { LONGEST_NUMBER });
            }
            let mut rest = parts.clone();
            let (mut text, parts) = match rest.next() {
                Some((Part::String, first)) if header(first).count == reuse.departing_holders => {
                    // A string joined to itself is read again after it has grown.
                    if most <= header(first).capacity && rest.clone().all(|(_, slot)| slot != first) {
                        retain(first);
                        (*(first as *mut Header)).extra = 0;
                        (Text(first as *mut Header), rest)
                    } else {
                        // It is being built up, so leave room for the next time.
                        (self.text_with_capacity(most.saturating_add(most / 2))?, parts)
                    }
                }
                _ => (self.text_with_capacity(most)?, parts),
            };
            for (part, slot) in parts {
                match part {
                    Part::String => text.append_view(View::of(slot)),
                    Part::Int => text.append_unchecked(itoa::Buffer::new().format(slot as i64).as_bytes()),
                    Part::Float => text.append_unchecked(&number_text::general(f64::from_bits(slot))),
                }
            }
            Ok(text.into_slot())
        }
    }

    /// [`Heap::concatenate`] for two strings, if they fit a head and that takes no more than a pop.
    ///
    /// # Safety
    /// As for that.
    #[inline(always)]
    pub(crate) unsafe fn join_quickly(&mut self, [first, second]: [Slot; 2], reuse: Reuse) -> Option<Slot> {
        // SAFETY: the caller's promise. Every string has room for a head, and both are read before one is written.
        unsafe {
            let [front, back] = [first, second].map(|text| View::of(text));
            let length = Some(front.bytes.len() + back.bytes.len()).filter(|&length| length <= HEAD_BYTES)?;
            let head = front.head | back.head.wrapping_shl(8 * front.bytes.len() as u32);
            let (text, count, capacity) = match header(first) {
                own if own.count == reuse.departing_holders => (first, own.count + 1, own.capacity),
                _ => (self.pool.allocate_quickly(TEXT_BYTES_OFFSET + HEAD_BYTES)? as Slot, 1, HEAD_BYTES),
            };
            (text as *mut Header).write(Header { count, ty: Type::STRING, extra: 0, length, capacity });
            *head_of(text) = head.to_le_bytes();
            Some(text)
        }
    }

    /// Apart, so that the quick way saves no registers.
    ///
    /// # Safety
    /// As for [`Heap::concatenate`].
    #[inline(never)]
    pub(crate) unsafe fn join_slowly(&mut self, texts: [Slot; 2], reuse: Reuse) -> Result<Slot, Stop> {
        // SAFETY: the caller's promise.
        unsafe { self.concatenate(texts.iter().map(|&text| (Part::String, text)), reuse) }
    }

    /// # Safety
    /// `text` is a live string.
    #[inline(always)]
    pub(super) unsafe fn text_hash(&self, text: Slot) -> u32 {
        // SAFETY: the caller's promise.
        unsafe {
            if header(text).extra == 0 {
                (*(text as *mut Header)).extra = self.view_hash(View::of(text));
            }
            header(text).extra
        }
    }

    /// It is never 0.
    #[inline(always)]
    pub(super) fn view_hash(&self, View { head, bytes }: View) -> u32 {
        let hash = match bytes.len() {
            ..=HEAD_BYTES => folded_product(head as u64 ^ self.word_seed, (head >> 64) as u64 ^ self.head_seed) >> 32,
            _ => self.long_hash(bytes),
        };
        (hash as u32).max(1)
    }

    #[inline(never)]
    fn long_hash(&self, bytes: &[u8]) -> u64 {
        self.hasher.hash_one(bytes)
    }
}
