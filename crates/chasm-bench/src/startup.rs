//! How long a one-line script takes from launch to exit.

use crate::contender::Contender;
use crate::table::{self, Table};
use crate::timing::Timer;
use crate::{Bench, Result};

/// Odd, so that one run is the median.
const RUNS: u32 = 201;

pub fn report(bench: &Bench) -> Result<()> {
    for name in ["startup.chasm", "startup.lua"] {
        bench.write(name, "print(\"hello\")\n")?;
    }
    let lua = Contender::lua().if_installed();
    let contenders: Vec<&Contender> = bench.backends.iter().chain(&lua).collect();
    let mut commands = bench.commands(&contenders, &bench.scratch.path().join("startup"))?;
    let times = Timer { runs: RUNS, ..bench.timer }.race(&mut commands, Some("hello\n"))?;

    let title = format!("Milliseconds from launch to exit, median of {RUNS}:");
    let table = Table::new(&title, "Script", contenders.iter().map(|contender| &contender.label));
    table.row("One line", times.iter().map(|times| table::milliseconds(times[times.len() / 2])));
    Ok(())
}
