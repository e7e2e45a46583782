//! The operations that work on any type. `Routine` documents each one's slots.

use chasm_types::cursor::Move;
use chasm_types::{Routine, Slot, Specification, Type};

use crate::builtin::NewBuilder;
use crate::heap::{Array, Map, Object, View, bytes_of, header, same_text};
use crate::stop::shortened;
use crate::values::clamped_range;
use crate::{Runtime, Stop};

/// A routine with the function that back ends call for it.
#[derive(Clone, Copy)]
pub struct Runner {
    pub routine: Routine,
    /// Takes the routine's number and a type's, runs it on the arguments in the slots, and leaves its results there.
    ///
    /// # Safety
    /// The slots hold the arguments that the routine takes for this type, and have room for its results.
    pub run: unsafe extern "C" fn(&mut Runtime, u64, u64, *mut Slot) -> Option<Stop>,
}

impl Runner {
    /// Each frequent routine has a function of its own, without the others' code and stack frame.
    #[inline]
    pub fn of(routine: Routine) -> Runner {
        macro_rules! function {
            ($chosen:expr) => {{
                unsafe extern "C" fn run(
                    runtime: &mut Runtime,
                    number: u64,
                    ty: u64,
                    slots: *mut Slot,
                ) -> Option<Stop> {
                    // SAFETY: the caller passes a routine's number, and that routine's slots.
                    Stop::guard(|| unsafe {
                        let routine = $chosen.unwrap_or(std::mem::transmute::<u32, Routine>(number as u32));
                        runtime.run_routine(routine, Type(ty as u32), slots)
                    })
                }
                run
            }};
        }
        macro_rules! frequent {
            ($($name:ident)*) => {
                match routine {
                    $(Routine::$name => function!(Some(Routine::$name)),)*
                    _ => function!(None),
                }
            };
        }
        let run = frequent!(
            ArrayNew ArrayFilled ArrayFromBytes ArrayClear ArrayFill ArrayInsert ArrayRemove ArraySwapRemove
            MapInsert MapRemove MapCount MapNext SetCell CallHost InstanceNew TextSlice SliceEquals FindSlice
        );
        Runner { routine, run }
    }

    /// # Safety
    /// As for [`Runner::run`].
    #[inline(always)]
    pub unsafe fn call(self, runtime: &mut Runtime, ty: Type, slots: *mut Slot) -> Result<(), Stop> {
        // SAFETY: the caller's promise.
        unsafe { (self.run)(runtime, self.routine as u64, ty.0.into(), slots) }.map_or(Ok(()), Err)
    }
}

impl Runtime {
    #[inline(always)]
    unsafe fn run_routine(&mut self, routine: Routine, ty: Type, slots: *mut Slot) -> Result<(), Stop> {
        // SAFETY: the caller's promise. Each arm reads only its own arguments, as the types that they have.
        unsafe {
            let int = |index: usize| *slots.add(index) as i64;
            let (array, map) = (|| Array::from_slot(*slots), || Map::from_slot(*slots));
            let slice = || View::of(*slots).part(clamped_range(int(1), int(2), header(*slots).length));
            let stride = self.heap.stride(ty);
            match routine {
                Routine::TextSlice => *slots = self.heap.text_from(slice())?.into_slot(),
                Routine::SliceEquals => *slots = slice().is(View::of(*slots.add(3))).into(),
                Routine::FindSlice => {
                    *slots = self.heap.find_view(Map::from_slot(*slots.add(3)), stride, slice()) as Slot
                }
                Routine::ArrayNew => *slots = self.heap.new_array(ty, size(int(0))?, int(1) != 0)?.slot(),
                Routine::ArrayFilled => {
                    *slots = self.filled_array(ty, size(int(0))?, int(1) != 0, slots.add(2))?.slot()
                }
                Routine::ArrayFromBytes => {
                    let (words, _) = bytes_of(*slots).as_chunks();
                    let array = self.heap.new_array(ty, words.len() / stride, false)?;
                    for (index, &word) in words.iter().enumerate() {
                        *array.element(index, 1) = Slot::from_le_bytes(word);
                    }
                    array.set_len(array.capacity());
                    *slots = array.slot();
                }
                Routine::ArrayCapacity => *slots = array().full_capacity() as Slot,
                Routine::ArrayClear => self.heap.clear_array(array()),
                Routine::ArrayInsert => self.insert(ty, array(), int(1), slots.add(2))?,
                Routine::ArrayRemove | Routine::ArraySwapRemove => {
                    let array = array();
                    let (index, last) = (array.check_index(int(1))?, array.len() - 1);
                    let hole = array.element(index, stride);
                    slots.copy_from_nonoverlapping(hole, stride);
                    if routine == Routine::ArrayRemove {
                        self.heap.close_gap(array, index);
                    } else {
                        hole.copy_from(array.element(last, stride), stride);
                        array.set_len(last);
                    }
                }
                Routine::ArrayFill => self.fill(ty, array(), slots.add(1))?,
                Routine::ArrayReverse => {
                    let contents = array().contents::<Slot>(stride);
                    contents.reverse();
                    if stride > 1 {
                        contents.chunks_exact_mut(stride).for_each(<[Slot]>::reverse);
                    }
                }
                Routine::ArrayIndexOf => {
                    *slots = self.index_of(ty, array(), slots.add(1)).map_or(Slot::MAX, |i| i as Slot)
                }
                Routine::ArraySlice => *slots = self.heap.slice_array(array(), int(1), int(2))?.slot(),
                Routine::ArrayShuffle => {
                    for index in 1..array().len() {
                        let other = self.random.u64(..=index as u64) as usize;
                        for slot in 0..stride {
                            array().element(index, stride).add(slot).swap(array().element(other, stride).add(slot));
                        }
                    }
                }
                Routine::ArraySort => self.sort(array(), self.types.key_and_value(ty).1, int(1) as usize)?,
                Routine::MapNew => *slots = self.heap.new_map(ty, size(int(0))?)?.entries().slot(),
                Routine::MapInsert => self.heap.insert_entry(map(), slots.add(1))?,
                Routine::MapRemove => self.heap.remove_entry(map(), int(1) as usize)?,
                Routine::MapClear => self.heap.clear_map(map())?,
                // The optimiser may ask ahead of the test of a tag, about the empty string of an unused payload.
                Routine::MapCount => *slots = if header(*slots).length == 0 { 0 } else { map().count() as Slot },
                Routine::MapNextSerial => *slots = map().next_serial(),
                Routine::MapNext => *slots = map().next(stride, int(1) as usize, int(2) as u64, int(3) as u64) as Slot,
                Routine::New => {
                    *slots = match self.types.as_object(ty) {
                        Some(object) => self.heap.new_object((object.zero)())?,
                        None => NewBuilder::new(&mut self.heap)?.0.slot(),
                    }
                }
                Routine::FindLayer | Routine::SetCell => {
                    let layer = Object::from_slot(*slots).layer_index(ty, *slots.add(1), &self.types)?;
                    match routine {
                        Routine::FindLayer => *slots = layer as Slot,
                        _ => self.heap.set_cell(*slots, layer, [2, 3, 4].map(int))?,
                    }
                }
                Routine::InstanceNew => *slots = self.heap.new_instance(ty, slots)?.slot(),
                Routine::Follow => *slots = self.heap.follow(ty, array(), int(1))?,
                Routine::Move => self.heap.announce(array(), Move::ALL[int(1) as usize], int(2), int(3))?,
                Routine::FormatAs => {
                    let specification = Specification::from_slots([*slots.add(1), *slots.add(2)]);
                    *slots = self.heap.format_as(ty, *slots, specification)?.into_slot()
                }
                Routine::Fail => return Err(Stop::fault(String::from_utf8_lossy(bytes_of(*slots)))),
                Routine::Equal => *slots = self.equal(ty, slots, slots.add(self.types.size(ty))).into(),
                Routine::DeepCopy => self.deep_copy(ty, slots)?,
                Routine::Format => *slots = self.format(ty, slots)?.into_slot(),
                Routine::FailAssertEqual => {
                    let (left, right) = (self.describe(ty, slots)?, self.describe(ty, slots.add(self.types.size(ty)))?);
                    return Err(Stop::fault(format!("assertion failed: {left} is not equal to {right}")));
                }
                Routine::FailMatch => return Err(Stop::fault(format!("no arm matches {}", self.describe(ty, slots)?))),
                Routine::WantedDefault => *slots = self.wanted_default(),
                Routine::GiveDefault => self.give_default(ty, std::slice::from_raw_parts(slots, self.types.size(ty))),
                Routine::FinishLoading => {
                    let value = self.finish_loading(ty)?;
                    slots.copy_from_nonoverlapping(value.as_ptr(), value.len());
                }
                Routine::CallHost => {
                    // The index comes last, so that the results can start where the arguments do.
                    let index = *slots.add(self.types.size(ty)) as usize;
                    self.call_host(index, slots)?
                }
                Routine::AtomCode => {
                    let (set, codes) = &mut self.atom_codes[int(1) as usize];
                    codes.extend((codes.len() as i64..=int(0)).map(|atom| set.code(self.types.atom_name(atom))));
                    let unknown = || Stop::fault(format!("`:{}` is not a {}", self.types.atom_name(int(0)), set.noun));
                    *slots = codes[int(0) as usize].ok_or_else(unknown)? as Slot;
                }
            }
        }
        Ok(())
    }

    unsafe fn describe(&mut self, ty: Type, value: *const Slot) -> Result<String, Stop> {
        // SAFETY: the caller has a value of this type.
        Ok(shortened(unsafe { self.format_in_pieces(ty, value)? }.concat().as_bytes()))
    }

    unsafe fn filled_array(
        &mut self,
        ty: Type,
        count: usize,
        is_fixed: bool,
        value: *const Slot,
    ) -> Result<Array, Stop> {
        let (array, stride) = (self.heap.new_array(ty, count, is_fixed)?, self.heap.stride(ty));
        // SAFETY: there is room for `count` elements, and each is written before the array is handed out.
        unsafe {
            repeat_element(array, count, std::slice::from_raw_parts(value, stride));
            if self.heap.has_references(ty) {
                for index in 0..count {
                    self.deep_copy(self.types.key_and_value(ty).1, array.element(index, stride))?;
                }
            }
        }
        Ok(array)
    }

    /// Like `array_filled`, gives each element containers of its own.
    #[inline]
    unsafe fn fill(&mut self, ty: Type, array: Array, value: *const Slot) -> Result<(), Stop> {
        let stride = self.heap.stride(ty);
        // SAFETY: the caller has an element at `value`. The old elements are swapped out whole, then released.
        unsafe {
            if !self.heap.has_references(ty) {
                repeat_element(array, array.len(), std::slice::from_raw_parts(value, stride));
                return Ok(());
            }
            let fresh = self.filled_array(ty, array.len(), false, value)?;
            array.contents::<Slot>(stride).swap_with_slice(fresh.contents(stride));
            self.heap.release(fresh.slot());
        }
        Ok(())
    }

    unsafe fn insert(&mut self, ty: Type, array: Array, index: i64, value: *const Slot) -> Result<(), Stop> {
        let (length, stride) = (array.len(), self.heap.stride(ty));
        let index = if index == length as i64 { length } else { array.check_index(index)? };
        // SAFETY: the index has been checked, and the caller has an element at `value`.
        unsafe {
            let hole = self.heap.open_gap(array, index)?;
            hole.copy_from_nonoverlapping(value, stride);
            self.heap.retain_element(ty, hole);
        }
        Ok(())
    }

    unsafe fn index_of(&mut self, ty: Type, array: Array, value: *const Slot) -> Option<usize> {
        let (element, stride) = (self.types.key_and_value(ty).1, self.heap.stride(ty));
        // SAFETY: the caller has an element at `value`, and indices stay below the length.
        unsafe {
            match self.types.slots(element) {
                [Type::INT | Type::ATOM | Type::BOOL] => array.view::<Slot>().iter().position(|&slot| slot == *value),
                [Type::STRING] => array.view::<Slot>().iter().position(|&slot| same_text(slot, *value)),
                _ => (0..array.len()).find(|&index| self.equal(element, array.element(index, stride), value)),
            }
        }
    }
}

/// Makes the array `count` copies of `element`, without counting references.
#[inline]
unsafe fn repeat_element(array: Array, count: usize, element: &[Slot]) {
    // SAFETY: the caller has room for that many. The slots may be uninitialised, so they are only written.
    unsafe {
        array.set_len(count);
        let slots = array.contents::<std::mem::MaybeUninit<Slot>>(element.len());
        match *element {
            [] => {}
            [only] => slots.fill(std::mem::MaybeUninit::new(only)),
            _ => slots.chunks_exact_mut(element.len()).for_each(|copy| _ = copy.write_copy_of_slice(element)),
        }
    }
}

#[inline(always)]
fn size(asked: i64) -> Result<usize, Stop> {
    let size =
        u64::try_from(asked).map_err(|_| Stop::fault(format!("a size cannot be negative, but this one is {asked}")))?;
    // With 32 bits this is still past the memory limit, and leaves room for sums.
    Ok(size.min(isize::MAX as u64) as usize)
}
