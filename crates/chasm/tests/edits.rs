//! A program that is compiled with the cache of its previous version is the one that would be compiled without.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use chasm::{Backend, Cache, Color, Exposure, Instance, Keep, Options, Settings, Sources};
use chasm_syntax::{FileId, parse, parse_edited};

fn scripts_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let expand = |path: PathBuf| if path.is_dir() { scripts_in(&path) } else { vec![path] };
    paths.into_iter().flat_map(expand).filter(|path| path.extension().is_some_and(|one| one == "chasm")).collect()
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Most of these leave a program that compiles.
fn edit(text: &str, random: &mut fastrand::Rng) -> String {
    let mut place = |part: &str| random.choice(Vec::from_iter(text.match_indices(part))).map_or(0, |found| found.0);
    let (digit, line, definition) = (place("1"), place("\n"), place("\ndef"));
    let (at, new) = match random.u8(..7) {
        0 | 1 => (digit, "2"),
        2 => (line, "\n# é\n"),
        3 => (definition, "\n@added = \"text\"\ndef added() :: string do @added + \"more\" end"),
        4 => (line, "\nprint(\"new\")"),
        5 => (line, random.choice([" +", " do", "\nend", "\"\"\"", " (", "\ndef"]).unwrap()),
        _ => return [&text[..line], text[line..].splitn(3, '\n').nth(2).unwrap_or_default()].join("\n"),
    };
    [&text[..at], new, &text[at..]].concat()
}

#[test]
fn an_edited_file_has_the_tree_that_parsing_it_gives() {
    let mut random = fastrand::Rng::with_seed(1);
    let folders = ["stdlib", "examples", "tests/patterns", "tests/closures", "tests/generics", "tests/imports"];
    for path in folders.iter().flat_map(|folder| scripts_in(&repository().join(folder))) {
        let old = std::fs::read_to_string(&path).unwrap();
        for new in [format!("\n{old}"), edit(&old, &mut random), edit(&old, &mut random)] {
            let (edited, whole) = (parse_edited(parse(&old, FileId(1)), &old, &new, FileId(1)), parse(&new, FileId(1)));
            assert!(format!("{edited:?}") == format!("{whole:?}"), "{}:\n{new}", path.display());
        }
    }
}

/// What it prints, and how it ends. Without a cache, objects are numbered in another order, so the code cannot be compared.
fn outcome(text: &str, options: &Options) -> Option<String> {
    struct Shared(Rc<std::cell::RefCell<Vec<u8>>>);
    impl std::io::Write for Shared {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.borrow_mut().write(bytes)
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let (text, printed) = (text.to_owned(), Rc::default());
    let sources = Sources::from_reader(Path::new("main.chasm"), move |path| match path == Path::new("main.chasm") {
        true => Ok(text.clone().into()),
        false => Err(std::io::ErrorKind::NotFound.into()),
    });
    let program = chasm::compile(sources.unwrap(), options).ok()?;
    let size = program.show_ir().lines().count();
    let (output, max_time) = (chasm::Output::by_line(Shared(Rc::clone(&printed))), std::time::Duration::from_secs(1));
    let settings =
        Settings { output, seed: Some(1), max_time: Some(max_time), max_memory: 64 << 20, ..Settings::default() };
    let ending = Instance::new(program, settings).unwrap().start().err().map(|end| end.render(Color::Never).to_owned());
    // An edit can make a loop endless.
    let ending = Some(ending.unwrap_or_default()).filter(|ending| !ending.contains("out of time"))?;
    Some(format!("{size}\n{}{ending}", String::from_utf8_lossy(&printed.borrow())))
}

#[test]
fn edited_programs_print_and_fault_as_they_do_without_a_cache() {
    let (mut random, mut reused) = (fastrand::Rng::with_seed(2), 0);
    let folders =
        ["faults", "tasks", "closures", "refs", "optimiser"].map(|name| repository().join("tests").join(name));
    for (number, path) in folders.iter().flat_map(|folder| scripts_in(folder)).enumerate().step_by(3) {
        let inspector = (number % 2 == 0).then(|| Rc::new(chasm::inspect::Locals) as _);
        let plain = Options { exposure: Exposure::Reload, backend: Backend::Vm, inspector, ..Options::default() };
        let (cache, mut text) = (Rc::<Cache>::default(), std::fs::read_to_string(&path).unwrap());
        let cached = Options { cache: Some(cache.clone()), ..plain.clone() };
        outcome(&text, &cached);
        for _ in 0..3 {
            let edited = edit(&text, &mut random);
            let Some(expected) = outcome(&edited, &plain) else { continue };
            assert_eq!(outcome(&edited, &cached).as_ref(), Some(&expected), "{}:\n{edited}", path.display());
            (reused, text) = (reused + cache.reused_functions(), edited);
        }
    }
    assert!(reused > 200, "{reused}");
}

#[test]
fn an_edit_reaches_callers_and_the_readers_of_a_constant_and_nothing_else() {
    let source = "@step = 1\ndef far() :: int do 7 end\ndef near() :: int do @step * 2 end\n\
        @sum = 0\ndef on_tick() do @sum = near() + far() end";
    let cache = Rc::<Cache>::default();
    let options = Options { exposure: Exposure::Reload, cache: Some(cache.clone()), ..Options::default() };
    let program = chasm::compile(Sources::from_text("game", source), &options).unwrap();
    let mut instance = Instance::new(program, Settings::default()).unwrap();
    let mut reload = |text: &str| {
        instance.reload(Sources::from_text("game", text), Keep::Persistent).unwrap();
        instance.tick(0.0).unwrap();
        (instance.get::<i64>("@sum").unwrap(), cache.reused_functions())
    };
    let (_, all) = reload(&format!("# Moved.\n{source}"));
    assert_eq!([reload(&source.replace('7', "8")), reload(source)], [(10, all - 2), (9, all - 2)]);
    assert_eq!(reload(&source.replace('1', "5")), (17, all - 3));
}

#[test]
fn an_earlier_state_takes_on_code_that_relies_on_other_constants() {
    let source = "@size = 2  @cells = array_fixed(@size, 0)  @luck = 0.0  @seen = 0
        def on_tick() do @cells[0] += 1  @luck = rand()  @seen = @cells[0] * 100 + @cells.len * 10 + @size end";
    let options = Options { exposure: Exposure::Reload, cache: Some(Rc::default()), ..Options::default() };
    let program = chasm::compile(Sources::from_text("game", source), &options).unwrap();
    let mut instance = Instance::new(program, Settings::default()).unwrap();
    let tick = |instance: &mut Instance| {
        instance.tick(0.0).unwrap();
        (instance.get::<i64>("@seen").unwrap(), instance.get::<f64>("@luck").unwrap())
    };
    tick(&mut instance);
    let (past, second) = (instance.remember(), tick(&mut instance));
    instance.reload(Sources::from_text("game", &source.replace("= 2", "= 5")), Keep::Persistent).unwrap();
    let present = instance.remember();
    instance.recall(&past).unwrap();
    assert_eq!(tick(&mut instance), second);
    instance.recall(&past).unwrap();
    instance.catch_up(&present).unwrap();
    assert_eq!((second.0, tick(&mut instance)), (222, (225, second.1)));
}
