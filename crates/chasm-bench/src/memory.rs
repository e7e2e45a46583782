//! Peak memory of long runs, which must not grow with their length.

use crate::table::{self, Table};
use crate::{Bench, Result, timing};

/// In each, `$n` is how many times it goes round.
const PROGRAMS: [(&str, &str); 2] = [
    (
        "Loop turns that make a string and an array",
        r#"n = 0  for i in 0..$n do s = "turn #{i}"  a = [i, s.len]  n += a[1] end  print(n)"#,
    ),
    (
        "Frames that store and draw a fresh string",
        r#"@frame = 0  @label = ""
        def on_tick(dt :: float) do @frame += 1  @label = "frame #{@frame}"  if @frame == $n do quit() end end
        def on_draw() do draw_text(@label, 0, 0, 20, :white) end"#,
    ),
];

pub fn report(bench: &Bench) -> Result<()> {
    let counts = ["1000", "1000000"];
    let table = Table::new("Peak resident megabytes of the whole process:", "How many", counts);
    for (name, source) in PROGRAMS {
        let peak = |count: &str| -> Result<String> {
            let file = bench.write("memory.chasm", source.replace("$n", count))?;
            Ok(table::figure(timing::finish(bench.run(&file).arg("--headless"))?.peak_bytes as f64 / 1e6))
        };
        table.row(name, [peak(counts[0])?, peak(counts[1])?]);
    }
    Ok(())
}
