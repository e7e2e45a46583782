//! No input makes the compiler panic or hang, and each limit holds from both sides.
//!
//! `CHASM_MUTANTS=500 CHASM_SEED=7` makes the search longer, or different.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use chasm::{Color, Instance, Options, Settings, Sources};
use chasm_syntax::{MAX_EXPRESSION_DEPTH, MAX_NESTING};
use chasm_types::MAX_VALUE_SLOTS;

/// Far more than any case needs on a busy machine, and far less than quadratic time would take on the large ones.
const PATIENCE: Duration = Duration::from_secs(60);

const INSERTIONS: &str = r#"def defstruct enum extern import return if else elsif while for in break continue do end
    and not match case when with fn let then ( ) [ ] { } , . .. : :: -> => |> - / == < = += ; // /* ' " """ #{ \ @ @x
    _ x 0 1.5 :a "s" [] map_new() todo() int []int frame é 9223372036854775807 defclass ref nil by as ? ?? ?int
    fn(x) fn() fn(int) [T] T [int] %{ %{} & | ^ << >> ~ <<= x: :03} :.2} .map .first() .all"#;

#[test]
fn prefixes_and_mutants_of_every_script_get_an_answer() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (count, mut random) = (number("CHASM_MUTANTS", 6), fastrand::Rng::with_seed(number("CHASM_SEED", 1)));
    for script in scripts(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests")) {
        let source = std::fs::read_to_string(script).unwrap();
        for _ in 0..count.div_ceil(4) {
            _ = compile(&source[..source.floor_char_boundary(random.usize(..=source.len()))]);
        }
        (0..count).for_each(|_| _ = compile(&mutant(&source, &mut random)));
    }
}

#[test]
fn nesting_has_a_limit() {
    let blocks =
        |depth| format!("x = 0\n{}x = 1\n{}assert(x == 1)", "if x == 0 do\n".repeat(depth), "end\n".repeat(depth));
    let brackets = |depth| format!("x = {}1{}", "(".repeat(depth), ")".repeat(depth));
    for nested in [blocks, brackets] {
        runs(&nested(MAX_NESTING));
        is_refused(&nested(MAX_NESTING + 1), "nested too deeply");
    }
    is_refused(&blocks(100_000), "nested too deeply");
    is_refused(&brackets(200_000), "nested too deeply");
    is_refused(&"[".repeat(200_000), "nested too deeply");
    is_refused(&"\"#{".repeat(200_000), "never closed");
}

#[test]
fn expression_depth_has_a_limit() {
    let sum = |operators| format!("x = 1\ny = x{}\nassert(y == {operators} + 1)", " + x".repeat(operators));
    runs(&sum(1000));
    runs(&sum(MAX_EXPRESSION_DEPTH));
    is_refused(&sum(MAX_EXPRESSION_DEPTH + 1), "too long");
    is_refused(&format!("x = {}true", "not ".repeat(200_000)), "too long");
    is_refused(&format!("x = y{}", ".z".repeat(200_000)), "too long");
}

#[test]
fn type_nesting_has_a_limit() {
    let definitions =
        |depth: usize| (1..depth).map(|level| format!("defstruct S{level} do inner :: S{} end\n", level - 1));
    let inner_first = |depth| {
        format!("defstruct S0 do x :: int end\n{}assert(S1{{}} == S1{{}})", definitions(depth).collect::<String>())
    };
    let outer_first = |depth| format!("{}defstruct S0 do x :: int end", definitions(depth).rev().collect::<String>());
    let arrays = |depth| {
        format!("a0 = 1\n{}", (0..depth).map(|level| format!("a{} = [a{level}]\n", level + 1)).collect::<String>())
    };
    for source in [&inner_first as &dyn Fn(usize) -> String, &outer_first, &arrays] {
        runs(&source(1000));
        is_refused(&source(1001), "nested too deeply");
    }
}

#[test]
fn closures_nest_like_blocks() {
    let called =
        |depth| format!("x = 0\n{}x += 1\n{}assert(x == 1)", "(fn() ->\n".repeat(depth), "end)()\n".repeat(depth));
    let passed = |depth| format!("assert({}x{} == 1)", "[1].sum(fn(x) -> ".repeat(depth), " end)".repeat(depth));
    let returned = |depth| format!("f = {}1{}", "fn() -> ".repeat(depth), " end".repeat(depth));
    for nested in [called, passed, returned] {
        runs(&nested(MAX_NESTING / 2 - 1));
        is_refused(&nested(50_000), "nested too deeply");
    }
}

#[test]
fn written_types_have_limits() {
    let nested = |open: &str, close: &str, depth| {
        format!("defstruct Box[T] do x :: T end\nxs :: []{}int{} = []", open.repeat(depth), close.repeat(depth))
    };
    for (open, close) in [("?[]", ""), ("fn() -> ", ""), ("fn(", ")"), ("Box[", "]")] {
        runs(&nested(open, close, 50));
        for depth in [2000, 50_000] {
            is_refused(&nested(open, close, depth), "E105");
        }
    }
    let doubling =
        "defclass Two[A, B] do a :: A b :: B end\ndef twice[T](x :: T) :: Two[T, T] do Two[T, T]{ a: x } end";
    is_refused(&format!("{doubling}\nx = 1{}", ".twice()".repeat(100)), "ever larger types");
}

#[test]
fn overloads_and_defaults_have_limits() {
    let overloads = |count: usize| {
        let one = |n| {
            format!("defstruct S{n} do x :: int end\ndef f(s :: S{n}) :: int do {n} end\nassert(f(S{n}{{}}) == {n})\n")
        };
        (0..count).map(one).collect::<String>()
    };
    let defaults = |count: usize| {
        let later: String = (1..count).map(|n| format!(", a{} :: int = a{n} + 1", n + 1)).collect();
        format!("def f(a1 :: int{later}) :: int do a{count} end\nassert(f(1) == {count})")
    };
    for (source, limit) in [(&overloads as &dyn Fn(usize) -> String, 500), (&defaults, 64)] {
        runs(&source(limit));
        is_refused(&source(limit + 1), "too many");
        is_refused(&source(10_000), "too many");
    }
}

#[test]
fn long_chains_work() {
    let chain = |header: &str, first: &str, passed: &str| {
        let links: String = (1..2000).map(|n| format!("def f{n}{header} do f{}({passed}) end\n", n - 1)).collect();
        format!("def f0{header} do {first} end\n{links}xs = [0]\n")
    };
    runs(&(chain("(x :: ref int)", "x += 1", "x") + "f1999(xs[0])\nassert(xs == [1])"));
    runs(&(chain("[T](x :: []T)", "x[0] += 1", "x") + "f1999(xs)\nassert(xs == [1])"));
    runs(&(chain("(x :: fn())", "x()", "fn() -> x() end") + "f1999(fn() -> xs[0] += 1 end)\nassert(xs == [1])"));
    runs(&format!("assert([0]{} == [1000])", ".map(fn(x) -> x + 1 end)".repeat(1000)));
    let fallbacks = |count| format!("x :: ?int = nil\nassert({}1 == 1)", "x ?? ".repeat(count));
    runs(&fallbacks(10_000));
    is_refused(&fallbacks(MAX_EXPRESSION_DEPTH + 1), "too long");
}

#[test]
fn struct_size_has_a_limit() {
    let with_fields = |count| {
        let fields: String = (0..count).map(|index| format!("f{index} :: int\n")).collect();
        format!("defstruct Big do\n{fields}end\nbig = Big{{ f7: 7 }}\nassert(big.f7 == 7)")
    };
    runs(&with_fields(MAX_VALUE_SLOTS));
    is_refused(&with_fields(MAX_VALUE_SLOTS + 1), "too large");
    let doubling = (1..80).map(|level| format!("defstruct S{level} do a :: S{0} b :: S{0} end\n", level - 1));
    is_refused(&format!("defstruct S0 do a :: int end\n{}print(S79{{}})", doubling.collect::<String>()), "too large");
}

#[test]
fn program_size_has_a_limit() {
    let fields: String = (0..4000).map(|index| format!("f{index} :: int\n")).collect();
    let copies =
        |count| format!("defstruct Big do\n{fields}end\ndef f(a :: []Big) do\n{}end", "a.push(a[0])\n".repeat(count));
    let most = chasm_check::MAX_PROGRAM_VALUES / 4000;
    assert!(!chasm::check(Sources::from_text("large.chasm", &copies(most - 10)), &Options::default()).has_errors());
    is_refused(&copies(most), "program is too large");
    is_refused(&"1,".repeat(chasm_syntax::MAX_TOKENS), "file is too long");
}

#[test]
fn noise_gets_a_short_answer() {
    let mut random = fastrand::Rng::with_seed(1);
    let bytes: Vec<u8> = (0..1 << 20).map(|_| random.u8(..)).collect();
    is_refused(&String::from_utf8_lossy(&bytes), "not a text file");
    is_refused(&"\0".repeat(1 << 20), "not a text file");
    is_refused(&"x".repeat(1 << 20), "unknown variable");
    is_refused(&format!("x = \"{}", "y".repeat(1 << 20)), "never closed");
    is_refused(&"$ ".repeat(1 << 19), "unexpected character");
    is_refused(&"x = = ".repeat(1 << 18), "unexpected `=`");
}

#[test]
fn large_programs_work() {
    runs(&format!("a = [{}]\nassert(a.len == 200000)", "7, ".repeat(200_000)));
    runs(&format!("s = \"{}\"\nassert(s.len == 1048576)", "y".repeat(1 << 20)));
    let functions = (1..20_000).map(|index| format!("def f{index}(x :: int) :: int do f{}(x) + 1 end\n", index - 1));
    runs(&format!("def f0(x :: int) :: int do x end\n{}assert(f19999(1) == 20000)", functions.collect::<String>()));
}

fn runs(source: &str) {
    let outcome = in_time(source, |source| {
        let program = chasm::compile(Sources::from_text("large.chasm", source), &Options::default());
        let program = program.map_err(|report| report.render(Color::Never))?;
        let outcome = Instance::new(program, Settings::default()).and_then(|mut instance| instance.start());
        outcome.map_err(|stopped| stopped.render(Color::Never).to_string())
    });
    assert_eq!(outcome, Ok(()));
}

fn is_refused(source: &str, reason: &str) {
    let message = compile(source).expect_err("it should be refused");
    assert!(message.contains(reason) && message.len() < 2000, "{message}");
}

/// Compiles without running, and renders whatever there is to say.
fn compile(source: &str) -> Result<String, String> {
    in_time(source, |source| match chasm::compile(Sources::from_text("broken.chasm", source), &Options::default()) {
        Ok(program) => Ok(program.report.render(Color::Never)),
        Err(report) => Err(report.render(Color::Never)),
    })
}

/// Shows the source if the work on it panics or hangs.
fn in_time<Answer: Send + 'static>(source: &str, work: fn(&str) -> Answer) -> Answer {
    let ((sender, receiver), copy) = (mpsc::channel(), source.to_string());
    std::thread::spawn(move || sender.send(work(&copy)));
    receiver.recv_timeout(PATIENCE).unwrap_or_else(|error| {
        let what = if error == RecvTimeoutError::Timeout { "hangs" } else { "panics" };
        panic!("the compiler {what} on:\n{}", &source[..source.floor_char_boundary(10_000)])
    })
}

fn scripts(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let all = paths.into_iter().flat_map(|path| if path.is_dir() { scripts(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "chasm")).collect()
}

/// The code without its comments, and with a few tokens changed.
fn mutant(source: &str, random: &mut fastrand::Rng) -> String {
    let code: Vec<&str> = source.lines().map(|line| line.split("# ").next().unwrap_or_default()).collect();
    let code = code.join("\n") + "\n";
    let mut tokens = rough_tokens(&code);
    let insertions: Vec<&str> = INSERTIONS.split_whitespace().chain(["\n", "\r"]).collect();
    for _ in 0..random.usize(1..=2) {
        let (here, there) = (random.usize(..tokens.len()), random.usize(..tokens.len()));
        match random.u8(..8) {
            0 => tokens[here] = "",
            1 => tokens.swap(here, there),
            2 => tokens.insert(here, tokens[there]),
            3 => tokens.splice(here..here, [" ", insertions[random.usize(..insertions.len())], " "]).for_each(drop),
            4 => tokens[here] = insertions[random.usize(..insertions.len())],
            // A token of the same sort often still parses, and so reaches the checker and the back end.
            _ => {
                let sort = |token: &str| token.chars().next().map(|first| (first.is_alphabetic(), first.is_numeric()));
                let words: Vec<usize> = (0..tokens.len()).filter(|&index| tokens[index].starts_with(is_word)).collect();
                let Some(&here) = random.choice(&words) else { continue };
                let alike: Vec<&usize> =
                    words.iter().filter(|&&other| sort(tokens[other]) == sort(tokens[here])).collect();
                tokens[here] = tokens[*alike[random.usize(..alike.len())]];
            }
        }
    }
    tokens.concat()
}

/// Words, and every other character by itself.
fn rough_tokens(mut rest: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let word_length = rest.find(|character| !is_word(character)).unwrap_or(rest.len());
        let token;
        (token, rest) = rest.split_at(word_length.max(first.len_utf8()));
        tokens.push(token);
    }
    tokens
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '@'
}
