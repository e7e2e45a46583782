//! The standard modules, built into the binary as Chasm source.

/// Each module's import name and source.
pub const MODULES: &[(&str, &str)] = &[
    ("actions", include_str!("actions.chasm")),
    ("animation", include_str!("animation.chasm")),
    ("camera", include_str!("camera.chasm")),
    ("collections", include_str!("collections.chasm")),
    ("effects", include_str!("effects.chasm")),
    ("io", include_str!("io.chasm")),
    ("light", include_str!("light.chasm")),
    ("math", include_str!("math.chasm")),
    ("particles", include_str!("particles.chasm")),
    ("platformer", include_str!("platformer.chasm")),
    ("random", include_str!("random.chasm")),
    ("spatial", include_str!("spatial.chasm")),
    ("string", include_str!("string.chasm")),
    ("timer", include_str!("timer.chasm")),
    ("tween", include_str!("tween.chasm")),
    ("ui", include_str!("ui.chasm")),
    ("vector", include_str!("vector.chasm")),
];

/// The module that has the arrays' methods. It joins a program that may call one, without an import.
pub const PRELUDE: (&str, &str) = ("arrays", include_str!("arrays.chasm"));

/// The module that has `Pixel`, `Rgba` and `set_shader`. It joins a program in the same way.
pub const SHADERS: (&str, &str) = ("shaders", include_str!("shaders.chasm"));

/// The module that has `Task` and the functions that wait. It joins a program in the same way.
pub const TASKS: (&str, &str) = ("tasks", include_str!("tasks.chasm"));

/// The module that has the methods of `Tilemap` that no builtin can be. It joins a program in the same way.
pub const TILEMAPS: (&str, &str) = ("tilemaps", include_str!("tilemaps.chasm"));

/// The names in [`PRELUDE`], once for each overload.
pub fn array_methods() -> impl Iterator<Item = &'static str> {
    PRELUDE.1.lines().filter_map(|line| line.strip_prefix("def ")?.split('[').next())
}
