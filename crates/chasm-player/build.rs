//! Gives the main thread as much stack on Windows as it has elsewhere.

const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let argument = match std::env::var("TARGET").unwrap_or_default() {
        target if target.ends_with("windows-msvc") => format!("/STACK:{STACK_BYTES}"),
        target if target.contains("windows") => format!("-Wl,--stack,{STACK_BYTES}"),
        _ => return,
    };
    println!("cargo::rustc-link-arg-bins={argument}");
    // For the build script of the command.
    println!("cargo::metadata=stack={argument}");
}
