//! Output that shares a terminal with a prompt.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use chasm_platform::process;
use parking_lot::{Condvar, Mutex};

/// A game that prints more than this between two paintings of the prompt waits, as it would for a pipe.
const MOST_HELD: usize = 64 << 10;

/// Standard output, unless a prompt is showing. Then text is held for the line editor, which puts it above the prompt.
#[derive(Clone, Default)]
pub struct Terminal(Arc<Shared>);

#[derive(Default)]
struct Shared {
    held: Mutex<Option<Vec<u8>>>,
    emptied: Condvar,
    is_muted: AtomicBool,
}

impl Terminal {
    /// Writes to standard error.
    pub fn tell(&self, text: &str) {
        _ = self.send(text.as_bytes(), process::stderr());
    }

    pub fn while_prompting<Output>(&self, prompt: impl FnOnce() -> Output) -> Output {
        *self.0.held.lock() = Some(Vec::new());
        let output = prompt();
        let mut held = self.0.held.lock();
        _ = io::stdout().write_all(&held.take().unwrap_or_default());
        self.0.emptied.notify_all();
        output
    }

    /// Drops what the script prints meanwhile.
    pub fn while_muted(&self, work: impl FnOnce()) {
        self.0.is_muted.store(true, Ordering::Relaxed);
        work();
        self.0.is_muted.store(false, Ordering::Relaxed);
    }

    fn send(&self, bytes: &[u8], mut stream: impl Write) -> io::Result<()> {
        let mut held = self.0.held.lock();
        self.0.emptied.wait_while(&mut held, |held| held.as_ref().is_some_and(|held| held.len() > MOST_HELD));
        match &mut *held {
            Some(held) => held.write_all(bytes),
            None => stream.write_all(bytes).and_then(|()| stream.flush()),
        }
    }
}

impl Write for Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.0.is_muted.load(Ordering::Relaxed) {
            self.send(bytes, process::stdout())?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl reedline::ExternalOutput for Terminal {
    fn drain(&mut self) -> io::Result<Vec<String>> {
        let mut held = self.0.held.lock();
        let Some(held) = held.as_mut() else { return Ok(Vec::new()) };
        let whole_lines = held.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        let rest = held.split_off(if held.len() - whole_lines > MOST_HELD { held.len() } else { whole_lines });
        let lines = std::mem::replace(held, rest);
        self.0.emptied.notify_all();
        Ok(Vec::from_iter((!lines.is_empty()).then(|| String::from_utf8_lossy(&lines).into_owned())))
    }
}
