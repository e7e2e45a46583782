//! The standard modules, built into the binary as Chasm source.

/// Each module's import name and source.
pub const MODULES: &[(&str, &str)] = &[
    ("animation", include_str!("animation.chasm")),
    ("camera", include_str!("camera.chasm")),
    ("collections", include_str!("collections.chasm")),
    ("io", include_str!("io.chasm")),
    ("math", include_str!("math.chasm")),
    ("particles", include_str!("particles.chasm")),
    ("platformer", include_str!("platformer.chasm")),
    ("string", include_str!("string.chasm")),
    ("timer", include_str!("timer.chasm")),
    ("tween", include_str!("tween.chasm")),
    ("vector", include_str!("vector.chasm")),
];
