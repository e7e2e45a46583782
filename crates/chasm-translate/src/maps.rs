//! Map searches. Most end at the first bucket, so that one is looked at inline.

use std::mem::offset_of;

use chasm_ir::{Place, Value};
use chasm_runtime::calls::Helper;
use chasm_runtime::heap::{EMPTY_BUCKET, Header, MapObject};
use chasm_types::arithmetic::Binary;
use chasm_types::{MAP_ENTRY_PREFIX, Type};

use crate::{Region, Target, Test, Width, memory};

pub fn find<T: Target>(code: &mut T, ty: Type, source: Value, key: &[T::Value]) -> T::Value {
    let (map, is_text) = (crate::value(code, source), code.source().program.types.has_text_in_keys(ty));
    if is_text && key.len() > 1 {
        return search(code, ty, map, key, is_text);
    }
    code.merged(Width::Int, |code, done| {
        code.attempt(done, |code, slow| {
            let hash = if is_text { known_hash(code, key[0], slow) } else { hash(code, map, key) };
            let [buckets, mask] = [offset_of!(MapObject, buckets), offset_of!(MapObject, mask)]
                .map(|offset| code.load(Width::Address, Region::Shapes, map, offset));
            let position = code.binary(Binary::And, hash, mask);
            let bucket = code.indexed(buckets, position, size_of::<u64>());
            let bucket = code.load(Width::Int, Region::Shapes, bucket, 0);
            let (empty, absent) = (code.int(EMPTY_BUCKET as i64), code.int(-1));
            let is_taken = code.test(Test::NotEqual, bucket, empty);
            code.require_or_give(is_taken, done, absent);
            let entry = code.lower_half(bucket);
            for (&word, offset) in key.iter().zip(MAP_ENTRY_PREFIX..) {
                let stored = memory::load_element(code, Place { container: ty, offset }, source, entry, Width::Int);
                let is_same = code.test(Test::Equal, stored, word);
                code.require(is_same, slow);
            }
            entry
        });
        search(code, ty, map, key, is_text)
    })
}

fn search<T: Target>(code: &mut T, ty: Type, map: T::Value, key: &[T::Value], is_text: bool) -> T::Value {
    let &[only] = key else {
        let key = code.stage(key, 0);
        return code.call_runtime(Helper::Find.into(), &[map, key]);
    };
    let stride = code.int(code.source().program.types.stride(ty) as i64);
    let find = if is_text { Helper::FindText } else { Helper::FindWord };
    code.call_runtime(find.into(), &[map, stride, only])
}

fn known_hash<T: Target>(code: &mut T, text: T::Value, unknown: T::Label) -> T::Value {
    let hash = code.load(Width::Bits32, Region::Shapes, text, offset_of!(Header, extra));
    code.require(hash, unknown);
    hash
}

/// `Map::hash`.
fn hash<T: Target>(code: &mut T, map: T::Value, words: &[T::Value]) -> T::Value {
    let [seed, factor] = [offset_of!(MapObject, seed), offset_of!(MapObject, factor)]
        .map(|offset| code.load(Width::Int, Region::Shapes, map, offset));
    let state = words.iter().fold(seed, |state, &word| {
        let word = code.binary(Binary::Xor, word, state);
        let (low, high) = (code.binary(Binary::Multiply, word, factor), code.multiply_high(word, factor));
        code.binary(Binary::Xor, low, high)
    });
    code.upper_half(state)
}
