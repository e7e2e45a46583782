//! How the threads that wait for keys and files reach the one that runs the script.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

pub enum Request {
    /// These files have been written.
    Changed(Vec<PathBuf>),
    Question(Question),
    /// No more input will come.
    EndOfInput,
    /// Asks only to be taken.
    Nudge,
}

pub enum Question {
    /// Code or a command. It is answered if the session goes on.
    Entry(String, mpsc::Sender<()>),
    /// What could stand before this place in the text.
    Completions(String, usize, mpsc::Sender<Vec<reedline::Suggestion>>),
    /// The forms of the call that the text ends in.
    Signature(String, mpsc::Sender<String>),
}

pub struct Inbox {
    receiver: mpsc::Receiver<Request>,
    pub sender: Sender,
}

#[derive(Clone)]
pub struct Sender {
    channel: mpsc::Sender<Request>,
    shared: Arc<(Mutex<Progress>, Condvar)>,
}

#[derive(Default)]
struct Progress {
    /// The running instance's.
    interrupt: Arc<AtomicBool>,
    requests_taken: u64,
    is_in_entry: bool,
}

impl Inbox {
    pub fn new() -> Inbox {
        let (channel, receiver) = mpsc::channel();
        Inbox { receiver, sender: Sender { channel, shared: Arc::default() } }
    }

    /// Waits at most this long.
    pub fn take(&self, patience: Duration) -> Option<Request> {
        let request =
            if patience.is_zero() { self.receiver.try_recv().ok() } else { self.receiver.recv_timeout(patience).ok() };
        request.inspect(|_| self.update(|progress| progress.requests_taken += 1))
    }

    /// Says which flag interrupts the script from now on.
    pub fn aim(&self, interrupt: Arc<AtomicBool>) {
        self.update(|progress| progress.interrupt = interrupt);
    }

    /// What the user has typed may take as long as it likes, and only Ctrl-C stops it.
    pub fn set_in_entry(&self, is_in_entry: bool) {
        self.update(|progress| progress.is_in_entry = is_in_entry);
    }

    /// An interrupt that has not struck by now was meant for what has just ended.
    fn update(&self, change: impl FnOnce(&mut Progress)) {
        let mut progress = self.sender.shared.0.lock();
        change(&mut progress);
        progress.interrupt.store(false, Ordering::Relaxed);
        self.sender.shared.1.notify_all();
    }
}

impl Sender {
    pub fn send(&self, request: Request) {
        _ = self.channel.send(request);
    }

    /// Interrupts the script if it has not come for the request in this time, since it may never.
    pub fn insist(&self, request: Request, patience: Duration) {
        let mut progress = self.shared.0.lock();
        let taken = progress.requests_taken;
        self.send(request);
        self.shared.1.wait_while_for(&mut progress, |progress| progress.requests_taken == taken, patience);
        if progress.requests_taken == taken && !progress.is_in_entry {
            progress.interrupt.store(true, Ordering::Relaxed);
        }
    }

    /// Waits until the entry has been dealt with, and says whether the session goes on.
    pub fn enter(&self, entry: String) -> bool {
        let (answer, answered) = mpsc::channel();
        self.send(Request::Question(Question::Entry(entry, answer)));
        answered.recv().is_ok()
    }

    /// Says whether it struck an entry.
    pub fn interrupt(&self) -> bool {
        let progress = self.shared.0.lock();
        progress.interrupt.store(true, Ordering::Relaxed);
        progress.is_in_entry
    }
}
