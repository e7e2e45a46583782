//! How the player is linked.

/// A browser's own stack, of about 1 MB, is full long before this one.
const STACK_BYTES: usize = 16 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name, value| std::env::var(name).is_ok_and(|found| found == value);
    if is("CARGO_CFG_TARGET_FAMILY", "wasm") {
        // A compiled script adds its functions to the player's table.
        for flag in ["--export-table", "--growable-table", &format!("-zstack-size={STACK_BYTES}")] {
            println!("cargo::rustc-link-arg-bin=chasm-web={flag}");
        }
        // Each call otherwise keeps five bytes for its target. The linker allows this only without debugging data.
        if is("PROFILE", "release") && is("DEBUG", "false") {
            println!("cargo::rustc-link-arg-bins=--compress-relocations");
        }
    }
}
