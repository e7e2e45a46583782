//! What a host sees: interrupts, going on after a fault, and how little of its stack a script needs.

use std::sync::atomic::Ordering;

use chasm::{Instance, Options, Output, Program, Reason, Settings, Sources};

fn compile(sources: Sources) -> Program {
    chasm::compile(sources, &Options::default())
        .unwrap_or_else(|report| panic!("{}", report.render(chasm::Color::Never)))
}

fn instance(sources: Sources) -> Instance {
    Instance::new(compile(sources), Settings { output: Output::buffered(std::io::sink()), ..Settings::default() })
        .unwrap()
}

#[test]
fn an_interrupt_stops_any_endless_program() {
    let endless = [
        "while true do end",
        "x = 0.0  while x < 1.0 do x *= 2.0 end",
        "n = 0  for i in 0..9000000000000000000 do n += i end  print(n)",
        "def f(n :: int) :: int do if n == 0 do 1 else f(n - 1) + f(n - 1) end end  print(f(90))",
    ];
    for source in endless {
        let mut script = instance(Sources::from_text("endless.chasm", source));
        let flag = script.interrupt_flag();
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(20));
            flag.store(true, Ordering::Relaxed);
        });
        assert_eq!(script.start().unwrap_err().reason, Reason::Interrupted, "{source}");
    }
}

#[test]
fn attributes_are_intact_after_a_fault() {
    let source = r##"@log = ""  @ticks = 0
        def on_tick(dt :: float) do @ticks += 1  @log += "#{@ticks};"  assert(@ticks != 2) end
        def on_draw() do assert_eq(@log, "1;2;3;") end"##;
    let mut game = instance(Sources::from_text("game.chasm", source));
    assert_eq!([(); 3].map(|()| game.tick(0.0).is_ok()), [true, false, true]);
    game.draw().unwrap();
}

/// In a release build, a handler that called the next one instead of jumping to it would overflow this stack.
#[test]
fn every_kind_of_instruction_runs_on_a_small_stack() {
    let run = || {
        let source = include_str!("every_instruction.chasm");
        let listing = compile(Sources::from_text("all.chasm", source)).disassemble();
        let kinds = "SetInt SetFloat Move Moves StoreGlobal ReplaceGlobal Check Store Replace LoadFields StoreFields Push Pop Retain \
            Release Concatenate CallBuiltin CallRoutine Collect Call Return ReturnSeveral JumpIf JumpUnless Switch Apply Kept Select \
            Quotient Remainder Length Element Byte TextEqual TextLess FindWord FindText Find TileLookup AutotileMask";
        for kind in kinds.split(' ') {
            assert!(
                listing.contains(&format!(" {kind}(")) || listing.contains(&format!("({kind}(")),
                "no {kind} in\n{listing}"
            );
        }
        instance(Sources::from_text("all.chasm", source)).start().unwrap();
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap().join().unwrap();
}

/// Source beside the instructions that it should come to.
#[test]
fn the_optimiser_leaves_only_the_work() {
    let source = "@width = 16  @size = 32  @tiles = array_fixed(256, 0)  @foes = array_fixed(4, Foe{})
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
    let listing = compile(Sources::from_text("guide.chasm", source)).disassemble();
    insta::assert_snapshot!(format!("{source}\n\n{}", &listing[listing.find("on_tick").unwrap()..]));
}
