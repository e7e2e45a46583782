//! The tilemap engine: a large map beside a small one, `m.get` beside an array, and searches beside Lua.

use crate::contender::Contender;
use crate::table::Table;
use crate::timing::finish;
use crate::{Bench, Result};

pub fn report(bench: &Bench) -> Result<()> {
    let luajit = Contender::luajit().if_installed();
    let table = Table::of_targets(&format!("Tilemaps, best of {}:", bench.timer.runs));

    let frame = |side: &str| {
        let mut game = bench.run(&bench.folder.join("games/scrolling.chasm"));
        finish(game.args(["--headless", "--stats", "--frames", "2000", "--", side]))?.figure("tick + draw")
    };
    let frames = bench.timer.least(|| Ok([frame("4096")?, frame("128")?]))?;
    table.target("A frame of a 4096 x 4096 map, against 128 x 128 (ms)", frames, 1.3);

    for backend in &bench.backends {
        let reads = bench.timer.least(|| {
            let finished = finish(&mut backend.command(&bench.folder.join("tilemap/reads.chasm")))?;
            Ok([finished.figure("map")?, finished.figure("array")?])
        })?;
        table.target(&format!("`m.get` on {}, against an array read (ns)", backend.label), reads, 1.5);
    }

    let (Some(chasm), Some(luajit)) = (bench.backends.last(), luajit) else { return Ok(()) };
    for (name, stem) in [("A*", "tilemap/astar"), ("Autotiling", "tilemap/autotile")] {
        let times = bench.time_program(&[chasm, &luajit], &bench.folder.join(stem))?;
        table.target(&format!("{name}, against LuaJIT (ms)"), [times[0] * 1000.0, times[1] * 1000.0], 1.0 / 3.0);
    }
    Ok(())
}
