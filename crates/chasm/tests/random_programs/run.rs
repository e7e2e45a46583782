//! Runs one program under one configuration, and records what it did.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use chasm::{Color, Instance, Options, Output, Settings, Sources, Stopped};

use crate::support::Capture;
use crate::twins::common_output;

const FRAMES: u32 = 3;
/// Programs take milliseconds, so only a miscompiled loop gets here.
const TIME_LIMIT: Duration = Duration::from_secs(20);

#[derive(PartialEq)]
pub struct Outcome {
    output: Vec<u8>,
    pub fault: Option<String>,
}

/// An error is something wrong whatever the other configurations do.
pub fn run(sources: Sources, options: &Options, play: Play) -> Result<Outcome, String> {
    let attempt = AssertUnwindSafe(|| compile_and_run(sources, options, play));
    catch_unwind(attempt).unwrap_or_else(|_| Err("it panicked".into()))
}

type Play = fn(&mut Instance) -> Result<(), Stopped>;

fn compile_and_run(sources: Sources, options: &Options, play: Play) -> Result<Outcome, String> {
    let program = chasm::compile(sources, options)
        .map_err(|report| format!("it does not compile\n{}", report.render(Color::Never)))?;
    let capture = Capture::default();
    let settings = Settings {
        output: Output::buffered(capture.clone()),
        debug_heap: true,
        max_time: Some(TIME_LIMIT),
        ..Settings::default()
    };
    let mut instance = Instance::new(program, settings).map_err(|stopped| stopped.render(Color::Never).to_owned())?;
    let fault = match play(&mut instance) {
        Ok(()) => match instance.count_leaks() {
            0 => None,
            leaks => return Err(format!("it leaked {leaks} blocks")),
        },
        Err(stopped) if stopped.to_string().contains("out of time") => return Err("it did not end".into()),
        Err(stopped) => Some(stopped.render(Color::Never).to_owned()),
    };
    Ok(Outcome { output: capture.0.take(), fault })
}

pub fn unloading_after_a_fault(instance: &mut Instance) -> Result<(), Stopped> {
    instance.start()?;
    instance.init().and(instance.unload())
}

pub fn some_frames(instance: &mut Instance) -> Result<(), Stopped> {
    instance.start()?;
    instance.init()?;
    for frame in 0..FRAMES {
        instance.tick(0.25 * f64::from(frame))?;
        instance.draw()?;
    }
    instance.unload()
}

impl Outcome {
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.output.split_inclusive(|&byte| byte == b'\n')
    }

    /// What twins have in common: a fault's cause, but not its place.
    pub fn shared_by_twins(&self) -> Outcome {
        let output = common_output(&String::from_utf8_lossy(&self.output)).into_bytes();
        Outcome { output, fault: self.fault.as_ref().map(|fault| fault.split_inclusive('\n').take(1).collect()) }
    }

    /// Shows the first place where `found` departs from this.
    pub fn difference(&self, found: &Outcome) -> Option<String> {
        (self != found).then(|| {
            let same = self.lines().zip(found.lines()).take_while(|(left, right)| left == right).count();
            let [expected, found] = [self, found].map(|outcome| match outcome.lines().nth(same) {
                Some(line) => String::from_utf8_lossy(line).into_owned(),
                None => outcome.fault.clone().unwrap_or_else(|| "a clean end\n".into()),
            });
            format!("after {same} equal lines, expected\n{expected}but found\n{found}")
        })
    }
}
