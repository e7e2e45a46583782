//! JSON in strings.

use crate::builtin::AnyValue;
use crate::heap::Text;
use crate::snapshot::data;
use crate::{Restored, Runtime, Stop, Wanted};

crate::builtins! {
    pub static JSON;

    /// The value that some JSON spells, as the type that is expected, or `nil` if it is not JSON or does not fit. It is
    /// matched as by `load_data`.
    ///
    ///   reply :: ?Reply = parse_json(text)
    ///   if reply = parse_json[Reply](text) do print(reply) end
    fn parse_json(runtime: &mut Runtime, text: &[u8], wanted: Wanted<'_, true>) -> Result<Restored, Stop> {
        wanted.parse_json(runtime, text)
    }

    /// Plain JSON on one line, which `parse_json` reads back. A function, a cycle or a string that is not UTF-8 is a fault.
    fn to_json(runtime: &mut Runtime, value: AnyValue<'_>) -> Result<Text, Stop> {
        // SAFETY: the argument is borrowed for the call.
        unsafe { data::to_json(runtime, value.ty, value.slots) }
    }
}
