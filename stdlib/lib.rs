//! The standard modules, built into the binary as Chasm source.

/// Each module's import name and source.
pub const MODULES: &[(&str, &str)] = &[
    ("collections", include_str!("collections.chasm")),
    ("io", include_str!("io.chasm")),
    ("math", include_str!("math.chasm")),
    ("string", include_str!("string.chasm")),
];
