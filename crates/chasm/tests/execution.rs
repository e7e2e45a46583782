//! What a host sees: interrupts, going on after a fault, and how little of its stack a script needs.

mod support;

use std::sync::atomic::Ordering;

use chasm::{Backend, Exposure, Instance, Options, Output, Program, Reason, Settings, Sources};
use support::BACK_ENDS;

fn compile(source: &str, backend: Backend) -> Program {
    let program = chasm::compile(
        Sources::from_text("test.chasm", source),
        &Options { backend, exposure: Exposure::Hooks, ..Options::default() },
    );
    program.unwrap_or_else(|report| panic!("{}", report.render(chasm::Color::Never)))
}

fn instance(source: &str, backend: Backend) -> Instance {
    Instance::new(
        compile(source, backend),
        Settings { output: Output::buffered(std::io::sink()), ..Settings::default() },
    )
    .unwrap()
}

#[test]
fn an_interrupt_stops_any_endless_program() {
    let endless = [
        "while true do end",
        "n = 0  for a in 0..9000 do for b in 0..9000 do for c in 0..9000 do n += a % (b + c + 1) end end end  print(n)",
        "x = 0.0  while x < 1.0 do x *= 2.0 end",
        "n = 0  for i in 0..9000000000000000000 do n += i end  print(n)",
        "def f(n :: int) :: int do if n < 1 do 1 else f(n - 1) + f(n - 2) + 1 end end  print(f(900))",
    ];
    for (source, &backend) in endless.iter().flat_map(|source| BACK_ENDS.iter().map(move |backend| (source, backend))) {
        let mut script = instance(source, backend);
        let flag = script.interrupt_flag();
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(20));
            flag.store(true, Ordering::Relaxed);
        });
        assert_eq!(script.start().unwrap_err().reason, Reason::Interrupted, "{source}");
    }
}

/// No script can leak by itself, so this counts what a fault has left for later.
#[test]
fn the_leak_check_notices_abandoned_blocks() {
    let source = "rows = [[rand_int(1, 9)]]  rows.push([2])  assert(rows.len == 0)  print(rows)";
    let settings = Settings { debug_heap: true, ..Settings::default() };
    let mut script = Instance::new(compile(source, Backend::Vm), settings).unwrap();
    assert!(script.start().is_err());
    assert!(script.count_leaks() > 0);
}

#[test]
fn attributes_are_intact_after_a_fault() {
    let source = r##"@log = ""  @ticks = 0
        def on_tick(dt :: float) do @ticks += 1  @log += "#{@ticks};"  assert(@ticks != 2) end
        def on_draw() do assert_eq(@log, "1;2;3;") end"##;
    for &backend in BACK_ENDS {
        let mut game = instance(source, backend);
        assert_eq!([(); 3].map(|()| game.tick(0.0).is_ok()), [true, false, true]);
        game.draw().unwrap();
    }
}

/// Source beside the instructions that it should come to.
#[test]
fn the_optimiser_leaves_only_the_work() {
    let source = "@width = 16  @size = 32  @tiles = array_fixed(256, 0)  @foes = array_fixed(100, Foe{})
        defstruct Foe do x :: float  y :: float  hp :: int end
        defp tile_at(x :: int, y :: int) :: int do
          if x < 0 or y < 0 or x >= @width or y >= @width do return 1 end
          @tiles.get(y * @width + x)
        end
        def on_tick(dt :: float) do
          for i in 0..@foes.len do
            foe = @foes.get(i)
            @foes.set(i, foe with { hp: tile_at(to_int(foe.x) / @size, to_int(foe.y) / @size) })
          end
        end";
    let listing = compile(source, Backend::Vm).disassemble();
    insta::assert_snapshot!(format!("{source}\n\n{}", &listing[listing.find("on_tick").unwrap()..]));
}
