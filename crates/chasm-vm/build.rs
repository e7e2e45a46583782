//! Decides whether handlers may jump straight to one another; see `machine.rs`.

/// Nothing promises that a call becomes a jump, so this lists only where `.ci/checks/dispatch` reads the machine code.
const CHECKED_TARGETS: [&str; 1] = ["x86_64-unknown-linux-gnu"];

fn main() {
    let setting = |name| std::env::var(name).unwrap_or_default();
    let is_set = |name| std::env::var_os(name).is_some();
    let is_checked = CHECKED_TARGETS.contains(&setting("TARGET").as_str()) && setting("OPT_LEVEL") == "3";
    // These put code after the call.
    let is_instrumented = is_set("CARGO_CFG_DEBUG_ASSERTIONS")
        || ["sanitizer", "instrument-", "profile-generate"]
            .iter()
            .any(|flag| setting("CARGO_ENCODED_RUSTFLAGS").contains(flag));
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(threaded)");
    if is_checked && !is_instrumented && !is_set("CARGO_FEATURE_LOOP_DISPATCH") {
        println!("cargo::rustc-cfg=threaded");
    }
}
