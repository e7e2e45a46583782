//! Map searches. Most end at the first bucket, so that one is looked at inline.

use std::mem::offset_of;

use chasm_ir::Place;
use chasm_runtime::calls::Helper;
use chasm_runtime::heap::{EMPTY_BUCKET, Header, MapObject};
use chasm_types::{MAP_ENTRY_PREFIX, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

use super::{SLOT_BYTES, Translator};

impl Translator<'_, '_> {
    pub(super) fn find(&mut self, ty: Type, sources: &[chasm_ir::Value], arguments: &[Value]) -> Value {
        let (map, key) = (arguments[0], &arguments[1..]);
        let is_text = self.unit.program.types.has_text_in_keys(ty);
        if is_text && key.len() > 1 {
            return self.search(ty, map, key, is_text);
        }
        self.merged(|this, done| {
            let search = this.builder.create_block();
            this.builder.set_cold_block(search);
            let hash = if is_text {
                let hash = this.builder.ins().uload32(this.regions.shapes, key[0], offset_of!(Header, extra) as i32);
                this.require_or_leave(hash, search);
                hash
            } else {
                this.hash(map, key)
            };
            let [buckets, mask] = this.map_fields(map, [offset_of!(MapObject, buckets), offset_of!(MapObject, mask)]);
            let position = this.builder.ins().band(hash, mask);
            let bucket = this.indexed(buckets, position, SLOT_BYTES.into());
            let bucket = this.builder.ins().load(I64, this.regions.shapes, bucket, 0);
            let (empty, absent) = (this.int(EMPTY_BUCKET as i64), this.int(-1));
            let is_taken = this.builder.ins().icmp(IntCC::NotEqual, bucket, empty);
            this.require(is_taken, done, absent);
            let entry = this.builder.ins().ireduce(I32, bucket);
            let entry = this.builder.ins().uextend(I64, entry);
            for (&word, offset) in key.iter().zip(MAP_ENTRY_PREFIX..) {
                let stored = this.load_element(Place { container: ty, offset }, sources[0], entry, I64);
                let is_same = this.builder.ins().icmp(IntCC::Equal, stored, word);
                this.require_or_leave(is_same, search);
            }
            this.builder.ins().jump(done, &[entry.into()]);
            this.builder.switch_to_block(search);
            this.search(ty, map, key, is_text)
        })
    }

    fn search(&mut self, ty: Type, map: Value, key: &[Value], is_text: bool) -> Value {
        let &[only] = key else {
            let key = self.stage(key, 0);
            return self.call_runtime(Helper::Find.into(), &[map, key]);
        };
        let stride = self.int(self.unit.program.types.stride(ty) as i64);
        let find = if is_text { Helper::FindText.into() } else { Helper::FindWord.into() };
        self.call_runtime(find, &[map, stride, only])
    }

    fn map_fields(&mut self, map: Value, offsets: [usize; 2]) -> [Value; 2] {
        offsets.map(|offset| self.builder.ins().load(I64, self.regions.shapes, map, offset as i32))
    }

    /// `Map::hash`.
    fn hash(&mut self, map: Value, words: &[Value]) -> Value {
        let [seed, factor] = self.map_fields(map, [offset_of!(MapObject, seed), offset_of!(MapObject, factor)]);
        let half = self.int(32);
        let state = words.iter().fold(seed, |state, &word| {
            let word = self.builder.ins().bxor(word, state);
            let (low, high) = (self.builder.ins().imul(word, factor), self.builder.ins().umulhi(word, factor));
            self.builder.ins().bxor(low, high)
        });
        self.builder.ins().ushr(state, half)
    }
}
