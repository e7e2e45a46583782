//! The game workloads as WebAssembly under node, beside native code and Lua.

use std::process::Command;

use crate::contender::Contender;
use crate::table::{self, Table};
use crate::{Bench, Result, inputs, suite, timing};

pub fn report(bench: &Bench) -> Result<()> {
    let (empty, site) = (bench.write("empty.chasm", "print(0)")?, bench.scratch.path().join("site"));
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

    let against = contenders[1..].iter().map(|peer| format!("web against {}", peer.label));
    let title = format!("Milliseconds from a program's first statement to its last, best of {}:", bench.timer.runs);
    let table = Table::new(&title, "Program", contenders.iter().map(|one| one.label.clone()).chain(against));
    let mut rows = Vec::new();
    for name in bench.select(suite::game_workloads().collect(), |name| name.to_string())? {
        let times = own_times(bench, &contenders, name)?;
        let ratios: Vec<f64> = times[1..].iter().map(|peer| peer / times[0]).collect();
        table.row(name, times.into_iter().map(table::milliseconds).chain(ratios.iter().copied().map(table::times)));
        rows.push(ratios);
    }
    let means = (1..contenders.len()).map(|peer| table::geometric_mean(rows.iter().map(|row| row[peer - 1])));
    table.row("Geometric mean", contenders.iter().map(|_| String::new()).chain(means.map(table::times)));
    Ok(())
}

/// Each contender's least seconds for a copy of the program that times itself. Starting node and the player takes several
/// times as long as a workload does.
fn own_times(bench: &Bench, contenders: &[&Contender], name: &str) -> Result<Vec<f64>> {
    let read = |extension| inputs::read(&bench.folder.join("programs").join(name).with_added_extension(extension));
    let (chasm, lua, expected) = (read("chasm")?, read("lua")?, read("out")?);
    let report = r#"eprint("seconds #{time_now() - @started_at}")"#;
    let chasm = match chasm.split_once("def main(") {
        Some((before, after)) => format!("{before}def timed({after}\ndef main() do timed()  {report} end"),
        None => format!("{chasm}\n{report}"),
    };
    let stem = bench.write("timed.chasm", format!("@started_at = time_now()\n{chasm}"))?.with_extension("");
    let report = r#"io.stderr:write("seconds ", os.clock() - started_at, "\n")"#;
    bench.write("timed.lua", format!("local started_at = os.clock()\n{lua}\n{report}"))?;

    let mut times = vec![f64::INFINITY; contenders.len()];
    for _ in 0..bench.timer.runs {
        for (mut command, least) in bench.commands(contenders, &stem)?.into_iter().zip(&mut times) {
            let finished = timing::finish(&mut command)?;
            if !finished.output.lines().eq(expected.lines()) {
                return Err(format!("wrong output for {name} from {command:?}:\n{}", finished.output).into());
            }
            *least = least.min(finished.figure("seconds")?);
        }
    }
    Ok(times)
}
