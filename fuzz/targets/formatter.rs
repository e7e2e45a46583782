//! Whatever parses can be formatted, and formatting it again changes nothing.

#![no_main]

libfuzzer_sys::fuzz_target!(|source: &str| {
    match chasm_format::format(source) {
        Ok(formatted) => assert_eq!(chasm_format::format(&formatted).ok(), Some(formatted)),
        Err(errors) => assert!(!errors[0].title.contains("would change"), "the safety net was needed"),
    }
});
