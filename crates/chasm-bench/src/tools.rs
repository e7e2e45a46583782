//! The subcommands and map loaders as whole processes, on inputs of a usual size and of ten times that.

use std::process::Command;

use crate::contender::is_installed;
use crate::inputs::{self, list};
use crate::table::{self, Table};
use crate::{Bench, Result, generate};

/// A file's name, its usual size with that size's unit, and what writes it at any size.
struct Input(&'static str, usize, &'static str, fn(usize) -> String);

const PROGRAM: Input = Input("program.chasm", 3000, "lines", |lines| generate::program(lines, generate::MAIN));
const TESTS: Input = Input("many_test.chasm", 100, "tests", |count| {
    list(count, |i| format!("def test_{i}() do assert_eq(\"{i}\", int_to_str({i})) end"), "\n")
});
const MISTAKES: Input = Input("mistakes.chasm", 300, "unused variables", |count| {
    list(count, |i| format!("def f{i}(a :: []int) do\n  for x in a do x = {i} end\nend"), "\n")
});
const LONG_FUNCTION: Input = Input("long.chasm", 1000, "statements in a function", |count| {
    in_main(count, "", |i| format!("v{i} = n * {i}  if v{i} % 7 == 0 do n += v{} end", i / 2), "")
});
const CASE: Input = Input("case.chasm", 1000, "arms in a `case`", |count| {
    in_main(count, "case n do", |i| format!("when {} -> n += {i}", i * 100), "end")
});
const STRING_CASE: Input = Input("words.chasm", 1000, "string arms", |count| {
    in_main(count, "s = \"#{n}\"  case s do", |i| format!("when \"{i}\" -> s = \"{i} #{{s}}\""), "end  print(s)")
});
const ELSIF: Input = Input("elsif.chasm", 1000, "`elsif` branches", |count| {
    in_main(count, "if n < 0 do n = 0", |i| format!("elsif n == {i} do n += {i}"), "end")
});
const TABLE: Input = Input("table.chasm", 1000, "structs in a literal", |count| {
    let items = list(count, |i| format!("Item{{ name: \"item {i}\", worth: {i} }}"), ",\n");
    format!("defstruct Item do name :: string  worth :: int end\n@items = [{items}]\nprint(@items.len)")
});
const ATTRIBUTES: Input = Input("attributes.chasm", 1000, "attributes", |count| {
    list(count, |i| format!("@a{i} = [{i}]\n"), "") + &in_main(count, "", |i| format!("n += @a{i}[0]"), "")
});
const TMX: Input = Input("map.tmx", 100_000, "cells of TMX", inputs::tmx);
const TILED_JSON: Input = Input("map.tmj", 100_000, "cells of Tiled JSON", inputs::tiled_json);
const LDTK: Input = Input("map.ldtk", 10_000, "tiles of LDtk", inputs::ldtk);
const CSV: Input = Input("map.csv", 100_000, "cells of CSV", inputs::csv);
const SMALL_TMX: Input = Input("small.tmx", 2500, "cells", inputs::tmx);

/// A row's name, the arguments before the input's name, and the input.
const ROWS: [(&str, &[&str], Input); 20] = [
    ("check", &["check"], PROGRAM),
    ("fmt", &["fmt"], PROGRAM),
    ("dis", &["dis"], PROGRAM),
    ("run", &["run"], PROGRAM),
    ("build", &["build", "-o", "built"], PROGRAM),
    ("test", &["test"], TESTS),
    ("check", &["check"], MISTAKES),
    ("run", &["run"], LONG_FUNCTION),
    ("run", &["run"], CASE),
    ("run", &["run"], STRING_CASE),
    ("run", &["run"], ELSIF),
    ("run", &["run"], TABLE),
    ("run", &["run"], ATTRIBUTES),
    ("tilemap_load", &["run", "load.chasm", "--"], TMX),
    ("tilemap_load", &["run", "load.chasm", "--"], TILED_JSON),
    ("tilemap_load", &["run", "load.chasm", "--"], LDTK),
    ("tilemap_load", &["run", "load.chasm", "--"], CSV),
    ("m.save", &["run", "save.chasm", "--"], TMX),
    ("render", &["render", "-o", "map.png"], SMALL_TMX),
    (PEER, &["--no-smoothing"], SMALL_TMX),
];

const PEER: &str = "tmxrasterizer";

pub fn report(bench: &Bench) -> Result<()> {
    let title = |(name, _, Input(_, size, unit, _)): &(&str, &[&str], Input)| format!("`{name}`, {size} {unit}");
    let mut rows = bench.select(ROWS.into(), title)?;
    rows.retain(|row| row.0 != PEER || is_installed(PEER));
    inputs::write_picture(bench, inputs::ATLAS, [256, 256])?;
    bench.write("load.chasm", "print(tilemap_load(args()[0]).height)")?;
    bench.write("save.chasm", "tilemap_load(args()[0]).save(\"saved.tmj\")")?;

    let heading = format!("Milliseconds for the whole process, best of {}:", bench.timer.runs);
    let table = Table::new(&heading, "Command and input", ["That size", "Ten times", "Growth"]);
    for row @ (name, arguments, Input(file, size, _, contents)) in &rows {
        let time = |size: usize| -> Result<f64> {
            bench.write(file, contents(size))?;
            let mut command = Command::new(if *name == PEER { PEER.as_ref() } else { bench.chasm.as_path() });
            command.current_dir(bench.scratch.path()).args(*arguments).arg(file);
            if *name == PEER {
                command.arg("map.png").env("QT_QPA_PLATFORM", "offscreen");
            }
            Ok(bench.timer.best(&mut [command], None)?[0])
        };
        let (usual, large) = (time(*size)?, time(10 * size)?);
        table.row(&title(row), [table::milliseconds(usual), table::milliseconds(large), table::times(large / usual)]);
    }
    Ok(())
}

/// A program of many like lines, which work on a number that the compiler cannot know.
fn in_main(count: usize, before: &str, line: impl FnMut(usize) -> String, after: &str) -> String {
    format!("def main() do\nn = args().len\n{before}\n{}\n{after}\nprint(n)\nend\n", list(count, line, "\n"))
}
