//! Times calls between Rust and a script, and with the feature `lua54` or `luajit`, the same calls through mlua.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use chasm::{Backend, Instance, Options, Settings, Sources};

const CALLS: i64 = 1_000_000;
const ROUNDS: usize = 9;
const KINDS: [&str; 4] =
    ["host to script, two ints", "host to script, a string", "script to host, two ints", "script to host, a string"];
const WORD: &str = "goblin";

type Outcome<Value> = Result<Value, Box<dyn Error>>;
/// Makes all the calls of one kind, and gives the sum of their results.
type Contestant = Box<dyn FnMut(usize) -> Outcome<i64>>;

fn main() -> Outcome<()> {
    let mut contestants = [
        ("VM", chasm(Backend::Vm)?),
        ("Default", chasm(Backend::Auto)?),
        #[cfg(any(feature = "lua54", feature = "luajit"))]
        (if cfg!(feature = "luajit") { "mlua, LuaJIT" } else { "mlua, Lua 5.4" }, lua()?),
    ];
    let names: Vec<&str> = contestants.iter().map(|contestant| contestant.0).collect();
    println!("| Call, in ns | {} |\n|---|{}", names.join(" | "), "---:|".repeat(names.len()));
    for (kind, name) in KINDS.iter().enumerate() {
        let mut best = vec![f64::INFINITY; contestants.len()];
        for _ in 0..ROUNDS {
            for ((_, contestant), best) in contestants.iter_mut().zip(&mut best) {
                let began = Instant::now();
                assert_eq!(contestant(kind)?, CALLS * WORD.len() as i64);
                *best = best.min(began.elapsed().as_secs_f64() * 1e9 / CALLS as f64);
            }
        }
        println!("| {name} |{}", best.iter().map(|time| format!(" {time:.1} |")).collect::<String>());
    }
    Ok(())
}

fn sum<Failure: Error + 'static>(mut call: impl FnMut(i64) -> Result<i64, Failure>) -> Outcome<i64> {
    Ok((0..CALLS).try_fold(0, |total, _| call(black_box(total)))?)
}

fn chasm(backend: Backend) -> Outcome<Contestant> {
    let source = r#"
        extern fn host_add(a: int, b: int) -> int
        extern fn host_length(text: string) -> int
        def add(a :: int, b :: int) :: int do a + b end
        def length(text :: string) :: int do text.len end
        def add_often(n :: int) :: int do total = 0  for i in 0..n do total = host_add(total, 6) end  total end
        def length_often(n :: int) :: int do total = 0  for i in 0..n do total += host_length("goblin") end  total end"#;
    let options = Options { backend, ..Options::default() }
        .function("host_add", |a: i64, b: i64| a + b)
        .function("host_length", |text: String| text.len() as i64);
    let mut script =
        Instance::new(chasm::compile(Sources::from_text("calls", source), &options)?, Settings::default())?;
    let mut add = script.function::<(i64, i64), i64>("add")?;
    let mut length = script.function::<(&str,), i64>("length")?;
    Ok(Box::new(move |kind| match kind {
        0 => sum(|total| add.call(&mut script, (total, 6))),
        1 => sum(|total| length.call(&mut script, (WORD,)).map(|length| total + length)),
        _ => Ok(script.call(if kind == 2 { "add_often" } else { "length_often" }, (CALLS,))?),
    }))
}

#[cfg(any(feature = "lua54", feature = "luajit"))]
fn lua() -> Outcome<Contestant> {
    let source = r#"
        local host_add, host_length = ...
        function add(a, b) return a + b end
        function length(text) return #text end
        function add_often(n) local total = 0 for i = 1, n do total = host_add(total, 6) end return total end
        function length_often(n) local total = 0 for i = 1, n do total = total + host_length("goblin") end return total end"#;
    let lua = mlua::Lua::new();
    let host_add = lua.create_function(|_, (a, b): (i64, i64)| Ok(a + b))?;
    let host_length = lua.create_function(|_, text: String| Ok(text.len() as i64))?;
    lua.load(source).call::<()>((host_add, host_length))?;
    let function = |name| lua.globals().get::<mlua::Function>(name);
    let functions = [function("add")?, function("length")?, function("add_often")?, function("length_often")?];
    Ok(Box::new(move |kind| {
        // The functions do not keep their Lua alive.
        let (_lua, function) = (&lua, &functions[kind]);
        match kind {
            0 => sum(|total| function.call((total, 6))),
            1 => sum(|total| function.call::<i64>(WORD).map(|length| total + length)),
            _ => Ok(function.call(CALLS)?),
        }
    }))
}
