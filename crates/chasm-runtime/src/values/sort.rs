use chasm_types::{Slot, Type};

use crate::heap::{Array, bytes_of, fields_of};
use crate::{Runtime, Stop};

const SIGN: Slot = 1 << 63;

impl Runtime {
    /// Sorts stably by one slot of each element. NaN sorts last.
    ///
    /// The standard stable sort allocates, so this sorts keys paired with their positions and then moves the elements.
    ///
    /// # Safety
    /// The array has elements of this type. In each, or in the instance that it is, `offset` is a number or a string.
    pub(crate) unsafe fn sort(&mut self, array: Array, element: Type, offset: usize) -> Result<(), Stop> {
        let (stride, key_type) = (self.types.size(element), self.types.slots(self.types.body(element))[offset]);
        let is_instance = self.types.as_instance(element).is_some();
        // SAFETY: the caller's promise.
        let slots = unsafe { array.contents::<Slot>(stride) };
        if stride == 1 && key_type == Type::INT && !is_instance {
            slots.sort_unstable_by_key(|&slot| slot as i64);
            return Ok(());
        }
        self.heap.require_room(size_of_val(slots) + array.len() * size_of::<(Slot, usize)>())?;
        let keys = &mut self.scratch.sort_keys;
        keys.clear();
        let key = |position: usize| match is_instance {
            // SAFETY: the caller's promise.
            true => unsafe { *fields_of(slots[position]).add(offset) },
            false => slots[position * stride + offset],
        };
        // SAFETY: only used if the keys are strings, which the array keeps alive.
        let text = |position: usize| unsafe { bytes_of(key(position)) };
        if key_type == Type::STRING {
            keys.extend((0..array.len()).map(|position| (first_bytes(text(position)), position)));
            keys.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| (text(a.1), a.1).cmp(&(text(b.1), b.1))));
        } else {
            keys.extend((0..array.len()).map(|position| (ordered(key_type, key(position)), position)));
            keys.sort_unstable_by_key(|&(key, position)| u128::from(key) << 64 | position as u128);
        }
        let unsorted = &mut self.scratch.slots;
        unsorted.clear();
        unsorted.extend_from_slice(slots);
        for (element, &(_, position)) in slots.chunks_exact_mut(stride).zip(keys.iter()) {
            element.copy_from_slice(&unsorted[position * stride..][..stride]);
        }
        Ok(())
    }
}

/// The start of a string as a number, which settles most comparisons without going back to the string.
fn first_bytes(text: &[u8]) -> u64 {
    text.iter().zip((0..8).rev()).fold(0, |word, (&byte, place)| word | u64::from(byte) << (8 * place))
}

/// A number as bits that sort in the same order when unsigned.
fn ordered(ty: Type, slot: Slot) -> Slot {
    match ty {
        Type::FLOAT if f64::from_bits(slot).is_nan() => Slot::MAX,
        Type::FLOAT if f64::from_bits(slot) < 0.0 => !slot,
        Type::FLOAT => slot | SIGN,
        _ => slot ^ SIGN,
    }
}
