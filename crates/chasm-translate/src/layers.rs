//! Grids' cells as inline loads and stores: a host object's through a `LayerView`, and a flat array's.

use std::mem::offset_of;

use chasm_ir::{Instruction, Place, Value};
use chasm_runtime::calls::Helper;
use chasm_runtime::heap::{LayerView, NO_LAYER, Object};
use chasm_types::arithmetic::{Binary, Comparison};
use chasm_types::grid::{CHUNK_BITS, CHUNK_FACTORS, ChunkEntry, MAX_CELL};
use chasm_types::{Routine, Type};

use crate::memory::{self, LENGTH};
use crate::{Region, Target, Test, Width, calls};

/// `Object::view`, without a call for an atom that has been asked for before.
pub fn view_layer<T: Target>(code: &mut T, ty: Type, map: T::Value, name: T::Value) -> T::Value {
    let (search, arguments) = (Helper::ViewLayer.into(), [map, code.int(ty.0.into()), name]);
    if ty != Type::ATOM {
        return code.call_runtime(search, &arguments);
    }
    let known = |code: &mut T, slow| {
        let known = code.load(Width::Address, Region::Shapes, map, LENGTH);
        code.require_below(name, known, slow);
        let table = code.load(Width::Address, Region::Shapes, map, offset_of!(Object, views_by_atom));
        let entry = code.indexed(table, name, size_of::<*const LayerView>());
        let view = code.load(Width::Address, Region::Shapes, entry, 0);
        code.require(view, slow);
        view
    };
    code.quick_or_slow(Width::Address, known, |code| code.call_rarely(search, &arguments))
}

/// `LayerView::get`.
pub fn get_cell<T: Target>(code: &mut T, ty: Type, arguments: &[T::Value], instruction: &Instruction) -> T::Value {
    let &[map, name, x, y, view] = arguments else { unreachable!("it has five arguments") };
    let read = |code: &mut T, cell| {
        let (cell, mask) = (code.load(Width::Bits32, Region::Elements, cell, 0), code.int(MAX_CELL.into()));
        code.binary(Binary::And, cell, mask)
    };
    code.merged(Width::Int, |code, done| {
        code.attempt(done, |code, outside| {
            let cell = cell(code, view, [x, y], offset_of!(LayerView, height), outside);
            read(code, cell)
        });
        code.attempt(done, |code, absent| {
            let cell = chunked_cell(code, view, [x, y], absent);
            read(code, cell)
        });
        let no_layer = code.int((&raw const NO_LAYER).expose_provenance() as i64);
        let is_unknown = code.test(Test::Equal, view, no_layer);
        code.rarely(is_unknown, |code| {
            calls::routine(code, T::call_rarely, Routine::FindLayer, ty, &[map, name], instruction)
        });
        code.int(0)
    })
}

/// `LayerView::chunked_cell`. Its loads stay where they are, so that a loop over a map with edges keeps its registers.
fn chunked_cell<T: Target>(code: &mut T, view: T::Value, place: [T::Value; 2], absent: T::Label) -> T::Value {
    let load = |code: &mut T, from, offset| code.load(Width::Int, Region::Other, from, offset);
    let with = |code: &mut T, operation, value, constant| {
        let constant = code.int(constant);
        code.binary(operation, value, constant)
    };
    let table = code.load(Width::Address, Region::Other, view, offset_of!(LayerView, chunks));
    code.require(table, absent);
    let chunk = place.map(|index| with(code, Binary::ShiftRight, index, CHUNK_BITS.into()));
    let [across, down] = [0, 1].map(|axis| with(code, Binary::Multiply, chunk[axis], CHUNK_FACTORS[axis]));
    let sum = code.binary(Binary::Add, across, down);
    let hash = code.upper_half(sum);
    let probe = |code: &mut T, number, other| {
        let mask = load(code, view, offset_of!(LayerView, last_chunk));
        let number = code.binary(Binary::And, number, mask);
        let entry = code.indexed(table, number, size_of::<ChunkEntry>());
        let start = load(code, entry, offset_of!(ChunkEntry, start));
        for (axis, wanted) in chunk.into_iter().enumerate() {
            let held = load(code, entry, offset_of!(ChunkEntry, chunk) + axis * size_of::<i64>());
            let is_same = code.test(Test::Equal, held, wanted);
            code.require(is_same, other);
        }
        start
    };
    let start = code.retry(hash, probe, |code, start| {
        let vacant = code.int(ChunkEntry::VACANT.start as i64);
        let is_taken = code.test(Test::NotEqual, start, vacant);
        code.require(is_taken, absent);
    });
    let [column, row] = place.map(|index| with(code, Binary::And, index, (1 << CHUNK_BITS) - 1));
    let row = with(code, Binary::ShiftLeft, row, CHUNK_BITS.into());
    let row = code.binary(Binary::Add, start, row);
    let (index, count) =
        (code.binary(Binary::Add, row, column), load(code, view, offset_of!(LayerView, chunked_cells)));
    code.require_below(index, count, absent);
    let cells = code.load(Width::Address, Region::Other, view, offset_of!(LayerView, cells));
    code.indexed(cells, index, size_of::<u32>())
}

/// `LayerView::set`.
pub fn set_cell<T: Target>(code: &mut T, ty: Type, arguments: &[T::Value], instruction: &Instruction) {
    let &[_, _, x, y, id, view] = arguments else { unreachable!("it has six arguments") };
    let inside = |code: &mut T, slow| {
        let cell = cell(code, view, [x, y], offset_of!(LayerView, writable_height), slow);
        let ids = code.int(i64::from(MAX_CELL) + 1);
        code.require_below(id, ids, slow);
        code.store(Width::Bits32, Region::Elements, cell, 0, id);
        id
    };
    code.quick_or_slow(Width::Int, inside, |code| {
        calls::routine(code, T::call_rarely, Routine::SetCell, ty, &arguments[..5], instruction);
        id
    });
}

/// The optimiser asks for a view again after whatever may change it, so the loads through one can leave a loop.
fn cell<T: Target>(code: &mut T, view: T::Value, [x, y]: [T::Value; 2], height: usize, outside: T::Label) -> T::Value {
    let cells = code.load(Width::Address, Region::Unchanging, view, offset_of!(LayerView, cells));
    let [width, height] =
        [offset_of!(LayerView, width), height].map(|offset| code.load(Width::Int, Region::Unchanging, view, offset));
    code.require_below(x, width, outside);
    code.require_below(y, height, outside);
    let before = code.binary(Binary::Multiply, y, width);
    let row = code.indexed(cells, before, size_of::<u32>());
    code.indexed(row, x, size_of::<u32>())
}

/// `FlatGrid::cell`. A row or a width past the length is outside either way, which rules out overflow.
pub fn flat_cell<T: Target>(code: &mut T, cells: Value, [width, x, y, outside]: [T::Value; 4]) -> T::Value {
    let (length, zero) = (memory::length(code, cells), code.int(0));
    let width = code.binary(Binary::Maximum, width, zero);
    let width = code.binary(Binary::Minimum, width, length);
    code.merged(Width::Int, |code, done| {
        let row = code.binary(Binary::Multiply, y, width);
        let index = code.binary(Binary::Add, row, x);
        for (value, limit) in [(x, width), (y, length), (index, length)] {
            let is_inside = code.test(Test::Below, value, limit);
            code.require_or_give(is_inside, done, outside);
        }
        memory::load_element(code, Place { container: Type::INT_ARRAY, offset: 0 }, cells, index, Width::Int)
    })
}

/// `FlatGrid::neighbours`.
pub fn flat_neighbours<T: Target>(code: &mut T, cells: Value, [width, x, y, id]: [T::Value; 4]) -> T::Value {
    let zero = code.int(0);
    [(0, 1), (1, 0), (-1, 0), (0, -1)].into_iter().fold(zero, |mask, (dx, dy)| {
        let (x, y) = (code.plus(x, dx), code.plus(y, dy));
        let neighbour = flat_cell(code, cells, [width, x, y, zero]);
        let (is_joined, shifted) =
            (code.compare(Comparison::Equal, neighbour, id), code.binary(Binary::Add, mask, mask));
        code.binary(Binary::Add, shifted, is_joined)
    })
}
