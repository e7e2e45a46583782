//! What the game workloads pay for a profile, and for the locals of a fault.

use crate::table::{self, Table};
use crate::{Bench, Result, inputs, suite};

const FLAGS: [&str; 2] = ["--profile", "--debug"];

pub fn report(bench: &Bench) -> Result<()> {
    let title = format!("Time with a flag against time without, best of {}:", bench.timer.runs);
    let (table, mut rows) = (Table::new(&title, "Program", FLAGS), Vec::new());
    for name in bench.select(suite::game_workloads().collect(), |name| name.to_string())? {
        let program = bench.folder.join("programs").join(name).with_extension("chasm");
        let mut commands = [(); FLAGS.len() + 1].map(|()| bench.run(&program));
        commands[1..].iter_mut().zip(FLAGS).for_each(|(command, flag)| _ = command.arg(flag));
        let times = bench.timer.best(&mut commands, Some(&inputs::read(&program.with_extension("out"))?))?;
        let ratios = Vec::from_iter(times[1..].iter().map(|time| time / times[0]));
        table.row(name, ratios.iter().copied().map(table::times));
        rows.push(ratios);
    }
    let mean = |flag: usize| table::geometric_mean(rows.iter().map(|ratios| ratios[flag]));
    table.row("Geometric mean", (0..FLAGS.len()).map(mean).map(table::times));
    Ok(())
}
