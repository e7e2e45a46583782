//! How long a one-line script takes from launch to exit.

use std::fs;
use std::path::Path;

use crate::contender::Contender;
use crate::{Result, table, timing};

/// Odd, so that one run is the median.
const RUNS: u32 = 201;

pub fn report(backends: &[Contender], scratch: &Path) -> Result<()> {
    let stem = scratch.join("startup");
    for extension in ["chasm", "lua"] {
        fs::write(stem.with_extension(extension), "print(\"hello\")\n")?;
    }
    let lua = Contender::lua().if_installed();
    let contenders: Vec<&Contender> = backends.iter().chain(&lua).collect();
    let times = timing::race(&contenders, &stem, "hello\n", RUNS, scratch)?;

    let title = format!("Start-up in milliseconds, median of {RUNS}:");
    table::heading(&title, "script", contenders.iter().map(|contender| &contender.label));
    table::row("one line", times.iter().map(|times| format!("{:.2}", times[times.len() / 2] * 1000.0)));
    println!();
    Ok(())
}
