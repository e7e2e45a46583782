//! Any text gets messages that can be shown, or compiles. What compiles runs briefly on the VM, with no access to the
//! system, and leaves the heap sound.

#![no_main]

use std::time::Duration;

use chasm::{Color, Instance, Options, Output, Settings, Sources};

libfuzzer_sys::fuzz_target!(|source: &str| {
    match chasm::compile(Sources::from_text("fuzz.chasm", source), &Options::default()) {
        Ok(program) => run(program),
        Err(report) => _ = report.render(Color::Never),
    }
});

fn run(program: chasm::Program) {
    program.report.render(Color::Never);
    let settings = Settings {
        output: Output::buffered(std::io::sink()),
        seed: Some(1),
        max_memory: 1 << 20,
        debug_heap: true,
        max_time: Some(Duration::from_millis(5)),
        ..Settings::default()
    };
    if let Ok(mut instance) = Instance::new(program, settings) {
        _ = instance.start().and_then(|()| instance.init()).and_then(|()| instance.tick(0.25));
        instance.count_leaks();
    }
}
