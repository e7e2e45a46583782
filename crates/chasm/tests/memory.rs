//! Memory stays flat, and a warmed-up frame never calls the system allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use chasm::{Instance, Options, Output, Settings, Sources};

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static BYTES: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: it only counts, and leaves the rest to the system.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        BYTES.set(BYTES.get() + layout.size());
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn instance(source: &str) -> Instance {
    let program = chasm::compile(Sources::from_text("test.chasm", source), &Options::default());
    let program = program.unwrap_or_else(|report| panic!("{}", report.render(chasm::Color::Never)));
    Instance::new(program, Settings { output: Output::buffered(std::io::sink()), ..Settings::default() }).unwrap()
}

/// How many allocations the work makes, and of how many bytes in all.
fn allocations(work: impl FnOnce()) -> (usize, usize) {
    let before = (ALLOCATIONS.get(), BYTES.get());
    work();
    (ALLOCATIONS.get() - before.0, BYTES.get() - before.1)
}

fn frames(instance: &mut Instance, count: usize) {
    (0..count).for_each(|_| instance.tick(0.016).and_then(|()| instance.draw()).unwrap());
}

#[test]
fn a_warmed_up_frame_allocates_nothing() {
    let mut game = instance(
        r##"
        defstruct Foe do name :: string  hp :: float  loot :: []int end
        @cells :: frame = array_fixed(50000, 0)
        @foes :: frame = array_fixed(600, Foe{})
        @seen = map_new()
        @frame = 0
        def depth(n :: int) :: int do if n == 0 do 0 else depth(n - 1) + 1 end end
        def on_tick(dt :: float) do
          @frame = (@frame + 1) % 8
          for i in 0..600 do @foes.push(Foe{ name: "foe #{i} #{dt * i}", hp: rand(), loot: [i, @frame] }) end
          @foes.sort_by(:hp)
          for foe in @foes do @seen[foe.name] += 1 end
          for name in @seen.keys() do @seen.del(name) end
          copy = copy_to_script(@foes)
          assert(copy == @foes and depth(3000) == 3000)
          words = str_join("a,b,c".split(","), " ").replace("a", float_to_fixed(dt, 3)).upper()
          builder = str_builder_new()
          for i in 0..100 do str_builder_append(builder, words) end
          print(str_builder_build(builder).len + @cells.len)
        end
        def on_draw() do print(@foes.slice(0, 3)) end
        "##,
    );
    frames(&mut game, 40);
    assert_eq!(allocations(|| frames(&mut game, 40)), (0, 0));
}

#[test]
fn a_warmed_up_spatial_hash_allocates_nothing() {
    let mut game = instance(
        r##"import "spatial"
        @near = SpatialHash[int]{ cell_size: 16.0 }
        @frame = 0
        for id in 0..200 do @near.add(id, 0, 0, 9, 9) end
        def on_tick(dt :: float) do
          @frame = (@frame + 1) % 8
          for id in 0..200 do @near.move(id, id % 20 * @frame, id / 20 * 7.0, 9, 9) end
          print(@near.pairs().len + @near.in_box(0, 0, 40, 40).len + @near.in_circle(9, 9, 30).len)
          print(@near.along_ray(0, 0, 90, 60).len)
        end"##,
    );
    game.start().unwrap();
    frames(&mut game, 40);
    assert_eq!(allocations(|| frames(&mut game, 40)), (0, 0));
}

#[test]
fn ten_million_temporaries_take_one_chunk() {
    let mut script =
        instance(r##"n = 0  for i in 0..10000000 do s = "turn #{i}"  a = [i, s.len]  n += a[1] end  print(n)"##);
    let (_, bytes) = allocations(|| script.start().unwrap());
    assert!(bytes < 256 << 10, "{bytes}");
}

#[test]
fn a_million_ticks_of_fresh_strings_take_one_chunk() {
    let mut game = instance(
        r##"@ticks = 0  @label = ""  @recent = array_fixed(8, "")
        def on_tick(dt :: float) do @ticks += 1  @label = "tick #{@ticks}"  @recent[@ticks % 8] = @label + "!" end"##,
    );
    let (_, bytes) = allocations(|| frames(&mut game, 1_000_000));
    assert!(bytes < 256 << 10, "{bytes}");
}

#[test]
fn appending_to_a_string_does_not_copy_it() {
    // Copying would take minutes, but what shows here is the second block that it would need.
    let places = [
        (r#"s = """#, "s", ""),
        (r#"@s = """#, "@s", ""),
        (r#"a = [""]"#, "a[0]", ""),
        ("m :: map[string]string = map_new()", r#"m["key"]"#, ""),
        ("m :: map[int]Log = map_new()", "m[7].text", ""),
        ("for entry in [Log{}] do", "entry.text", "end"),
        ("m :: map[int]Log = map_new()  m[7] = Log{}  for key, entry in m do", "entry.text", "end"),
    ];
    for (before, target, after) in places {
        let source = format!(
            r##"defstruct Log do count :: int  text :: string end
            {before}
            {target} = "x".repeat(9000000)
            for i in 0..20 do {target} += "y"  {target} = str_concat({target}, "#{{i}}") end
            {after}"##
        );
        let mut script = instance(&source);
        let (_, bytes) = allocations(|| script.start().unwrap());
        assert!(bytes < 12 << 20, "{before}: {bytes}");
    }
}

#[test]
fn a_long_lived_queue_allocates_nothing() {
    // Moving every element for each call would take hours.
    for (array, turn) in [
        ("array_filled(500000, 1)", "@queue.push(@queue.remove(0))"),
        ("array_fixed(500000, 1)", "@queue.push(@queue.remove(0))"),
        ("array_fixed(500000, 1)", "@queue.insert(0, @queue.pop())"),
        ("array_fixed(500000, 1)", "@queue.insert(@queue.len - 3, @queue.remove(2))"),
    ] {
        let mut game =
            instance(&format!("@queue = {array}  def on_tick(dt :: float) do for i in 0..100000 do {turn} end end"));
        frames(&mut game, 1);
        assert_eq!(allocations(|| frames(&mut game, 4)), (0, 0), "{array}: {turn}");
    }
}

#[test]
fn freed_memory_serves_other_sizes() {
    // Each frame has a size of its own, and keeps a few of its strings. Together they would take 60 MB.
    let mut game = instance(
        r#"@size = 0  @kept = array_fixed(3000, "")
        def on_tick(dt :: float) do
          @size = @size % 30 + 1
          all :: []string = array_new(5000)
          for i in 0..5000 do all.push("x".repeat(@size * 24)) end
          for i in 0..100 do @kept[@size * 100 - 100 + i] = all[i * 50] end
        end"#,
    );
    let (_, bytes) = allocations(|| frames(&mut game, 60));
    assert!(bytes < 12 << 20, "{bytes}");
    assert_eq!(allocations(|| frames(&mut game, 30)), (0, 0));
}

#[test]
fn a_million_dead_cycles_take_little_memory() {
    let mut script = instance(
        "defclass Node do other :: ?Node  action :: fn() -> int  id :: int end
        for i in 0..500000 do
          parent = Node{}
          parent.other = Node{ other: parent }
          button = Node{}
          button.action = fn() -> button.id end
        end",
    );
    let (_, bytes) = allocations(|| script.start().unwrap());
    assert!(bytes < 1 << 20, "{bytes}");
}

#[test]
fn dead_cycles_that_lead_to_live_ones_leave_memory_flat() {
    let mut game = instance(
        "defclass Node do parent :: ?Node  children :: []Node end
        @root = Node{}
        def on_tick(dt :: float) do
          while @root.children.len < 5000 do @root.children.push(Node{ parent: @root }) end
          for i in 0..200 do
            node = Node{ parent: @root.children[i] }
            node.children.push(node)
          end
        end",
    );
    let (_, first) = allocations(|| frames(&mut game, 500));
    let (_, later) = allocations(|| frames(&mut game, 1500));
    assert!(first < 8 << 20 && later < first / 8, "{first} {later}");
}
