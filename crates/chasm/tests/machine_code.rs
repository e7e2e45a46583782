//! Moving from the VM to machine code.

#![cfg(feature = "jit")]

use std::time::Duration;

use chasm::{Backend, Color, Exposure, Instance, Options, Program, Settings, Sources};

fn compile(source: &str, backend: Backend) -> Program {
    let program = chasm::compile(
        Sources::from_text("test.chasm", source),
        &Options { backend, exposure: Exposure::Hooks, ..Options::default() },
    );
    program.unwrap_or_else(|report| panic!("{}", report.render(Color::Never)))
}

/// Gives up after a minute.
fn wait_until(is_ready: impl Fn() -> bool) -> bool {
    (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        is_ready()
    })
}

fn is_native(program: &Program) -> bool {
    program.watch_machine_code()()
}

fn instance(program: Program) -> Instance {
    Instance::new(program, Settings { debug_heap: true, ..Settings::default() }).unwrap()
}

/// Enough code to be compiled in the background, as a function `bulk(n)` that gives `n`.
fn bulk() -> String {
    let steps: String = (0..1500).map(|i| format!("if n == -{} do print(\"#{{n}}\") end\n", i + 1)).collect();
    format!("def bulk(n :: int) :: int do\n{steps}n\nend\n")
}

#[test]
fn only_what_repeats_is_compiled_up_front() {
    assert!(!is_native(&compile("print(1)", Backend::Auto)));
    assert!(is_native(&compile("print(1)", Backend::Jit)));
    assert!(is_native(&compile("for i in 0..100 do print(i) end", Backend::Auto)));
    assert!(!is_native(&compile("for i in 0..100 do print(i) end", Backend::Vm)));
}

#[test]
fn a_game_keeps_its_state_when_machine_code_arrives() {
    let source = r##"@names = []  @total = 0.0
        def on_tick(dt :: float) do @names.push("n#{@names.len}")  @total += dt end
        def on_draw() do assert_eq(@names[@names.len - 1], "n#{to_int(@total * 2) - 1}") end"##;
    let program = compile(source, Backend::Auto);
    let (is_ready, mut game) = (program.watch_machine_code(), instance(program));
    for _ in 0..2 {
        (0..10).for_each(|_| game.tick(0.5).and_then(|()| game.draw()).unwrap());
        assert!(wait_until(&is_ready));
    }
    assert_eq!(game.count_leaks(), 0);
}

/// `wait()` holds the script, on the VM and in the middle of its loop, until the machine code is there.
#[test]
fn a_running_loop_moves_over_with_its_values_and_its_call_stack() {
    static WAS_READY: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    chasm_runtime::builtins! {
        static HOST;

        /// Takes the runtime so as not to be pure.
        fn wait(_runtime: &mut chasm_runtime::Runtime) {
            assert!(WAS_READY.wait());
        }
    }
    let source = bulk()
        + r##"def work(label :: string) :: (string, float) do
          kept = ["a#{label}"]  sum = 0.5
          for i in 0..1000 do
            if i == 400 do wait() end
            label += "."  sum += bulk(i)
          end
          return kept[0] + "#{label.len}", sum
        end
        text, sum = work("x#{1}")
        assert_eq(text, "ax11002")  assert_eq(sum, 499500.5)
        for i in 0..20 do bulk(10 / (15 - i)) end"##;
    let faults = [Backend::Auto, Backend::Vm].map(|backend| {
        let mut options = Options { backend, exposure: Exposure::Hooks, ..Options::default() };
        options.builtins.extend(HOST);
        let program = chasm::compile(Sources::from_text("test.chasm", &source), &options).unwrap();
        if backend == Backend::Auto {
            let is_ready = program.watch_machine_code();
            std::thread::spawn(move || WAS_READY.set(wait_until(is_ready)));
        }
        instance(program).start().unwrap_err().render(Color::Never).to_string()
    });
    assert!(faults[0].contains("division by zero"), "{}", faults[0]);
    assert_eq!(faults[0], faults[1]);
}
