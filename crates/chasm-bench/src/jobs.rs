//! The builtins, at a usual size and at ten times that, beside LuaJIT or LÖVE.
//!
//! A job is a `def NAME(n :: int) :: int` in bench/jobs/GROUP.chasm, whose header gives the group's usual size. If
//! GROUP.lua has a job of that name, it must give the same result.

use std::process::Command;

use crate::contender::{can_run_love, is_installed, without_driver};
use crate::table::{self, Table};
use crate::timing::finish;
use crate::{Bench, Result, inputs};

/// The groups whose peer is LÖVE.
const DRAWING_GROUPS: [&str; 2] = ["assets", "drawing"];

/// What bench/jobs/driver does for Lua. The size passes through a test so that no work can leave the loop.
const DRIVER: &str = r#"
def main() do
  times :: []float = []
  total = 0.0
  result = 0
  while total < 0.1 or times.len < 3 do
    started = time_now()
    result = $job(if started > 0 do $size else 0 end)
    times.push(time_now() - started)
    total += times[times.len - 1]
  end
  times.sort()
  print("result #{result}\nseconds #{times[(times.len - 1) / 2]}")
end
"#;

struct Job {
    group: String,
    name: String,
    usual_size: usize,
    has_counterpart: bool,
}

pub fn report_builtins(bench: &Bench) -> Result<()> {
    let groups = inputs::scripts_in(&bench.folder.join("jobs"))?;
    let groups: Vec<&str> = groups.iter().map(String::as_str).filter(|group| !DRAWING_GROUPS.contains(group)).collect();
    for job in jobs_of(bench, "data")? {
        for size in [job.usual_size, 10 * job.usual_size] {
            bench.write(&format!("{size}.json"), inputs::units(size))?;
        }
    }
    report(bench, &groups, is_installed("luajit").then_some(("luajit", "driver/main.lua")))
}

pub fn report_drawing(bench: &Bench) -> Result<()> {
    for job in jobs_of(bench, "assets")?.iter().take(1) {
        for size in [job.usual_size, 10 * job.usual_size] {
            inputs::write_picture(bench, &format!("{size}.png"), [500, size / 500])?;
            bench.write(&format!("{size}.wav"), inputs::sound(size))?;
        }
    }
    report(bench, &DRAWING_GROUPS, can_run_love().then_some(("love", "driver")))
}

/// `peer` is a program, and what it runs in bench/jobs.
fn report(bench: &Bench, groups: &[&str], peer: Option<(&str, &str)>) -> Result<()> {
    let jobs: Vec<Vec<Job>> = groups.iter().map(|group| jobs_of(bench, group)).collect::<Result<_>>()?;
    let title = |job: &Job| format!("{}: {}", job.group, job.name);
    let jobs = bench.select(jobs.into_iter().flatten().collect(), title)?;
    let labels = ["n", "Chasm, n", "Chasm, 10 n", "Peer, n", "Peer, 10 n", "Speed, n", "Speed, 10 n"];
    let peer_name = peer.map_or("no peer", |peer| peer.0);
    let table = Table::new(
        &format!("Nanoseconds for each of n items, beside {peer_name}. Above 1x, Chasm is faster:"),
        "Job",
        labels,
    );
    for job in &jobs {
        let peer = peer.filter(|_| job.has_counterpart);
        let [usual, large] = [1, 10].map(|times| measure(bench, job, job.usual_size * times, peer));
        let ([usual, their_usual], [large, their_large]) = (usual?, large?);
        let mut cells = vec![job.usual_size.to_string(), table::figure(usual), table::figure(large)];
        if peer.is_some() {
            cells.extend([their_usual, their_large].map(table::figure));
            cells.extend([their_usual / usual, their_large / large].map(table::times));
        }
        table.row(&title(job), cells);
    }
    Ok(())
}

fn jobs_of(bench: &Bench, group: &str) -> Result<Vec<Job>> {
    let file = bench.folder.join(format!("jobs/{group}.chasm"));
    let (source, lua) = (inputs::read(&file)?, inputs::read(&file.with_extension("lua")).unwrap_or_default());
    let size = source.lines().find_map(|line| line.strip_prefix("# usual size: ")?.parse().ok());
    let usual_size = size.ok_or_else(|| format!("{} lacks the line `# usual size: N`", file.display()))?;
    let names = source.lines().filter_map(|line| Some(line.strip_prefix("def ")?.split_once('(')?.0));
    let has_cjson =
        || Command::new("luajit").args(["-e", "require 'cjson'"]).output().is_ok_and(|run| run.status.success());
    let can_run = !lua.contains("cjson") || has_cjson();
    let has_counterpart = |name: &str| can_run && lua.contains(&format!("function jobs.{name}("));
    Ok(names
        .map(|name| Job { group: group.into(), name: name.into(), usual_size, has_counterpart: has_counterpart(name) })
        .collect())
}

/// Nanoseconds an item in Chasm, and in the peer if there is one.
fn measure(bench: &Bench, job: &Job, size: usize, peer: Option<(&str, &str)>) -> Result<[f64; 2]> {
    let (folder, size_text) = (bench.folder.join("jobs"), size.to_string());
    let source = inputs::read(&folder.join(format!("{}.chasm", job.group)))?;
    let script = bench.write("job.chasm", source + &DRIVER.replace("$job", &job.name).replace("$size", &size_text))?;
    let run = |command: &mut Command| -> Result<[f64; 2]> {
        // Saves go to the scratch folder too.
        let finished = finish(command.current_dir(bench.scratch.path()).env("XDG_DATA_HOME", bench.scratch.path()))?;
        Ok([finished.figure("result")?, finished.figure("seconds")? * 1e9 / size as f64])
    };
    bench.timer.least(|| {
        let [result, time] = run(&mut bench.run(&script))?;
        let Some((program, driver)) = peer else { return Ok([time, 0.0]) };
        let mut command = Command::new(program);
        command.args([folder.join(driver), folder.join(format!("{}.lua", job.group))]).args([&job.name, &size_text]);
        let [their_result, their_time] = run(without_driver(&mut command))?;
        // Sums of floats may differ in their last digits.
        if (result - their_result).abs() > result.abs() * 1e-9 {
            return Err(format!("`{}` gives {result}, but {their_result} in Lua", job.name).into());
        }
        Ok([time, their_time])
    })
}
