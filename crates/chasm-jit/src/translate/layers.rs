//! A host object's cells, as inline loads and stores through a `LayerView`.

use std::mem::offset_of;

use chasm_ir::Instruction;
use chasm_runtime::calls::Helper;
use chasm_runtime::heap::{LayerView, NO_LAYER, Object};
use chasm_types::grid::MAX_CELL;
use chasm_types::{Routine, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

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
        self.quick_or_slow(
            |this, slow| {
                let (cell, mask) = (this.cell(view, x, y, slow), this.int(MAX_CELL.into()));
                let cell = this.builder.ins().uload32(this.regions.elements, cell, 0);
                this.builder.ins().band(cell, mask)
            },
            |this| {
                let no_layer = this.int((&raw const NO_LAYER).expose_provenance() as i64);
                let is_unknown = this.builder.ins().icmp(IntCC::Equal, view, no_layer);
                this.rarely(is_unknown, |this| {
                    this.call_routine(Self::call_rarely, Routine::FindLayer, ty, &[map, name], instruction)
                });
                this.int(0)
            },
        )
    }

    /// `LayerView::set`.
    pub(super) fn set_cell(&mut self, ty: Type, arguments: &[Value], instruction: &Instruction) {
        let &[_, _, x, y, id, view] = arguments else { unreachable!("it has six arguments") };
        self.quick_or_slow(
            |this, slow| {
                let (cell, ids) = (this.cell(view, x, y, slow), this.int(i64::from(MAX_CELL) + 1));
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
    fn cell(&mut self, view: Value, x: Value, y: Value, outside: Block) -> Value {
        let [cells, width, height] =
            [offset_of!(LayerView, cells), offset_of!(LayerView, width), offset_of!(LayerView, height)]
                .map(|offset| self.builder.ins().load(I64, UNCHANGING, view, offset as i32));
        self.require_below(x, width, outside);
        self.require_below(y, height, outside);
        let before = self.builder.ins().imul(y, width);
        let row = self.indexed(cells, before, size_of::<u32>() as i64);
        self.indexed(row, x, size_of::<u32>() as i64)
    }
}
