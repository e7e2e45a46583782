//! A host object's cells, as inline loads and stores through a `LayerView`.

use std::mem::offset_of;

use chasm_ir::Instruction;
use chasm_runtime::calls::Helper;
use chasm_runtime::heap::{LayerView, NO_LAYER, Object};
use chasm_types::grid::{CHUNK_BITS, CHUNK_FACTORS, ChunkEntry, MAX_CELL};
use chasm_types::{Routine, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::memory::{LENGTH, UNCHANGING};
use super::{SLOT_BYTES, Translator};

impl Translator<'_, '_> {
    /// `Object::view`, without a call for an atom that has been asked for before.
    pub(super) fn view_layer(&mut self, ty: Type, map: Value, name: Value) -> Value {
        let (search, arguments) = (Helper::ViewLayer.into(), [map, self.int(ty.0.into()), name]);
        if ty != Type::ATOM {
            return self.call_runtime(search, &arguments);
        }
        self.quick_or_slow(
            |this, slow| {
                let known = this.builder.ins().load(I64, this.regions.shapes, map, LENGTH);
                this.require_below(name, known, slow);
                let table = offset_of!(Object, views_by_atom) as i32;
                let table = this.builder.ins().load(I64, this.regions.shapes, map, table);
                let entry = this.indexed(table, name, SLOT_BYTES.into());
                let (view, null) = (this.builder.ins().load(I64, this.regions.shapes, entry, 0), this.int(0));
                this.require_below(null, view, slow);
                view
            },
            |this| this.call_rarely(search, &arguments),
        )
    }

    /// `LayerView::get`.
    pub(super) fn get_cell(&mut self, ty: Type, arguments: &[Value], instruction: &Instruction) -> Value {
        let &[map, name, x, y, view] = arguments else { unreachable!("it has five arguments") };
        let read = |this: &mut Self, cell: Value| {
            let (cell, mask) = (this.builder.ins().uload32(this.regions.elements, cell, 0), this.int(MAX_CELL.into()));
            this.builder.ins().band(cell, mask)
        };
        let absent = |this: &mut Self| {
            let no_layer = this.int((&raw const NO_LAYER).expose_provenance() as i64);
            let is_unknown = this.builder.ins().icmp(IntCC::Equal, view, no_layer);
            this.rarely(is_unknown, |this| {
                this.call_routine(Self::call_rarely, Routine::FindLayer, ty, &[map, name], instruction)
            });
            this.int(0)
        };
        self.quick_or_slow(
            |this, slow| {
                let cell = this.cell(view, [x, y], offset_of!(LayerView, height), slow);
                read(this, cell)
            },
            |this| {
                let chunked = |this: &mut Self, slow| {
                    let cell = this.chunked_cell(view, [x, y], slow);
                    read(this, cell)
                };
                this.quick_or_slow(chunked, absent)
            },
        )
    }

    /// `LayerView::chunked_cell`. Its loads stay where they are, so that a loop over a map with edges keeps its registers.
    fn chunked_cell(&mut self, view: Value, place: [Value; 2], absent: Block) -> Value {
        let load = |this: &mut Self, from: Value, offset: usize| {
            this.builder.ins().load(I64, MemFlagsData::trusted(), from, offset as i32)
        };
        let table = load(self, view, offset_of!(LayerView, chunks));
        self.require_or_leave(table, absent);
        let [bits, last, half, one] = [CHUNK_BITS.into(), (1 << CHUNK_BITS) - 1, 32, 1].map(|number| self.int(number));
        let chunk = place.map(|index| self.builder.ins().sshr(index, bits));
        let [across, down] = [0, 1].map(|axis| {
            let factor = self.int(CHUNK_FACTORS[axis]);
            self.builder.ins().imul(chunk[axis], factor)
        });
        let sum = self.builder.ins().iadd(across, down);
        let hash = self.builder.ins().ushr(sum, half);

        let [probe, other, next] = [(); 3].map(|()| self.builder.create_block());
        let number = self.builder.append_block_param(probe, I64);
        self.builder.ins().jump(probe, &[hash.into()]);
        self.builder.switch_to_block(probe);
        let mask = load(self, view, offset_of!(LayerView, last_chunk));
        let number = self.builder.ins().band(number, mask);
        let entry = self.indexed(table, number, size_of::<ChunkEntry>() as i64);
        let start = load(self, entry, offset_of!(ChunkEntry, start));
        for (axis, wanted) in chunk.into_iter().enumerate() {
            let held = load(self, entry, offset_of!(ChunkEntry, chunk) + axis * size_of::<i64>());
            let is_same = self.builder.ins().icmp(IntCC::Equal, held, wanted);
            self.require_or_leave(is_same, other);
        }
        self.builder.ins().jump(next, &[]);

        self.builder.switch_to_block(other);
        let vacant = self.int(ChunkEntry::VACANT.start as i64);
        let is_vacant = self.builder.ins().icmp(IntCC::Equal, start, vacant);
        let following = self.builder.ins().iadd(number, one);
        self.builder.ins().brif(is_vacant, absent, &[], probe, &[following.into()]);
        self.builder.set_cold_block(other);

        self.builder.switch_to_block(next);
        let [column, row] = place.map(|index| self.builder.ins().band(index, last));
        let row = self.indexed(start, row, 1 << CHUNK_BITS);
        let index = self.builder.ins().iadd(row, column);
        let count = load(self, view, offset_of!(LayerView, chunked_cells));
        self.require_below(index, count, absent);
        let cells = load(self, view, offset_of!(LayerView, cells));
        self.indexed(cells, index, size_of::<u32>() as i64)
    }

    /// `LayerView::set`.
    pub(super) fn set_cell(&mut self, ty: Type, arguments: &[Value], instruction: &Instruction) {
        let &[_, _, x, y, id, view] = arguments else { unreachable!("it has six arguments") };
        self.quick_or_slow(
            |this, slow| {
                let (cell, ids) = (
                    this.cell(view, [x, y], offset_of!(LayerView, writable_height), slow),
                    this.int(i64::from(MAX_CELL) + 1),
                );
                this.require_below(id, ids, slow);
                this.builder.ins().istore32(this.regions.elements, id, cell, 0);
                id
            },
            |this| {
                this.call_routine(Self::call_rarely, Routine::SetCell, ty, &arguments[..5], instruction);
                id
            },
        );
    }

    /// The optimiser asks for a view again after whatever may change it, so the loads through one can leave a loop.
    fn cell(&mut self, view: Value, [x, y]: [Value; 2], height: usize, outside: Block) -> Value {
        let [cells, width, height] = [offset_of!(LayerView, cells), offset_of!(LayerView, width), height]
            .map(|offset| self.builder.ins().load(I64, UNCHANGING, view, offset as i32));
        self.require_below(x, width, outside);
        self.require_below(y, height, outside);
        let before = self.builder.ins().imul(y, width);
        let row = self.indexed(cells, before, size_of::<u32>() as i64);
        self.indexed(row, x, size_of::<u32>() as i64)
    }
}
