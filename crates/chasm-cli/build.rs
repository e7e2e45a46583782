//! Tells `chasm build` where the players' sources are, and what they held when this command was made of them.

#[path = "src/build/sources.rs"]
mod sources;

use std::path::Path;

fn main() {
    let setting = |name| std::env::var(name).unwrap_or_default();
    let package = setting("CARGO_MANIFEST_DIR");
    let workspace = Path::new(&package).ancestors().nth(2).unwrap_or(Path::new(""));
    println!("cargo::rerun-if-changed=build.rs");
    for part in sources::parts(workspace).unwrap_or_default() {
        println!("cargo::rerun-if-changed={}", part.display());
    }
    println!("cargo::rustc-env=CHASM_SOURCES={}", workspace.display());
    println!("cargo::rustc-env=CHASM_FINGERPRINT={}", sources::fingerprint(workspace).unwrap_or_default());
    println!("cargo::rustc-env=CHASM_TRIPLE={}", setting("TARGET"));
    // What chasm-player's build script has found.
    if let Ok(argument) = std::env::var("DEP_CHASM_PLAYER_STACK") {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}
