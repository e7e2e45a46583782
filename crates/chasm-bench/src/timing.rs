//! Runs whole processes: what they cost, and what they print.

use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::Result;

#[derive(Clone, Copy)]
pub struct Timer {
    pub runs: u32,
    pub counts_cpu_time: bool,
}

/// A process that has succeeded.
pub struct Finished {
    pub output: String,
    pub errors: String,
    pub peak_bytes: u64,
    seconds: f64,
    cpu_seconds: f64,
}

impl Timer {
    /// Each command's times in seconds, fastest first. They take turns, so that a slow spell of the machine hits them all.
    pub fn race(self, commands: &mut [Command], expected: Option<&str>) -> Result<Vec<Vec<f64>>> {
        let mut times = vec![Vec::new(); commands.len()];
        for _ in 0..self.runs {
            for (command, times) in commands.iter_mut().zip(&mut times) {
                let Finished { output, seconds, cpu_seconds, .. } = finish(command)?;
                times.push(if self.counts_cpu_time { cpu_seconds } else { seconds });
                if let Some(expected) = expected.filter(|expected| !output.lines().eq(expected.lines())) {
                    return Err(
                        format!("wrong output from {command:?}\nexpected:\n{expected}\nfound:\n{output}").into()
                    );
                }
            }
        }
        times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
        Ok(times)
    }

    /// Each command's least time in seconds.
    pub fn best(self, commands: &mut [Command], expected: Option<&str>) -> Result<Vec<f64>> {
        Ok(self.race(commands, expected)?.iter().map(|times| times[0]).collect())
    }

    /// The least of each figure over the runs, for programs that time themselves.
    pub fn least<const N: usize>(self, mut measure: impl FnMut() -> Result<[f64; N]>) -> Result<[f64; N]> {
        (0..self.runs).try_fold([f64::INFINITY; N], |least, _| {
            let figures = measure()?;
            Ok(std::array::from_fn(|index| least[index].min(figures[index])))
        })
    }
}

/// Runs a command that must succeed. It prints to files, so that nothing has to be read while it is timed.
pub fn finish(command: &mut Command) -> Result<Finished> {
    let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let start = Instant::now();
    let ended = command.spawn().map_err(|error| format!("cannot start {command:?}: {error}"))?.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    let (output, errors) = (read_back(output)?, read_back(errors)?);
    if !ended.status.success() {
        return Err(format!("{command:?} failed ({})\n{}", ended.status, errors.trim_end()).into());
    }
    let cpu_seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    Ok(Finished { output, errors, peak_bytes: ended.rusage.maxrss, seconds, cpu_seconds })
}

fn read_back(mut file: File) -> Result<String> {
    let mut text = String::new();
    file.rewind()?;
    file.read_to_string(&mut text)?;
    Ok(text)
}

impl Finished {
    /// The first number after a label that starts a line.
    pub fn figure(&self, label: &str) -> Result<f64> {
        self.figures(label).map(|[first]| first)
    }

    /// The first numbers after a label that starts a line.
    pub fn figures<const N: usize>(&self, label: &str) -> Result<[f64; N]> {
        let mut rests = self.output.lines().chain(self.errors.lines()).filter_map(|line| line.strip_prefix(label));
        let found = rests.find_map(|rest| {
            let numbers: Vec<f64> = rest.split_whitespace().filter_map(|word| word.parse().ok()).collect();
            numbers.first_chunk().copied()
        });
        Ok(found.ok_or_else(|| format!("no figures for `{label}` in:\n{}{}", self.output, self.errors))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_found_by_their_label_on_either_stream() {
        let (output, errors) = ("ready 1e-05\n".into(), "tick  9 ms\ntick + draw  0.5 ms  0.75 ms  12\n".into());
        let finished = Finished { output, errors, peak_bytes: 0, seconds: 0.0, cpu_seconds: 0.0 };
        assert_eq!(finished.figure("ready").unwrap(), 1e-5);
        assert_eq!(finished.figures("tick + draw").unwrap(), [0.5, 0.75]);
        assert!(finished.figures::<2>("ready").is_err());
    }
}
