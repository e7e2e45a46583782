//! Map searches. Most end at the first bucket, so that one is looked at inline.

use std::mem::offset_of;

use chasm_ir::Place;
use chasm_runtime::heap::{EMPTY_BUCKET, Header, MapObject, WORD_FACTOR};
use chasm_types::{MAP_ENTRY_PREFIX, SlotKind, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

use super::{SLOT_BYTES, Translator};
use crate::support;

impl Translator<'_, '_> {
    pub(super) fn find(&mut self, ty: Type, sources: &[chasm_ir::Value], arguments: &[Value]) -> Value {
        let &[map, key] = arguments else {
            let key = self.stage(&arguments[1..], 0);
            return self.call_runtime(support::find as *const (), &[arguments[0], key]);
        };
        let is_text = self.function.kind(sources[1]) == SlotKind::Reference;
        self.merged(|this, done| {
            let search = this.builder.create_block();
            this.builder.set_cold_block(search);
            let hash = if is_text {
                let hash = this.builder.ins().uload32(this.regions.shapes, key, offset_of!(Header, extra) as i32);
                this.require_or_leave(hash, search);
                hash
            } else {
                this.word_hash(map, key)
            };
            let [buckets, mask] = [offset_of!(MapObject, buckets), offset_of!(MapObject, mask)]
                .map(|offset| this.builder.ins().load(I64, this.regions.shapes, map, offset as i32));
            let position = this.builder.ins().band(hash, mask);
            let bucket = this.indexed(buckets, position, SLOT_BYTES.into());
            let bucket = this.builder.ins().load(I64, this.regions.shapes, bucket, 0);
            let (empty, absent) = (this.int(EMPTY_BUCKET as i64), this.int(-1));
            let is_taken = this.builder.ins().icmp(IntCC::NotEqual, bucket, empty);
            this.require(is_taken, done, absent);
            let entry = this.builder.ins().ireduce(I32, bucket);
            let entry = this.builder.ins().uextend(I64, entry);
            let stored = this.load_element(Place { container: ty, offset: MAP_ENTRY_PREFIX }, sources[0], entry, I64);
            let is_same = this.builder.ins().icmp(IntCC::Equal, stored, key);
            this.builder.ins().brif(is_same, done, &[entry.into()], search, &[]);

            this.builder.switch_to_block(search);
            let stride = this.int(this.unit.program.types.stride(ty) as i64);
            let find = if is_text { support::find_text as *const () } else { support::find_word as *const () };
            this.call_runtime(find, &[map, stride, key])
        })
    }

    /// `Map::word_hash`.
    fn word_hash(&mut self, map: Value, word: Value) -> Value {
        let seed = self.builder.ins().load(I64, self.regions.shapes, map, offset_of!(MapObject, seed) as i32);
        let (word, factor) = (self.builder.ins().bxor(word, seed), self.int(WORD_FACTOR as i64));
        let (low, high) = (self.builder.ins().imul(word, factor), self.builder.ins().umulhi(word, factor));
        let (folded, half) = (self.builder.ins().bxor(low, high), self.int(32));
        self.builder.ins().ushr(folded, half)
    }
}
