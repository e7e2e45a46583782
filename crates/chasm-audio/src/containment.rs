//! Symphonia panics on some malformed files, such as a Vorbis floor with two points at one place. That is the file's
//! fault, so it must end neither the game nor the audio thread, and must not be reported as a crash.

use std::cell::Cell;
use std::panic;
use std::sync::Once;

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// The result of `decode`, unless it panics. The caller must then drop the decoder.
pub fn contain<T>(decode: impl FnOnce() -> T) -> Option<T> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |information| match IS_DECODING.get() {
            true => chasm_platform::console::end_if_panics_abort(|| "a sound's file is damaged".into()),
            false => report(information),
        }));
    });
    IS_DECODING.set(true);
    let result = chasm_platform::process::unless_it_panics(decode);
    IS_DECODING.set(false);
    result
}

#[test]
fn a_panic_becomes_none() {
    assert_eq!(contain(|| 7), Some(7));
    assert_eq!(contain(|| panic!("a bad file")), None::<()>);
    assert!(!IS_DECODING.get());
}
