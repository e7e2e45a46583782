//! Runs scripts on each back end in one process, for `.ci/valgrind`. Under valgrind, starting a process for each would
//! take many times longer than running them. Without arguments it reads a freed string, which valgrind must report.

use std::path::Path;
use std::time::Duration;

use chasm::{Assets, Backend, Instance, Options, Output, Settings, Sources, Stopped};

const BACK_ENDS: &[Backend] = &[
    Backend::Vm,
    #[cfg(feature = "jit")]
    Backend::Jit,
];

fn main() {
    let scripts: Vec<String> = std::env::args().skip(1).collect();
    if scripts.is_empty() {
        return read_freed_string();
    }
    // One stack for all, since valgrind takes seconds over each new one.
    chasm_syntax::on_compiler_stack(|| run_all(&scripts));
}

fn run_all(scripts: &[String]) {
    let mut runs = 0;
    for script in scripts.iter().map(Path::new) {
        println!("{}", script.display());
        for &backend in BACK_ENDS {
            let mut options = Options { backend, exposure: chasm::Exposure::Hooks, ..Options::default() };
            options.builtins.extend(chasm_game::builtins());
            let compiled = Sources::from_file(script).ok().and_then(|sources| chasm::compile(sources, &options).ok());
            // Many scripts are meant to be refused or to fault. What they print is checked elsewhere.
            if let Some(program) = compiled {
                _ = run(program, script);
                runs += 1;
            }
        }
    }
    println!("{} scripts, {runs} runs", scripts.len());
}

fn settings() -> Settings {
    Settings {
        output: Output::buffered(std::io::sink()),
        max_memory: 256 << 20,
        debug_heap: true,
        system_access: true,
        max_time: Some(Duration::from_secs(5)),
        ..Settings::default()
    }
}

fn run(program: chasm::Program, script: &Path) -> Result<(), Stopped> {
    let mut instance = Instance::new(program, settings())?;
    instance.host::<chasm_game::Game>().set_assets(Assets::in_folder(script.with_file_name("")));
    instance.start().and_then(|()| instance.init())?;
    (0..3).try_for_each(|_| instance.tick(1.0 / 60.0).and_then(|()| instance.draw()))?;
    instance.unload()?;
    instance.count_leaks();
    Ok(())
}

fn read_freed_string() {
    // SAFETY: it is not safe. This is the mistake that shows whether valgrind can see the heap.
    unsafe {
        let mut runtime = chasm_runtime::Runtime::new(settings());
        let text = chasm_runtime::NewString::new(&mut runtime.heap, b"canary").expect("there is room").into_slot();
        runtime.heap.release(text);
        std::hint::black_box(chasm_runtime::heap::header(text).length);
    }
}
