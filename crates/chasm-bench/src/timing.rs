//! Times whole processes and checks what they print.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::Result;
use crate::contender::Contender;

/// Each contender's times in seconds, fastest first. They take turns, so that a slow spell of the machine hits them all.
pub fn race(
    contenders: &[&Contender],
    stem: &Path,
    expected: &str,
    runs: u32,
    scratch: &Path,
) -> Result<Vec<Vec<f64>>> {
    let mut commands: Vec<Command> =
        contenders.iter().map(|contender| contender.prepare(stem, scratch)).collect::<Result<_>>()?;
    let mut times = vec![Vec::new(); commands.len()];
    for _ in 0..runs {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            let start = Instant::now();
            let printed = output(command)?;
            times.push(start.elapsed().as_secs_f64());
            if !printed.lines().eq(expected.lines()) {
                return Err(format!("wrong output from {command:?}\nexpected:\n{expected}\nfound:\n{printed}").into());
            }
        }
    }
    for times in &mut times {
        times.sort_by(f64::total_cmp);
    }
    Ok(times)
}

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("cannot start {command:?}: {error}"))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} failed ({})\n{}", output.status, complaint.trim_end()).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
