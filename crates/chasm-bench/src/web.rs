//! The game workloads as WebAssembly under node, beside native code and Lua.

use std::process::Command;

use crate::contender::Contender;
use crate::table::{self, Table};
use crate::{Bench, Result, suite, timing};

pub fn report(bench: &Bench) -> Result<()> {
    let (empty, site) = (bench.write("empty.chasm", "print(0)")?, bench.scratch.path().join("site"));
    bench.write("empty.lua", "print(0)")?;
    let mut build = Command::new(&bench.chasm);
    if let Err(error) = timing::finish(build.arg("build").arg(&empty).args(["--target", "web", "-o"]).arg(&site)) {
        println!("Skipped the web: {error}\n");
        return Ok(());
    }
    let runner = bench.folder.join("../crates/chasm-web/node/run.js");
    let Some(web) = Contender::under_node(&runner, &site.join("player.wasm")).if_installed() else { return Ok(()) };
    let peers = [Contender::luajit().if_installed(), Contender::wasmoon()];
    let contenders: Vec<&Contender> =
        [&web].into_iter().chain(bench.backends.last()).chain(peers.iter().flatten()).collect();
    // Most of it is node's own, which a page does not have.
    let start_ups = bench.timer.best(&mut bench.commands(&contenders, &empty.with_extension(""))?, None)?;

    let against = contenders[1..].iter().map(|peer| format!("web against {}", peer.label));
    let title = format!("Milliseconds more than an empty program takes, best of {}:", bench.timer.runs);
    let table = Table::new(&title, "Program", contenders.iter().map(|one| one.label.clone()).chain(against));
    table.row("An empty program", start_ups.iter().copied().map(table::milliseconds));
    let mut rows = Vec::new();
    for name in bench.select(suite::game_workloads().collect(), |name| name.to_string())? {
        let whole = bench.time_program(&contenders, &bench.folder.join("programs").join(name))?;
        let times: Vec<f64> = whole.iter().zip(&start_ups).map(|(whole, start_up)| whole - start_up).collect();
        let ratios: Vec<f64> = times[1..].iter().map(|peer| peer / times[0]).collect();
        table.row(name, times.into_iter().map(table::milliseconds).chain(ratios.iter().copied().map(table::times)));
        rows.push(ratios);
    }
    let means = (1..contenders.len()).map(|peer| table::geometric_mean(rows.iter().map(|row| row[peer - 1])));
    table.row("Geometric mean", contenders.iter().map(|_| String::new()).chain(means.map(table::times)));
    Ok(())
}
