//! Compile speed: `chasm run` on large programs that do almost nothing.

use std::fs;
use std::path::Path;

use crate::contender::Contender;
use crate::{Result, generate, table, timing};

pub fn report(backends: &[Contender], runs: u32, scratch: &Path) -> Result<()> {
    let contenders: Vec<&Contender> = backends.iter().collect();
    let stem = scratch.join("generated");
    let title = format!("Lines compiled in a second by `chasm run`, best of {runs}:");
    table::heading(&title, "program", backends.iter().map(|backend| &backend.label));
    for lines in [10_000, 100_000] {
        fs::write(stem.with_extension("chasm"), generate::program(lines))?;
        let times = timing::race(&contenders, &stem, generate::OUTPUT, runs, scratch)?;
        table::row(&format!("{lines} lines"), times.iter().map(|times| format!("{:.0}", lines as f64 / times[0])));
    }
    println!();
    Ok(())
}
