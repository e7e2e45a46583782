//! A host's own type, as scripts hold it.

mod support;

use std::cell::Cell;
use std::fmt;

use chasm::{HostObject, Keep, Layer, LayerIndex, Options, Settings, Stop};
use support::{Capture, assert_says, instance, on_each_back_end, sources};

thread_local! {
    static ALIVE: Cell<i64> = const { Cell::new(0) };
}

/// One row of cells. It counts how many of its kind there are.
struct Board(Vec<u32>);

impl Board {
    fn new(cells: Vec<u32>) -> Board {
        ALIVE.set(ALIVE.get() + 1);
        Board(cells)
    }
}

impl Clone for Board {
    fn clone(&self) -> Board {
        Board::new(self.0.clone())
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
    }
}

impl fmt::Display for Board {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Board{:?}", self.0)
    }
}

impl HostObject for Board {
    fn zero() -> Board {
        Board::new(Vec::new())
    }

    fn equals(&self, other: &Board) -> bool {
        self.0 == other.0
    }

    fn memory(&self) -> usize {
        self.0.len() * 4
    }

    fn save(&self) -> Option<String> {
        self.0.iter().map(|&cell| char::from_digit(cell, 10)).collect()
    }

    fn load(text: &str) -> Option<Board> {
        text.chars().map(|digit| digit.to_digit(10)).collect::<Option<_>>().map(Board::new)
    }

    fn layer(&self, index: usize) -> Option<Layer<'_>> {
        (index == 0).then_some(Layer { name: "pieces", width: self.0.len() as u32, height: 1, cells: &self.0 })
    }

    fn cells_mut(&mut self, _: usize) -> &mut [u32] {
        &mut self.0
    }

    fn set_cell(&mut self, _: usize, x: i64, _: i64, _: i64) -> Result<(), String> {
        Err(format!("{x} is off the board"))
    }
}

chasm::host_object!(Board, "board_");

/// Its layer claims more cells than it has.
#[derive(Clone)]
struct Boaster([u32; 2]);

impl fmt::Display for Boaster {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Boaster")
    }
}

impl HostObject for Boaster {
    fn zero() -> Boaster {
        Boaster([0; 2])
    }

    fn equals(&self, _: &Boaster) -> bool {
        true
    }

    fn memory(&self) -> usize {
        0
    }

    fn layer(&self, index: usize) -> Option<Layer<'_>> {
        (index == 0).then_some(Layer { name: "cells", width: 100, height: 100, cells: &self.0 })
    }

    fn cells_mut(&mut self, _: usize) -> &mut [u32] {
        &mut self.0
    }
}

chasm::host_object!(Boaster, "boaster_");

chasm::builtins! {
    static BOARDS;

    /// Empty cells.
    fn board_new(width: i64) -> Board {
        Board::new(vec![0; width as usize])
    }

    /// The number of cells.
    fn board_width(board: &Board) -> i64 {
        board.0.len() as i64
    }

    /// Moves the cells to a longer row.
    fn board_grow(board: &mut Board, more: i64) {
        board.0 = [&board.0[..], &vec![0; more as usize]].concat();
    }

    /// Moves the cells, and then fails.
    fn board_break(board: &mut Board) {
        board_grow(board, 1000);
        panic!("broken");
    }

    /// A cell.
    #[role(GetCell)]
    fn board_get(_board: &Board, _layer: LayerIndex, _x: i64, _y: i64) -> i64 {
        unreachable!("it is done in place")
    }

    /// Sets a cell.
    #[role(SetCell)]
    fn board_set(_board: &mut Board, _layer: LayerIndex, _x: i64, _y: i64, _value: i64) -> Result<(), Stop> {
        unreachable!("it is done in place")
    }

    /// A new one.
    fn boaster_new() -> Boaster {
        Boaster::zero()
    }
}

fn with_boards(test: impl Fn(Options)) {
    on_each_back_end(|mut options| {
        options.builtins.extend(BOARDS.iter().chain(chasm_game::builtins()));
        test(options);
        assert_eq!(ALIVE.get(), 0, "each is dropped once");
    });
}

fn printed(source: &str, options: &Options) -> String {
    let capture = Capture::default();
    let mut script = instance(source, options, capture.settings());
    script.host::<chasm_game::Game>();
    script.start().unwrap_or_else(|stopped| panic!("{stopped}"));
    assert_eq!(script.count_leaks(), 0);
    capture.take()
}

#[test]
fn it_is_shared_printed_compared_and_copied() {
    let source = "defstruct Table do board :: Board end
        a = board_new(2)  same = a  copy = persist_copy(a)
        print(a == copy)
        same.set(:pieces, 1, 0, 7)
        print([a, copy])  print(a == copy)  print(a.width)  print(Table{})";
    let expected = "true|[Board[0, 7], Board[0, 0]]|false|2|Table{board: Board[]}";
    with_boards(|options| assert_eq!(printed(source, &options), expected));
}

#[test]
fn cells_are_found_again_after_they_move() {
    let source = r#"b = board_new(1)  sum = 0
        for i in 0..100 do
          b.set(:pieces, i, 0, i)
          b.grow(1)
          sum += b.get("pieces", i, 0) + b.get(0, i, 1) + b.width
        end
        print(sum)"#;
    with_boards(|options| assert_eq!(printed(source, &options), (4950 + 5150).to_string()));
}

#[test]
fn it_crosses_to_the_host_and_lasts_through_a_reload() {
    let source = "@board :: persistent = board_new(1)  def first(other :: Board) :: int do other.get(0, 0, 0) + @board.width end";
    with_boards(|options| {
        let mut script = instance(source, &options, Settings::default());
        script.set("@board", Board::new(vec![1, 2, 3])).unwrap();
        script.reload(sources(source), Keep::Persistent).unwrap();
        assert_eq!(script.call::<_, i64>("first", (Board::new(vec![10]),)).unwrap(), 13);
        assert_eq!(script.get::<Board>("@board").unwrap().0, [1, 2, 3]);
        assert_says(script.get::<Boaster>("@board"), "is `Board`, not `Boaster`");
    });
}

#[test]
fn it_is_saved_as_it_says() {
    let source = "b = board_new(2)  b.set(0, 0, 0, 4)  save_value(:boards, [b, b])
        loaded = load_value(:boards, [board_new(0)])
        loaded[0].set(0, 1, 0, 5)
        print(loaded)";
    with_boards(|options| {
        assert_eq!(printed(source, &options), "[Board[4, 5], Board[4, 5]]");
        let mut script =
            instance("b = board_new(1)  b.set(0, 0, 0, 44)  save_value(:b, b)", &options, Settings::default());
        script.host::<chasm_game::Game>();
        assert_says(script.start(), "a `Board` cannot be saved");
    });
}

#[test]
fn its_failures_are_faults_that_leave_it_usable() {
    let source = "@b = board_new(1)
        def outside() do @b.set(0, 5, 0, 1) end
        def unknown() do print(@b.get(:water, 0, 0)) end
        def broken() do board_break(@b) end
        def boast() do boaster_new() end
        def huge() do @b.grow(1_000_000) end
        def last() :: int do @b.set(0, 1000, 0, 9)  @b.get(0, 1000, 0) end";
    with_boards(|options| {
        let mut script = instance(source, &options, Settings { max_memory: 2 << 20, ..Settings::default() });
        assert_says(script.call_for_effect("outside"), "5 is off the board");
        assert_says(script.call_for_effect("unknown"), "no layer :water; it has \"pieces\"");
        assert_says(script.call_for_effect("broken"), "panicked");
        assert_eq!(script.call::<_, i64>("last", ()).unwrap(), 9);
        assert_says(script.call_for_effect("boast"), "disagrees with its size");
        assert_says(script.call_for_effect("huge"), "out of memory");
    });
}
