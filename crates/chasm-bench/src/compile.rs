//! What compiling costs a large program, and how well `auto` chooses between the back ends.

use crate::contender::Contender;
use crate::table::{self, Table};
use crate::{Bench, Result, generate, timing};

const LINES: usize = 6000;

/// Work that machine code shortens.
const WORK: &str = "\
@cells = array_fixed(1000, 1)
def work(rounds :: int) do
  for round in 0..rounds do
    for i in 0..1000 do @cells[i] = bit_and(@cells[i] * 5 + i + round, 1023) end
  end
end
";

const GAME: &str = "\
def on_draw() do
  system0(args().len)
  work(100)
end
";

pub fn report(bench: &Bench) -> Result<()> {
    let backends = ["vm", "jit", "auto"].map(|backend| Contender::chasm(&bench.chasm, backend));
    let title = format!("Milliseconds for `chasm run` on generated programs, best of {}:", bench.timer.runs);
    let table = Table::new(&title, "Program", backends.iter().map(|backend| &backend.label));
    for (lines, millions) in [(LINES, 0), (LINES, 50), (LINES, 500), (10 * LINES, 0)] {
        let main = generate::MAIN.replace("  print", &format!("  work({millions} * 1000)\n  print"));
        let file = bench.write("large.chasm", generate::program(lines, &(main + WORK)))?;
        let mut commands = backends.each_ref().map(|backend| backend.command(&file));
        let times = bench.timer.best(&mut commands, Some(generate::OUTPUT))?;
        table.row(&format!("{lines} lines, {millions} million loop turns"), times.into_iter().map(table::milliseconds));
    }
    drop(table);

    let title = format!("Milliseconds of script time in 2000 frames of a game of {LINES} lines:");
    let table = Table::new(&title, "Back end", ["Median", "Worst"]);
    let file = bench.write("large.chasm", generate::program(LINES, &[GAME, WORK].concat()))?;
    for backend in &backends {
        let mut game = backend.command(&file);
        game.args(["--headless", "--stats", "--frames", "2000"]);
        let [median, _, worst] = bench.timer.least(|| timing::finish(&mut game)?.figures("tick + draw"))?;
        table.row(&backend.label, [median, worst].map(table::figure));
    }
    Ok(())
}
