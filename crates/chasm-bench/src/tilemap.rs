//! The tilemap engine: large and endless maps beside a small one, `m.get` beside an array, and searches beside Lua and libtcod.

use std::process::Command;

use crate::contender::Contender;
use crate::table::Table;
use crate::timing::finish;
use crate::{Bench, Result};

pub fn report(bench: &Bench) -> Result<()> {
    let luajit = Contender::luajit().if_installed();
    let table = Table::of_targets(&format!("Tilemaps, best of {}:", bench.timer.runs));

    let frame = |words: &[&str]| {
        let mut game = bench.run(&bench.folder.join("games/scrolling.chasm"));
        finish(game.args(["--headless", "--stats", "--frames", "2000", "--"]).args(words))?.figure("tick + draw")
    };
    let [large, small, endless] =
        bench.timer.least(|| Ok([frame(&["4096"])?, frame(&["128"])?, frame(&["4096", "endless"])?]))?;
    table.target("A frame of a 4096 x 4096 map, against 128 x 128 (ms)", [large, small], 1.3);
    table.target("A frame of an endless map, against one with edges (ms)", [endless, large], 1.3);

    for backend in &bench.backends {
        let reads = |words: &[&str]| finish(backend.command(&bench.folder.join("tilemap/reads.chasm")).args(words));
        let [map, array, endless] = bench.timer.least(|| {
            let finished = reads(&[])?;
            Ok([finished.figure("map")?, finished.figure("array")?, reads(&["--", "endless"])?.figure("map")?])
        })?;
        table.target(&format!("`m.get` on {}, against an array read (ns)", backend.label), [map, array], 1.5);
        table.target("The same on an endless map, against one with edges (ns)", [endless, map], 2.0);
    }
    searches(bench, &table)?;

    let (Some(chasm), Some(luajit)) = (bench.backends.last(), luajit) else { return Ok(()) };
    let programs = [("A*", "tilemap/astar"), ("Autotiling", "tilemap/autotile"), ("5,000 movers", "tilemap/movers")];
    for (name, stem) in programs {
        let times = bench.time_program(&[chasm, &luajit], &bench.folder.join(stem))?;
        table.target(&format!("{name}, against LuaJIT (ms)"), [times[0] * 1000.0, times[1] * 1000.0], 1.0 / 3.0);
    }
    Ok(())
}

fn searches(bench: &Bench, table: &Table) -> Result<()> {
    const SEARCHES: [&str; 6] =
        ["Field, 4 ways", "Field, 8 ways", "Path, 4 ways", "Path, 8 ways", "Sight, 20 cells", "Sight, no limit"];
    let has_libtcod = finish(Command::new("python3").args(["-c", "import tcod"])).is_ok();
    let measure = |command: &mut Command| bench.timer.least(|| finish(command)?.figures::<6>("searches"));
    for side in ["256", "1000"] {
        let mut script = bench.run(&bench.folder.join("tilemap/searches.chasm"));
        let ours = measure(script.args(["--", side]))?;
        if has_libtcod {
            let theirs = measure(Command::new("python3").arg(bench.folder.join("tilemap/libtcod.py")).arg(side))?;
            for (index, name) in SEARCHES.iter().enumerate() {
                table.target(
                    &format!("{name}, {side} x {side}, against libtcod (µs)"),
                    [ours[index], theirs[index]],
                    0.5,
                );
            }
        }
        let [repair, by_first, by_last] = bench.timer.least(|| finish(&mut script)?.figures("fields"))?;
        table.target(
            &format!("The median repair, {side} x {side}, against a whole field (µs)"),
            [repair, ours[0]],
            0.05,
        );
        table.target(
            &format!("Reading the 60th field, {side} x {side}, against the first (ns)"),
            [by_last, by_first],
            1.3,
        );
    }
    if !has_libtcod {
        eprintln!("Skipped libtcod: python3 cannot import `tcod`.");
    }
    Ok(())
}
