//! What the tests of the embedding API share.

#![allow(dead_code, reason = "each test file uses its own part")]

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use chasm::{Backend, Instance, Options, Output, Settings, Sources};

pub const BACK_ENDS: &[Backend] = &[
    Backend::Vm,
    #[cfg(feature = "jit")]
    Backend::Jit,
];

/// What a script has printed.
#[derive(Clone, Default)]
pub struct Capture(pub Rc<RefCell<Vec<u8>>>);

impl Capture {
    /// With the heap's debug mode.
    pub fn settings(&self) -> Settings {
        Settings { output: Output::by_line(self.clone()), debug_heap: true, ..Settings::default() }
    }

    /// The lines since the last time, joined by `|`.
    pub fn take(&self) -> String {
        String::from_utf8(self.0.take()).unwrap().trim_end().replace('\n', "|")
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn sources(text: &str) -> Sources {
    Sources::from_text("test.chasm", text)
}

#[track_caller]
pub fn instance(text: &str, options: &Options, settings: Settings) -> Instance {
    let program = chasm::compile(sources(text), options).unwrap_or_else(|report| panic!("{report}"));
    Instance::new(program, settings).unwrap()
}

#[track_caller]
pub fn assert_says<Value, Error: ToString>(outcome: Result<Value, Error>, part: &str) {
    let message = outcome.err().expect("it should fail").to_string();
    assert!(message.contains(part), "{message}");
}

pub fn on_each_back_end(test: impl Fn(Options)) {
    BACK_ENDS.iter().for_each(|&backend| test(Options { backend, ..Options::default() }));
}
