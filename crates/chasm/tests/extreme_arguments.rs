//! Whatever numbers and strings a builtin is given, it works or faults briefly, and never panics. The calls are made
//! from the builtins' signatures, so a new one is tried too.
//!
//! `CHASM_CALLS=5000 CHASM_SEED=7` makes the search longer, or different.

mod support;

use std::io;

use chasm::{Assets, Backend, Options, Output, Settings};
use chasm_types::{Passed, Signature};

/// Half of the numbers are ordinary, or few calls would get past their first check.
const VALUES: &str = r##"
@ints = [-9223372036854775807 - 1, -2147483649, -1, 256, 65536, 268435455, 4294967296, 9223372036854775807]
@floats = [0.0 / 0.0, 1.0 / 0.0, -1.0 / 0.0, 1.0e308, -1.0e308, 1.0e-320, -0.0, 1.0e-9, 1.0e9, -1.0e18, 0.5]
@strings = ["", "a", "terrain", "\xff\x00", "é\n\t", "1e999", "x".repeat(3000)]
@handles = [texture_from_colors(16, 16, array_filled(256, -1)), make_tone(440, 1)]
@maps :: []Tilemap = []
def renew() do
  @maps = [tilemap_parse("#..#\n.#o.\n####", ".#o", 8), tilemap_new(0, 0, 1), tilemap_new(40, 1, 16384),
    tilemap_load("map_files/maps/cave.tmx"), tilemap_load("map_files/maps/world.ldtk"),
    tilemap_load("map_files/maps/endless.tmj"), tilemap_load("map_drawing/isometric.tmx"),
    tilemap_endless(8), tilemap_new(5, 4, 14, 16, :hex_rows), tilemap_endless(16, 8, :staggered)]
end
def an_int() :: int do if rand() < 0.6 do rand_int(0, 5) else @ints[rand_int(0, @ints.len)] end end
def a_float() :: float do if rand() < 0.6 do rand_range(-9, 40) else @floats[rand_int(0, @floats.len)] end end
def a_string() :: string do @strings[rand_int(0, @strings.len)] end
def a_map() :: Tilemap do @maps[rand_int(0, @maps.len)] end
def ints() :: []int do
  items = array_filled([0, 1, 4, 16, 47][rand_int(0, 5)], 1)
  if items.len > 0 do items[rand_int(0, items.len)] = an_int() end
  items
end
"##;

/// `None` for one that takes any type, and so no extreme of it.
fn call_of(signature: &Signature) -> Option<String> {
    let arguments = signature.parameters().map(|parameter| match parameter.passed {
        Passed::Layer => Some("rand_int(0, 3)".to_owned()),
        Passed::Shown | Passed::Any | Passed::Template => None,
        _ => Some(match &*parameter.ty().to_string() {
            "int" => "an_int()".into(),
            "float" => "a_float()".into(),
            "bool" => "rand() < 0.5".into(),
            "string" => "a_string()".into(),
            "strbuild" => "str_builder_new()".into(),
            "Tilemap" => "a_map()".into(),
            "[]int" => "ints()".into(),
            "[]float" => "[a_float(), a_float()]".into(),
            "[]string" => "[a_string(), a_string()]".into(),
            "MapObject" => "MapObject{ layer_index: an_int(), index: an_int() }".into(),
            other => format!("[{}{{ x: an_int(), y: an_int() }}]", other.strip_prefix("[]")?),
        }),
    });
    let wanted = if signature.wanted_result().is_some() { "[[]map[string]float]" } else { "" };
    let call = format!("{}{wanted}({})", signature.name(), arguments.collect::<Option<Vec<_>>>()?.join(", "));
    // A result that nobody reads would let the call be dropped.
    Some(match signature.result {
        chasm_types::Declared::Tuple(parts) => {
            format!(
                "{} = {call}  print(r0)",
                Vec::from_iter((0..parts.len()).map(|part| format!("r{part}"))).join(", ")
            )
        }
        result if result.to_string() == "void" => call,
        _ => format!("print({call})"),
    })
}

#[test]
fn no_builtin_panics() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let mut options = Options { backend: Backend::Vm, ..Options::default() };
    options.builtins.extend(chasm_game::builtins());
    let signatures = options.builtins.iter().map(|builtin| &builtin.signature);
    let calls: Vec<String> = signatures.filter(|one| one.name() != "rand_seed").filter_map(call_of).collect();
    let functions = calls.iter().enumerate().map(|(index, call)| format!("def call{index}() do {call} end\n"));
    let seed = number("CHASM_SEED", 1);
    let output = Output::buffered(io::sink());
    let settings = Settings { output, seed: Some(seed), max_memory: 200 << 20, ..Settings::default() };
    let mut instance = support::instance(&(VALUES.to_owned() + &functions.collect::<String>()), &options, settings);
    let (mut random, mut failures) = (fastrand::Rng::with_seed(seed), std::collections::BTreeMap::new());
    for turn in 0..number("CHASM_CALLS", 30) * calls.len() as u64 {
        if turn % 500 == 0 {
            let game = instance.host::<chasm_game::Game>();
            game.set_assets(Assets::in_folder(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests")));
            game.canvas.begin_frame();
            instance.call::<_, ()>("renew", ()).unwrap();
        }
        let index = random.usize(..calls.len());
        if let Err(error) = instance.call::<_, ()>(&format!("call{index}"), ())
            && let message = error.to_string()
            && (message.contains("internal error") || message.len() > 3000)
        {
            failures.insert(&calls[index], message);
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
