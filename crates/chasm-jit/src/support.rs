//! The functions that machine code calls. All their arguments and results are 64 bits, and none unwinds.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use chasm_ir::SiteId;
use chasm_runtime::heap::{Array, LayerView, Map, Object, Reuse, bytes_of, same_text};
use chasm_runtime::{Runtime, Stop};
use chasm_types::{Part, Slot, Type};

/// What one call from the host shares. The pointers come from borrows that last as long.
#[repr(C)]
pub struct Context {
    pub globals: *mut Slot,
    pub interrupt: *const AtomicBool,
    pub runtime: *mut Runtime,
    /// A fault's code and its two values, for [`record_fault`].
    pub fault: [u64; 3],
    /// For the keeper: a function and its arguments. The result replaces the function.
    pub rare_call: [u64; 4],
    sites: *mut Vec<SiteId>,
    pub stop: Option<Stop>,
}

/// The faults that machine code detects itself, each with up to two values.
#[derive(Clone, Copy)]
#[repr(u64)]
pub enum Trap {
    /// A callee has recorded its own.
    InCallee,
    /// The first value is a `Stop` that a call returned.
    Returned,
    ArrayIndex,
    StringIndex,
    EmptyPop,
    DivisionByZero,
    TooDeep,
    Interrupted,
    Unreachable,
}

/// One operand of [`concatenate`].
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Piece {
    pub value: Slot,
    pub part: Part,
}

impl Context {
    pub fn new(runtime: &mut Runtime, sites: &mut Vec<SiteId>) -> Context {
        Context {
            // SAFETY: only the program writes through it.
            globals: unsafe { runtime.globals_mut() }.as_mut_ptr(),
            interrupt: Arc::as_ptr(runtime.interrupt()),
            runtime,
            fault: [0; 3],
            rare_call: [0; 4],
            sites,
            stop: None,
        }
    }
}

/// The fault's kind and its site are packed into one word, which keeps each cold block small.
pub fn fault_code(trap: Trap, site: SiteId) -> i64 {
    i64::from(site.0) << 8 | trap as i64
}

/// Declares functions whose arguments the translator vouches for.
macro_rules! support {
    ($($(#[$doc:meta])* fn $name:ident($($parameter:ident: $ty:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$doc])*
        pub unsafe extern "C" fn $name($($parameter: $ty),*) $(-> $result)? {
            // SAFETY: machine code passes what the IR instruction has, whose types the checker has proved.
            unsafe { $body }
        }
    )*};
}

support! {
    fn record_fault(context: &mut Context) {
        let [code, a, b] = context.fault;
        let stop = match std::mem::transmute::<u64, Trap>(code & 0xff) {
            Trap::InCallee => context.stop.take(),
            Trap::Returned => std::mem::transmute::<Slot, Option<Stop>>(a),
            Trap::ArrayIndex => Some(Stop::array_index(a as i64, b as usize)),
            Trap::StringIndex => Some(Stop::string_index(a as i64, b as usize)),
            Trap::EmptyPop => Some(Stop::empty_pop()),
            Trap::DivisionByZero => Some(Stop::division_by_zero(a as i64)),
            Trap::TooDeep => Some(Stop::too_deep()),
            Trap::Interrupted => Some(Stop::interrupted()),
            Trap::Unreachable => Some(Stop::internal("unreachable code ran")),
        };
        context.stop = stop;
        (*context.sites).push(SiteId((code >> 8) as u32));
    }

    fn destroy(runtime: &mut Runtime, object: Slot) {
        runtime.heap.destroy(object)
    }

    fn make_room(runtime: &mut Runtime, array: Slot) -> Option<Stop> {
        runtime.heap.reserve(Array::from_slot(array), 1).err()
    }

    /// Leaves the result in the first piece.
    fn concatenate(runtime: &mut Runtime, pieces: *mut Piece, count: usize, departing_holders: u64) -> Option<Stop> {
        let parts = std::slice::from_raw_parts(pieces, count).iter().map(|piece| (piece.part, piece.value));
        runtime.heap.concatenate(parts, Reuse { departing_holders }).map(|text| (*pieces).value = text).err()
    }

    fn find_word(runtime: &Runtime, map: Slot, stride: usize, key: Slot) -> i64 {
        runtime.heap.find_word(Map::from_slot(map), stride, key)
    }

    fn find_text(runtime: &Runtime, map: Slot, stride: usize, key: Slot) -> i64 {
        runtime.heap.find_text(Map::from_slot(map), stride, key)
    }

    fn find(runtime: &Runtime, map: Slot, key: *const Slot) -> i64 {
        runtime.heap.find(Map::from_slot(map), key)
    }

    fn view_layer(runtime: &Runtime, map: Slot, ty: u64, name: Slot) -> *const LayerView {
        Object::from_slot(map).view(Type(ty as u32), name, runtime.types())
    }

    fn text_equal(a: Slot, b: Slot) -> u64 {
        same_text(a, b).into()
    }

    fn text_less(a: Slot, b: Slot) -> u64 {
        (bytes_of(a) < bytes_of(b)).into()
    }
}

pub extern "C" fn float_remainder(_: &Runtime, a: Slot, b: Slot) -> Slot {
    chasm_types::arithmetic::Binary::FloatRemainder.apply(a, b).unwrap_or_default()
}
