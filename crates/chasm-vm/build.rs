//! Decides whether handlers may jump straight to one another; see `machine.rs`.

fn main() {
    let setting = |name| std::env::var(name).unwrap_or_default();
    let is_optimised = matches!(setting("OPT_LEVEL").as_str(), "2" | "3");
    // Elsewhere a handler's arguments do not all fit in registers, or there are no tail calls.
    let has_tail_calls = match setting("CARGO_CFG_TARGET_ARCH").as_str() {
        "x86_64" => setting("CARGO_CFG_TARGET_OS") != "windows",
        architecture => architecture == "aarch64",
    };
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(threaded)");
    if is_optimised && has_tail_calls && std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        println!("cargo::rustc-cfg=threaded");
    }
}
