//! A `chasm` that goes on running while a test talks to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

/// Only a failing test waits this long.
pub const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Running {
    pub child: Child,
    pub stdout: Lines,
    pub stderr: Lines,
}

pub struct Lines(Receiver<String>);

impl Running {
    pub fn start(mut command: Command) -> Running {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, stderr) = (Lines::of(child.stdout.take().unwrap()), Lines::of(child.stderr.take().unwrap()));
        Running { child, stdout, stderr }
    }

    pub fn enter(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn exit_code(mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Lines {
    fn of(stream: impl Read + Send + 'static) -> Lines {
        let (sender, receiver) = sync_channel(10_000);
        std::thread::spawn(move || BufReader::new(stream).lines().try_for_each(|line| sender.send(line.unwrap())));
        Lines(receiver)
    }

    #[track_caller]
    pub fn next(&self) -> String {
        self.0.recv_timeout(TIMEOUT).expect("another line")
    }

    /// Skips to a line that holds this, and gives it.
    #[track_caller]
    pub fn until(&self, part: &str) -> String {
        let (began, mut last) = (Instant::now(), String::new());
        while let Some(line) = self.0.recv_timeout(TIMEOUT).ok().filter(|_| began.elapsed() < TIMEOUT) {
            if line.contains(part) {
                return line;
            }
            last = line;
        }
        panic!("no line holds `{part}`; the last was `{last}`");
    }
}
