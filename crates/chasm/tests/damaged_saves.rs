//! Whatever has happened to a save, loading and using it works or faults briefly, and never panics.
//!
//! `CHASM_SAVES=20000 CHASM_SEED=7` makes the search longer, or different.

mod support;

use std::io;
use std::path::Path;

use chasm::{Assets, Backend, Instance, Options, Output, Settings};
use chasm_game::Game;

const USES: &str = r#"
@maps :: []Tilemap = []
def load() :: int do
  loaded = load_value("everything", Everything{})
  loaded.rings.clear()
  @maps = loaded.maps
  @maps.len
end
def use(index :: int, way :: int) do
  m = @maps[index]
  case way do
    0 -> for layer in 0..m.layer_count do m.draw_layer(layer) end
    1 -> print(m.move_and_slide(1, 1, 4, 4, 30, 30))
    2 -> print(m.find_path(0, 0, 2, 1))
    3 -> print(m.field_of_view(0, 0, 5))
    4 -> for object in m.objects() do print(m.object_points(object)) end
    5 -> for layer in 0..m.layer_count do print(m.drawn_tile(layer, 1, 1)) end
    _ -> save_value("again", m)
  end
end
"#;
const WAYS: i64 = 7;

const REPLACEMENTS: &[&str] = &[
    "0",
    "1",
    "-1",
    "7",
    "300",
    "268435455",
    "2147483647",
    "-2147483648",
    "4294967295",
    "1e308",
    "1e-300",
    "null",
    "[]",
];

fn number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// A sample's save, and its game's definitions with more code.
fn sample(name: &str, uses: &str) -> (String, Instance) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/saves/{name}"));
    let [file, game] =
        ["everything.json", "main.chasm"].map(|name| std::fs::read_to_string(folder.join(name)).unwrap());
    let mut options = Options { backend: Backend::Vm, ..Options::default() };
    options.builtins.extend(chasm_game::builtins());
    let output = Output::buffered(io::sink());
    let settings = Settings { output, max_memory: 200 << 20, debug_heap: true, ..Settings::default() };
    let definitions = game.split("\nall =").next().unwrap();
    let mut instance = support::instance(&format!("{definitions}\n{uses}"), &options, settings);
    instance.host::<Game>().set_assets(Assets::in_folder(folder));
    (file, instance)
}

#[test]
fn no_save_panics() {
    let (file, mut instance) = sample("version_1", USES);
    let (mut random, mut used) = (fastrand::Rng::with_seed(number("CHASM_SEED", 1)), 0);
    let tokens: Vec<&str> = file.split_inclusive([',', ':', '[', ']', '}']).collect();
    let numbers: Vec<usize> = (0..tokens.len())
        .filter(|&index| tokens[index].trim_start().starts_with(|first: char| first.is_ascii_digit()))
        .collect();
    for _ in 0..number("CHASM_SAVES", 300) {
        let (place, replacement) = (*random.choice(&numbers).unwrap(), random.choice(REPLACEMENTS).unwrap());
        let end = &tokens[place][tokens[place].len() - 1..];
        let damaged = [&tokens[..place], &[replacement, end], &tokens[place + 1..]].concat().concat();
        let context = format!("{replacement} after {}", tokens[place.saturating_sub(6)..place].concat());
        let game = instance.host::<Game>();
        game.canvas.begin_frame();
        if game.inject_line(&format!("saved everything {}", damaged.replace('\n', " "))).is_err() {
            continue;
        }
        let maps = instance.call::<_, i64>("load", ()).unwrap_or_else(|error| panic!("{context}: {error}"));
        for arguments in (0..maps).flat_map(|index| (0..WAYS).map(move |way| (index, way))) {
            let message =
                instance.call::<_, ()>("use", arguments).err().map_or(String::new(), |error| error.to_string());
            assert!(!message.contains("internal error") && message.len() < 3000, "{context}: {message}");
            used += usize::from(message.is_empty());
        }
    }
    assert!(used > 1000, "most damage is to leave a save that can be used");
}

#[test]
fn no_value_in_the_place_of_another_panics() {
    swap_values("version_2", "def use() do describe(load_value(:everything, Everything{})) end");
}

#[test]
fn no_value_in_the_place_of_another_makes_a_task_panic() {
    let updates = "for _ in 0..9 do all.tasks.update(1) end  all.tasks.clear()";
    swap_values("tasks", &format!("def use() do all = load_value(:everything, Everything{{}})  {updates} end"));
}

fn swap_values(name: &str, uses: &str) {
    let (file, mut instance) = sample(name, uses);
    let file = file.replace(['\r', '\n'], " ");
    let value_at = |start: usize| {
        let mut depth = 0;
        let length = file[start..].find(|next| {
            depth += i32::from("[{".contains(next)) - i32::from("]}".contains(next));
            depth < 0 || (depth == 0 && next == ',')
        });
        start..start + length.unwrap()
    };
    let values: Vec<_> = file.match_indices(['[', ':', ',']).map(|(before, _)| value_at(before + 1)).collect();
    let others = [r#"{"$variable": null}"#, r#"{"$variable": {"$shared": 3}}"#, r#"{"$shared": 9}"#];
    let others: Vec<&str> =
        values.iter().map(|one| &file[one.clone()]).chain(others).chain(REPLACEMENTS.to_vec()).collect();
    let (mut random, mut used) = (fastrand::Rng::with_seed(number("CHASM_SEED", 1)), 0);
    for _ in 0..number("CHASM_SAVES", 300) * 10 {
        let mut damaged = file.clone();
        damaged.replace_range(random.choice(&values).unwrap().clone(), random.choice(&others).unwrap());
        if instance.host::<Game>().inject_line(&format!("saved everything {damaged}")).is_ok() {
            let message = instance.call::<_, ()>("use", ()).err().map_or(String::new(), |error| error.to_string());
            assert!(!message.contains("internal error"), "{damaged}: {message}");
            used += usize::from(message.is_empty());
        }
    }
    assert!(used > 500, "only {used} could be used");
}
