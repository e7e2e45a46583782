//! Any text parses without a panic, and every message points into it.

#![no_main]

libfuzzer_sys::fuzz_target!(|source: &str| {
    let parsed = chasm_syntax::parse(source, chasm_syntax::FileId::default());
    for label in parsed.diagnostics.iter().flat_map(|diagnostic| &diagnostic.labels) {
        assert!(source.get(label.span.range()).is_some(), "{label:?} is not a piece of the source");
    }
    assert!(!parsed.abandoned || !parsed.diagnostics.is_empty(), "the file was given up without a word");
});
